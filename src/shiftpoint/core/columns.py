"""The part that each column of a table plays: the time, a group or a value."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any, Literal

lazy import narwhals as nw

from shiftpoint.core.errors import InputError
from shiftpoint.core.native import as_cells, codes
from shiftpoint.core.text import listing
from shiftpoint.core.times import Times, as_date, as_times, from_calendar

type Frame = nw.DataFrame[Any]

type Names = str | Sequence[str] | None
type Content = Literal["dates", "numbers", "text", "other"]

CELLS_SAMPLED = 25
"""Enough cells to tell what a column of text or objects holds."""

ONE_WAY_SHARE = 0.9
"""A clock runs one way in nearly every row, even if it restarts for each group."""

_TIME_WORDS = {
    word: meaning
    for meaning, words in {
        "date": "date datetime timestamp ds ts datum fecha",
        "year": "year yr jahr año ano année anno jaar",
        "month": "month monat mes mois",
        "quarter": "quarter qtr",
        "week": "week kw",
        "day": "day",
        "time": "time t zeit",
        "count": "hour step build run iteration epoch period frame horizon",
        "id": "commit sha hash revision rev",
    }.items()
    for word in words.split()
}
_CALENDARS = (("year", "month", "day"), ("year", "month"), ("year", "week"), ("year", "quarter"))
_NAME_TAIL = re.compile(r"\s*[(\[].*|[\W_]+(id|no|nr|num|number|sha|hash|utc|s|ms|sec)?\W*$")
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|sha|hash|commit))$|[a-z]I[dD]$")


@dataclass(frozen=True)
class Roles:
    """The names of the columns in each part. `time` is one column, or the parts of a date."""

    time: list[str]
    times: Times | None
    by: list[str]
    values: list[str]
    unused: list[str]
    commit: str | None = None

    def __str__(self) -> str:
        commits = [self.commit] if self.commit else []
        parts = {"groups": self.by, "values": self.values, "commits": commits}
        parts["not used"] = self.unused
        time = f"time: {listing(self.time)}" if self.time else "no time column, rows in order"
        return "; ".join([time, *(f"{k}: {listing(v)}" for k, v in parts.items() if v)])


def time_word(name: str) -> str | None:
    """What a name says of time: "date", "time", "count", "id", a part of the calendar, or None."""
    return _TIME_WORDS.get(_stem(name))


def is_id_name(name: str) -> bool:
    """Whether the column's digits name things and do not measure them."""
    return time_word(name) == "id" or (bool(_ID_NAME.search(name)) and not time_word(name))


def named(columns: Sequence[str], wanted: Names) -> list[str]:
    """The columns that an option names, in any letter case where that leaves no doubt."""
    if wanted is None:
        return []
    found, exact = [], set(columns)
    for name in map(str, wanted if isinstance(wanted, list | tuple) else [wanted]):
        alike = [name] if name in exact else [c for c in columns if _folded(c) == _folded(name)]
        if len(alike) != 1:
            raise InputError(f"no column is named {name!r}; choose from {listing(columns, 12)}")
        found.append(alike[0])
    return list(dict.fromkeys(found))


def content(column: nw.Series[Any]) -> Content:
    """What a column holds. ISO 8601 text counts as dates, and flags and durations as numbers."""
    dtype = column.dtype
    if dtype in (nw.Date, nw.Datetime) or str(column.to_native().dtype).startswith("period"):
        return "dates"
    if dtype.is_numeric() or dtype in (nw.Boolean, nw.Duration):
        return "text" if is_id_name(column.name) else "numbers"
    if dtype.is_nested() or dtype == nw.Binary:
        return "other"
    cells = column.drop_nulls().head(CELLS_SAMPLED).to_list()
    if 2 * sum(as_date(cell) is not None for cell in cells) > len(cells):
        return "dates"
    numbers = sum(isinstance(cell, Number) for cell in cells)
    return "numbers" if dtype in (nw.Object, nw.Unknown) and 2 * numbers >= len(cells) else "text"


def _contents(frame: Frame, taken: Iterable[str]) -> dict[str, Content]:
    """The `content` of the columns not taken. To fetch each of many would take the most time."""
    left_out = set(taken)
    return {
        name: "numbers" if dtype.is_numeric() and not is_id_name(name) else content(frame[name])
        for name, dtype in frame.schema.items()
        if name not in left_out
    }


def time_columns(frame: Frame, taken: Iterable[str] = (), *, has_value: bool = False) -> list[str]:
    """The first column of dates; else the parts of a date; else the first named like a time."""
    contents = _contents(frame, taken)
    dates = [name for name in contents if contents[name] == "dates"]
    for name in dates:
        if frame[name].n_unique() > 1:  # the day of the export orders nothing
            return [name]
    words = {name: word for name in contents if name not in dates and (word := time_word(name))}
    first = {word: name for name, word in reversed(words.items())}
    numbers = {name for name in contents if contents[name] == "numbers"}
    for parts in _CALENDARS if first.get("year") in numbers else ():
        if all(part in first for part in parts):
            return [first[part] for part in parts]
    for name, word in words.items():
        if name not in numbers or word in ("date", "year"):
            return [name]
        # "time" is also what a benchmark measures, and "T" a temperature.
        measurements = numbers - (words.keys() if word == "time" else {name})
        in_doubt = word == "time" and (len(words) > 1 or _stem(name) == "t")
        if (has_value or measurements) and (not in_doubt or _runs_one_way(frame[name])):
            return [name]
    return dates[:1]


