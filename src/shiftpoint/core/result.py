"""What every result can do: print, show in a notebook, and become JSON, a table or a plot."""

import html
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date
from itertools import islice
from typing import Any, ClassVar, Literal

import numpy as np
lazy import narwhals as nw
lazy from matplotlib.axes import Axes

from shiftpoint.core.errors import InputError

type Backend = Literal["polars", "pandas"]

LINES_SHOWN = 25
"""A printed result fits on one screen; the rest is in its table."""


class TooShort(str):
    """A note that a series was not tested. Its "no change" must not pass for a verdict."""


class Settings(frozendict[str, Any]):
    """The options that a method really used."""

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ABC):
    """A frozen answer. `notes` lists whatever was skipped, sorted or guessed on the way."""

    notes: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)

    finding: ClassVar[str] = "changed"
    """Completes "3 of 8 series ..." for those in which the method found something."""

    @abstractmethod
    def lines(self) -> Iterator[str]:
        """The whole answer in words: a headline, then a line for each finding."""

    @abstractmethod
    def table(self) -> Mapping[str, Sequence[Any]]:
        """The findings as named columns of scalars."""

    @abstractmethod
    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the result on `ax`, or on a new figure, and return the axes."""

    @abstractmethod
    def _findings(self) -> Mapping[str, Any]:
        """The part of `to_dict` that is particular to the result."""

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data: ISO 8601 times, and None in place of NaN."""
        whole = {**self._findings(), "notes": self.notes, "settings": self.settings}
        return {name: plain(value) for name, value in whole.items()}

    def to_frame(self, backend: Backend = "polars") -> Any:
        """The findings as a Polars data frame, or with "pandas" as a pandas one."""
        if backend not in ("polars", "pandas"):
            raise InputError(f"backend must be 'polars' or 'pandas'; got {backend!r}")
        return nw.from_dict(self.table(), backend=backend).to_native()

    def __repr__(self) -> str:
        shown = list(islice(self.lines(), LINES_SHOWN + 1))
        if len(shown) > LINES_SHOWN:
            shown[-1] = "  ... to_frame() has the rest"
        return "\n".join(shown)

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        # The classes keep MathJax away from dollar signs in users' names.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<pre>{html.escape(repr(self))}</pre><small><ul>{notes}</ul></small></div>"
        )


def split_intervals(table: Mapping[str, Sequence[Any]]) -> dict[str, Sequence[Any]]:
    """The table with each column `x_interval` as the two columns `x_low` and `x_high`."""
    flat: dict[str, Sequence[Any]] = {}
    for name, cells in table.items():
        if name.endswith("_interval"):
            for side, end in enumerate(("low", "high")):
                flat[name.replace("interval", end)] = [pair and pair[side] for pair in cells]
        else:
            flat[name] = cells
    return flat


def plain(value: Any) -> Any:
    """`value` in the types of strict JSON."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(name): plain(item) for name, item in value.items()}
    if isinstance(value, date):
        return value.isoformat()
    if is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in fields(value)}
    return str(value)
