"""The time of each row: dates, numbers or labels."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Bools, Ints
from shiftpoint.core.errors import MOST_COUNT, InputError
from shiftpoint.core.native import as_cells, as_column, distinct_texts, is_missing
from shiftpoint.core.text import printable, short_id

type Time = datetime | date | int | float | str

ISO_DATE = re.compile(r"\d{4}-(\d\d(-\d\d([T ]\d\d.*)?)?|W\d\d(-\d)?)")
"""ISO 8601 with hyphens. Without them a date cannot be told from a number or a commit id."""

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02}")
}
"""The number of each month, by its English name in lower case, its short forms and its digits."""

MANY_ROWS = 10_000
"""In a longer column of text each distinct time is read once, and held once."""

_INSTANT = "datetime64[us]"
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True, eq=False)
class Times:
    """One time for each row.

    `values` holds dates or instants (datetime64, in UTC if they had a zone), numbers, or labels
    (objects). `offsets` takes each instant to the user's own clock, and is None without a zone.
    """

    values: NDArray[Any]
    offsets: NDArray[np.timedelta64] | None = None
    name: str | None = None

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, row: int) -> Time:
        if self.offsets is None:
            time: Time = self.values.item(row)
            return time
        clock: datetime = self.clock.item(row)
        offset: Any = self.offsets.item(row)
        return clock.replace(tzinfo=timezone(offset))

    @property
    def are_dates(self) -> bool:
        return self.values.dtype.kind == "M"

    @property
    def are_labels(self) -> bool:
        return self.values.dtype.kind == "O"

    @cached_property
    def clock(self) -> NDArray[Any]:
        """The times as the user's clock showed them."""
        return self.values if self.offsets is None else self.values + self.offsets

    @cached_property
    def unit(self) -> str | None:
        """The coarsest of "Y", "M" and "D" of which every date is the start, if there is one."""
        if not self.are_dates or self.offsets is not None:
            return None
        for unit in "YMD" if len(self) > 1 else "D":
            # The first rows settle most cases without a pass over all of them.
            parts = (self.values[:3], self.values)
            if all((part == part.astype(f"datetime64[{unit}]")).all() for part in parts):
                return unit
        return None

    def equals(self, other: Times | None) -> bool:
        return (
            other is not None
            and np.array_equal(self.values, other.values)
            and np.array_equal(self.clock, other.clock)
        )

    def take(self, rows: Ints | slice) -> Self:
        offsets = None if self.offsets is None else self.offsets[rows]
        return type(self)(self.values[rows], offsets, self.name)

    def plain(self, row: int) -> int | float | str:
        """The time for JSON and CSV, with dates in ISO 8601."""
        time = self[row]
        if not isinstance(time, date):
            return time
        return str(self.values[row].astype("datetime64[D]")) if self.unit else time.isoformat()

    def text(self, row: int) -> str:
        """The time for a reader, no finer than the series is."""
        if self.unit:
            return str(self.values[row].astype(f"datetime64[{self.unit}]"))
        time = self[row]
        return f"{time:.15g}" if isinstance(time, float) else short_id(printable(time))

    def phrase(self, row: int) -> str:
        """The time with its preposition: "in 1899", "on 2024-05-13", "at commit 3f9a1c2"."""
        if self.are_dates:
            lead = {"Y": "in", "M": "in", "D": "on", None: "at"}[self.unit]
        elif self.name is None or self.name.casefold() in ("time", "date", "timestamp"):
            lead = "at"
        else:
            lead = "in" if self.name.casefold() == "year" else f"at {printable(self.name)}"
        return f"{lead} {self.text(row)}"


def as_times(times: object) -> Times:
    """Validate datetimes, ISO 8601 strings, numbers or labels. They keep the order given."""
    if isinstance(times, Times):
        return times
    if str(getattr(times, "dtype", "")).startswith("period"):  # pandas periods
        periods: Any = getattr(times, "dt", times)
        times = periods.to_timestamp()
    name = getattr(times, "name", None)
    name = name if isinstance(name, str) and name else None
    column = as_column(times)
    if column is None:
        return Times(*_from_array(_as_array(times)), name)
    _refuse_missing(column.is_null().to_numpy())
    if len(column) > MANY_ROWS and (distinct := distinct_texts(column)):
        with suppress(InputError):  # the long way finds the row to blame
            return Times(*_from_array(distinct[0]), name).take(distinct[1])
    if getattr(column.dtype, "time_zone", None) is None:
        return Times(*_from_array(as_cells(column)), name)
    clock, instants = (
        zoned.dt.replace_time_zone(None).to_numpy().astype(_INSTANT)
        for zoned in (column, column.dt.convert_time_zone("UTC"))
    )
    return Times(instants, clock - instants, name)


def known_times(times: object) -> tuple[Times, Ints]:
    """Like `as_times`, but leave out the missing ones, and also give the position of each."""
    if isinstance(times, Times):
        return times, np.arange(len(times))
    if (column := as_column(times)) is not None:
        missing = column.is_null().to_numpy()
        if column.dtype.is_float():
            missing = _missing(column.to_numpy())
        return as_times(column.filter(~missing).to_native()), np.flatnonzero(~missing)
    array = _as_array(times)
    missing = _missing(array)
    return as_times(array[~missing]), np.flatnonzero(~missing)


