"""A folder of Parquet files, which the workers read themselves.

They first tell which series each part holds. The series that share the same parts are then one
piece of work, so a series that is spread over several is joined before it is analysed.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

import polars as pl

from shiftpoint.core import text
from shiftpoint.core.columns import Roles
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Result
from shiftpoint.core.series import Series
from shiftpoint.io.options import ReadOptions
from shiftpoint.io.reading import read_table
from shiftpoint.io.selection import select_rows
from shiftpoint.panel.batches import Outcomes
from shiftpoint.panel.split import Split, Task

type Label = tuple[Any, ...]

MOST_LABELS = 1000
"""In one piece of work, which is some seconds of `detect` beside reading its parts."""


@dataclass(frozen=True, eq=False)
class Folder:
    """Where the parts are, the time, by and value that the user named, and how to read and cut."""

    path: Path
    cut: Callable[..., Split]
    columns: Mapping[str, Sequence[str] | None]
    options: ReadOptions = field(default_factory=lambda: ReadOptions())
    wanted: tuple[tuple[str, str], ...] = ()

    def keys(self, part: Path) -> dict[str, str]:
        """Each `name=value` in the part's path."""
        steps = (step.partition("=") for step in part.relative_to(self.path).parent.parts)
        return {unquote(name): unquote(cell) for name, equals, cell in steps if equals}

    def read(self, part: Path) -> pl.DataFrame:
        """The part's rows, with a column for each of its keys."""
        named = self.keys(part)
        inside: Any = {
            role: [name for name in names if name not in named] or None
            for role, names in self.columns.items()
            if names
        }
        try:
            frame = read_table(part, **inside, **self.options).frame
            added = (pl.lit(cell).alias(name) for name, cell in named.items() if name not in frame)
            return select_rows(frame.with_columns(added), self.wanted, strict=False)
        except InputError as error:
            raise InputError(f"{part.relative_to(self.path)}: {error}") from None


@dataclass(frozen=True, eq=False)
class Bundle:
    """The series with some labels, and the parts that hold all their rows."""

    folder: Folder
    roles: Roles
    parts: tuple[Path, ...]
    labels: tuple[Label, ...]
    size: int
    only: frozenset[Hashable] | None = None

    @property
    def count(self) -> int:
        return len(self.labels) * len(self.roles.values) if self.only is None else len(self.only)

    def tasks(self) -> dict[Hashable, Task]:
        frames, roles = map(self.folder.read, self.parts), self.roles
        frame = pl.concat([self._own_rows(each) for each in frames], how="diagonal_relaxed")
        found = self.folder.cut(frame, time=roles.time, by=roles.by, value=roles.values)
        if found.notes and self.folder.columns["by"] is None:  # the sample missed a group
            raise InputError(found.notes[-1])
        return {
            task.key: task for task in found.tasks if self.only is None or task.key in self.only
        }

    def run(self, analyse: Callable[[Callable[[], Series]], Any]) -> Outcomes:
        return {key: self._run(task, analyse) for key, task in self.tasks().items()}

    def among(self, keys: Collection[Hashable]) -> list[Self]:
        return [replace(self, only=frozenset(keys))] if keys else []

    def apart(self) -> list[Self] | Hashable:
        keys = list(self.tasks() if self.only is None else self.only)
        return keys[0] if len(keys) == 1 else [*self.among([key]) for key in keys]

    def _own_rows(self, frame: pl.DataFrame) -> pl.DataFrame:
        if not self.roles.by:
            return frame
        labels = pl.DataFrame(self.labels, frame.select(self.roles.by).schema, orient="row")
        return frame.join(labels, self.roles.by, "semi", nulls_equal=True, maintain_order="left")

    def _run(self, task: Task, analyse: Callable[[Callable[[], Series]], Any]) -> Any:
        """The outcome. A result leaves its values behind, once it has all that it prints."""
        seen: list[Series] = []

        def validated() -> Series:
            seen.append(task.series())
            return seen[0]

        outcome = analyse(validated)
        if isinstance(outcome, Result) and getattr(outcome, "series", None) is seen[0]:
            outcome.to_dict()
            vars(outcome)["series"] = _Stored(seen[0], self, task.key)
        return outcome


