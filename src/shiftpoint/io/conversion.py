"""Columns of text to numbers, dates, flags and labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import narwhals as nw
import polars as pl
from polars import selectors

from shiftpoint.core.arrays import Ints
from shiftpoint.core.columns import (
    content,
    event_columns,
    is_id_name,
    named,
    time_columns,
    time_word,
)
from shiftpoint.core.errors import InputError
from shiftpoint.core.text import count, listing
from shiftpoint.io.dates import DATE, TIME_OF_DAY, Dates, as_dates, from_numbers
from shiftpoint.io.grid import all_match
from shiftpoint.io.numbers import (
    NUMBER,
    Numerals,
    as_numerals,
    bare_numerals,
    parse,
    without_missing,
)
from shiftpoint.io.options import ReadOptions

SLIP_SHARE = 0.25
"""A spelling this much rarer than a label that it resembles is a slip, not another series."""

HUB_LABELS = ("location", "age_group")
"""In a hubverse file these are codes, such as 06 beside US."""

_HASH = "(?i)^[0-9a-f]{6,}$"
_MARK_NAMES = {".": "decimal point", ",": "decimal comma"}


@dataclass
class Conversion:
    """The work of typing one table. `how` and `notes` gather what was chosen and guessed."""

    lines: Ints
    options: ReadOptions
    how: list[str]
    notes: list[str]
    _numerals: dict[str, Numerals] = field(default_factory=dict)
    _spellings: dict[str, str] = field(default_factory=dict)

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        asked = self.options.get("time"), self.options.get("by"), self.options.get("value")
        time, by, value = (named(frame.columns, names) for names in asked)
        are_events = self.options.get("value") is not None and not value
        if {"output_type", "observation"} & {*frame.columns}:
            by += [
                name for name in HUB_LABELS if name in frame.columns and name not in time + value
            ]
        columns: dict[str, pl.Series] = {}
        texts = frame.select(pl.col(pl.String)).get_columns()
        unmarked = [each for each in texts if not _may_be_no_amount(each, time + by)]
        bare = {each.cells.name: each for each in bare_numerals(unmarked)}
        for cells in frame:
            name = cells.name
            if cells.dtype != pl.String or name in by:
                columns[name] = cells
                continue
            found = bare.get(name) or self._interpret(
                cells, is_time=name in time, is_value=name in value
            )
            if isinstance(found, pl.Series):
                columns[name] = found
            elif (fault := self._fault(cells, found)) is None:
                columns[name] = self._accept(cells, found)
            elif name in time + value or not (
                time or self._spellings if are_events or isinstance(found, Dates) else value
            ):
                raise InputError(fault)
            else:
                self.notes.append(f"left out {name}, which is not needed: {fault}")
        frame = pl.DataFrame(columns | self._numbers())
        if {"output_type", "output_type_id"} <= {*frame.columns}:
            return frame  # rows for targets such as the peak have no time
        if self.options.get("time") is None:
            typed = nw.from_native(frame)
            time = (
                event_columns(typed, by)
                if are_events
                else time_columns(typed, by + value, has_value=bool(value))
            )
        if time and (are_events or frame.width == 1):
            frame = self._without_untimed(frame, time)
        frame = self._with_time(frame, time)
        return frame.with_columns(self._filled_down(frame, time))

    def _interpret(
        self, cells: pl.Series, *, is_time: bool, is_value: bool
    ) -> pl.Series | Numerals | Dates:
        known = without_missing(cells)
        if known.count() and all_match(known, "(?i)^(true|false)$"):
            return known.str.to_lowercase() == "true"
        if not is_value:
            # 10.2024 is a month only where a time is expected.
            expected = is_time or time_word(cells.name) in ("date", "month")
            possible = expected or not all_match(known, NUMBER)
            if possible and (dates := as_dates(known, self.options.get("date_format"))):
                return dates
            if is_id_name(cells.name) or _are_hashes(known):
                return cells
        return as_numerals(known, insist=is_value) or self._without_slips(cells)

    def _fault(self, cells: pl.Series, found: Numerals | Dates) -> str | None:
        if found.misfit is not None:
            where = (
                f"line {self.lines[found.misfit]}: {cells[found.misfit]!r:.60} in {cells.name!r}"
            )
            if isinstance(found, Dates):
                return (
                    f"{where} is not a date ({found.spelling}); correct it, or give --date-format"
                )
            return (
                f"{where} is not a number like the others; correct or empty the cell, "
                "choose other columns with --value, or make this one a label with --by"
            )
        if isinstance(found, Dates) and found.rival:
            return (
                f"the dates in {cells.name!r}, such as {cells.drop_nulls()[-1]!r}, fit two orders; "
                f"give --date-format {found.spelling} or --date-format {found.rival}"
            )
        return None

    def _accept(self, cells: pl.Series, found: Numerals | Dates) -> pl.Series:
        if isinstance(found, Dates):
            self._spellings[cells.name] = found.spelling
            return found.values
        self._numerals[cells.name] = found  # parsed once every column has given its evidence
        return cells

    def _numbers(self) -> dict[str, pl.Series]:
        certain = {each.marks for each in self._numerals.values() if len(each.marks) == 1}
        doubtful = [name for name, each in self._numerals.items() if each.in_doubt]
        mark = self.options.get("decimal") or (min(certain) if len(certain) == 1 else None)
        if mark is None:
            mark = "," if "semicolons" in self.how else "."
            if doubtful:
                cells = self._numerals[doubtful[0]].cells
                example = cells.filter(cells.str.contains("[.,]"))[0]
                self.notes.append(
                    f"numbers like {example!r} in {listing(doubtful)} fit either decimal mark; "
                    f"took the {_MARK_NAMES[mark]} (--decimal sets it)"
                )
        self.how += [
            _MARK_NAMES[each] for each in sorted(certain | ({mark} if doubtful else set()))
        ]
        return {each.name: each for each in parse([*self._numerals.values()], mark)}

    def _without_untimed(self, frame: pl.DataFrame, time: list[str]) -> pl.DataFrame:
        """Skip events without a time. If none has one, `_with_time` is left to refuse them."""
        timed = frame.select(pl.all_horizontal(pl.col(time).is_not_null())).to_series().to_numpy()
        if timed.all() or not timed.any():
            return frame
        self.notes.append(
            f"skipped {count(int((~timed).sum()), 'row')} without a time, "
            f"first line {self.lines[~timed][0]}"
        )
        self.lines = self.lines[timed]
        return frame.filter(timed)

    def _with_time(self, frame: pl.DataFrame, time: list[str]) -> pl.DataFrame:
        """Refuse rows without a time, and turn a count or a time of day into the dates meant."""
        for name in time:
            if frame[name].has_nulls():
                raise InputError(
                    f"line {self.lines[frame[name].is_null().arg_true()[0]]} has no time in "
                    f"{name!r}; fill it in, remove the row, or choose another column with --time"
                )
        if len(time) != 1:
            return frame
        column, spelling = frame[time[0]], self.options.get("date_format")
        word = time_word(column.name)
        possible = column.dtype.is_numeric() and (spelling or word not in ("count", "week", "id"))
        # Events may as well be timed in seconds or miles, so a mere guess is no count of days.
        days = word != "time" and bool(word or self.options.get("time"))
        if possible and (dates := from_numbers(column, spelling, days=days)):
            if fault := self._fault(column, dates):
                raise InputError(fault)
            column = self._accept(column, dates)
        unread = content(nw.from_native(column, series_only=True)) == "text" and spelling != "none"
        if unread and (word == "date" or column.cast(pl.String).str.contains(DATE).all()):
            raise InputError(
                f"cannot read dates like {column[0]!r:.60} in {column.name!r}; give --date-format "
                "(such as '%d/%m/%Y %H:%M'), or --date-format none if the rows run oldest first"
            )
        if column.name in self._spellings:
            self.how.append(f"dates as {self._spellings[column.name]}")
        for hours in frame.select(pl.col(pl.String)) if column.dtype == pl.Date else ():
            if time_word(hours.name) and hours.str.contains(f"(?i)^{TIME_OF_DAY}$").all():
                stamps = as_dates(column.cast(pl.String) + " " + hours)
                if stamps and not stamps.values.has_nulls():
                    self.how.append(f"time of day from {hours.name!r}")
                    return frame.with_columns(stamps.values.alias(column.name)).drop(hours.name)
        return frame.with_columns(column)

    def _filled_down(self, frame: pl.DataFrame, time: list[str]) -> Iterator[pl.Series]:
        """Labels that head a block of rows, as merged cells do, if they explain repeated times."""
        for labels in frame.select(pl.col(pl.String)) if time else ():
            if labels[0] is None or not labels.has_nulls():
                continue
            filled = labels.forward_fill()
            as_written, as_blocks = (
                frame.with_columns(each)
                .select(selectors.string() | selectors.by_name(time))
                .n_unique()
                for each in (labels, filled)
            )
            if as_written < as_blocks:
                self.notes.append(f"gave each empty cell of {labels.name} the label above it")
                yield filled

    def _without_slips(self, labels: pl.Series) -> pl.Series:
        """Mend a label typed now and then in another case, which would be a series of its own."""
        key = pl.col("label").str.to_lowercase().str.strip_chars_end(".")
        slips = (
            labels.drop_nulls()
            .alias("label")
            .value_counts()
            .sort("count", "label", descending=True)
            .with_columns(usual=pl.col("label").first().over(key))
            .filter(pl.col("count") <= SLIP_SHARE * pl.col("count").max().over(key))
        )
        if slips.is_empty():
            return labels
        pairs = (f"{label!r} as {usual!r}" for label, _, usual in slips.iter_rows())
        self.notes.append(f"read {listing(pairs)} in {labels.name} (--by keeps labels as written)")
        return labels.replace(slips["label"], slips["usual"])


def _may_be_no_amount(cells: pl.Series, taken: list[str]) -> bool:
    """Whether a column's numbers might be dates or ids, going by its name and its first cell."""
    name = cells.name
    if name in taken or time_word(name) in ("date", "month") or is_id_name(name):
        return True
    return bool(re.match(_HASH, cells[0] or "000000")) and _are_hashes(without_missing(cells))


def _are_hashes(cells: pl.Series) -> bool:
    """Whether the cells are equally long hexadecimal ids, among which 12e4567 is no number."""
    return (
        all_match(cells, _HASH)
        and cells.str.contains("(?i)[a-f]").any()
        and cells.drop_nulls().str.len_bytes().n_unique() == 1
    )
