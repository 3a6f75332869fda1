"""The lines of a stream as keys, times and values. A malformed line costs only itself."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

from shiftpoint.core.errors import InputError
from shiftpoint.core.times import as_date
from shiftpoint.io.layout import LINES_SAMPLED, Layout, find_layout, number
from shiftpoint.io.options import ReadOptions

_EPOCH = datetime(1970, 1, 1)


@dataclass
class Records:
    """For each value its key, its time as seconds and as it was written, and its line."""

    values: list[float] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    stamps: list[Any] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


class Parser:
    """Lines to records. `tell` gets what was guessed, and `reject` each bad line with its fault."""

    def __init__(
        self, options: ReadOptions, tell: Callable[[str], None], reject: Callable[[int, str], None]
    ) -> None:
        self.lines_read = 0
        self._options, self._tell, self._reject = options, tell, reject
        self._layout: Layout | None = None
        self._opening: list[str] = []
        self._seconds: Callable[[Any], float] = _no_time
        self._zoned: bool | None = None

    @property
    def has_data(self) -> bool:
        return self._layout is not None

    def parse(self, lines: list[str], *, ended: bool = False) -> Records:
        """The first lines are held back while their layout is in doubt, until they have `ended`."""
        records = Records()
        if self._layout is None:
            lines = self._begin(lines, ended)
        if (layout := self._layout) is not None:
            for line in lines:
                self.lines_read += 1
                try:
                    self._add(records, layout, line)
                except (ValueError, OverflowError) as error:
                    if line.strip(" \r\t,;|"):
                        self._reject(self.lines_read, str(error))
        return records

    def written_like(self, seconds: float, stamp: Any) -> str | float:
        """A time in ISO 8601 or as a number, in the kind and zone of another."""
        if self._seconds is _as_number:
            return int(seconds) if seconds.is_integer() else seconds
        model = self._moment(stamp)
        if isinstance(model, datetime) and model.tzinfo:
            return datetime.fromtimestamp(seconds, UTC).astimezone(model.tzinfo).isoformat()
        moment = _EPOCH + timedelta(seconds=seconds)
        return moment.isoformat() if isinstance(model, datetime) else moment.date().isoformat()

    def _begin(self, lines: list[str], ended: bool) -> list[str]:
        """Find the layout, and return the lines from the first of data on."""
        lines = self._opening + lines
        if (layout := find_layout(lines, self._options, ended=ended)) is None:
            if len(lines) >= LINES_SAMPLED:
                raise InputError(
                    f"the first {LINES_SAMPLED} lines hold no number; "
                    "give numbers, CSV or one JSON object a line, and check --separator"
                )
            self._opening = lines
            return []
        self._layout, self.lines_read = layout, layout.start
        self._tell(f"watching {layout}")
        if layout.time is not None:
            self._choose_clock([cells[layout.time] for cells in layout.rows])
        return lines[layout.start :]

    def _choose_clock(self, stamps: Sequence[Any]) -> None:
        for seconds in (self._as_seconds, _as_number):
            fitting = []
            for stamp in stamps:
                with suppress(ValueError, OverflowError, re.error):  # the last is from strptime
                    fitting.append(seconds(stamp))
            if 2 * len(fitting) >= len(stamps):
                self._seconds = seconds
                return
        if spelling := self._options.get("date_format"):
            raise InputError(f"times like {stamps[-1]!r:.40} do not fit --date-format {spelling}")
        self._tell(
            f"note: took times like {stamps[-1]!r:.40} as labels, so rows that come again are read "
            "again; --date-format reads them as dates"
        )

    def _add(self, records: Records, layout: Layout, line: str) -> None:
        cells = layout.cut(line)
        if len(cells) != len(layout.names):
            raise ValueError(f"it has {len(cells)} cells, and the others {len(layout.names)}")
        stamp = None if layout.time is None else cells[layout.time]
        seconds = self._seconds(stamp)
        labels = [str(cells[column]).strip() for column in layout.by]
        alone = len(layout.values) == 1
        for column in layout.values:
            try:
                records.values.append(_value(cells[column], layout.mark))
            except (ValueError, OverflowError) as error:
                part = "" if alone else f"only in {layout.names[column]!r:.40}, "
                self._reject(self.lines_read, f"{part}{error}")
                continue
            records.keys.append(" / ".join(labels if alone else [*labels, layout.names[column]]))
            records.times.append(seconds)
            records.stamps.append(stamp)
            records.lines.append(self.lines_read)

    def _moment(self, stamp: Any) -> date:
        if spelling := self._options.get("date_format"):
            return datetime.strptime(str(stamp).strip(), spelling)
        if (moment := as_date(stamp)) is None:
            raise ValueError(f"{stamp!r:.40} is not a time like the others")
        return moment

    def _as_seconds(self, stamp: Any) -> float:
        moment = self._moment(stamp)
        if not isinstance(moment, datetime):
            return (moment - _EPOCH.date()).total_seconds()
        zoned = moment.tzinfo is not None
        if self._zoned is None:
            self._zoned = zoned
        if zoned != self._zoned:
            raise ValueError(f"{stamp!r:.40} has {'a' if zoned else 'no'} zone, unlike the others")
        return moment.timestamp() if zoned else (moment - _EPOCH).total_seconds()


def _value(cell: Any, mark: str) -> float:
    try:
        value = float(cell) if mark == "." else number(cell, mark)
    except (ValueError, TypeError):
        value = number(cell, mark)
    if math.isinf(value):
        raise ValueError("the value is infinite")
    return value


def _as_number(stamp: Any) -> float:
    if math.isnan(seconds := _value(stamp, ".")):
        raise ValueError("the time is missing")
    return seconds


def _no_time(stamp: Any) -> float:
    return math.nan
