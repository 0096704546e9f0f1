"""Simulated deficits for the binary benchmarks."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit


def simulate_deficits(people: int, items: int, seed: int = 0) -> NDArray[np.uint8]:
    """One strong factor, as frailty is, and six weaker ones; about a fifth of cells are deficits."""
    rng = np.random.default_rng(seed)
    intercept = rng.normal(-2.0, 0.9, items)
    specific = rng.normal(size=(6, items)) * np.linspace(0.7, 0.3, 6)[:, None]
    loadings = np.vstack([rng.uniform(0.4, 2.0, items), specific])
    table = np.empty((people, items), np.uint8)
    for block in np.array_split(table, 1 + table.size // 2**20):
        chance = expit(intercept + rng.normal(size=(len(block), len(loadings))) @ loadings)
        block[:] = rng.random(block.shape) < chance
    return table
