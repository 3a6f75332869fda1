"""Numbers as people write them: either decimal mark, groups of thousands, a shared unit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from shiftpoint.core.arrays import Bools
from shiftpoint.io.grid import all_match, apart, batches, blanked

MISSING = r"(?i)^(na|n/a|n\.a\.|[+-]?nan|null|none|[-\u2013\u2014]|\.\.?|#[a-z][a-z/0_]*[!?]?)$"
"""What stands for no value in a column of numbers, spreadsheet errors included."""

_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD"
_UNIT = r"[%‰°\p{Sc}\p{L}][\p{L}/]{0,7}"
_DRESSED = rf"^([+-]?)({_CURRENCY})? ?([+-]?[\d.,](?:[\d.,' eE+-]*\d)?) ?({_UNIT})?$"

AMOUNT = rf"^[(+\-\u2212]?({_CURRENCY})? ?[+\-\u2212]?[.,]?\d[\d.,'\u2019 eE+-]*({_UNIT})?\)?$"
"""Anything that looks like a number, well formed or not."""


def _grammar(mark: str) -> str:
    point, group = re.escape(mark), f"[{_other(mark)} ']"
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+)"
    return rf"(?i)^[+-]?(({whole}({point}[0-9]*)?|{point}[0-9]+)(e[+-]?[0-9]+)?|inf|infinity)$"


def _other(mark: str) -> str:
    return "," if mark == "." else "."


GRAMMARS = {mark: _grammar(mark) for mark in ".,"}
NUMBER = "|".join(GRAMMARS.values())
_OPENING = re.compile(
    "|".join(each.removeprefix("(?i)") for each in (*GRAMMARS.values(), MISSING)), re.I
)


@dataclass(frozen=True)
class Numerals:
    """A column that is mostly numbers, without its unit and with null for missing.

    `marks` has the decimal marks that fit the most cells, and `misfit` the first row that they
    do not fit. `in_doubt` tells that both fit, and would give different numbers.
    """

    cells: pl.Series
    marks: str
    misfit: int | None = None
    in_doubt: bool = False


def parse(columns: Sequence[Numerals], preferred: str) -> Iterator[pl.Series]:
    """The numbers in equally long columns, by the preferred decimal mark wherever it fits."""
    for mark in GRAMMARS:
        marked = (preferred if preferred in each.marks else each.marks for each in columns)
        chosen = [each.cells for each, own in zip(columns, marked, strict=True) if own == mark]
        for names, cells in batches(chosen):
            plain = cells.str.replace_many([_other(mark), " ", "'", mark], ["", "", "", "."])
            wholes = apart(plain.cast(pl.Int64, strict=False), names)
            for whole, real in zip(wholes, apart(plain.cast(pl.Float64), names), strict=True):
                yield whole if whole.null_count() == real.null_count() else real


def without_missing(cells: pl.Series) -> pl.Series:
    return blanked(cells, cells.str.contains(MISSING))


def bare_numerals(columns: Sequence[pl.Series]) -> Iterator[Numerals]:
    """What `as_numerals` gives for those columns that have no unit and no fault, but at once."""
    likely = [cells for cells in columns if _OPENING.match(cells[0] or "0")]
    for names, written in batches(likely):
        cells = without_missing(written)
        misfit = {
            mark: _in_each(~cells.str.contains(grammar), names)
            for mark, grammar in GRAMMARS.items()
        }
        marked = _in_each(cells.str.contains("[.,]"), names)
        for place, column in enumerate(apart(cells, names)):
            if marks := "".join(mark for mark in misfit if not misfit[mark][place]):
                yield Numerals(column, marks, in_doubt=len(marks) > 1 and bool(marked[place]))


def _in_each(flags: pl.Series, names: Sequence[str]) -> Bools:
    """For each column of a batch, whether any of its cells is flagged."""
    return np.asarray(flags.fill_null(False).to_numpy().reshape(len(names), -1).any(axis=1))


def as_numerals(cells: pl.Series, *, insist: bool = False) -> Numerals | None:
    """The known cells as numerals, or None if most are text and the caller does not insist."""
    if not all_match(cells, NUMBER):
        if not insist and 2 * cells.str.contains(AMOUNT).sum() < cells.count():
            return None
        cells = _undressed(cells).alias(cells.name)
    fits = {mark: cells.str.contains(grammar) for mark, grammar in GRAMMARS.items()}
    counts = {mark: int(fit.sum()) for mark, fit in fits.items()}
    if 2 * max(counts.values()) < cells.count() and not insist:
        return None
    marks = "".join(mark for mark in counts if counts[mark] == max(counts.values()))
    if counts[marks[0]] < cells.count():
        return Numerals(cells, marks, misfit=(~fits[marks[0]]).arg_true()[0])
    return Numerals(cells, marks, in_doubt=len(marks) > 1 and cells.str.contains("[.,]").any())


def _undressed(cells: pl.Series) -> pl.Series:
    """Plain signs, and no unit. A cell that lacks the unit of most others is made unreadable."""
    cells = cells.str.replace_many(["\u2212", "\u2019"], ["-", "'"])
    cells = cells.str.replace(r"^\((.*\d.*)\)$|^(.*\d)-$", "-${1}${2}")  # accountants' negatives
    sign, currency, digits, unit = cells.str.extract_groups(_DRESSED).struct.unnest()
    units = (currency.fill_null("") + unit.fill_null("")).set(digits.is_null(), None)
    if not units.count():
        return cells
    shared = units.drop_nulls().mode().sort()[0]
    if shared in ("", "st", "nd", "rd", "th"):
        return cells
    return (sign + digits).zip_with((units == shared).fill_null(False), cells + "?")
