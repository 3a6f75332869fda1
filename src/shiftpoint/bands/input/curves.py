"""The validated ensemble that every band and ranking starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from operator import length_hint
from typing import Any, Self

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.floats import as_numbers
from shiftpoint.core.native import as_frame
from shiftpoint.core.times import Time, Times, as_times

MOST_VALUES = 200_000_000
"""1.6 GB, and a band takes three times that. Ten thousand curves of a year are a fiftieth."""

LARGEST, SQUARABLE = 1e290, 1e120
"""Sums of values up to the first stay finite, and sums of the squares of those up to the second."""


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """Curves with their labels, as `as_ensemble` makes them.

    Attributes
    ----------
    values
        Shape (curves, times, variables), C-contiguous float64. NaN is missing.
    times, variables
        Each is None if the curves came without.
    ids, groups
        For each curve its name, and its model or other group. Each may be None.
    labels
        What all the curves are about, such as a location. It picks the rows of an observed table.
    variable_column
        The column that named the variables, if one did.
    aligned
        False if each curve has times of its own, so that only the order of its points counts.
    places
        If an array had to be sorted by time, where each of its positions went.
    """

    values: Floats
    times: Times | None = None
    variables: tuple[str, ...] | None = None
    ids: tuple[str, ...] | None = None
    groups: tuple[str, ...] | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    variable_column: str | None = None
    aligned: bool = True
    places: Ints | None = None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        named = f" ({text.listing(self.names)})" if self.variables else ""
        return (
            f"{text.count(len(self), 'curve')} of {text.count(self.values.shape[1], 'time')} "
            f"and {text.count(len(self.names), 'variable')}{named}"
        )

    @property
    def names(self) -> tuple[str, ...]:
        """The variables' names, or else stand-ins."""
        count = self.values.shape[2]
        numbered = tuple(f"variable {place}" for place in range(count))
        return self.variables or (numbered if count > 1 else ("value",))

    @property
    def clock(self) -> Times:
        """The times, or else the positions."""
        return self.times or Times(np.arange(self.values.shape[1]), name="index")

    def time(self, place: int) -> Time | None:
        return None if self.times is None else self.times[place]

    def take(self, rows: Ints) -> Self:
        """Some of the curves."""
        ids, groups = (
            each and tuple(each[row] for row in rows) for each in (self.ids, self.groups)
        )
        return replace(self, values=self.values[rows], ids=ids, groups=groups)

    def noting(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def on_grid(self, purpose: str) -> Floats:
        """The values, which `purpose` needs at times that the curves share."""
        if not self.aligned:
            raise InputError(
                f"{purpose} needs curves at the same times, and each of these has its own; "
                "put them on one grid, or compare their paths (path_band, --method path)"
            )
        return self.values

    def within(self, window: Any) -> Self:
        """The same with every value missing that is not between two times, both included."""
        if isinstance(window, str) or not np.iterable(window) or len(ends := list(window)) != 2:
            raise InputError(f"window must be a first and a last time; got {window!r:.60}")
        clock = self.clock
        places = np.arange(len(clock)) if clock.are_labels else clock.values
        try:
            if clock.are_labels:
                first, last = (clock.values.tolist().index(str(end)) for end in ends)
            elif clock.are_dates:
                first, last = (dates := as_times(ends)).values
                if dates.offsets is None:  # on the user's clock, and a date has its whole day
                    places = clock.clock.astype(dates.values.dtype)
            else:
                first, last = map(float, ends)
            inside = (places >= first) & (places <= last)
        except TypeError, ValueError:
            inside = np.zeros(len(clock), dtype=bool)
        if not inside.any():
            raise InputError(
                f"the window {text.listing(ends)} holds none of the times, which are {span(clock)}"
            )
        return replace(self, values=np.where(inside[:, None], self.values, np.nan)).complete()

    def complete(self) -> Self:
        """Without the curves that have no value, and with a note on them."""
        if not (missing := np.isnan(self.values)).any():
            return self
        kept = np.flatnonzero(~missing.all(axis=(1, 2)))
        if not len(kept):
            raise InputError("all the values are missing; check where the data came from")
        if len(kept) == len(self):
            return self
        ids = self.ids or tuple(map(str, range(len(self))))  # the rest keep their numbers
        return (
            replace(self, ids=ids)
            .take(kept)
            .noting(f"left out {text.count(len(self) - len(kept), 'empty curve')}")
        )


def span(times: Times) -> str:
    """Such as "horizon 1 to 29"."""
    name = f"{text.printable(times.name)} " if times.name else ""
    return f"{name}{times.text(0)} to {times.text(len(times) - 1)}"


def check_size(*shape: int) -> None:
    if np.prod(shape, dtype=np.float64) > MOST_VALUES:
        raise InputError(
            f"{' by '.join(f'{side:,}' for side in shape)} values pass the memory limit of "
            f"{MOST_VALUES:,}; take a random sample of the curves, or fewer times"
        )


def finite_numbers(data: Any, name: str) -> Floats:
    """A fresh array with NaN for what is missing. Curves of unequal length are filled up."""
    if isinstance(data, str | bytes) or hasattr(data, "__fspath__"):
        raise InputError(f"{name} is the text {data!r:.60}; for a file, pass read(path)")
    check_size(*getattr(data, "shape", ()))
    if isinstance(data, list | tuple) and data and as_frame(data[0]) is not None:
        raise InputError(f"{name} is a list of tables; join them, with a column that numbers them")
    try:
        numbers = _floats(name, data)
    except InputError:
        raise
    except TypeError, ValueError, OverflowError:
        raise InputError(
            f"{name} must be a list or an array of numbers, with None for a missing one and the "
            f"same variables throughout; got {data!r:.60}"
        ) from None
    if not numbers.size:
        raise InputError(f"{name} is empty; give at least one value")
    if (huge := (numbers > LARGEST) | (numbers < -LARGEST)).any():
        fault = "infinite" if np.isinf(numbers[huge][0]) else f"beyond {LARGEST:g}"
        raise InputError(
            f"the value at {np.argwhere(huge)[0].tolist()} of {name} is {fault}; "
            "correct it, or mark it as missing"
        )
    return numbers


def check_squares(values: Floats) -> None:
    """Refuse a unit in which squared differences overflow or vanish."""
    largest = max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    if largest > SQUARABLE or 0 < largest < 1 / SQUARABLE:
        raise InputError(
            f"values of about {largest:.3g} cannot be squared, which this method needs; "
            "use a unit in which they are nearer to 1"
        )


def _floats(name: str, data: Any) -> Floats:
    if getattr(getattr(data, "dtype", None), "kind", "f") in "cmM":
        raise TypeError
    nested = isinstance(data, list | tuple) or getattr(data, "dtype", None) == "O"
    if not nested or len({length_hint(each) for each in data}) < 2:
        return np.array(as_numbers(name, data), order="C")
    curves = [as_numbers(name, curve) for curve in data]
    (point,) = {curve.shape[1:] for curve in curves if len(curve)}
    filled = np.full((len(curves), max(map(len, curves)), *point), np.nan)
    for row, curve in zip(filled, curves, strict=True):
        row[: len(curve)] = curve.reshape(-1, *point)
    return filled
