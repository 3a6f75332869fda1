"""`shiftpoint watch`: alarms from a live stream."""

from pathlib import Path
from typing import Annotated

import typer

from shiftpoint.cli.monitors import Choice
from shiftpoint.cli.options import Format, choice, column_names, option
from shiftpoint.core.errors import check_choice, check_positive
lazy from shiftpoint.cli.watching import run_watch


def watch(
    file: Annotated[
        str,
        typer.Argument(metavar="[FILE]", help="Numbers, CSV or JSON Lines; - is standard input."),
    ] = "-",
    *,
    time: Annotated[str | None, option("COLUMN", "The time column, or none.", "--time")] = None,
    value: Annotated[list[str] | None, option("COLUMN", "A column to watch; repeatable.")] = None,
    by: Annotated[
        list[str] | None, option("COLUMN", "Watch each of its values apart; repeatable.")
    ] = None,
    monitor: Choice,
    state: Annotated[Path | None, option("FILE", "Resume from this file, and save to it.")] = None,
    save_every: Annotated[float, option("SECONDS", "How often to save between alarms.")] = 5.0,
    format: Annotated[Format, choice(Format, "A line for each alarm.")] = Format.TABLE,
    encoding: Annotated[str | None, option("NAME", "By default UTF-8.")] = None,
    separator: Annotated[
        str | None, option("CHAR", "What parts the cells, or tab or space.")
    ] = None,
    decimal: Annotated[str | None, option(".|,", "The decimal mark in numbers like 1,234.")] = None,
    date_format: Annotated[str | None, option("FORMAT", "For times not in ISO 8601.")] = None,
) -> None:
    """Watch a stream, and print an alarm as soon as it changes."""
    run_watch(
        file,
        {
            "time": column_names([time] if time else None),
            "value": value or None,
            "by": column_names(by),
            "encoding": encoding,
            "separator": separator,
            "decimal": decimal and check_choice("--decimal", decimal, (".", ",")),
            "date_format": date_format,
        },
        monitor,
        state,
        check_positive("--save-every", save_every),
        format,
    )
