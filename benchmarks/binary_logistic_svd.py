"""How soon logistic SVD gets to the deviance of R's logisticSVD, at k = 5.

R's fit has no penalty, so the like-for-like fit has a small ridge. The default fit is timed too:
it chooses a larger ridge, and so has a higher deviance on the cells that it saw.

Run: python -m benchmarks.binary_logistic_svd
"""

import warnings
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from benchmarks.binary_tables import describe, fit_in_r, simulate_deficits, survey_tables
from benchmarks.timing import measure, print_table
from izidpy import LogisticSVD

K, SMALL_RIDGE = 5, 0.1


def compare(name: str, table: NDArray[np.number]) -> Iterator[list[object]]:
    label = describe(name, table)
    r_seconds, r_deviance = fit_in_r("logisticSVD", table, K)
    yield [label, "R logisticSVD", r_seconds, f"{r_deviance:,.1f}", ""]

    def timed(title: str, model: LogisticSVD) -> list[object]:
        seconds = measure(lambda: model.fit(table)).cpu
        return [label, title, seconds, f"{model.deviance_:,.1f}", f"{r_seconds / seconds:.0f}×"]

    for steps in range(5, 101, 5):
        stopped = LogisticSVD(K, ridge=SMALL_RIDGE, max_iter=steps)
        if stopped.fit(table).deviance_ <= r_deviance:
            break
    yield timed(f"izidpy, ridge {SMALL_RIDGE}, stopped after {steps} iterations", stopped)
    yield timed(f"izidpy, ridge {SMALL_RIDGE}, to convergence", LogisticSVD(K, ridge=SMALL_RIDGE))
    yield timed("izidpy, ridge chosen on held-out cells", LogisticSVD(K))


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    tables = {**survey_tables(), "Simulated": simulate_deficits(10_000, 45).astype(float)}
    print_table(
        ["Table", "Program", "CPU s", "Deviance", "Faster than R by"],
        (row for name, table in tables.items() for row in compare(name, table)),
    )
