"""`shiftpoint tipping`: changes in how channels move together, or the state that comes next."""

from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import shiftpoint
from shiftpoint.cli.options import Output, Reading, Source, Workers, choice, flag, option
from shiftpoint.cli.process import announce_compiling, say
from shiftpoint.core.errors import InputError, check_probability
lazy from shiftpoint.cli.analysis import analyse, read_split
lazy from shiftpoint.cli.results import write_result
lazy from shiftpoint.core.jit import when_compiling
lazy from shiftpoint.core.native import as_frame
lazy from shiftpoint.io.paths import as_path
lazy from shiftpoint.io.writing import check_target
lazy from shiftpoint.panel.result import series_name
lazy from shiftpoint.panel.split import Split, Task
lazy from shiftpoint.topology.states.runs import table_roles, table_runs


class Dissimilarity(StrEnum):
    PEARSON = "pearson"
    ABSOLUTE = "absolute"
    SPEARMAN = "spearman"
    DELAY = "delay"


@dataclass(frozen=True)
class Windows:
    """From rows to features. What is None is left to the library."""

    window: Annotated[
        int | None, option("ROWS", "In a window; 25, or 100 for one or two channels.")
    ] = None
    stride: Annotated[int | None, option("ROWS", "Between windows; 1 with --label.")] = None
    features: Annotated[
        list[str] | None, option("NAME", "A feature, or compact, default or article; repeatable.")
    ] = None
    dissimilarity: Annotated[Dissimilarity | None, choice(Dissimilarity, "By default pearson.")] = (
        None
    )
    difference: Annotated[bool, flag("--difference", "Take the channels' first differences.")] = (
        False
    )
    delay: Annotated[int | None, option("ROWS", "The lag of a delay embedding.")] = None

    def options(self) -> dict[str, Any]:
        names = self.features and (self.features if len(self.features) > 1 else self.features[0])
        measure = self.dissimilarity and self.dissimilarity.value
        given = asdict(self) | {"features": None, "columns": names, "dissimilarity": measure}
        return {name: value for name, value in given.items() if value is not None}


def tipping(
    source: Source,
    *,
    label: Annotated[
        str | None, option("COLUMN", "The known states: train, validate and predict.")
    ] = None,
    horizon: Annotated[int | None, option("ROWS", "How far ahead to predict; 1.", min=0)] = None,
    save: Annotated[Path | None, option("FILE", "Keep the trained predictor.")] = None,
    load: Annotated[Path | None, option("FILE", "Predict with a saved one.")] = None,
    patience: Annotated[
        int | None, option("N", "With --load: wins in a row that switch the state.", min=1)
    ] = None,
    alpha: Annotated[
        float | None, option("RATE", "The chance of a false change in a stable series; 0.05.")
    ] = None,
    windows: Windows,
    output: Output,
    workers: Workers,
    reading: Reading,
) -> None:
    """Find when the columns begin to move differently together; with --label, the coming state."""
    options, data = windows.options(), as_path(source.file)
    if data.is_dir():
        raise InputError(f"{source.file} is a folder, and tipping takes one file; name that")
    if model := save or load:
        for path in filter(None, (output.output, output.plot, output.report)):
            check_target(path, keep=[as_path(model)])
    if load:
        _refuse(
            "is fixed by the predictor of --load", horizon=horizon, save=save, **asdict(windows)
        )
        _refuse("does not go with --load", alpha=alpha)
        predictor = shiftpoint.load(load)
        if not isinstance(predictor, shiftpoint.topology.StatePredictor):
            raise InputError(f"{load} holds no predictor; make one with --label and --save")
        parts = _read_runs(source, reading, output, label, predictor)
        analyse(parts, partial(predictor.predict, patience=patience), workers, output)
    elif label:
        _refuse("does not go with --label", alpha=alpha, patience=patience)
        if save:
            check_target(save, keep=[data])
        predictor = shiftpoint.topology.StatePredictor(
            horizon=1 if horizon is None else horizon, **options
        )
        _train(predictor, _read_runs(source, reading, output, label), save, output)
    else:
        _refuse("needs --label", horizon=horizon, save=save)
        _refuse("needs --load", patience=patience)
        if alpha is not None:
            options["alpha"] = check_probability("--alpha", alpha)
        parts = _read_runs(source, reading, output, None)
        analyse(parts, partial(shiftpoint.topology.detect, **options), workers, output)


def _refuse(reason: str, **given: object) -> None:
    for name, value in given.items():
        if value is not None and value is not False:
            raise InputError(f"--{name} {reason}; leave it out")


def _read_runs(
    source: Source, reading: Reading, output: Output, label: str | None, predictor: Any = None
) -> Any:
    """The file's runs as the tasks of a `Split`. A predictor knows its own columns."""

    def cut(table: Any, time: Any, by: Any, value: Any) -> Split:
        frame, labels = as_frame(table), label
        assert frame is not None
        if predictor and predictor.label in frame.columns:
            labels = labels or predictor.label
        if predictor and {*predictor.channels} <= {*frame.columns}:
            value = value or list(predictor.channels)
        roles = table_roles(frame, labels, by, time, value)
        name = f"{len(roles.values):,} channels" if len(roles.values) > 1 else roles.values[0]
        return Split(
            [Task(run.key or name, run) for run in table_runs(frame, roles, labels)], roles
        )

    return read_split(source, reading, output, cut, source.value or None)


def _train(predictor: Any, parts: Any, save: Path | None, output: Output) -> None:
    runs = [task.data for task in parts.tasks]
    with when_compiling(announce_compiling):
        predictor.fit(runs, progress=True)
        if save:
            predictor.save(save)
            say(f"wrote {save}")
        seen = (run for run in reversed(runs) if run.missing < run.values.size)
        last = next(run for run in seen if len(run) >= predictor.recipe.rows)
        coming = f"run {series_name(last.key)}: " * (len(runs) > 1) + predictor.predict(last).latest
    for note in predictor.notes:
        say(f"note: {note}")
    write_result(replace(predictor.validation, outlook=coming), output)
