"""The twelve models from their textbook formulas, in mpmath. Slow, and short enough to check."""

import mpmath as mp
import numpy as np
from hypothesis import strategies as st

mp.mp.dps = 120

FAMILIES = {
    "poisson": ("lambda",),
    "nb": ("r", "p"),
    "bb": ("n", "alpha1", "alpha2"),
    "bnb": ("r", "alpha1", "alpha2"),
}
MODELS = {
    **{family: (family, "plain") for family in FAMILIES},
    **dict(zip(["zip", "zinb", "zibb", "zibnb"], [(f, "zi") for f in FAMILIES], strict=True)),
    **dict(zip(["ph", "nbh", "bbh", "bnbh"], [(f, "h") for f in FAMILIES], strict=True)),
}
EXPOSED = ["poisson", "nb", "zip", "zinb", "ph", "nbh"]


def log_beta(a, b):
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def family_pmf(family, params, k, exposure=1):
    k, values = mp.mpf(int(k)), [mp.mpf(params[name]) for name in FAMILIES[family]]
    if family == "poisson":
        mean = values[0] * exposure
        return mean**k * mp.exp(-mean - mp.loggamma(k + 1))
    if family == "bb":
        n, a, b = values
        if k > n:
            return mp.mpf(0)
        choose = mp.loggamma(n + 1) - mp.loggamma(k + 1) - mp.loggamma(n - k + 1)
        return mp.exp(choose + log_beta(k + a, n - k + b) - log_beta(a, b))
    r = values[0]
    choose = mp.loggamma(k + r) - mp.loggamma(r) - mp.loggamma(k + 1)
    if family == "nb":
        p = values[1] / (values[1] + (1 - values[1]) * exposure)
        return mp.exp(choose) * p**r * (1 - p) ** k
    _, a, b = values
    return mp.exp(choose + log_beta(r + a, k + b) - log_beta(a, b))


def pmf(model, params, k, exposure=1):
    family, zeros = MODELS[model]
    phi = mp.mpf(params.get("phi", 0))
    if zeros != "h":
        return phi * (k == 0) + (1 - phi) * family_pmf(family, params, k, exposure)
    if k == 0:
        return phi
    positive = 1 - family_pmf(family, params, 0, exposure)
    return (1 - phi) * family_pmf(family, params, k, exposure) / positive


def loglik(model, params, x, exposure=None):
    if exposure is not None:
        pairs = zip(x, exposure, strict=True)
        return float(sum(mp.log(pmf(model, params, k, mp.mpf(float(e)))) for k, e in pairs))
    bins = zip(*np.unique(x, return_counts=True), strict=True)
    return float(sum(int(weight) * mp.log(pmf(model, params, k)) for k, weight in bins))


def log_uniform(low, high):
    return st.floats(np.log(low), np.log(high)).map(lambda power: float(np.exp(power)))


@st.composite
def models(draw, names=tuple(MODELS), low=1e-2, high=1e4):
    """A model and parameters for it, spread over many orders of magnitude."""
    model = draw(st.sampled_from(names))
    family, zeros = MODELS[model]
    params = {name: draw(log_uniform(low, high)) for name in FAMILIES[family]}
    if "p" in params:
        params["p"] = 1 / (1 + params["p"])
    if "n" in params:
        params["n"] = float(np.ceil(params["n"]))
    if zeros != "plain":
        params["phi"] = draw(st.floats(0.01, 0.95))
    return model, params


def naive_draws(model, params, size, rng, exposure=1.0):
    """Draws by NumPy's mixtures and plain rejection."""
    family, zeros = MODELS[model]
    exposure = np.broadcast_to(exposure, size)

    def draw(where):
        count = int(where.sum())
        if family == "bb":
            return rng.binomial(
                int(params["n"]), rng.beta(params["alpha1"], params["alpha2"], count)
            )
        if family == "poisson":
            return rng.poisson(params["lambda"] * exposure[where])
        p = params["p"] if family == "nb" else rng.beta(params["alpha1"], params["alpha2"], count)
        mean = rng.gamma(params["r"], size=count) * (1 - p) / np.maximum(p, 1e-100)
        return rng.poisson(np.minimum(mean * exposure[where], 1e12))

    x, wanted = np.zeros(size, dtype=np.int64), rng.random(size) >= params.get("phi", 0)
    x[wanted] = draw(wanted)
    while zeros == "h" and (again := wanted & (x == 0)).any():
        x[again] = draw(again)
    return x


TYPICAL = {
    "poisson": {"lambda": 4.0},
    "nb": {"r": 1.5, "p": 0.2},
    "bb": {"n": 20.0, "alpha1": 1.5, "alpha2": 2.0},
    "bnb": {"r": 2.0, "alpha1": 2.5, "alpha2": 6.0},
}


def typical(model):
    family, zeros = MODELS[model]
    return TYPICAL[family] | ({} if zeros == "plain" else {"phi": 0.35})
