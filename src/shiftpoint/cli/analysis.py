"""The path that every analysing command takes: read, cut into series, run, report."""

import logging
import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from typing import Any

import typer

from shiftpoint.cli.options import Output, Reading, Source, Workers, column_names
from shiftpoint.cli.process import ERROR, TRIPPED, announce_compiling, say
from shiftpoint.cli.results import check_output, report_notes, write_result
from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import when_compiling
from shiftpoint.core.result import Result
from shiftpoint.core.times import Time
from shiftpoint.io.paths import as_path
from shiftpoint.io.reading import read_table
from shiftpoint.io.selection import select_rows
from shiftpoint.panel.batches import Method
from shiftpoint.panel.many import analyse_parts
from shiftpoint.panel.parts import Folder
from shiftpoint.panel.result import Panel
from shiftpoint.panel.split import Split, split, split_events
from shiftpoint.panel.workers import cluster


def analyse(
    parts: Split | Folder,
    method: Method,
    workers: Workers,
    output: Output,
    conclude: Callable[[Panel], Result] | None = None,
) -> None:
    """Run `method` on each series. A series that failed outranks a gate that tripped."""
    if workers.scheduler and workers.jobs:
        raise InputError("give --jobs for this machine or --scheduler for a cluster, not both")
    logging.disable()  # Dask logs tracebacks of errors that also arrive as exceptions
    remote = cluster(workers.scheduler) if workers.scheduler else nullcontext()
    with when_compiling(announce_compiling):
        with remote as executor:
            how: dict[str, Any] = {"jobs": workers.jobs, "adjust": workers.adjust}
            panel = analyse_parts(parts, method, executor=executor, progress=True, **how)
        if isinstance(parts, Folder):
            roles, read, *notes = panel.notes
            for line in (f"{read}; {roles}", *(f"note: {note}" for note in notes)):
                say(line)
        report_notes(panel)
        write_result(result := conclude(panel) if conclude else panel, output, workers.jobs)
    if panel.errors or getattr(result, "tripped", False):
        raise typer.Exit(ERROR if panel.errors else TRIPPED)


def read_series(
    source: Source, reading: Reading, output: Output, exposure: object = None
) -> Split | Folder:
    """The file's series, after saying how it was read and what was chosen; or a folder to read."""
    cut, value = partial(split, joint=source.joint, exposure=exposure), source.value or None
    if value and isinstance(exposure, str):
        value = [*value, exposure]
    if not os.path.isdir(path := as_path(source.file)):  # noqa: PTH112
        return read_split(source, reading, output, cut, value)
    check_output(output, path)
    wanted = conditions(source)
    options: Any = asdict(reading)
    return Folder(path.resolve(), cut, _roles(source, value), options, wanted)


def read_events(source: Source, reading: Reading, output: Output) -> tuple[Split, Time]:
    """The same for a file with a row for each event, and the time of the last."""
    if source.value or source.joint:
        raise InputError("--value and --joint choose a series, which needs --above or --between")
    parts = read_split(
        source, reading, output, lambda frame, time, by, value: split_events(frame, time, by), []
    )
    times = parts.roles and parts.roles.times
    assert times
    return parts, times[int(times.values.argmax())]


def read_split(
    source: Source,
    reading: Reading,
    output: Output,
    cut: Callable[..., Split],
    value: list[str] | None,
) -> Split:
    """The file as `cut(frame, time=, by=, value=)` divides it."""
    check_output(output, source.file)
    roles = _roles(source, value)
    wanted = conditions(source)
    table = read_table(source.file, **roles, **asdict(reading))
    notes = list(table.notes)
    try:
        parts = cut(select_rows(table.frame, wanted), **roles)
        notes += parts.notes
        say(f"read {table.summary}; {parts.roles}")
    finally:  # a guess may be the cause of the error
        for note in notes:
            say(f"note: {note}")
    return parts


def _roles(source: Source, value: list[str] | None) -> dict[str, Any]:
    return {"time": column_names(source.time), "by": column_names(source.by), "value": value}


def conditions(source: Source) -> tuple[tuple[str, str], ...]:
    """The column and the value of each `--select`."""
    return tuple(map(_condition, source.select or ()))


def _condition(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--select needs COLUMN=VALUE, such as store=North; got {text!r}")
    return column, value
