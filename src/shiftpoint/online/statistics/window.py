"""The working arrays of a statistic, and what it has to provide.

`work` has a row for each quantity. Values, keys and ranks are in order of arrival. In the other
rows, entry k concerns the first k values or the split after them. `tables` are constants by the
size of a sample. Loops run over slices from 0, which is what lets the compiler vectorise them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import op

VALUES, KEYS, RANKS, FIRST, SECOND, STRENGTHS = range(6)
WORK_ROWS = 6

# A mirrored row runs from the largest size down, so that it lines up with the left side's size.
SIZES, INVERSES, TERMS, INVERSES_MIRRORED, TERMS_MIRRORED, OPTIONS = range(6)

type Push = Callable[[Floats, Floats, int, float, float, bool], None]
"""`push(work, tables, t, value, key, full)` appends to `t` values. If `full`, the oldest leaves."""

type Scan = Callable[[Floats, Floats, int, float], tuple[int, int]]
"""`scan(work, tables, t, limit)` fills in the strength of the splits in the range that it returns.
Those that do not exceed `limit` may be given too low."""


@dataclass(frozen=True)
class Statistic:
    """A two-sample statistic D.

    Attributes
    ----------
    scale
        The strength that `scan` gives, which grows like a log-likelihood ratio: D itself, its
        square, or for a probability -ln(1 - D).
    data
        Which values it takes. Only "any" can be centred and whitened.
    sees
        What kind of change raises it.
    terms
        For the table of that name, from the sizes 1, 2, ...
    doubt
        The share that it takes of the caution about memory. Alone, the whitening has some.
    steps
        Whether the whitening leaves a sharp step out of its fit. Ranks need that, as they hide a
        step's size. Moments do not, and would take more slow waves for steps.
    close
        `close(work, split, t)` keeps what later runs need of one that ends in an alarm.
    is_sound
        `is_sound(work, t)` tells whether saved entries that serve as indices can be trusted.
    """

    push: Push
    scan: Scan
    scale: Literal["plain", "square", "tail"] = "plain"
    data: Literal["any", "positive", "binary"] = "any"
    sees: Literal["level", "spread", "both"] = "level"
    terms: Callable[[Floats], Floats] = np.ones_like
    doubt: float = 0.4
    steps: bool = False
    close: Callable[[Floats, int, int], None] | None = None
    is_sound: Callable[[Floats, int], bool] = lambda work, t: True

    def tables(self, window: int, options: Floats) -> Floats:
        sizes = np.arange(window + 1.0)
        tables = np.zeros((6, window + 1))
        tables[SIZES], tables[INVERSES, 1:] = sizes, 1 / sizes[1:]
        with np.errstate(divide="ignore", invalid="ignore"):
            tables[TERMS, 1:] = self.terms(sizes[1:])
        tables[[INVERSES_MIRRORED, TERMS_MIRRORED]] = tables[[INVERSES, TERMS], ::-1]
        tables[OPTIONS, : len(options)] = options
        return tables

    def strength(self, value: Floats) -> Floats:
        if self.scale == "tail":
            with np.errstate(divide="ignore"):
                return -np.log1p(-np.minimum(value, 1.0))
        with np.errstate(over="ignore"):
            return value**2 if self.scale == "square" else value

    def value(self, strength: Floats) -> Floats:
        if self.scale == "tail":
            return -np.expm1(-strength)
        return np.sqrt(strength) if self.scale == "square" else strength


@op
def strongest(work: Floats, first: int, stop: int, limit: float) -> int:
    """The earliest of the strongest splits if it exceeds `limit`, and else 0."""
    strengths, above = work[STRENGTHS, first:stop], 0
    for k in range(len(strengths)):
        above += strengths[k] > limit
    best = 0
    for k in range(len(strengths) if above else 0):
        best = k if strengths[k] > strengths[best] else best
    return first + best if above else 0


@op
def right_sides(tables: Floats, row: int, t: int, first: int) -> Floats:
    """A mirrored row, from the right side of the split after `first` of `t` values."""
    return tables[row, tables.shape[1] - 1 - t + first :]


@op
def slide(row: Floats, count: int, less: float) -> None:
    """Move the entries 1 to `count` one place down, and subtract `less`."""
    for k in range(count):
        row[k] = row[k + 1] - less


@op
def accumulate(sums: Floats, t: int, term: float, full: bool) -> None:
    """Append to the running sums of `t` terms."""
    if full:
        slide(sums, t, sums[1])
    sums[0] = 0.0
    sums[t - full + 1] = sums[t - full] + term
