"""The error of the Pólya trees beside other estimates: `python -m benchmarks.factor_accuracy`.

The OTU table is read from the folder in IZIDPY_TEST_DATA, or else by `load_otu`.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.special import rel_entr
from scipy.stats import entropy, gmean

from benchmarks import factor_baselines as baselines
from benchmarks.factor_baselines import Counts
from benchmarks.factor_tables import SETTINGS, Table, draw_counts, true_table
from benchmarks.timing import print_table
from izidpy import InputError, PolyaForest, PolyaTree, datasets

Estimate = Callable[[Counts, np.random.Generator], Table]


def _polya(model: PolyaTree | PolyaForest) -> Estimate:
    return lambda counts, rng: model.set_params(random_state=rng).fit_counts(counts).to_dense()


METHODS: dict[str, Estimate] = {
    "Kernel": lambda counts, _: baselines.kernel(counts),
    "Independence": lambda counts, _: baselines.independence(counts),
    "Shrinkage": lambda counts, _: baselines.shrinkage(counts),
    "Latent class": baselines.latent_class,
    "Random cuts": _polya(PolyaTree("published", cuts="random")),
    "Published": _polya(PolyaTree("published")),
    "Tree": _polya(PolyaTree()),
    "Forest, unblended": _polya(PolyaForest(blend=False)),
    "Forest": _polya(PolyaForest()),
}
# Table 1 of Lee, Kang and Seok (2018) at N = 25,000: the RSSE of their tree, and of counts.
PAPER = np.divide(
    [19.54, 33.22, 38.39, 38.49, 37.06, 46.37, 42.58, 40.04, 39.80, 33.85, 32.68, 29.87],
    [30.95, 52.53, 61.63, 61.62, 61.65, 61.64, 61.70, 60.91, 60.94, 53.99, 52.49, 50.19],
)
OTU_READS = 1000, 3000, 10_000, 30_000, 100_000


def errors(truth: Table, n: int, rng: np.random.Generator) -> Table:
    """Each method's RSSE over that of counts, and its expected log-loss above the truth's."""
    counts = draw_counts(truth, n, rng)
    estimates = [estimate(counts, rng) for estimate in METHODS.values()]
    of_counts = np.linalg.norm(baselines.frequencies(counts) - truth)
    ratios = [np.linalg.norm(estimate - truth) / of_counts for estimate in estimates]
    return np.array([ratios, [rel_entr(truth, estimate).sum() for estimate in estimates]])


def report_settings(seeds: range) -> None:
    rngs = [np.random.default_rng(seed) for seed in seeds]
    runs = [[errors(true_table(name, rng), 25_000, rng) for rng in rngs] for name in SETTINGS]
    ratios, losses = np.mean(runs, axis=1).swapaxes(0, 1)
    paper = [*PAPER, *[""] * (len(SETTINGS) - len(PAPER))]
    rows = [[name, *row, own] for name, row, own in zip(SETTINGS, ratios, paper, strict=True)]
    rows.insert(12, ["Geometric mean of 1–12", *gmean(ratios[:12]), gmean(PAPER)])
    print("RSSE ÷ RSSE of counts, N = 25,000\n")
    print_table(["Setting", *METHODS, "Paper's Table 1"], rows)
    print("\nLog-loss on new observations above that of the truth, in nats\n")
    rows = [[name, *row] for name, row in zip(SETTINGS, losses, strict=True)]
    print_table(["Setting", *METHODS], rows)


def report_otu(seeds: range) -> None:
    folder = os.environ.get("IZIDPY_TEST_DATA")
    try:
        otu = datasets.load_otu(Path(folder, "otu.csv") if folder else None, download=False)
    except (InputError, OSError) as error:
        print(f"\nThe OTU table is left out: {error}")
        return
    truth = baselines.frequencies(otu.to_numpy())
    rngs = [np.random.default_rng(seed) for seed in seeds]
    means = np.mean([[errors(truth, n, rng) for rng in rngs] for n in OTU_READS], axis=1)
    titles = "RSSE ÷ RSSE of counts", f"log-loss above the truth's {entropy(truth.ravel()):.2f}"
    for title, table in zip(titles, means.swapaxes(0, 1), strict=True):
        print(f"\nSubsamples of the OTU table: {title}\n")
        rows = [[f"{n:,}", *row] for n, row in zip(OTU_READS, table, strict=True)]
        print_table(["Reads", *METHODS], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=3, help="samples to average over")
    options = parser.parse_args()
    chosen = range(options.first_seed, options.first_seed + options.seeds)
    report_settings(chosen)
    report_otu(chosen)
