"""The Bernoulli likelihood, on cells coded as signs: +1 a deficit, −1 none, 0 missing."""

import math

import numpy as np

from izidpy.binary.table import Array

# Keeps exp() and its square within float32's normal range. Only the optimisers clip.
_MAX_LOGIT = 40.0
# Cells in a tile, so that its few float32 temporaries stay in the processor's cache.
TILE_CELLS = 2**16


def to_signs(cells: Array) -> Array:
    signs: Array = (cells == 1).view(np.int8) - (cells == 0).view(np.int8)
    return signs


def cell_deviances(signs: Array, logits: Array) -> Array:
    """Each cell's −2 log-likelihood, and 0 where it is missing."""
    margins = signs * logits
    losses = np.log(1 + np.exp(-np.abs(margins))) - np.minimum(margins, 0)
    deviances: Array = losses * (2 * np.abs(signs))
    return deviances


def inverse_miss(signs: Array, logits: Array) -> Array:
    """Overwrite `logits` with 1 / P(the other outcome), so that signs / it is x − P(deficit)."""
    logits *= signs
    np.clip(logits, -_MAX_LOGIT, _MAX_LOGIT, out=logits)
    np.exp(logits, out=logits)
    logits += 1
    return logits


def residuals_and_variances(signs: Array, logits: Array) -> tuple[Array, Array]:
    """x − P and P(1 − P), both 0 where a cell is missing. `logits` is overwritten."""
    residuals = np.divide(signs, inverse_miss(signs, logits), out=logits)
    variances = np.abs(residuals)
    variances *= 1 - variances
    return residuals, variances


def residuals_and_loss(signs: Array, logits: Array, weights: Array) -> tuple[Array, float]:
    """x − P, and half the rows' weighted deviance plus log 2 for each missing cell.

    `logits` is overwritten.
    """
    logits *= signs
    np.clip(logits, -_MAX_LOGIT, _MAX_LOGIT, out=logits)
    odds = np.exp(np.negative(logits, out=logits), out=logits)
    inverse_hit = odds + 1
    odds /= inverse_hit
    odds *= signs
    losses = np.log(inverse_hit, out=inverse_hit)
    if losses.shape[1] > 1000:  # pairwise summation keeps long rows accurate
        row_losses = losses.sum(axis=1)
    else:
        row_losses = losses @ np.ones(losses.shape[1], losses.dtype)
    return odds, float(row_losses.astype(np.float64) @ weights)


MISSING_CELL_LOSS = math.log(2)
