"""The lines of a stream as keys, times and values. A malformed line costs only itself."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from shiftpoint.core.errors import InputError
from shiftpoint.core.text import listing
from shiftpoint.io.layout import LINES_SAMPLED, Layout, find_layout, finite_number, whole_rows
from shiftpoint.io.options import ReadOptions
from shiftpoint.io.stamps import Clock


@dataclass
class Records:
    """For each value its key, its time as seconds and as it was written, and its line."""

    values: list[float] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    stamps: list[Any] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def add(self, value: float, key: str, time: float, stamp: Any, line: int) -> None:
        self.values.append(value)
        self.keys.append(key)
        self.times.append(time)
        self.stamps.append(stamp)
        self.lines.append(line)


class Parser:
    """Lines to records. `tell` gets what was guessed, and `reject` each bad line with its fault.

    In a `cyclic` stream a value that was lost becomes a missing one, so that the phase holds.
    """

    def __init__(
        self,
        options: ReadOptions,
        tell: Callable[[str], None],
        reject: Callable[[int, str], None],
        *,
        cyclic: bool = False,
    ) -> None:
        self.lines_read = 0
        self.clock = Clock([], None, tell)
        self._options, self._tell, self._reject, self._cyclic = options, tell, reject, cyclic
        self._layout: Layout | None = None
        self._opening: list[str] = []
        self._first_rows: list[Sequence[Any]] | None = []
        self._lost = 0
        # Each key's latest time and step, and the number of lines that had been lost by then.
        self._latest: dict[str, tuple[float, float, int]] = {}

    @property
    def has_data(self) -> bool:
        return self._layout is not None

    def parse(self, lines: list[str], *, ended: bool = False) -> Records:
        """The first lines are held back while their layout is in doubt, until they have `ended`."""
        records = Records()
        if self._layout is None:
            lines = self._begin(lines, ended)
        if (layout := self._layout) is not None:
            self._look_for_groups(layout, lines, ended)
            if (column := layout.time) is not None:
                rows = whole_rows(lines, layout.cut, len(layout.names))
                self.clock.expect(cells[column] for cells in rows)
            for line in lines:
                self.lines_read += 1
                try:
                    self._add(records, layout, line)
                except (ValueError, OverflowError) as error:
                    if line.strip(" \r\t,;|"):
                        self._lost += 1
                        self._reject(self.lines_read, str(error))
                        self._keep_turn(records, layout)
        return records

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
            stamps = [cells[layout.time] for cells in layout.rows]
            self.clock = Clock(stamps, self._options.get("date_format"), self._tell)
        return lines[layout.start :]

    def _look_for_groups(self, layout: Layout, lines: list[str], ended: bool) -> None:
        """Groups are never guessed, since a restart would guess from other rows."""
        if (first := self._first_rows) is None:
            return
        rows = whole_rows(lines, layout.cut, len(layout.names))
        first += islice(rows, LINES_SAMPLED - len(first))
        if ended or len(first) == LINES_SAMPLED:
            self._first_rows = None
            if pooled := layout.pooled(first):
                self._tell(
                    f"note: rows that differ in {listing(pooled)} are watched as one stream, which "
                    f"can hide a change in some of them; --by {pooled[0]} keeps them apart"
                )

    def _add(self, records: Records, layout: Layout, line: str) -> None:
        cells = layout.cut(line)
        if len(cells) != len(layout.names):
            raise ValueError(f"it has {len(cells)} cells, and the others {len(layout.names)}")
        stamp = None if layout.time is None else cells[layout.time]
        seconds = math.nan if layout.time is None else self.clock.seconds(stamp)
        labels = [str(cells[column]).strip() for column in layout.by]
        alone = len(layout.values) == 1
        for column in layout.values:
            try:
                value = finite_number(cells[column], layout.mark)
            except (ValueError, OverflowError) as error:
                part = "" if alone else f"only in {layout.names[column]!r:.40}, "
                self._reject(self.lines_read, f"{part}{error}")
                if not self._cyclic:
                    continue
                value = math.nan
            key = " / ".join(labels if alone else [*labels, layout.names[column]])
            if self._cyclic:
                self._fill_gap(records, key, seconds, stamp)
            records.add(value, key, seconds, stamp, self.lines_read)

    def _fill_gap(self, records: Records, key: str, time: float, stamp: Any) -> None:
        """The times tell whether lost lines held values of this key, or were only noise."""
        last, step, lost = self._latest.get(key, (math.nan, math.nan, 0))
        absent = 0
        while absent < self._lost - lost and step > 0 and time - last > (absent + 1.5) * step:
            absent += 1
            records.add(math.nan, key, last + absent * step, stamp, self.lines_read)
        self._latest[key] = time, (time - last) / (absent + 1), self._lost

    def _keep_turn(self, records: Records, layout: Layout) -> None:
        """With neither times nor groups to go by, a lost line is taken to have been a row."""
        if self._cyclic and not layout.by:
            for key, (time, _, _) in self._latest.items():
                if math.isnan(time):
                    records.add(math.nan, key, time, None, self.lines_read)
