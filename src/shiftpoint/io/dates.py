"""Dates as people write them. One spelling has to fit a whole column."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from shiftpoint.core.errors import InputError
from shiftpoint.core.times import MONTHS

CELLS_SAMPLED = 200
"""Cells, spread over a column, that pick the spellings worth trying on all of it."""

FIRST_SHORT_YEAR = 69
"""Two-digit years from here on are 19xx, as in POSIX."""

_ISO = ("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f")
_UTC = f"{_ISO[1]}Z"
_ISO_NAME = "ISO 8601"
_SPELLINGS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", "%Y/%m", "%YM%m", "%Y Q%q", "Q%q %Y"),
    *("%d %b %Y", "%b %d %Y", "%Y %b %d", "%b %Y", "%Y %b", "%d %b %y", "%b %d %y", "%b %y"),
    *("%d.%m.%Y", "%d.%m.%y", "%m/%Y", "%m-%Y", "%m.%Y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d"),
    *("%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%y-%m-%d"),
)
_FIELDS = {
    "%Y": r"(?<year>[12][0-9]{3})",
    "%y": r"(?<year>[0-9]{2})",
    "%m": r"(?<month>[0-9]{1,2})",
    "%b": f"(?<month>{'|'.join(filter(str.isalpha, MONTHS))})",
    "%q": r"(?<quarter>[1-4])",
    "%d": r"(?<day>[0-9]{1,2})(?:st|nd|rd|th)?",
    " ": r"[ ,./-]*",
    ".": r"\. ?",
}
_YEAR_LAST = r"( \d\d:\d\d:\d\d)( \d{4})"  # as git and C write it: Tue Jan 30 09:15:00 2024
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]* )?"
TIME_OF_DAY = (
    r"(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}(?:[.,][0-9]+)?))?"
    r" ?(?<half>[ap]m)? ?(?<zone>z|utc|gmt|[+-][0-9]{2}(?::?[0-9]{2})?)?"
)
DATE = (
    rf"(?i)^{_WEEKDAY}(\d{{1,4}}([-/]|\. ?)\d{{1,2}}([-/]|\. ?)\d{{2}}|\d{{4}}[-/]\d\d?([-/]\d)?$"
    rf"|\d\d?[-/]\d{{4}}$|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d{{4}}[ -]?[qmw]\d|q[1-4][ /-]?\d{{4}}"
    rf"|(\d{{1,4}}[a-z]{{0,2}}[ ./-]*)?{_FIELDS['%b']}[ ,./-]*\d|\d{{4}}[ -][a-z]{{3}}$)"
)
"""Anything that looks like a date, well formed or not."""

_DAY = 86_400 * 10**6
_SERIAL_ZERO = -25_569 * _DAY  # 1899-12-30, from which spreadsheets count
COUNTS = {
    "serial": (_DAY, 10_000, 80_000),
    "seconds": (10**6, 3e8, 4.2e9),
    "milliseconds": (10**3, 3e11, 4.2e12),
    "microseconds": (1, 3e14, 4.2e15),
    "nanoseconds": (1e-3, 3e17, 4.2e18),
}
"""Ways to count time: microseconds to the unit, and the counts that give likely years."""


@dataclass(frozen=True)
class Dates:
    """A column that is mostly dates. Stamps with an offset from UTC stay ISO 8601 text.

    `misfit` is the first row that the spelling does not fit, and `rival` one that fits as well.
    """

    values: pl.Series
    spelling: str
    misfit: int | None = None
    rival: str | None = None


def as_dates(cells: pl.Series, spelling: str | None = None) -> Dates | None:
    """Text as dates in the spelling that fits best, or None if most of it is something else."""
    if spelling == "none":
        return None
    known = cells.drop_nulls()
    sample = known.gather_every(len(known) // CELLS_SAMPLED + 1)
    dated = _mostly(sample.str.contains(rf"{DATE}|^\d\d\.\d{{4}}$"))
    if spelling and "%" in spelling:
        dated = dated or _mostly(_strptime(sample, spelling).is_not_null())
        return _checked(cells, _strptime(cells, spelling), spelling) if dated else None
    if not dated:
        return None
    for iso in (*_ISO, _UTC) if sample.str.contains(r"^\d{4}-").all() else ():
        if _strptime(sample, iso).null_count():
            continue
        if (values := _strptime(cells, iso)).count() == len(known):  # the quick, usual case
            if iso == _UTC:
                values = values.cast(pl.Datetime("us")).dt.replace_time_zone("UTC")
            return Dates(values, _ISO_NAME)
    if sample.str.contains(_YEAR_LAST).any():
        cells, sample = (each.str.replace(_YEAR_LAST, "$2$1") for each in (cells, sample))
    likely = [each for each in _SPELLINGS if _mostly(sample.str.contains(_pattern(each)))]
    readings = [
        _checked(cells, parse_dates(cells, each), _ISO_NAME if each == _ISO[0] else each)
        for each in likely
    ]
    readings = [
        each for each in readings if _mostly(each.values.filter(cells.is_not_null()).is_not_null())
    ]
    if whole := [each for each in readings if each.misfit is None]:
        return _most_regular(whole)
    return max(readings, key=lambda each: each.values.count(), default=None)


def from_numbers(numbers: pl.Series, spelling: str | None, *, days: bool) -> Dates | None:
    """Numbers as dates if they count from an epoch or, with `days`, are serial days or Ymd."""
    if spelling == "none" or not numbers.count():
        return None
    if spelling and "%" in spelling:
        return as_dates(numbers.cast(pl.String), spelling)
    for name, (unit, low, high) in COUNTS.items():
        likely = (days or name != "serial") and numbers.is_between(low, high).all()
        if name == spelling or (spelling is None and likely):
            ticks = numbers.cast(pl.Float64) * unit + (_SERIAL_ZERO if name == "serial" else 0)
            # A serial day's fraction is good to a few microseconds only.
            ticks = ticks.round() if name != "serial" else (ticks / 1000).round() * 1000
            stamps = ticks.cast(pl.Int64, strict=False).cast(pl.Datetime("us"))
            zoned = stamps if name == "serial" else stamps.dt.replace_time_zone("UTC")
            return _checked(numbers, _days_if_whole(zoned), name)
    for digits, packed in ((r"\d{4}", "%Y%m%d"), (r"\d\d", "%Y%m")) if days else ():
        text = numbers.cast(pl.String)
        if text.str.contains(rf"^(19|20)\d\d{digits}$").all():
            return as_dates(text, packed)
    return None


def _mostly(flags: pl.Series) -> bool:
    return 2 * int(flags.sum()) > len(flags)


def _checked(cells: pl.Series, values: pl.Series, spelling: str) -> Dates:
    misfits = (cells.is_not_null() & values.is_null()).arg_true()
    return Dates(values, spelling, misfits[0] if len(misfits) else None)


def _strptime(cells: pl.Series, spelling: str) -> pl.Series:
    if not re.search("%[dejFDsc+]", spelling):
        cells, spelling = cells + " 1", f"{spelling} %d"
    try:
        return _days_if_whole(cells.str.to_datetime(spelling, time_unit="us", strict=False))
    except pl.exceptions.PolarsError:
        raise InputError("--date-format is not valid; write it like %d/%m/%Y %H:%M") from None


def _days_if_whole(stamps: pl.Series) -> pl.Series:
    whole = (stamps.cast(pl.Int64) % _DAY == 0).all()
    return stamps.cast(pl.Date) if whole else stamps


def _pattern(spelling: str) -> str:
    date = re.sub("%.|[ .]", lambda field: _FIELDS[field[0]], spelling)
    if spelling == "%d.%m.%y":  # else the version 1.2.10 would be a date
        date = date.replace("{1,2}", "{2}")
    if spelling == "%b %d %y":  # else Jan 2024 would be 20 January
        date = date.replace("]*(?<year>", "]+(?<year>")
    return rf"(?i)^{_WEEKDAY}{date}(?:[T ,]+{TIME_OF_DAY})?$"


def parse_dates(cells: pl.Series, spelling: str) -> pl.Series:
    """Text in a spelling that `as_dates` chose as dates, with null where a cell does not fit."""
    spelling = _ISO[0] if spelling == _ISO_NAME else spelling
    distinct = cells.drop_nulls().unique()
    fields = distinct.str.to_lowercase().str.extract_groups(_pattern(spelling)).struct.unnest()
    year, hour, half = pl.col("year").cast(pl.Int32), pl.col("hour").cast(pl.Int32), pl.col("half")
    if "%y" in spelling:
        year += pl.when(year < FIRST_SHORT_YEAR).then(2000).otherwise(1900)
    if "%q" in spelling:
        month = 3 * pl.col("quarter").cast(pl.Int32) - 2
    else:
        month = pl.col("month").replace_strict(MONTHS, default=None)
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    clock = pl.format(
        "{}-{}-{} {}:{}:{}",
        year,
        month,
        pl.col("day") if "%d" in spelling else pl.lit(1),
        hour.fill_null(0),
        pl.col("minute").fill_null("00"),
        pl.col("second").str.replace(",", ".").fill_null("00"),
    )
    stamps = fields.select(clock).to_series().str.to_datetime(_ISO[2], time_unit="us", strict=False)
    zones = fields["zone"].str.replace(r"^(z|utc|gmt|[+-]00:?(00)?)$", "+00:00")
    if not zones.count():
        stamps = _days_if_whole(stamps)
    elif (zones.fill_null("") == "+00:00").all():
        stamps = stamps.dt.replace_time_zone("UTC")
    else:  # a Polars column has one zone, and each stamp has to keep its own offset
        stamps = stamps.dt.strftime(_ISO[1]) + zones.fill_null("")
    return cells.replace_strict(distinct, stamps, default=None, return_dtype=stamps.dtype)


def _most_regular(readings: list[Dates]) -> Dates:
    best, *others = sorted(readings, key=_unevenness)
    for other in others:
        # Any month of days is also a run of years, so a leading short year has to do better.
        tied = _unevenness(other) == _unevenness(best) and not other.spelling.startswith("%y")
        if tied and not other.values.equals(best.values):
            return Dates(best.values, best.spelling, rival=other.spelling)
    return best


def _unevenness(dates: Dates) -> float:
    """The largest gap between days over the smallest, in months if the day never changes."""
    text = dates.values.drop_nulls().unique().cast(pl.String).str.head(len("2024-05-13"))
    days = np.unique(text.str.to_date(_ISO[0]).to_numpy())
    months = days.astype("datetime64[M]")
    gaps = np.diff(months if len(np.unique(days - months)) == 1 else days).astype(np.int64)
    return float(gaps.max() / gaps.min()) if len(gaps) else 1.0