class _Stored(Series):
    """A series whose values stay in their parts until a plot asks for them."""

    def __init__(self, series: Series, bundle: Bundle, key: Hashable) -> None:
        facts = {each.name: getattr(series, each.name) for each in fields(Series)}
        self._last = series.last_observed
        self._length, self._bundle, self._key = len(facts.pop("values")), bundle, key
        vars(self).update(facts)

    def __len__(self) -> int:
        return self._length

    @property
    def last_observed(self) -> int:
        return self._last

    def __getattr__(self, name: str) -> Any:
        if name != "values":
            raise AttributeError(name)
        return _tasks_of(self._bundle)[self._key].series().values


_tasks_of = lru_cache(maxsize=2)(Bundle.tasks)


class _Contents(NamedTuple):
    columns: list[str]
    rows: dict[Label, int]


def find_parts(folder: Path) -> list[Path]:
    """The Parquet files in and below a folder, with part 2 before part 10."""
    parts = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".parquet", ".parq", ".pq")
        and path.is_file()
        and not any(step.startswith((".", "_")) for step in path.relative_to(folder).parts)
    ]
    if not parts:
        raise InputError(
            f"{folder} is a folder with no .parquet file; give a file, or their folder"
        )
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(30), str(path)))


def bundle(folder: Folder, executor: Executor) -> tuple[list[Bundle], Roles, tuple[str, ...]]:
    """The work for a folder, the part that each column plays, and notes."""
    parts = find_parts(folder.path)
    roles, sortable, notes = executor.submit(_find_roles, folder, parts).result()
    contents = list(executor.map(partial(_contents, folder, roles.by), parts))
    expected = next(set(each.columns) for each in contents if each.rows)
    homes: dict[Label, list[int]] = {}
    for number, (names, rows) in enumerate(contents):
        if rows and (odd := expected ^ set(names)):
            raise InputError(
                f"{parts[number].name} differs from the first part in {text.listing(sorted(odd))}; "
                "give all parts the same columns"
            )
        for label in rows:
            homes.setdefault(label, []).append(number)
    bundles = [
        Bundle(
            folder,
            roles,
            tuple(parts[number] for number in home),
            labels,
            len(roles.values) * sum(contents[k].rows[label] for k in home for label in labels),
        )
        for home, labels in _by_home(homes)
    ]
    for each in () if sortable else bundles:
        if len({re.sub(r"\d+", "", str(part)) for part in each.parts}) > 1:
            raise InputError(
                f"a series is spread over parts such as {each.parts[0].relative_to(folder.path)}, "
                "and neither its times nor their names give an order; add a column of dates or "
                "build numbers, or number the parts"
            )
    if joined := sum(len(home) > 1 for home in homes.values()):
        notes += (f"joined the rows of {joined:,} series or groups from several parts",)
    return bundles, roles, (f"read {text.count(len(parts), 'Parquet part')}", *notes)


def _by_home(homes: dict[Label, list[int]]) -> Iterator[tuple[tuple[int, ...], tuple[Label, ...]]]:
    together: dict[tuple[int, ...], list[Label]] = {}
    for label, home in homes.items():
        together.setdefault(tuple(home), []).append(label)
    for parts, labels in together.items():
        for start in range(0, len(labels), MOST_LABELS):
            yield parts, tuple(labels[start : start + MOST_LABELS])


def _find_roles(folder: Folder, parts: list[Path]) -> tuple[Roles, bool, tuple[str, ...]]:
    """The roles, whether the times put the rows in order, and notes.

    A group shows only where its labels share times. So the sample is the first part, the next and
    the last, and for each key one that differs from the first in that alone.
    """
    frames: dict[Path, pl.DataFrame] = {}

    def take(candidates: Iterable[Path]) -> None:
        for part in candidates:
            if part not in frames and len(frame := folder.read(part)):
                frames[part] = frame
                return

    for candidates in (parts, parts, reversed(parts)):
        take(candidates)
    first = folder.keys(next(iter(frames), parts[0]))
    for key in first:
        take(
            part
            for part in parts
            if {k for k, _ in first.items() ^ folder.keys(part).items()} == {key}
        )
    if not frames:
        raise InputError("no part has a row to analyse; check the folder, and any --select")
    found = folder.cut(pl.concat(frames.values(), how="diagonal_relaxed"), **folder.columns)
    assert found.roles
    times = found.roles.times
    return replace(found.roles, times=None), bool(times and not times.are_labels), found.notes


def _contents(folder: Folder, by: list[str], part: Path) -> _Contents:
    frame = folder.read(part)
    if not by or set(by) - set(frame.columns):
        return _Contents(frame.columns, {(): len(frame)} if len(frame) else {})
    counted = frame.group_by(by, maintain_order=True).len("\0rows").rows()
    return _Contents(frame.columns, {row[:-1]: row[-1] for row in counted})
