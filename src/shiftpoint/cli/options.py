"""The options that commands share, in groups. A command takes a group as one parameter."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from shiftpoint.core.errors import InputError, check_count


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


def option(metavar: str, text: str, *names: str, **settings: Any) -> Any:
    """An option that takes a value."""
    return typer.Option(*names, metavar=metavar, help=text, **settings)


def choice(choices: type[StrEnum], text: str) -> Any:
    """An option that takes one of some words."""
    return option("|".join(choices), text, case_sensitive=False)


def flag(name: str, text: str, *aliases: str) -> Any:
    """An option that is on or off."""
    return typer.Option(name, *aliases, help=text)


ALPHA = "The chance of a false finding in a stable series, or among many their expected share"
Alpha = Annotated[float, option("RATE", f"{ALPHA}.")]
Jobs = Annotated[int | None, option("N", "The number of cores; by default all.", min=1)]
Period = Annotated[str, option("N|auto|none", "The length of the cycle, in time steps.")]
Independent = Annotated[bool, flag("--independent", "Assume noise without autocorrelation.")]
Cumulative = Annotated[bool, flag("--cumulative", "The counts are running totals.")]
MeanRunLength = Annotated[
    float | None, option("N", "For bayes and argp: the expected number of values between changes.")
]
Exposure = Annotated[
    str | None, option("COLUMN|N", "The trials, population or person-time behind each count.")
]
Destination = Annotated[
    Path | None, option("FILE", "Write to this file, not to standard output.", "--output", "-o")
]


@dataclass(frozen=True)
class Source:
    """The file, and the series in it."""

    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="CSV, TSV, xlsx, JSON Lines, Parquet or its folder; - is standard input.",
        ),
    ]
    time: Annotated[
        list[str] | None,
        option(
            "COLUMN",
            "The time column; repeat for year, month and day; none keeps row order.",
            "--time",
        ),
    ] = None
    value: Annotated[list[str] | None, option("COLUMN", "A column to analyse; repeatable.")] = None
    by: Annotated[
        list[str] | None, option("COLUMN", "A column that names the series; repeatable, or none.")
    ] = None
    select: Annotated[
        list[str] | None, option("COLUMN=VALUE", "Keep only the rows with this value; repeatable.")
    ] = None
    joint: Annotated[bool, flag("--joint", "Take the value columns as one series.")] = False


@dataclass(frozen=True)
class Reading:
    """Overrides of the reader's guesses, named as in `read`."""

    encoding: Annotated[str | None, option("NAME", "The file's encoding, such as cp1251.")] = None
    separator: Annotated[str | None, option("CHAR", "What parts the cells, or tab or space.")] = (
        None
    )
    decimal: Annotated[str | None, option(".|,", "The decimal mark in numbers like 1,234.")] = None
    date_format: Annotated[
        str | None, option("FORMAT", "Such as %d/%m/%Y; or serial, seconds, milliseconds or none.")
    ] = None
    header: Annotated[
        int | None, option("LINE", "The line of the column names, or 0 for none.", min=0)
    ] = None
    sheet: Annotated[str | None, option("NAME", "The sheet of a workbook.")] = None
    layout: Annotated[str | None, option("long|wide", "Wide has times across the columns.")] = None


@dataclass(frozen=True)
class Output:
    """Where the results go."""

    format: Annotated[
        Format | None, choice(Format, "By default table, or what the name of --output implies.")
    ] = None
    output: Destination = None
    plot: Annotated[Path | None, option("FILE", "Draw the result in a .png, .svg or .pdf.")] = None
    report: Annotated[Path | None, option("FILE", "Write a .html that works offline.")] = None
    title: Annotated[str | None, option("TEXT", "Of the report; by default FILE's name.")] = None


@dataclass(frozen=True)
class Workers:
    """How the series of a table run together."""

    jobs: Jobs = None
    scheduler: Annotated[str | None, option("ADDRESS", "Run on this Dask cluster.")] = None
    adjust: Annotated[
        bool, typer.Option("--adjust/--no-adjust", help="Allow for the number of series tested.")
    ] = True


def column_names(names: list[str] | None) -> list[str] | None:
    """An option's columns as the library takes them: None is left to be found."""
    return [] if names == ["none"] else names or None


def check_options(method: str, unknown: Collection[str]) -> None:
    """Refuse the options, named as keywords, that the chosen method does not have."""
    if unknown:
        raise InputError(f"--method {method} has no option --{min(unknown).replace('_', '-')}")


def parse_period(period: str) -> int | Literal["auto"] | None:
    """The value of `--period` as the library takes it."""
    if period.lower() in ("auto", "none"):
        return "auto" if period.lower() == "auto" else None
    if not period.isdecimal() or int(period) < 2:
        raise InputError(f"--period must be auto, none or a whole number from 2; got {period!r}")
    return check_count("--period", int(period))


def parse_exposure(exposure: str | None) -> str | float | None:
    """The value of `--exposure` as the library takes it: a number, or else a column's name."""
    try:
        return exposure and float(exposure)
    except ValueError:
        return exposure


def expand(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options, and gather them again."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in parameters.items() if is_dataclass(each.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def gathered(**given: Any) -> None:
        if "title" in given and given["title"] is None and given["file"] != "-":
            given["title"] = Path(given["file"]).name
        made = {
            name: group(**{field: given.pop(field) for field in fields[name]})
            for name, group in groups.items()
        }
        command(**made, **given)

    flat = [
        field.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, each in parameters.items()
        for field in fields.get(name, {name: each}).values()
    ]
    gathered.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    gathered.__annotations__ = {field.name: field.annotation for field in flat}
    return gathered
