"""What is plain before any model: unusable columns, steps without noise, and signs of a mistake."""

from collections.abc import Iterator, Sequence

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import TooShort
from shiftpoint.core.series import Series
from shiftpoint.offline.default.prior import MIN_SIZE, regime_lengths
from shiftpoint.offline.default.units import LARGEST

FEWEST = 2 * MIN_SIZE
"""Values needed for one change."""

MOST_VALUES = 20_000_000
MOST_COLUMNS = 2_000
"""About 6 GB of working memory, and a correlation matrix that stays small."""

RARE = 0.1
"""Up to this share, odd values are exceptions: negative counts, or stand-ins for infinity."""


def check_size(series: Series) -> None:
    n, d = series.values.shape
    if n * d > MOST_VALUES or d > MOST_COLUMNS:
        raise InputError(
            f"{n:,} rows of {text.count(d, 'column')} are beyond the limit of {MOST_VALUES:,} "
            f"values in {MOST_COLUMNS:,} columns; average the rows over longer steps, or give "
            "separate series to detect_many"
        )


def usable_columns(series: Series, notes: list[str]) -> tuple[list[int], bool]:
    """The columns that could hold a change, and whether any was long enough to tell."""
    counts = (~np.isnan(series.values)).sum(axis=0)
    # The computed variance of a constant is often not 0.
    varies = np.fmax.reduce(series.values) > np.fmin.reduce(series.values)
    short = counts < FEWEST
    if short.all():
        notes.append(
            TooShort(f"too short to test: a change needs {FEWEST} values; got {counts.max()}")
        )
    elif len(series.names) > 1:
        for dropped, reason in ((short, "too short"), (~varies & ~short, "constant")):
            if dropped.any():
                names = text.listing(series.names[column] for column in np.flatnonzero(dropped))
                notes.append(f"left out as {reason}: {names}")
    return np.flatnonzero(varies & ~short).tolist(), not short.all()


def check_magnitude(columns: Floats) -> None:
    """A few values beyond the largest are stand-ins for infinity, but many are the data."""
    sizes = np.abs(columns)
    if ((sizes > LARGEST).sum(axis=1) > RARE * (sizes >= 0).sum(axis=1)).any():
        raise InputError(
            f"many values are beyond {LARGEST:g}; use a larger unit, or mark them missing"
        )


def exact_steps(columns: Floats) -> Ints | None:
    """The rows at which values change, if they only ever do so a whole regime apart."""
    moves = []
    for column in columns:
        rows = np.flatnonzero(~np.isnan(column))
        values = column[rows]
        changed = np.flatnonzero(values[1:] != values[:-1]) + 1
        if regime_lengths(np.concatenate(([0], changed, [len(rows)]))).min() < MIN_SIZE:
            return None
        moves.append(rows[changed])
    return np.unique(np.concatenate(moves))


def cautions(columns: Floats, names: Sequence[str]) -> Iterator[str]:
    """Notes on noisy columns that may not be what the user takes them for."""
    for column, name in zip(columns, names, strict=True):
        values = column[~np.isnan(column)]
        subject = text.printable(name) if len(names) > 1 else "the series"
        earlier, later = values[:-1], values[1:]
        if (later >= earlier).all() and np.count_nonzero(later > earlier) >= FEWEST:
            yield (
                f"{subject} never falls, so it looks cumulative; "
                "differences=True (--differences) tests its increments, "
                "and waves with cumulative=True (--cumulative) finds its outbreaks"
            )
        negatives = int(np.count_nonzero(values < 0))
        if 0 < negatives <= RARE * len(values) and (values == np.rint(values)).all():
            yield f"kept {text.count(negatives, 'negative count')} in {subject} as corrections"
