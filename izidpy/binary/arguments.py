"""Argument checks whose messages name the argument."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from izidpy._seeds import root_seed
from izidpy.errors import InputError


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def whole_number(value: Any, name: str, least: int = 1) -> int:
    if not (_is_number(value) and (isinstance(value, Integral) or value % 1 == 0)) or value < least:
        raise InputError(f"{name} is {value!r}, but it must be a whole number of {least} or more.")
    return int(value)


def share(value: Any, name: str) -> float:
    if not _is_number(value) or not 0 <= value <= 1:
        raise InputError(f"{name} is {value!r}, but it must be a share from 0 to 1, such as 0.8.")
    return float(value)


def candidates(value: Any, name: str, low: float, high: float) -> list[float] | None:
    """A setting that is one number, several to choose from, or "auto" (None)."""
    if isinstance(value, str) and value == "auto":
        return None
    values = value.ravel().tolist() if isinstance(value, np.ndarray) else value
    values = values if isinstance(values, Sequence) else [values]
    if not values or not all(_is_number(each) and low <= each <= high for each in values):
        raise InputError(
            f"{name} is {value!r}, but it must be a number from {low:g} to {high:g}, a list of "
            'such numbers to choose from, or "auto".'
        )
    return sorted({float(each) for each in values})


def seed_from(random_state: Any) -> int:
    """Reduce scikit-learn's `random_state=` to an integer."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    try:
        return root_seed(random_state)
    except InputError as error:
        raise InputError(str(error).replace("rng is", "random_state is", 1)) from error
