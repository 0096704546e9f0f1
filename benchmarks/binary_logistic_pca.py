"""Logistic PCA beside R's logisticPCA and PyPI's logisticpca, at k = 5, m = 4 and their defaults.

Run: python -m benchmarks.binary_logistic_pca
"""

from collections.abc import Iterator

import logisticpca
import numpy as np
from numpy.typing import NDArray
from scipy.special import log_expit
from threadpoolctl import threadpool_limits

from benchmarks.binary_tables import describe, fit_in_r, simulate_deficits, survey_tables
from benchmarks.timing import measure, print_table
from izidpy import LogisticPCA

K = 5


def fit_with_pypi(table: NDArray[np.number]) -> tuple[float, float]:
    peer = logisticpca.LogisticPCA(K, m=4)
    seconds = measure(lambda: peer.fit(table), repeats=1).cpu
    logits = peer.mu_ + peer.scores_ @ peer.components_
    return seconds, -2 * log_expit((2.0 * table - 1) * logits).sum()


def compare(name: str, table: NDArray[np.number]) -> Iterator[list[object]]:
    model, label = LogisticPCA(K, m=4), describe(name, table)
    ours = measure(lambda: model.fit(table)).cpu
    yield [label, "izidpy", ours, f"{model.deviance_:,.1f}", ""]
    peers = {"R logisticPCA": fit_in_r("logisticPCA", table, K)}
    if not np.isnan(table).any():  # it takes no missing cells
        peers["PyPI logisticpca"] = fit_with_pypi(table)
    for peer, (seconds, deviance) in peers.items():
        yield [label, peer, seconds, f"{deviance:,.1f}", f"{seconds / ours:.0f}×"]


def rows() -> Iterator[list[object]]:
    for name, table in survey_tables().items():
        yield from compare(name, table)
        yield from compare(f"{name} with gaps as 0", np.nan_to_num(table))
    for shape in (10_000, 45), (100_000, 55):
        yield from compare("Simulated", simulate_deficits(*shape))


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(["Table", "Program", "CPU s", "Deviance", "izidpy is faster by"], rows())
