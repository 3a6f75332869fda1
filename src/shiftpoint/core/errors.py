"""The error for bad input, and the checks of options that many methods share."""

import math
import sys
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from os import PathLike
from typing import Any

# The abstract class comes last because it is ten times slower to check.
_REAL, _INTEGRAL = (float, int, Real), (int, Integral)

MOST_COUNT = 2**63 - 1
"""Kernels hold whole numbers in 64 bits."""

MOST_RESAMPLES = 10_000_000
"""So many resolve a p-value of 1e-6, and take minutes on the shortest series."""


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the remedy."""


def check_probability(name: str, value: object) -> float:
    """Return the option as a float strictly between 0 and 1."""
    if not 0 < (number := _as_float(value)) < 1:
        raise _refusal(name, "a number between 0 and 1, such as 0.05", value)
    return number


def check_number(
    name: str, value: object, *, least: float = -math.inf, most: float = math.inf
) -> float:
    """Return the option as a finite float from `least` to `most`."""
    if not math.isfinite(number := _as_float(value)):
        raise _refusal(name, "a finite number", value)
    if not least <= number <= most:
        raise _refusal(
            name, f"at least {least:g}" if number < least else f"at most {most:g}", value
        )
    return number


def check_positive(name: str, value: object, *, most: float = math.inf) -> float:
    """Return the option as a finite float above 0."""
    if (number := check_number(name, value, most=most)) <= 0:
        raise _refusal(name, "above 0", value)
    return number


def check_limit(name: str, value: object, *, least: float = 0.0) -> float:
    """Return the option as a float of at least `least`, where infinity stands for no limit."""
    return math.inf if _as_float(value) == math.inf else check_number(name, value, least=least)


def check_range(name: str, value: object, *, least: float = -math.inf) -> tuple[float, float]:
    """Return the option as an ascending pair of numbers, of which the second may be infinite."""
    if len(ends := check_list(name, value, of="a pair (low, high)")) != 2:
        raise _refusal(name, "a pair (low, high)", value)
    low = check_number(f"the low end of {name}", ends[0], least=least)
    return low, check_limit(f"the high end of {name}", ends[1], least=low)


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return the option if it is one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise _refusal(name, f"one of {', '.join(choices)}", value)
    return value


def check_count(name: str, value: object, *, least: int = 0, most: int = MOST_COUNT) -> int:
    """Return the option as an int from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, _INTEGRAL) or int(value) < least:
        raise _refusal(name, f"a whole number of at least {least}", value)
    if int(value) > most:
        raise _refusal(name, f"at most {most:,}", value)
    return int(value)


def check_resamples(value: object, *, least: int = 0) -> int:
    """Return the option `n_resamples`."""
    return check_count("n_resamples", value, least=least, most=MOST_RESAMPLES)


def check_flags(**flags: Any) -> None:
    """Refuse all but True, False, 1 and 0. The text "no" would else count as true."""
    for name, flag in flags.items():
        if getattr(flag, "ndim", 0) or not hasattr(flag, "real") or flag not in (True, False):
            raise _refusal(name, "True or False", flag)


def check_texts(**texts: object) -> None:
    """Refuse options that are neither text nor None."""
    for name, text in texts.items():
        if not isinstance(text, str | None):
            raise _refusal(name, "text", text)


def check_path(name: str, value: object) -> str | PathLike[str]:
    """Return the option if it can name a file."""
    if not isinstance(value, str | PathLike):
        raise _refusal(name, "the name of a file", value)
    return value


def check_list(name: str, value: Any, *, of: str = "a list") -> list[Any]:
    """Return the items of an option that holds several. `of` says what it has to be."""
    if isinstance(value, str | bytes | Mapping):
        raise _refusal(name, of, value)
    try:
        items = iter(value)
    except TypeError:
        raise _refusal(name, of, value) from None
    return list(items)


def _as_float(value: object) -> float:
    """NaN for anything that is no number, or that no float can hold."""
    if isinstance(value, bool) or not isinstance(value, _REAL):
        return math.nan
    return math.nan if type(value) is int and abs(value) > sys.float_info.max else float(value)


def _refusal(name: str, needed: str, value: object) -> InputError:
    return InputError(f"{name} must be {needed}; got {value!r:.60}")
