"""Tables for the binary benchmarks, and R's fits to them."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from benchmarks.timing import run_r

_FIT_IN_R = """
arguments <- commandArgs(TRUE)
x <- as.matrix(read.csv(arguments[1]))
method <- getExportedValue("logisticPCA", arguments[2])
clock <- system.time(fit <- method(x, k = as.integer(arguments[3])))
cat(sum(clock[1:2]), -2 * logisticPCA::log_like_Bernoulli(x, fitted(fit, type = "link")))
"""


def simulate_deficits(people: int, items: int, seed: int = 0) -> NDArray[np.uint8]:
    """One strong factor, as frailty is, and six weaker ones. About a fifth are deficits."""
    rng = np.random.default_rng(seed)
    intercept = rng.normal(-2.0, 0.9, items)
    specific = rng.normal(size=(6, items)) * np.linspace(0.7, 0.3, 6)[:, None]
    loadings = np.vstack([rng.uniform(0.4, 2.0, items), specific])
    table = np.empty((people, items), np.uint8)
    for block in np.array_split(table, 1 + table.size // 2**20):
        chance = expit(intercept + rng.normal(size=(len(block), len(loadings))) @ loadings)
        block[:] = rng.random(block.shape) < chance
    return table


def survey_tables() -> dict[str, NDArray[np.float64]]:
    """The NHANES table, which has missing cells, if IZIDPY_TEST_DATA says where it is."""
    folder = os.environ.get("IZIDPY_TEST_DATA")
    if not folder:
        return {}
    return {"NHANES": pd.read_csv(Path(folder, "deficits_20plus.csv")).to_numpy(dtype=float)}


def fit_in_r(method: str, table: NDArray[np.number], k: int) -> tuple[float, float]:
    """The CPU seconds and the deviance of a logisticPCA function at its defaults."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        pd.DataFrame(table).to_csv(path, index=False)
        seconds, deviance = map(float, run_r(_FIT_IN_R, path, method, k).split())
    return seconds, deviance


def describe(name: str, table: NDArray[np.number]) -> str:
    return f"{name}, {table.shape[0]:,} × {table.shape[1]:,}"
