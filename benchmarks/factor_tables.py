"""True distributions and samples for the factor benchmarks.

Settings 1 and 2 are those of Lee, Kang and Seok (2018). For 3 to 12 the paper's text names only
the families, so the parameters here are reconstructions.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

Table: TypeAlias = NDArray[np.float64]
SIZE = 100


def latent_classes(shares: Table, profiles: list[Table]) -> Table:
    """Three variables, independent within each class. A profile has a row for each class."""
    return np.asarray(np.einsum("c,ci,cj,ck->ijk", shares, *profiles, optimize=True))


def _group_profiles(n_groups: int) -> Table:
    return np.repeat(np.eye(n_groups), SIZE // n_groups, axis=1)


def _matching_groups(shares: list[float]) -> Table:
    return latent_classes(np.array(shares), [_group_profiles(len(shares))] * 3)


def _independent_halves() -> Table:
    profiles = [np.array([[share, 1 - share]]) @ _group_profiles(2) for share in (0.7, 0.8, 0.9)]
    return latent_classes(np.ones(1), profiles)


def _binned_normal(correlation: float, *, log: bool = False) -> Table:
    """Equicorrelated normals Z on ±4.5, or exp(Z / 2) on 0 to 8, in bins of equal width."""
    edges = np.linspace(1e-9, 8, SIZE + 1) if log else np.linspace(-4.5, 4.5, SIZE + 1)
    shared = np.arange(-120, 121) / 20
    given_shared = stats.norm(correlation**0.5 * shared[:, None], (1 - correlation) ** 0.5)
    profile = np.diff(given_shared.cdf(2 * np.log(edges) if log else edges))
    return latent_classes(stats.norm.pdf(shared), [profile] * 3)


def _exponential_sums() -> Table:
    """An exponential, and that plus each of two others, at the middles of bins on 0 to 15."""
    middles = np.linspace(0, 15, 2 * SIZE + 1)[1::2]
    onward = stats.expon.pdf(middles - middles[:, None])
    return latent_classes(stats.expon.pdf(middles), [np.eye(SIZE), onward, onward])


def _clayton_and_uniform() -> Table:
    inverse_squares = np.linspace(1e-12, 1, SIZE + 1) ** -2
    copula = (np.add.outer(inverse_squares, inverse_squares) - 1) ** -0.5
    pair = np.maximum(np.diff(np.diff(copula), axis=0), 0)
    return np.repeat(pair[:, :, None], SIZE, axis=2)


def _random_groups(n_groups: int) -> Table:
    joint = np.random.default_rng(n_groups).exponential(size=[n_groups] * 3)
    return np.asarray(np.kron(joint, np.ones([SIZE // n_groups] * 3)), np.float64)


def _zipf_classes() -> Table:
    weights = np.random.default_rng(1).exponential(size=(5, 3, SIZE)) / (1 + np.arange(SIZE))
    weights /= weights.sum(axis=2, keepdims=True)
    return latent_classes(np.ones(5), list(weights.swapaxes(0, 1)))


SETTINGS: dict[str, Callable[[], Table]] = {
    "1 two groups, dependent": lambda: _matching_groups([0.7, 0.3]),
    "2 two groups, independent": _independent_halves,
    "3 normal, r = 0.3": lambda: _binned_normal(0.3),
    "4 normal, r = 0.8": lambda: _binned_normal(0.8),
    "5 normal, r = 0": lambda: _binned_normal(0),
    "6 sums of exponentials": _exponential_sums,
    "7 Clayton and uniform": _clayton_and_uniform,
    "8 log-normal, r = 0.8": lambda: _binned_normal(0.8, log=True),
    "9 log-normal, r = 0.3": lambda: _binned_normal(0.3, log=True),
    "10 five hidden groups": lambda: _random_groups(5),
    "11 ten hidden groups": lambda: _random_groups(10),
    "12 twenty hidden groups": lambda: _random_groups(20),
    "block diagonal": lambda: _matching_groups([0.1] * 10),
    "Zipf, rank 5": _zipf_classes,
    "spiky": lambda: np.random.default_rng(2).lognormal(0, 2, [SIZE] * 3),
}


def true_table(setting: str, rng: np.random.Generator) -> Table:
    """A setting's probabilities, with the order of the categories hidden."""
    table = SETTINGS[setting]()
    for axis in range(table.ndim):
        table = table.take(rng.permutation(SIZE), axis)
    return np.asarray(table / table.sum())


def draw_counts(table: Table, n: int, rng: np.random.Generator) -> NDArray[np.int64]:
    return rng.multinomial(n, table.ravel()).reshape(table.shape)


def draw_latent_labels(
    profiles: list[Table], n: int, rng: np.random.Generator
) -> NDArray[np.int32]:
    """Observations from equally likely classes. A profile has a row of weights for each class."""
    classes = rng.integers(len(profiles[0]), size=n)
    labels = np.empty((n, len(profiles)), np.int32)
    for latent in np.unique(classes):
        rows = np.flatnonzero(classes == latent)
        for variable, profile in enumerate(profiles):
            shares = profile[latent] / profile[latent].sum()
            labels[rows, variable] = rng.choice(len(shares), len(rows), p=shares)
    return labels


def read_count_matrix(n_reads: int, rng: np.random.Generator) -> sparse.coo_array:
    """Genes by samples, in the shape of the paper's RNA-seq table, from eight cell types."""
    genes = rng.lognormal(0, 2, 20_502) * rng.lognormal(0, 1, (8, 20_502))
    samples = rng.dirichlet([0.3] * 8, 878).T * rng.lognormal(0, 0.3, 878)
    reads = draw_latent_labels([genes, samples], n_reads, rng)
    return sparse.coo_array((np.ones(n_reads, np.int64), tuple(reads.T)), shape=(20_502, 878))


def many_variables(n: int, rng: np.random.Generator) -> NDArray[np.int32]:
    """Ten variables of 1,000 categories, from twenty classes."""
    return draw_latent_labels(list(rng.lognormal(0, 1.5, (10, 20, 1000))), n, rng)