def from_calendar(
    years: list[Any], within: list[Any], days: list[Any] | None = None, *, part: str | None = None
) -> Times:
    """Dates from years and months (numbers or English names), or the `part` "week" or "quarter"."""
    dates = []
    for row, cells in enumerate(zip(years, within, days or [1] * len(years), strict=True)):
        year, place, day = (str(cell).removesuffix(".0").rstrip(".").lower() for cell in cells)
        try:
            if part == "week":  # not refusing week 53, which some calendars have when ISO has not
                weeks = timedelta(weeks=int(place.removeprefix("w")) - 1)
                dates.append(date.fromisocalendar(int(year), 1, 1) + weeks)
            else:
                month = 3 * int(place.removeprefix("q")) - 2 if part == "quarter" else MONTHS[place]
                dates.append(date(int(year), month, int(day)))
        except KeyError, ValueError, OverflowError:
            raise InputError(
                f"the time at position {row}, {cells[: 3 if days else 2]}, is not a date; "
                "correct it, or name another time column"
            ) from None
    return Times(*_from_dates(dates))


def _as_array(times: Any) -> NDArray[Any]:
    if isinstance(times, np.ndarray | range) and not np.ma.is_masked(times):
        array = np.asarray(times)
    elif isinstance(times, str | bytes | dict | set) or not np.iterable(times):
        raise InputError(f"times must be a list with one time for each value; got {times!r:.60}")
    else:
        cells = list(times)
        plain = set(map(type, cells)) <= {int, float}
        array = np.array(cells) if plain else np.fromiter(cells, dtype=object)
    if array.ndim != 1:
        raise InputError(f"times must be a flat list; got an array of shape {array.shape}")
    return array


def _from_array(array: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.timedelta64] | None]:
    """The values and offsets of `Times`."""
    kind = array.dtype.kind
    if kind == "m":
        return _from_array(array / np.timedelta64(1, "s"))
    if kind == "M":
        _refuse_missing(_missing(array))
        _refuse_beyond_calendar(array)
        whole_days = np.datetime_data(array.dtype)[0] in "YMWD"
        return array.astype("datetime64[D]" if whole_days else _INSTANT), None
    if kind in "iuf":
        _refuse_missing(_missing(array))
        is_whole = kind == "i" or (kind == "u" and array.max(initial=0) <= MOST_COUNT)
        return array.astype(np.int64 if is_whole else np.float64), None
    return _from_objects(array.tolist())


def _from_objects(cells: list[Any]) -> tuple[NDArray[Any], NDArray[np.timedelta64] | None]:
    _refuse_missing(_missing(np.fromiter(cells, dtype=object)))
    if all(isinstance(cell, Decimal) for cell in cells):
        cells = [float(cell) for cell in cells]
    if all(isinstance(cell, Real | np.datetime64 | np.timedelta64) for cell in cells):
        array = np.array(cells)
        if array.dtype.kind in "iufMm":
            return _from_array(array)
    if all(isinstance(cell, timedelta) for cell in cells):
        return np.array([cell.total_seconds() for cell in cells]), None
    dates = [as_date(cell) for cell in cells]
    others = [row for row, parsed in enumerate(dates) if parsed is None]
    if not others:
        return _from_dates(dates)
    if len(others) <= len(cells) / 2:
        raise InputError(
            f"the time at position {others[0]}, {cells[others[0]]!r}, is not a date like the "
            "others; correct it to the form 2024-05-13 or remove the row"
        )
    return np.array([str(cell) for cell in cells], dtype=object), None


def as_date(cell: object) -> date | None:
    """A date or ISO 8601 text as a date or datetime, and anything else as None."""
    if isinstance(cell, date):
        return cell
    text = str(cell).strip()
    match = ISO_DATE.fullmatch(text)
    if match is None:
        return None
    try:
        if match[3]:
            return datetime.fromisoformat(text)
        return date.fromisoformat(text if match[2] or "W" in text else f"{text}-01")
    except ValueError:
        return None


def _from_dates(dates: list[Any]) -> tuple[NDArray[Any], NDArray[np.timedelta64] | None]:
    if not any(isinstance(each, datetime) for each in dates):
        days = np.array([each.toordinal() for each in dates]) - _EPOCH.toordinal()
        return days.astype("datetime64[D]"), None
    stamps = [
        each if isinstance(each, datetime) else datetime(each.year, each.month, each.day)
        for each in dates
    ]
    ticks = [(stamp.replace(tzinfo=None) - _EPOCH) // _MICROSECOND for stamp in stamps]
    clock = np.array(ticks).astype(_INSTANT)
    offsets = [stamp.utcoffset() for stamp in stamps]
    zoned = [offset is not None for offset in offsets]
    if not any(zoned):
        return clock, None
    if not all(zoned):
        row = zoned.index(not zoned[0])
        raise InputError(
            f"times with and without a time zone are mixed ({stamps[0]} at position 0, "
            f"{stamps[row]} at position {row}); give every time a zone, or none"
        )
    shifts = np.array(offsets, dtype="timedelta64[us]")
    return clock - shifts, shifts


def _missing(array: NDArray[Any]) -> Bools:
    """Which times are missing. An infinite one is an error."""
    objects = array.dtype.kind == "O"
    numbers = np.array([type(cell) is float and cell for cell in array]) if objects else array
    if numbers.dtype.kind == "f" and (infinite := np.isinf(numbers)).any():
        raise InputError(
            f"the time at position {infinite.argmax()} is infinite; correct it or remove the row"
        )
    return np.fromiter(map(is_missing, array), bool) if objects else np.asarray(array != array)


def _refuse_beyond_calendar(dates: NDArray[Any]) -> None:
    for row in (dates.argmin(), dates.argmax()) if len(dates) else ():
        if not isinstance(dates[row].astype("datetime64[D]").item(), date):
            raise InputError(
                f"the time at position {row}, {dates[row]}, is not in the years 1 to 9999; "
                "check its unit, or give the times as numbers"
            )


def _refuse_missing(missing: Bools) -> None:
    if missing.any():
        raise InputError(
            f"the time at position {missing.argmax()} is missing; fill it in or remove the row"
        )