def event_columns(frame: Frame, taken: Sequence[str]) -> list[str]:
    """The time columns of a list of events, where a lone column of numbers can be nothing else."""
    numbers = [name for name, kind in _contents(frame, taken).items() if kind == "numbers"]
    return time_columns(frame, taken, has_value=True) or numbers * (len(numbers) == 1)


def find_roles(frame: Frame, *, time: Names = None, by: Names = None, value: Names = None) -> Roles:
    """Give each column its part. An option that is None is found, and an empty one means none."""
    clock, groups, values = (named(frame.columns, option) for option in (time, by, value))
    if twice := [name for name, uses in Counter(clock + groups + values).items() if uses > 1]:
        raise InputError(f"the column {twice[0]!r} can be only one of time, group and value")
    if time is None:
        clock = time_columns(frame, groups + values, has_value=bool(values))
    times = column_times(frame, clock)
    taken = {*clock, *groups, *values}
    free = _contents(frame, taken)
    if value is None:
        numbers = [name for name in free if free[name] == "numbers"]
        values = [name for name in numbers if not _is_clock(frame, name)] or numbers
    if not values:
        raise InputError(
            f"no column of numbers is left to analyse among {listing(frame.columns)}"
            + (f", where the time is {listing(clock)}" if clock else "")
            + "; name one with --value (value= in Python)"
        )
    if by is None:
        groups = _groups(frame, [name for name in free if free[name] == "text"], clock, times)
    taken.update(groups, values)
    unused = [name for name in free if name not in taken]
    return Roles(clock, times, groups, values, unused)


def series_columns(frame: Frame, times: object) -> tuple[list[str], Times | None, list[str]]:
    """Read a frame as one series: the names of its value columns, its times, and notes.

    `times` is the user's option: None to find the time column, a column's name, or the times.
    """
    if not frame.columns or not len(frame):
        return [], None, []
    in_frame = times is None or isinstance(times, str)
    roles = find_roles(frame, time=times if isinstance(times, str | None) else [])
    if (count := _distinct(frame, roles.by)) > 1:
        raise InputError(
            f"the text in {listing(roles.by)} divides the rows into {count:,} series; "
            "call detect_many to analyse each, or pass only the time and value columns"
        )
    notes = []
    if times is None and roles.time:
        notes.append(f"took {listing(roles.time)} as the time; times= chooses another")
    if left_out := roles.by + roles.unused:
        notes.append(f"left out {listing(left_out)}; detect_many can group by a column")
    return roles.values, roles.times if in_frame else as_times(times), notes


def overlooked_group(frame: Frame, roles: Roles) -> str | None:
    """A column that is no group, yet looks like the reason why times repeat."""
    place = roles.time + roles.by
    if not roles.time or (places := _distinct(frame, place)) == len(frame):
        return None
    # A measurement also tells rows apart, but takes far more values than a time has rows.
    most = 2 * len(frame) / places
    for name in roles.unused + roles.values:
        few = content(frame[name]) != "other" and _distinct(frame, [name]) <= most
        if few and _distinct(frame, [*place, name]) == len(frame):
            return name
    return None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _stem(name: str) -> str:
    return _NAME_TAIL.sub("", _folded(name))


def column_times(frame: Frame, names: list[str]) -> Times | None:
    if len(names) > 3:
        raise InputError(f"the time is one column, or year, month and day; got {listing(names)}")
    if len(names) > 1:
        years, within, *days = (frame[name].to_list() for name in names)
        return from_calendar(years, within, *days, part=time_word(names[1]))
    return as_times(frame[names[0]].to_native()) if names else None


def _runs_one_way(column: nw.Series[Any]) -> bool:
    if not column.dtype.is_numeric():
        return False
    cells = as_cells(column.drop_nulls())
    rises, falls = int((cells[1:] > cells[:-1]).sum()), int((cells[1:] < cells[:-1]).sum())
    return max(rises, falls) > ONE_WAY_SHARE * (rises + falls)


def _is_clock(frame: Frame, name: str) -> bool:
    """Whether numbers beside the time column only count time once more."""
    word = time_word(name)
    return word in ("year", "quarter", "month", "week", "day") or (
        word is not None and _runs_one_way(frame[name])
    )


def _distinct(frame: Frame, names: list[str]) -> int:
    return int(codes(frame, names).max(initial=0)) + 1


def _groups(frame: Frame, texts: list[str], clock: list[str], times: Times | None) -> list[str]:
    """The text columns whose values repeat, but for remarks such as an author or a weekday."""
    place = clock + [name for name in texts if time_word(name)]
    sizes = {name: _distinct(frame, [name]) for name in texts if name not in place}
    groups = [name for name, size in sizes.items() if 2 * size <= len(frame)]
    if not groups:
        return []
    # Series share their days and commits, but may each have their own stamps or run numbers.
    shared = times is not None and (
        times.unit or place != clock or times.are_labels or _distinct(frame, place) < len(frame)
    )
    if not shared:
        return [name for name in groups if 2 * frame[name].null_count() < len(frame)]
    told_apart = _distinct(frame, place + groups)
    for name in sorted(groups, key=lambda name: (-frame[name].null_count(), -sizes[name])):
        others = [other for other in groups if other != name]
        needed = _distinct(frame, place + others) < told_apart
        if not needed and _distinct(frame, others) < _distinct(frame, groups):
            groups = others
    return groups
