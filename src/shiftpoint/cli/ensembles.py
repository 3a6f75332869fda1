"""The path of `shiftpoint band`: read the curves, cut them into ensembles, run, report."""

from collections.abc import Callable, Hashable
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import narwhals as nw
import polars as pl
import typer

from shiftpoint.bands.input.roles import find_layout
from shiftpoint.bands.input.tables import from_table, parts
from shiftpoint.cli.analysis import condition
from shiftpoint.cli.options import Output, Reading, Source, column_names
from shiftpoint.cli.process import ERROR, announce_compiling, say
from shiftpoint.cli.results import check_output, report_notes, write_result
from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import when_compiling
from shiftpoint.core.progress import portion, reporting
from shiftpoint.core.result import Settings
from shiftpoint.io.reading import read_table
from shiftpoint.io.selection import select_rows
from shiftpoint.panel.result import Panel, series_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Bands(Panel):
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from shiftpoint.draw.bands import make_room

        return make_room(super().plot(ax))


def analyse_ensembles(
    fit: Callable[..., Any],
    source: Source,
    curve: list[str] | None,
    variable: list[str] | None,
    observed: str | None,
    reading: Reading,
    output: Output,
) -> None:
    """Fit each group of the file, and check the observed curve against each fit."""
    if source.file == observed == "-":
        raise InputError("only one of the two files can be standard input")
    for file in filter(None, (source.file, observed)):
        check_output(output, Path("/dev/stdin" if file == "-" else file).expanduser())
    roles = {"time": column_names(source.time), "by": column_names(source.by)}
    roles |= {"value": source.value or None}
    labels = {"curve": curve or None, "variable": column_names(variable)}
    as_written = [name for names in (roles["by"], *labels.values()) for name in names or ()]
    table = _read(source.file, **roles | {"by": as_written}, **asdict(reading))
    frame = select_rows(table, [condition(each) for each in source.select or ()])
    rows, layout, notes = find_layout(nw.from_native(frame), **roles, **labels)
    say(str(layout))
    for note in notes:
        say(f"note: {note}")
    # Where the table lies is particular to one file.
    spelling = asdict(replace(reading, header=None, sheet=None, layout=None))
    seen = _read(observed, **spelling) if observed else None

    groups = dict(parts(rows, layout.by))
    results: dict[Hashable, Any] = {}
    errors: dict[Hashable, str] = {}
    with when_compiling(announce_compiling):
        with reporting(True):
            for place, (key, group) in enumerate(groups.items()):
                try:
                    with portion(place / len(groups), (place + 1) / len(groups)):
                        ensemble = from_table(group, layout, choose_values=not source.value)
                        fitted = fit(ensemble.complete())
                    results[key] = fitted if seen is None else fitted.check(seen)
                except InputError as error:
                    if not layout.by:
                        raise
                    errors[key] = str(error)
        names = {key: series_name(key) if layout.by else "ensemble" for key in groups}
        panel = _Bands(
            _results=results,
            errors=errors,
            names=names,
            notes=(str(layout), *notes),
            settings=Settings(time=layout.time, by=layout.by, curve=layout.curve),
        )
        report_notes(panel)
        write_result(panel, output)
    if errors:
        raise typer.Exit(ERROR)


def _read(file: str, **options: Any) -> pl.DataFrame:
    try:
        table = read_table(file, **options)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    say(f"read {file}: {table.summary}")
    for note in table.notes:
        say(f"note: {note}")
    return table.frame
