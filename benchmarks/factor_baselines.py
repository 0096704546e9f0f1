"""Other estimates of a joint table from its counts."""

from functools import reduce
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from benchmarks.factor_tables import Table

Counts = NDArray[np.int64]
_RANKS = 1, 2, 3, 5, 8, 12, 20, 32


def frequencies(counts: Counts) -> Table:
    return np.asarray(counts / counts.sum())


def kernel(counts: Counts) -> Table:
    """The paper's kernel estimate, of bandwidth 0.9."""
    return 0.9 * frequencies(counts) + 0.1 / counts.size


def independence(counts: Counts) -> Table:
    """The product of the margins, each with half a count added to every category."""
    axes = set(range(counts.ndim))
    margins = [counts.sum(axis=tuple(axes - {axis})) + 0.5 for axis in sorted(axes)]
    return np.asarray(reduce(np.multiply.outer, [margin / margin.sum() for margin in margins]))


def shrinkage(counts: Counts) -> Table:
    """James–Stein shrinkage of the frequencies towards independence."""
    observed, target = frequencies(counts), independence(counts)
    variance = (1 - np.sum(observed**2)) / (counts.sum() - 1)
    weight = min(1, variance / np.sum((observed - target) ** 2))
    return np.asarray(weight * target + (1 - weight) * observed)


def _fit_classes(counts: Counts, rank: int, rng: np.random.Generator) -> Table:
    """EM from a random start, with half a count for each category shared among the classes."""
    cells = np.nonzero(counts)
    weights = counts[cells].astype(np.float64)
    tallies = [
        sparse.csc_array((weights, codes, np.arange(len(codes) + 1)), (size, len(codes)))
        for codes, size in zip(cells, counts.shape, strict=True)
    ]
    belonging, previous = rng.dirichlet(np.ones(rank), len(weights)), -np.inf
    for step in range(150):
        shares = weights @ belonging / weights.sum()
        profiles = [tally @ belonging + 0.5 / rank for tally in tallies]
        profiles = [profile / profile.sum(axis=0) for profile in profiles]
        belonging = (profiles[0] * shares).take(cells[0], axis=0)
        for profile, codes in zip(profiles[1:], cells[1:], strict=True):
            belonging *= profile.take(codes, axis=0)
        likelihoods = belonging @ np.ones(rank)
        belonging /= likelihoods[:, None]
        loglik = weights @ np.log(likelihoods)
        if step > 20 and loglik - previous < 1e-5 * weights.sum():
            break
        previous = loglik
    letters = ascii_lowercase[: counts.ndim]
    formula = f"z,{','.join(f'{letter}z' for letter in letters)}->{letters}"
    return np.asarray(np.einsum(formula, shares, *profiles, optimize=("greedy", 10**8)))


def latent_class(counts: Counts, rng: np.random.Generator) -> Table:
    """A latent class model, its rank raised until a held-out fifth twice fails to gain."""
    held_out = rng.binomial(counts, 0.2)
    seen = np.nonzero(held_out)
    scores: list[float] = []
    for rank in _RANKS:
        trial = _fit_classes(counts - held_out, rank, rng)
        scores.append(float(held_out[seen] @ np.log(trial[seen])))
        if len(scores) - np.argmax(scores) > 2:
            break
    return _fit_classes(counts, _RANKS[np.argmax(scores)], rng)
