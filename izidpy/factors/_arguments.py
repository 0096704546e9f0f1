"""Checks of single arguments."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from izidpy._seeds import root_seed
from izidpy.errors import InputError


def whole_number(name: str, value: Any, least: int, most: float = np.inf) -> int:
    """Whole floats pass too, as that is how R writes numbers."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not is_whole or not least <= int(value) <= most:
        bounds = f"of {least} or more" if most == np.inf else f"from {least} to {most:,}"
        raise InputError(f"{name} is {value!r}, but it must be a whole number {bounds}.")
    return int(value)


def number_between(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low < float(value) < high:
        raise InputError(f"{name} is {value!r}, but it must be above {low:g} and below {high:g}.")
    return float(value)


def one_of(name: str, value: Any, *choices: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}, but it must be {' or '.join(map(repr, choices))}.")
    return value


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**53, dtype=np.int64))
    if random_state is None or isinstance(
        random_state, np.random.Generator | np.random.SeedSequence
    ):
        return root_seed(random_state)
    return whole_number("random_state", random_state, 0)
