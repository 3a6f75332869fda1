"""Validated events, and the window in which they were watched for."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_number
from shiftpoint.core.floats import check_magnitude
from shiftpoint.core.native import as_frame
from shiftpoint.core.result import Result
from shiftpoint.core.series import Series
from shiftpoint.core.times import Time, Times, known_times
from shiftpoint.events.axis import DAY, Axis, Edge
from shiftpoint.events.resampling import resample
lazy from shiftpoint.draw.events import draw_barcodes

MOST_EVENTS = 50_000_000
"""About 6 GB of working memory."""

COPIES_SHOWN = 2


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Events(Result):
    """A sequence of event times in order, with their window.

    Attributes
    ----------
    clock, length
        The events as numbers in (0, `length`], in the unit of `axis`, from its place `origin`.
    resolution
        An event at t happened in (t - `resolution`, t].
    marks
        The user's times: the start of the window, each event, and the end of the window.
    uncounted
        The number of events that only mark the start of the window.
    source
        The series whose exceedances these are, if they are. The thresholds are in `settings`.
    """

    clock: Floats
    length: float
    origin: float
    resolution: float
    axis: Axis
    marks: Times
    uncounted: int = 0
    source: Series | None = None

    def __len__(self) -> int:
        return len(self.clock)

    def __getitem__(self, position: int) -> Time:
        return self.marks[range(1, len(self) + 1)[position]]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.marks.values[1:-1], dtype=dtype)

    @property
    def times(self) -> Times:
        return self.marks.take(slice(1, -1))

    def at(self, places: Floats) -> Times:
        """The user's times for places on the clock."""
        if self.axis.sampled:
            return self.axis.times.take(self.samples(places))
        known = np.concatenate(([0.0], self.clock, [self.length]))
        marks = known.searchsorted(places)
        # Going back from the next mark keeps its zone, and is exact at the events themselves.
        times, earlier = self.marks.take(marks), known[marks] - places
        if times.are_dates:
            unit = np.timedelta64(1, "D" if self.marks.unit else "s")
            return replace(times, values=times.values - (earlier * (DAY / unit)).astype(int) * unit)
        return replace(times, values=times.values - earlier.astype(times.values.dtype))

    def samples(self, places: Floats) -> Ints:
        """For exceedances: which of the observed values each place on the clock falls to."""
        return np.asarray((np.ceil(places + self.origin).astype(np.int64) - 1).clip(0))

    def readable(self, times: Times) -> Times:
        """The times with no more digits than the spacing of the events deserves."""
        if times.values.dtype.kind != "f" or self.axis.sampled:
            return times
        digits = 1 - math.floor(math.log10(self.length / max(len(self), 1)))
        return replace(times, values=times.values.round(max(digits, 0)))

    def label(self, mark: int) -> str:
        return self._readable_marks.text(mark)

    def phrase(self, mark: int) -> str:
        """The label with its preposition."""
        return self._readable_marks.phrase(mark)

    def span(self) -> str:
        return f"{text.count(len(self), 'event')} from {self.label(0)} to {self.label(-1)}"

    def lines(self) -> Iterator[str]:
        yield self.span()

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {"time": list(map(self.__getitem__, range(len(self))))}

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the events as a barcode, above a constant rate and two block-bootstrap copies."""
        rng = np.random.default_rng(0)
        rows = {
            "observed": self.clock,
            "constant rate": np.sort(rng.uniform(0, self.length, len(self))),
        }
        for copy in range(1, COPIES_SHOWN + 1):
            rows[f"bootstrap copy {copy}"] = resample(self.clock, self.length, self.length, rng)
        unit = f"{self.axis.unit}s" if self.axis.unit else "time"
        return draw_barcodes(ax, rows, self.length, f"{unit} since {self.label(0)}", self.span())

    def _findings(self) -> Mapping[str, Any]:
        start, *times, end = map(self.marks.plain, range(len(self.marks)))
        return {"start": start, "end": end, "times": times}

    @cached_property
    def _readable_marks(self) -> Times:
        return self.readable(self.marks)


def as_events(
    times: object, start: object = None, end: object = None, resolution: object = None
) -> Events:
    """Validate event times. With no `start` the first one opens the window and is not counted."""
    if isinstance(times, Events):
        events = times if start is None and end is None else _rewindowed(times, start, end)
    else:
        events = _from_times(times, start, end)
    if resolution is None:
        return events
    if not isinstance(resolution, int | float) or resolution:
        resolution = events.axis.duration("resolution", resolution)
    return replace(events, resolution=check_number("resolution", resolution))


def in_window(
    axis: Axis, places: Floats, times: Times, opening: Edge, closing: Edge, **more: Any
) -> Events:
    """The events at `places` on the axis, which all lie between the two edges."""
    if not 0 < closing.place - opening.place < math.inf:
        raise InputError(
            f"the window from {opening.time.text(0)} to {closing.time.text(0)} has no length; "
            "give start and end, between which events were watched for"
        )
    parts = opening.time, times, closing.time
    offsets = [part.offsets for part in parts if part.offsets is not None]
    marks = Times(
        np.concatenate([part.values for part in parts]),
        np.concatenate(offsets) if offsets else None,
        times.name,
    )
    return Events(
        clock=places - opening.place,
        length=closing.place - opening.place,
        origin=opening.place,
        axis=axis,
        marks=marks,
        **{"resolution": axis.resolution(), **more},
    )


def _from_times(data: Any, start: object, end: object) -> Events:
    given, rows, notes = _sorted_times(data)
    if not len(given) and (start is None or end is None):
        raise InputError(
            "the list of events is empty; give start and end if none happened between them"
        )
    axis = Axis(given if len(given) else _sorted_times([start])[0])
    places = axis.places()[: len(given)]
    opening = Edge(places[0], given.take(slice(1))) if start is None else axis.edge("start", start)
    closing = (
        Edge(places[-1], given.take(slice(-1, None)))
        if end is None
        else axis.edge("end", end, closing=True)
    )
    uncounted = int(places.searchsorted(opening.place, "right")) if start is None else 0
    counted = slice(uncounted, None)
    times = given.take(counted) if len(given) else axis.times.take(slice(0))
    _check_inside(places[counted], rows[counted], times, opening, closing)
    return in_window(
        axis, places[counted], times, opening, closing, uncounted=uncounted, notes=tuple(notes)
    )


def _sorted_times(data: Any) -> tuple[Times, Ints, list[str]]:
    """The known times in order, the position that each was given at, and notes."""
    if isinstance(data, Series):
        raise InputError("a series of values is no list of events; pass exceedances(series)")
    if (frame := as_frame(data)) is not None:
        if len(frame.columns) != 1:
            raise InputError(
                f"give the column of event times, one of {text.listing(frame.columns)}, "
                "and not the whole frame"
            )
        data = frame[frame.columns[0]].to_native()
    data = list(data) if isinstance(data, Iterator) else data
    if getattr(data, "ndim", 1) and hasattr(data, "__len__") and len(data) > MOST_EVENTS:
        raise InputError(
            f"{len(data):,} events are beyond the limit of {MOST_EVENTS:,}; "
            "count them in each hour or day, and give the counts to shiftpoint.detect"
        )
    times, rows = known_times(data)
    missing = len(data) - len(times)
    if missing and not len(times):
        raise InputError(f"all {missing:,} times are missing; check where the data came from")
    if len(times) and times.are_labels:
        raise InputError(
            f"the time at position {rows[0]}, {times[0]!r:.60}, is neither a number nor a date; "
            "write dates like 2024-05-13 or 2024-05-13T09:30"
        )
    if times.values.dtype.kind == "f":
        check_magnitude(times.values, power=2)
    notes = [f"skipped {text.count(missing, 'missing time')}"] if missing else []
    if (times.values[1:] < times.values[:-1]).any():
        order = np.argsort(times.values, kind="stable")
        times, rows = times.take(order), rows[order]
        notes.append("sorted the events by time")
    return times, rows, notes


def _rewindowed(events: Events, start: object, end: object) -> Events:
    opening = Edge(events.origin, events.marks.take(slice(1)))
    closing = Edge(events.origin + events.length, events.marks.take(slice(-1, None)))
    if start is not None:
        opening = events.axis.edge("start", start)
    if end is not None:
        closing = events.axis.edge("end", end, closing=True)
    places = events.clock + events.origin
    _check_inside(places, np.arange(len(places)), events.times, opening, closing)
    kept = {name: getattr(events, name) for name in ("uncounted", "source", "notes", "settings")}
    return in_window(events.axis, places, events.times, opening, closing, **kept)


def _check_inside(places: Floats, rows: Ints, times: Times, opening: Edge, closing: Edge) -> None:
    if len(places) and (places[0] <= opening.place or places[-1] > closing.place):
        early = places[0] <= opening.place
        row = 0 if early else -1
        side = (
            f"not after start={opening.time.text(0)}"
            if early
            else f"after end={closing.time.text(0)}"
        )
        raise InputError(
            f"the event at position {rows[row]}, {times.text(row)}, is {side}; "
            "widen the window, or leave out the events that are outside it"
        )
