"""`shiftpoint simulate`: example data for the other commands."""

import json
from collections.abc import Callable
from datetime import date, timedelta
from enum import StrEnum
from typing import Annotated, Any

import typer

import shiftpoint
from shiftpoint.cli.options import Destination, option
from shiftpoint.core.errors import InputError

Columns = dict[str, list[Any]]

MOST_ROWS = 2_000_000
"""So many days after the start still have a year of four digits."""

START = date(2024, 1, 1)


class DataFormat(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


def _steps(n: int, seed: int) -> Columns:
    sales = shiftpoint.simulate.steps(n, levels=[1200, 1500, 1350, 1000], sigma=60, rng=seed)
    days = [(START + timedelta(days=day)).isoformat() for day in range(n)]
    return {"date": days, "sales": sales.round(2).tolist()}


KINDS: dict[str, Callable[[int, int], Columns]] = {"steps": _steps}


def simulate(
    kind: Annotated[str, typer.Argument(metavar="KIND", help=f"One of: {', '.join(KINDS)}.")],
    n: Annotated[int, option("ROWS", "The number of rows.", min=10, max=MOST_ROWS)] = 365,
    seed: Annotated[int, option("NUMBER", "The same seed gives the same data.", min=0)] = 0,
    format: Annotated[
        DataFormat | None,
        option("|".join(DataFormat), "By default csv, or what the name of --output implies."),
    ] = None,
    output: Destination = None,
) -> None:
    """Write example data.

    steps: daily sales whose level changes three times.
    """
    from shiftpoint.cli.results import deliver
    from shiftpoint.io.writing import check_target, csv_text

    if kind not in KINDS:
        raise InputError(f"there is no kind {kind!r}; choose from {', '.join(KINDS)}")
    if output:
        check_target(output)
    columns = KINDS[kind](n, seed)
    if (format or (output and output.suffix.lower()[1:])) == DataFormat.JSONL:
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        deliver("".join(f"{json.dumps(row)}\n" for row in rows), output)
    else:
        deliver(csv_text(columns), output)
