"""CPU time of the count functions of iZID, pscl, MASS and statsmodels."""

import json
import tempfile
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from benchmarks.timing import Seconds, run_r

_SOURCE = Path(__file__).with_suffix(".R")


class RCall(NamedTuple):
    """A call that `counts_peers.R` knows by name, and the model and data to give it."""

    name: str
    model: str
    x: NDArray[Any]
    exposure: NDArray[Any] | None = None


class RTime(NamedTuple):
    cpu: float
    elapsed: float
    failed: bool


def time_in_r(calls: Sequence[RCall], least_seconds: float = 0.2) -> list[RTime]:
    """Seconds for one of each call, repeated until `least_seconds` have passed."""
    jobs = [
        call._asdict() | {"x": call.x.tolist(), "exposure": np.array(call.exposure).tolist()}
        for call in calls
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "jobs.json")
        path.write_text(json.dumps(jobs))
        lines = run_r(_SOURCE.read_text("utf-8"), path, least_seconds).splitlines()
    rows = (line.split()[1:] for line in lines if line.startswith("seconds "))
    return [RTime(float(cpu), float(elapsed), failed == "TRUE") for cpu, elapsed, failed in rows]


def fit_statsmodels(model: str, x: NDArray[Any], exposure: NDArray[Any] | None = None) -> None:
    """An intercept-only fit with statsmodels' defaults. Its hurdle models take no exposure."""
    from statsmodels.discrete import count_model, discrete_model, truncated_model

    ones = np.ones((x.size, 1))
    classes = {
        "poisson": discrete_model.Poisson,
        "nb": discrete_model.NegativeBinomial,
        "zip": count_model.ZeroInflatedPoisson,
        "zinb": count_model.ZeroInflatedNegativeBinomialP,
    }
    with warnings.catch_warnings(), suppress(np.linalg.LinAlgError):
        warnings.simplefilter("ignore")
        if model in classes:
            classes[model](x, ones, exposure=exposure).fit(disp=0)
        else:
            family = {"ph": "poisson", "nbh": "negbin"}[model]
            truncated_model.HurdleCountModel(x, ones, dist=family).fit(disp=0)


def time_statsmodels(
    model: str, samples: Sequence[NDArray[Any]], exposure: NDArray[Any] | None = None
) -> Seconds:
    """Seconds for a loop over the samples, after one fit to warm up."""
    fit_statsmodels(model, np.array([0, 0, 1, 2, 5, 9]))
    with threadpool_limits(1):
        cpu, elapsed = time.process_time(), time.perf_counter()
        for x in samples:
            fit_statsmodels(model, x, exposure)
        return Seconds(time.process_time() - cpu, time.perf_counter() - elapsed)
