"""Numbers, lists and users' text as they appear in sentences."""

import math
from collections.abc import Iterable
from itertools import islice

PLAIN_RANGE = (1e-4, 1e15)
"""Magnitudes that read better written out than with an exponent."""

SMALLEST_PERCENT = 0.01
"""Below this the digits of a percentage tell nothing."""

SMALLEST_PVALUE = 1e-4
"""Simulation cannot vouch for smaller p-values, so sentences do not spell them out."""

ID_LENGTHS, SHORT_ID = (40, 64), 12
"""The digits of git's two hashes, and enough of them to tell apart the commits of any project."""


def printable(text: object) -> str:
    """Users' text with control characters spelled out, so that it cannot drive a terminal."""
    return "".join(
        char if char.isprintable() else char.encode("unicode_escape").decode() for char in str(text)
    )


def number(value: float, *, beside: float | None = None) -> str:
    """`value` rounded to the place of the second digit of `beside`, or else of its own third.

    >>> number(1097.75, beside=248), number(4.137e-8, beside=5e-9), number(0.123456)
    ('1,100', '4.14e-08', '0.123')
    """
    if not math.isfinite(value) or value == 0:
        return f"{value + 0.0:g}"
    magnitude = _magnitude(value)
    place = _magnitude(beside) - 1 if beside and math.isfinite(beside) else magnitude - 2
    if magnitude < place - 1:
        return "0"
    # Two digits at the least, and no more than a float holds.
    place = max(min(place, magnitude - 1), magnitude - 15)
    if PLAIN_RANGE[0] <= abs(value) < PLAIN_RANGE[1]:
        return f"{round(value, -place):,.{max(-place, 0)}f}"
    return f"{value:.{magnitude - place}e}"


def percent(ratio: float) -> str:
    """A ratio as a signed change, or as a multiple once per cent stops being readable."""
    change = 100 * (ratio - 1)
    if ratio >= 10:
        return f"{number(ratio, beside=ratio)} times"
    if 0 < abs(change) < SMALLEST_PERCENT:
        return f"under {SMALLEST_PERCENT:g}%"
    return f"{'+' if change > 0 else ''}{number(change, beside=change)}%"


def pvalue(value: float, *, smallest: float = SMALLEST_PVALUE) -> str:
    """A p-value as a phrase."""
    return f"p < {smallest:g}" if value < smallest else f"p = {value:.2g}"


def count(amount: int, noun: str) -> str:
    """An amount with its noun in the right number."""
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def short_id(label: str) -> str:
    """A whole commit id cut to the length that git users quote; any other label as it is.

    >>> short_id("3f9a1c2b" * 5), short_id("v1.2")
    ('3f9a1c2b3f9a', 'v1.2')
    """
    whole = len(label) in ID_LENGTHS and not label.strip("0123456789abcdef")
    return label[:SHORT_ID] if whole else label


def listing(items: Iterable[object], most: int = 5) -> str:
    """The first few items, parted by commas."""
    shown = [printable(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))
