"""The files of `shiftpoint band`: curves cut into ensembles, and an observed curve."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import narwhals as nw
import polars as pl
import typer

from shiftpoint.bands.input.roles import Layout, find_layout
from shiftpoint.bands.input.tables import from_table, parts
from shiftpoint.cli.analysis import conditions
from shiftpoint.cli.options import Output, Reading, Source, column_names
from shiftpoint.cli.process import ERROR, say
from shiftpoint.cli.results import check_output
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Settings
from shiftpoint.io.reading import read_table
from shiftpoint.io.selection import select_rows
from shiftpoint.panel.result import Panel
from shiftpoint.panel.split import Split, Task


@dataclass(frozen=True, eq=False, kw_only=True)
class _Group(Task):
    """The rows of one ensemble."""

    layout: Layout
    choose_values: bool

    def series(self) -> Any:
        return from_table(self.data, self.layout, choose_values=self.choose_values).complete()


def read_ensembles(
    source: Source,
    curve: list[str] | None,
    variable: list[str] | None,
    observed: str | None,
    reading: Reading,
    output: Output,
) -> tuple[Split, pl.DataFrame | None, Callable[[Panel], Panel]]:
    """The ensembles and the observed table, after saying how they were read; and the last step."""
    if source.file == observed == "-":
        raise InputError("only one of the two files can be standard input")
    check_output(output, source.file, observed)
    roles = {"time": column_names(source.time), "by": column_names(source.by)}
    roles |= {"value": source.value or None}
    labels = {"curve": curve or None, "variable": column_names(variable)}
    as_written = [name for names in (roles["by"], *labels.values()) for name in names or ()]
    wanted = conditions(source)
    table = _read(source.file, **roles | {"by": as_written}, **asdict(reading))
    rows, layout, notes = find_layout(nw.from_native(select_rows(table, wanted)), **roles, **labels)
    say(str(layout))
    for note in notes:
        say(f"note: {note}")
    # Where the table lies is particular to one file.
    spelling = asdict(replace(reading, header=None, sheet=None, layout=None))
    seen = _read(observed, **spelling) if observed else None

    def conclude(panel: Panel) -> Panel:
        if panel.errors and not layout.by:
            raise typer.Exit(ERROR)
        return replace(panel, settings=Settings(time=layout.time, by=layout.by, curve=layout.curve))

    groups: list[Task] = [
        _Group(key if layout.by else "ensemble", own, layout=layout, choose_values=not source.value)
        for key, own in parts(rows, layout.by)
    ]
    return Split(groups, notes=(str(layout), *notes)), seen, conclude


def _read(file: str, **options: Any) -> pl.DataFrame:
    try:
        table = read_table(file, **options)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    say(f"read {file}: {table.summary}")
    for note in table.notes:
        say(f"note: {note}")
    return table.frame
