"""The published method against a direct Python version of its formulas."""

import numpy as np
import pytest
from scipy.special import betaln, logsumexp
from scipy.stats import beta as beta_distribution
from scipy.stats import kstest

from izidpy import InputError, PolyaTree


class Reference:
    """A region is a tuple with a tuple of codes for each variable."""

    def __init__(self, table, rho, alpha, beta):
        self.table, self.rho, self.alpha, self.beta = table, rho, alpha, beta
        self.whole = tuple(tuple(range(size)) for size in table.shape)

    def cells(self, region):
        return self.table[np.ix_(*region)]

    def cut(self, region, v):
        counts = np.moveaxis(self.cells(region), v, 0).reshape(len(region[v]), -1).sum(axis=1)
        order = np.argsort(-counts, kind="stable")
        ranked = counts[order]
        within = [
            s * ranked[:s].var() + ranked[s:].size * ranked[s:].var() for s in range(1, len(order))
        ]
        place = 1 + np.argmin(np.round(within, 8)) if np.ptp(ranked) else len(order) // 2
        sides = [tuple(sorted(region[v][i] for i in part)) for part in np.split(order, [place])]
        return [(*region[:v], side, *region[v + 1 :]) for side in sides]

    def choices(self, region, levels):
        """The log of each term of Φ, stopping first, and the cuts that the others stand for."""
        cells = self.cells(region)
        log_uniform = -cells.sum() * np.log(cells.size)
        if levels == 0 or cells.sum() == 0 or cells.size == 1:
            return np.array([log_uniform]), []
        cuts = [self.cut(region, v) for v, size in enumerate(cells.shape) if size > 1]
        terms = [
            np.log((1 - self.rho) / len(cuts))
            + betaln(*(self.cells(side).sum() + self.alpha for side in sides))
            - betaln(self.alpha, self.alpha)
            + sum(logsumexp(self.choices(side, levels - 1)[0]) for side in sides)
            for sides in cuts
        ]
        return np.array([np.log(self.rho) + log_uniform, *terms]), cuts

    def estimate(self, region, lookahead, commit, mode, depth=0):
        """The cells' probabilities, given the region."""
        terms, cuts = self.choices(region, lookahead - depth % commit if lookahead else np.inf)
        stop, *chances = np.exp(terms - logsumexp(terms))
        if (mode or lookahead) and stop > 0.5 - 1e-9:
            stop, cuts, chances = 1, [], []
        elif mode or lookahead:
            stop = 0 if mode else stop
            cuts, chances = [cuts[np.argmax(chances >= max(chances) * (1 - 1e-9))]], [1 - stop]
        cells, table = self.cells(region), np.zeros(self.table.shape)
        table[np.ix_(*region)] = stop * (cells + self.beta) / (cells + self.beta).sum()
        for chance, sides in zip(chances, cuts, strict=True):
            for side in sides:
                share = (self.cells(side).sum() + self.alpha) / (cells.sum() + 2 * self.alpha)
                table += chance * share * self.estimate(side, lookahead, commit, mode, depth + 1)
        return table


def random_case(seed, shapes):
    rng = np.random.default_rng(seed)
    shape = shapes[seed % len(shapes)]
    table = rng.poisson(rng.choice([1, 4, 300]) * rng.exponential(size=shape) ** 2)
    table.flat[0] += 1
    return table, {
        "rho": rng.uniform(0.1, 0.9),
        "alpha": rng.uniform(0.2, 3),
        "beta": rng.uniform(0.1, 2),
    }


def assert_agrees(table, priors, lookahead, commit, estimate):
    tree = PolyaTree("published", lookahead=lookahead, commit=commit, estimate=estimate, **priors)
    tree.fit_counts(table)
    reference = Reference(table, **priors)
    log_phi = logsumexp(reference.choices(reference.whole, lookahead or np.inf)[0])
    expected = reference.estimate(reference.whole, lookahead, commit, estimate == "mode")
    assert tree.log_phi_ == pytest.approx(log_phi, rel=1e-11, abs=1e-11)
    np.testing.assert_allclose(tree.to_dense(), expected, rtol=1e-8)
    cells = np.argwhere(np.ones(table.shape))
    np.testing.assert_allclose(np.exp(tree.score_samples(cells)), expected.ravel(), rtol=1e-8)
    assert tree.to_dense().min() > 0
    assert tree.to_dense().sum() == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("estimate", ["mean", "mode"])
