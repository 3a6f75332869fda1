"""What the gate counts as a regression: which way, how much, and since when."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.errors import InputError, check_choice
from shiftpoint.core.position import first_row_from
from shiftpoint.core.series import Series
from shiftpoint.core.times import Times

EVERY_SERIES = "*"

SHORTEST_PREFIX = 4
"""Of a commit id, as in git."""

_LAST_ROWS = re.compile(r"last[\s:=-]*(\d+)(?:\s*rows?)?|(\d+)\s*rows?", re.IGNORECASE)


class Least(NamedTuple):
    """The smallest effect that counts: in the series' unit, or as a share of the level before."""

    size: float
    relative: bool

    def is_met(self, difference: float, before: float) -> bool:
        return abs(difference) >= self.size * (abs(before) if self.relative else 1)


class Since(NamedTuple):
    """What counts as new, in words, and each series' first row that does."""

    words: str
    first_row: Callable[[Series], int]


def parse_direction(given: object) -> str:
    direction = given.lower() if isinstance(given, str) else given
    return check_choice("--fail-on", direction, ("rise", "fall", "any", "none"))


def parse_least(given: object) -> Least:
    spelt = str(given).strip()
    try:
        size = float(spelt.removesuffix("%"))
    except ValueError:
        size = math.nan
    if not 0 <= size < math.inf:
        raise InputError(f"--min-effect must be a size such as 0.5, or 5%; got {given!r:.60}")
    return Least(size / 100, True) if spelt.endswith("%") else Least(size, False)


def by_series[Rule](
    given: object, parse: Callable[[object], Rule], names: Collection[str]
) -> dict[str, Rule]:
    """The rule for each name, from one for all or a mapping of patterns. Patterns overrule "*"."""
    patterns = given if isinstance(given, Mapping) else {EVERY_SERIES: given}
    rules: dict[str, Rule] = {}
    for pattern in sorted(patterns, key=lambda pattern: pattern != EVERY_SERIES):
        rule, wanted = parse(patterns[pattern]), str(pattern)
        matched = [name for name in names if _matches(name, wanted)]
        if not matched:
            raise InputError(f"no series matches {wanted!r}; choose from {text.listing(names)}")
        rules |= dict.fromkeys(matched, rule)
    return rules


def _matches(name: str, pattern: str) -> bool:
    """By the whole name or one of its parts, as written or with the wildcards * and ?."""
    wildcards = pattern.replace("[", "[[]")  # benchmarks are often named like sort[1000]
    return any(fnmatchcase(part, wildcards) for part in (name, *name.split(" / ")))


def parse_since(given: object, series: Iterable[Series]) -> Since:
    """A time, a commit or a number of last rows, as the times of the `series` allow."""
    if given is None:
        return Since("", lambda _: 0)
    spelt = given.isoformat() if isinstance(given, date) else str(given).strip()
    timed = list({id(each.times): each for each in series if each.times}.values())
    clocks = [each.times for each in timed if each.times]
    if match := _LAST_ROWS.fullmatch(spelt):
        return _last(int(match[1] or match[2]), clocks)
    if clocks and clocks[0].are_labels:
        if found := _since_label(spelt, clocks):
            return found
    elif clocks and not (clocks[0].are_dates and _is_count(spelt)):
        return _since_time(spelt, timed)
    if _is_count(spelt):
        return _last(int(spelt), clocks)
    example = (
        f"a time of the data such as {clocks[0].text(len(clocks[0]) - 1)}, or " if clocks else ""
    )
    raise InputError(f"--since {spelt!r:.60} is not in the data; give {example}last:20 for rows")


def _last(rows: int, clocks: list[Times]) -> Since:
    """A series that ends so many commits before another does is retired, and has no new rows."""
    if rows < 1:
        raise InputError("--since needs at least one row, such as last:20")
    older = {
        label
        for times in clocks
        if times.are_labels
        for label in list(dict.fromkeys(times.values.tolist()))[:-rows]
    }

    def first_row(series: Series) -> int:
        return len(series) - rows * (series.time(len(series) - 1) not in older)

    return Since(f"in the last {text.count(rows, 'row')}", first_row)


def _is_count(spelt: str) -> bool:
    """Seven digits are a commit, and four may be a year."""
    return spelt.isdecimal() and len(spelt) < SHORTEST_PREFIX


def _since_time(spelt: str, timed: list[Series]) -> Since:
    first_row = partial(first_row_from, name="--since", time=spelt)
    if all(first_row(series) == len(series) for series in timed):
        raise InputError(
            f"--since {spelt} is after the last row, so nothing could fail; "
            "check that the new results are in the file"
        )
    return Since(f"since {spelt}", first_row)


def _since_label(spelt: str, clocks: list[Times]) -> Since | None:
    """A series that skipped the commit starts after the last one that is known to be older."""
    labels = {*times.values.tolist() for times in clocks}
    found = {spelt} & labels or {
        label
        for label in labels
        if min(len(label), len(spelt)) >= SHORTEST_PREFIX
        and (label.startswith(spelt) or spelt.startswith(label))
    }
    if len(found) > 1:
        raise InputError(f"--since {spelt} fits {text.listing(sorted(found))}; give more of it")
    if not found:
        return None
    label = found.pop()
    older: set[str] = set()
    for times in clocks:
        if len(rows := np.flatnonzero(times.values == label)):
            older.update(times.values[: rows[0]].tolist())

    def first_row(series: Series) -> int:
        assert series.times
        own = series.times.values.tolist()
        if label in own:
            return int(own.index(label))
        return max((row + 1 for row, each in enumerate(own) if each in older), default=0)

    return Since(f"since {text.printable(label)}", first_row)
