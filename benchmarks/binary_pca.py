"""Binary PCA beside scikit-learn's solvers, and all three models on a very wide table, at k = 5.

The input is bytes, and the times include checking it. Memory is the peak of what a fit allocates.

Run: python -m benchmarks.binary_pca
"""

import tracemalloc
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA, TruncatedSVD
from threadpoolctl import threadpool_limits

from benchmarks.binary_tables import describe, simulate_deficits
from benchmarks.timing import measure, print_table
from izidpy import BinaryPCA, LogisticPCA, LogisticSVD

K = 5


def cost(model: Any, table: NDArray[np.uint8], repeats: int) -> tuple[float, str]:
    """CPU seconds, and extra megabytes."""
    seconds = measure(lambda: model.fit(table), repeats).cpu
    tracemalloc.start()
    model.fit(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, f"{peak / 1e6:,.0f}"


def beside(table: NDArray[np.uint8], solvers: list[str]) -> Iterator[list[object]]:
    label = describe("Simulated", table)
    ours, megabytes = cost(BinaryPCA(K), table, repeats=3)
    yield [label, "izidpy BinaryPCA", ours, megabytes, ""]
    peers = {f"PCA, {solver}": PCA(K, svd_solver=solver) for solver in solvers}
    for name, peer in {**peers, "TruncatedSVD": TruncatedSVD(K)}.items():
        seconds, megabytes = cost(peer, table, repeats=3 if "eigh" in name else 1)
        yield [label, f"scikit-learn {name}", seconds, megabytes, f"{seconds / ours:.1f}×"]


def rows() -> Iterator[list[object]]:
    yield from beside(simulate_deficits(1_000_000, 55), ["covariance_eigh", "arpack", "randomized"])
    yield from beside(simulate_deficits(100_000, 1000), ["covariance_eigh", "arpack"])
    wide = simulate_deficits(105, 91_802)
    yield from beside(wide, ["arpack"])
    for model in LogisticPCA(K), LogisticSVD(K):
        name = f"izidpy {type(model).__name__}"
        yield [describe("Simulated", wide), name, *cost(model, wide, repeats=1), ""]


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(["Table", "Program", "CPU s", "Extra MB", "BinaryPCA is faster by"], rows())
