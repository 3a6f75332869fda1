"""The error for bad input, and the checks of options that many methods share."""

import math
from numbers import Integral, Real


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the remedy."""


def check_probability(name: str, value: object) -> float:
    """Return the option as a float strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be a number between 0 and 1, such as 0.05; got {value!r}")
    return float(value)


def check_number(name: str, value: object, *, least: float = -math.inf) -> float:
    """Return the option as a finite float of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number; got {value!r}")
    if float(value) < least:
        raise InputError(f"{name} must be at least {least:g}; got {value!r}")
    return float(value)


def check_count(name: str, value: object, *, least: int = 0) -> int:
    """Return the option as an int of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}; got {value!r}")
    return int(value)