@pytest.mark.parametrize("seed", range(18))
def test_exact_posterior(seed, estimate):
    case = random_case(seed, [(9,), (3, 3), (2, 4), (2, 2, 2), (3, 1, 2), (1, 1)])
    assert_agrees(*case, None, 1, estimate)


@pytest.mark.parametrize(("lookahead", "commit"), [(1, 1), (2, 1), (3, 1), (3, 2), (3, 3)])
@pytest.mark.parametrize("seed", range(10))
def test_limited_lookahead(seed, lookahead, commit):
    case = random_case(seed, [(40,), (7, 5), (3, 4, 3), (2, 2, 2, 2), (12, 2)])
    assert_agrees(*case, lookahead, commit, "mode" if seed % 2 else "mean")


def test_equal_marginal_counts_are_cut_in_half():
    assert_agrees(20 * np.eye(5, dtype=int), {"rho": 0.5, "alpha": 1, "beta": 1}, 3, 1, "mean")


def test_counts_beyond_32_bits():
    table = np.array([[7, 0, 2], [1, 5, 0]]) * 10**12
    tree = PolyaTree("published").fit_counts(table)
    assert tree.n_observations_ == 15 * 10**12
    np.testing.assert_allclose(tree.to_dense(), table / table.sum(), atol=1e-11)


def test_random_cuts_are_the_same_in_every_lookahead():
    table, priors = random_case(1, [(4, 3)])
    options = {"cuts": "random", "estimate": "mode", **priors}
    exact, deep, other = (
        PolyaTree("published", lookahead=levels, random_state=seed, **options).fit_counts(table)
        for levels, seed in [(None, 1), (8, 1), (8, 2)]
    )
    assert deep.log_phi_ == pytest.approx(exact.log_phi_)
    np.testing.assert_allclose(deep.to_dense(), exact.to_dense())
    assert other.log_phi_ != pytest.approx(exact.log_phi_)


@pytest.mark.parametrize("lookahead", [None, 2])
def test_posterior_draws_average_to_the_mean(lookahead):
    table = np.array([[6, 0, 1], [0, 3, 0], [2, 0, 0]])
    tree = PolyaTree("published", rho=0.3, alpha=0.5, lookahead=lookahead).fit_counts(table)
    draws = tree.sample_posterior(2000, random_state=0)
    np.testing.assert_allclose(draws.sum(axis=(1, 2)), 1)
    errors = draws.std(axis=0) / np.sqrt(len(draws))
    assert (abs(draws.mean(axis=0) - tree.to_dense()) < 4 * errors).all()


def test_posterior_draws_of_one_cell_follow_their_beta_mixture():
    """With two cells, stopping gives Beta(n + β) and cutting gives Beta(n + α)."""
    rho, alpha, beta, counts = 0.6, 6.0, 0.3, np.array([5, 1])
    tree = PolyaTree("published", rho=rho, alpha=alpha, beta=beta, lookahead=None)
    draws = tree.fit_counts(counts).sample_posterior(2000, [0, 0], random_state=0)
    odds = (1 - rho) / rho * np.exp(betaln(*counts + alpha) - betaln(alpha, alpha)) * 2**6

    def cdf(x):
        stopped, cut = (beta_distribution.cdf(x, *counts + prior) for prior in (beta, alpha))
        return (stopped + odds * cut) / (1 + odds)

    assert kstest(draws[:, 0], cdf).pvalue > 0.01
    np.testing.assert_array_equal(draws[:, 0], draws[:, 1])


def test_exact_posterior_of_a_large_table_is_refused():
    table = np.random.default_rng(0).poisson(2, (30, 30, 30))
    with pytest.raises(InputError, match="lookahead=3"):
        PolyaTree("published", lookahead=None).fit_counts(table)
