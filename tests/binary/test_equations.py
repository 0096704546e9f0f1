"""The appendix of Pridham, Rockwood and Rutenberg, equation by equation."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from scipy.special import expit

from izidpy import (
    BinaryPCA,
    BlockHistogram,
    InputError,
    block_r2,
    frailty_index,
    joint_histogram,
)

P = 12


@pytest.fixture(scope="module")
def X(simulate):
    return simulate(items=P)


@pytest.fixture(scope="module")
def exchangeable():
    """Every way to have 0, 1 or 3 of 6 deficits, so that a = 11/27 and b = 4/27 exactly."""
    rows = [chosen for count in (0, 1, 3) for chosen in combinations(range(6), count)]
    return np.array([[item in row for item in range(6)] for row in rows])


BLOCK = BlockHistogram(11 / 27, 4 / 27, 6)


def r2_by_definition(H, approximation):
    return 1 - ((H - approximation) ** 2).sum() / (H**2).sum()


def test_a1_to_a3_and_a7_scores_and_reconstruction(X):
    pca = BinaryPCA(3).fit(X)
    U = pca.components_.T
    assert_allclose(pca.transform(X), X @ U, atol=1e-12)
    assert_allclose(pca.inverse_transform(pca.transform(X)), X @ U @ U.T, atol=1e-12)


def test_a4_orthonormal_basis_of_least_squared_error(X):
    U = BinaryPCA(3).fit(X).components_.T
    assert_allclose(U.T @ U, np.eye(3), atol=1e-12)
    least = (np.linalg.svd(X, compute_uv=False)[3:] ** 2).sum()  # Eckart and Young
    assert ((X - X @ U @ U.T) ** 2).sum() == pytest.approx(least)


def test_a5_eigenvectors_of_the_histogram(X):
    pca, H = BinaryPCA(P).fit(X), X.T @ X / len(X)
    assert_allclose(pca.histogram_, H)
    assert_allclose(pca.prevalence_, X.mean(axis=0))
    assert_allclose(H @ pca.components_.T, pca.components_.T * pca.eigenvalues_, atol=1e-12)
    assert np.all(np.diff(pca.eigenvalues_) < 0)


def test_a6_and_a16_blocks_add_up_to_the_histogram(X):
    pca = BinaryPCA(P).fit(X)
    blocks = [pca.histogram_block(number) for number in range(1, P + 1)]
    assert [np.linalg.matrix_rank(block) for block in blocks] == [1] * P
    assert_allclose(sum(blocks), X.T @ X / len(X))
    assert_allclose(sum(blocks[:3]), pca.approximate_histogram(3))
    assert_allclose(sum(blocks), pca.approximate_histogram())
    with pytest.raises(InputError, match="only 12"):
        pca.histogram_block(13)


def test_a8_second_moments_of_the_scores(X):
    pca = BinaryPCA(P).fit(X)
    Z = pca.transform(X)
    assert_allclose(Z.T @ Z / len(X), np.diag(pca.eigenvalues_), atol=1e-12)
    assert (Z**2).sum() == pytest.approx(X.sum())


def test_a9_block_histogram(exchangeable):
    assert_allclose(joint_histogram(exchangeable), BLOCK.to_array())
    assert_allclose(BinaryPCA().fit(exchangeable).block_.to_series(), BLOCK.to_series())


def test_a10_to_a13_circulant_spectrum(exchangeable):
    p, a, b = 6, BLOCK.a, BLOCK.b
    k = np.arange(p, 0, -1)
    waves = np.exp(-2j * np.pi * np.outer(np.arange(p), k) / p)
    a10 = a - b + b * waves.sum(axis=0)
    assert_allclose(a10[1:], a - b)  # A11
    assert_allclose(a10[0], a + (p - 1) * b)  # A12
    assert_allclose(BLOCK.to_array() @ waves, waves * a10, atol=1e-14)  # A13
    assert_allclose(BLOCK.eigenvalues, a10)
    assert_allclose(BinaryPCA(p).fit(exchangeable).eigenvalues_, a10)


def test_a14_and_a15_pc1_is_the_frailty_index(exchangeable):
    pca = BinaryPCA(1).fit(exchangeable)
    assert_allclose(pca.components_[0], 1 / np.sqrt(6))
    assert_allclose(BLOCK.first_component, 1 / np.sqrt(6))
    assert_allclose(pca.transform(exchangeable)[:, 0], np.sqrt(6) * frailty_index(exchangeable))
    assert pca.frailty_correlation_ == pytest.approx(1)


def test_a17_r2_for_each_k(X):
    pca, H = BinaryPCA(P).fit(X), X.T @ X / len(X)
    expected = [r2_by_definition(H, pca.approximate_histogram(k)) for k in range(1, P + 1)]
    assert_allclose(pca.r2_, expected)
    assert_allclose(BinaryPCA(2).fit(X).r2_, expected[:2])
    assert pca.r2_[-1] == pytest.approx(1)


@pytest.mark.parametrize(("a", "b", "p"), [(0.2, 0.04, 55), (0.5, 0, 7), (0.9, 0.85, 2), (1, 0, 1)])
def test_a18_and_a19_closed_form_r2(a, b, p):
    block = BlockHistogram(a, b, p)
    a18 = r2_by_definition(block.to_array(), (a + (p - 1) * b) / p)
    assert block.r2 == pytest.approx(a18)
    assert block_r2(b / a, p) == pytest.approx(a18)


def test_a19_matches_a_fit_and_the_papers_example(exchangeable):
    assert BinaryPCA(1).fit(exchangeable).r2_[0] == pytest.approx(BLOCK.r2)
    assert block_r2(0.22, 55) == pytest.approx(0.8347, abs=5e-5)  # printed there as 0.84
    assert block_r2(np.linspace(0, 1, 5)[:, None], [2, 25, 55]).shape == (5, 3)


def test_a20_and_a21_limits():
    steps = 10.0 ** np.arange(1, 7)
    for approach in block_r2(1 - 1 / steps, 55), block_r2(0.22, steps):
        assert np.all(np.diff(approach) > 0)
        assert approach[-1] == pytest.approx(1, abs=2e-5)


def first_majorisation_step(X, m, k):
    """Landgraf and Lee's update of U, from UUᵀ = I with μ held at −m."""
    saturated, mu = m * (2 * X - 1), -m
    working = saturated + 4 * (X - expit(saturated))
    E, Z = saturated - mu, working - mu
    return np.linalg.eigh(E.T @ Z + Z.T @ E - E.T @ E)[1][:, -k:]


def test_a22_first_majorisation_step_tends_to_pca(X):
    U = BinaryPCA(3).fit(X).components_.T
    angles = [subspace_angles(U, first_majorisation_step(X, m, 3)).max() for m in (2, 4, 10, 20)]
    assert np.all(np.diff(angles) < 0)
    assert angles[0] > 1e-3
    assert angles[-1] < 1e-8


@pytest.mark.parametrize(
    "call",
    [
        lambda: BlockHistogram(0.1, 0.2, 5),
        lambda: BlockHistogram(1.5, 0.2, 5),
        lambda: BlockHistogram(0.3, 0.2, 0),
        lambda: block_r2(1.1, 5),
        lambda: block_r2(0.5, 0),
    ],
)
def test_impossible_blocks_are_refused(call):
    with pytest.raises(InputError):
        call()
