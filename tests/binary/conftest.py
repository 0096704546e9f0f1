import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from izidpy import BinaryPCA, LogisticPCA, LogisticSVD


def _simulate(people=400, items=12, missing=0.0, seed=0):
    rng = np.random.default_rng(seed)
    loadings = np.stack([rng.uniform(1, 2, items), np.resize([1.5, -1.5], items)])
    logits = rng.normal(-1, 0.5, items) + rng.normal(size=(people, 2)) @ loadings
    X = (rng.random(logits.shape) < expit(logits)).astype(float)
    X[rng.random(X.shape) < missing] = np.nan
    return X


@pytest.fixture(scope="session")
def simulate():
    """Deficits from two factors: frailty, and a contrast of odd with even items."""
    return _simulate


@pytest.fixture(params=[BinaryPCA, LogisticPCA, LogisticSVD])
def estimator_class(request):
    return request.param


@pytest.fixture(scope="session")
def deficits(reference_data):
    return pd.read_csv(reference_data / "deficits.csv")
