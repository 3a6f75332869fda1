"""The times of a stream's rows as seconds, and back."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

import polars as pl

from shiftpoint.core.errors import InputError
from shiftpoint.core.times import as_date
from shiftpoint.io.dates import as_dates, parse_dates
from shiftpoint.io.layout import finite_number

_EPOCH = datetime(1970, 1, 1)


class Clock:
    """Reads times in the way that fits the `first` ones. Labels have no seconds, but NaN."""

    def __init__(
        self, first: Sequence[Any], date_format: str | None, tell: Callable[[str], None]
    ) -> None:
        self._format, self._spelling = date_format, ""
        self._zoned: bool | None = None
        self._dates: dict[str, Any] = {}
        self.seconds: Callable[[Any], float] = self._as_seconds
        if _mostly_fit(self._as_seconds, first):
            return
        if _mostly_fit(_as_number, first):
            self.seconds = _as_number
            return
        example = f"times like {first[-1]!r:.40}"
        if date_format:
            raise InputError(f"{example} do not fit --date-format {date_format}")
        dates = as_dates(_texts(first))
        if dates and not dates.rival:
            self._spelling = dates.spelling
            tell(f"note: took {example} as {dates.spelling}; --date-format sets another")
            return
        self.seconds = lambda stamp: math.nan
        doubt = f" could be {dates.spelling} or {dates.rival}. They" if dates else ""
        tell(
            f"note: {example}{doubt} are taken as labels, so rows that come again are read again; "
            "--date-format reads them as dates"
        )

    def expect(self, stamps: Iterable[Any]) -> None:
        """Read the next times together, if they are spelt as only the reader of files knows."""
        if self._spelling and len(texts := _texts(stamps)):
            self._dates = dict(zip(texts, parse_dates(texts, self._spelling), strict=True))

    def written_like(self, seconds: float, stamp: Any) -> str | float:
        """A time in ISO 8601 or as a number, in the kind and zone of another."""
        if self.seconds is not _as_number:
            # A state may have been saved on numbers that are no dates, and this row have labels.
            with suppress(ValueError, OverflowError, OSError):
                model = self._moment(stamp)
                if isinstance(model, datetime) and model.tzinfo:
                    return datetime.fromtimestamp(seconds, UTC).astimezone(model.tzinfo).isoformat()
                moment = _EPOCH + timedelta(seconds=seconds)
                return (moment if isinstance(model, datetime) else moment.date()).isoformat()
        return int(seconds) if seconds.is_integer() else seconds

    def _moment(self, stamp: Any) -> date:
        if self._format:
            return datetime.strptime(str(stamp).strip(), self._format)
        if (moment := as_date(self._dates.get(_text(stamp)) if self._spelling else stamp)) is None:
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


def _mostly_fit(seconds: Callable[[Any], float], stamps: Sequence[Any]) -> bool:
    fitting = []
    for stamp in stamps:
        with suppress(ValueError, OverflowError, re.error):  # the last is from strptime
            fitting.append(seconds(stamp))
    return 2 * len(fitting) >= len(stamps)


def _text(stamp: Any) -> str:
    """JSON can hold half a surrogate pair, which Polars cannot."""
    return " ".join(str(stamp).split()).encode(errors="replace").decode()


def _texts(stamps: Iterable[Any]) -> pl.Series:
    return pl.Series(list(map(_text, stamps)), dtype=pl.String)


def _as_number(stamp: Any) -> float:
    if math.isnan(seconds := finite_number(stamp, ".")):
        raise ValueError("the time is missing")
    return seconds
