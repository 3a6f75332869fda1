"""The error for bad input, and the checks of options that many methods share."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real

# The abstract class comes last because it is ten times slower to check.
_REAL = (float, int, Real)


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the remedy."""


def check_probability(name: str, value: object) -> float:
    """Return the option as a float strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be a number between 0 and 1, such as 0.05; got {value!r}")
    return float(value)


def check_number(name: str, value: object, *, least: float = -math.inf) -> float:
    """Return the option as a finite float of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, _REAL) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number; got {value!r}")
    if float(value) < least:
        raise InputError(f"{name} must be at least {least:g}; got {value!r}")
    return float(value)


def check_positive(name: str, value: object) -> float:
    """Return the option as a finite float above 0."""
    if (number := check_number(name, value)) <= 0:
        raise InputError(f"{name} must be above 0; got {value!r}")
    return number


def check_range(name: str, value: object, *, least: float = -math.inf) -> tuple[float, float]:
    """Return the option as an ascending pair of numbers, of which the second may be infinite."""
    if not isinstance(value, Iterable) or len(ends := list(value)) != 2:
        raise InputError(f"{name} must be a pair (low, high); got {value!r:.60}")
    low = check_number(f"the low end of {name}", ends[0], least=least)
    if ends[1] == math.inf:
        return low, math.inf
    return low, check_number(f"the high end of {name}", ends[1], least=low)


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return the option if it is one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r:.60}")
    return value


def check_count(name: str, value: object, *, least: int = 0) -> int:
    """Return the option as an int of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}; got {value!r}")
    return int(value)
