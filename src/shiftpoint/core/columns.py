"""The part that each column of a table plays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from shiftpoint.core.errors import InputError
from shiftpoint.core.text import listing
from shiftpoint.core.times import Times, as_times

if TYPE_CHECKING:
    import narwhals as nw


def series_columns(
    frame: nw.DataFrame[Any], times: object
) -> tuple[list[str], Times | None, list[str]]:
    """Read a frame as one series: the names of its value columns, its times, and notes.

    `times` is the user's option: None to find the time column, a column's name, or the times.
    """
    if isinstance(times, str):
        if times not in frame.columns:
            raise InputError(f"no column is named {times!r}; choose from {listing(frame.columns)}")
        return [name for name in frame.columns if name != times], as_times(frame[times]), []
    return list(frame.columns), None if times is None else as_times(times), []
