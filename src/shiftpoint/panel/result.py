"""The results of many series."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Result
from shiftpoint.panel.commits import Commits
lazy from shiftpoint.draw.stack import draw_stack

FORMAT_VERSION = 1
"""Of the JSON. It rises only when a field is removed or changes its meaning."""

MOST_PLOTTED = 6
"""As many plots as stay readable on one page."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Panel(Result, Mapping[Hashable, Any]):
    """A mapping from each series' key to its result. A series can also be looked up by name.

    Attributes
    ----------
    errors
        For each series that failed, the reason. Those keys are not in the mapping.
    names
        For every series, in the order of the table, the parts of its key joined by " / ".
    adjusted
        For each series that was tested, its p-value once the number of series is allowed for.
    withheld
        For each series that shows a change only if they are not, its result on its own.

    Examples
    --------
    >>> import shiftpoint
    >>> panel = shiftpoint.detect_many({"steady": [3.0] * 40, "broken": [None] * 40})
    >>> list(panel), list(panel.errors)
    (['steady'], ['broken'])
    """

    _results: Mapping[Hashable, Any]
    errors: Mapping[Hashable, str]
    names: Mapping[Hashable, str]
    adjusted: Mapping[Hashable, float] = field(default_factory=dict)
    withheld: Mapping[Hashable, Any] = field(default_factory=dict)
    _commits: Commits | None = None

    def __getitem__(self, key: Hashable) -> Any:
        return self._results[key if key in self.names else self._keys.get(key, key)]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def lines(self) -> Iterator[str]:
        if len(self.names) > 1:
            yield self._verdict()
        for key, name in self.names.items():
            headline, *findings = self.lines_of(key)
            yield f"{text.printable(name)}: {headline}"
            yield from findings

    def lines_of(self, key: Hashable) -> list[str]:
        """One series' answer in words, without its name."""
        if key in self.errors:
            return ["failed: " + text.printable(self.errors[key])]
        lines = _lines(self[key])
        if key in self.withheld:
            among = f"{len(self.adjusted):,} series (adjusted {text.pvalue(self.adjusted[key])})"
            lines.insert(1, f"  alone it would show a change, but that is not clear among {among}")
        return lines

    def ranked(self) -> list[Hashable]:
        """The keys from the most notable: the smallest p-value, then the most found."""
        return sorted(self, key=lambda key: _dullness(self[key]))

    def table(self) -> Mapping[str, Sequence[Any]]:
        tables = [(name, result.table()) for name, result in self._reportable()]
        merged: dict[str, list[Any]] = {"series": []}
        merged |= {column: [] for _, table in tables for column in table}
        for name, table in tables:
            rows = len(next(iter(table.values()), ()))
            for column, cells in merged.items():
                cells += table.get(column, [name if column == "series" else None] * rows)
        return merged

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the most notable series, one under another in the place of `ax`; return the first.

        The most notable have the smallest p-value, and then the largest total or most findings.
        """
        keys = self.ranked() if len(self) > MOST_PLOTTED else list(self)
        return self.plot_some(ax, keys, self._verdict() if len(self.names) > 1 else "")

    def plot_some(
        self,
        ax: Axes | None,
        keys: Sequence[Hashable],
        title: str,
        names: Mapping[Hashable, str] | None = None,
    ) -> Axes:
        """The same for the first six of these keys, under a title, and perhaps other names."""
        if not list(self._reportable()):
            raise InputError("there is nothing to plot, since every series failed")
        if len(keys) > MOST_PLOTTED:
            title += f"\nthe {MOST_PLOTTED} most notable are shown"
        plots = [((names or self.names)[key], self[key].plot) for key in keys[:MOST_PLOTTED]]
        return draw_stack(ax, plots, title)

    @cached_property
    def _keys(self) -> Mapping[Hashable, Hashable]:
        uses = Counter(self.names.values())
        return {name: key for key, name in self.names.items() if uses[name] == 1}

    def _verdict(self) -> str:
        found = sum(count_found(result) > 0 for result in self.values())
        verb = getattr(next(iter(self.values()), None), "finding", Result.finding)
        failed = f", {len(self.errors):,} failed" if self.errors else ""
        tests = f" (allowing for {len(self.adjusted):,} tests)" if self.adjusted else ""
        return f"{found:,} of {len(self):,} series {verb}{failed}{tests}"

    def _reportable(self) -> Iterator[tuple[str, Result]]:
        for key, result in self.items():
            if not isinstance(result, Result):
                raise InputError(
                    f"the method returned {type(result).__name__}, which has no table or plot; "
                    "use the panel as a mapping"
                )
            yield self.names[key], result

    def _findings(self) -> Mapping[str, Any]:
        series = [
            {"name": name, "status": "error", "error": self.errors[key]}
            if key in self.errors
            else {"name": name, "status": "ok", **_as_dict(self[key])}
            | ({"adjusted_pvalue": self.adjusted[key]} if key in self.adjusted else {})
            for key, name in self.names.items()
        ]
        return {"format_version": FORMAT_VERSION, "series": series}


def series_name(key: object) -> str:
    parts = key if isinstance(key, tuple) else (key,)
    return " / ".join(str(part) for part in parts if part not in (None, "")) or "(no label)"


def _lines(result: object) -> list[str]:
    return list(result.lines()) if isinstance(result, Result) else [text.printable(result)]


def _as_dict(result: object) -> Mapping[str, Any]:
    return result.to_dict() if isinstance(result, Result) else {"result": result}


def count_found(result: object) -> int:
    return len(result) if isinstance(result, Sized) else int(isinstance(result, Result))


def _dullness(result: object) -> tuple[bool, float, float]:
    pvalue, amount = getattr(result, "pvalue", None), getattr(result, "total", count_found(result))
    return not count_found(result), 1.0 if pvalue is None else pvalue, -amount
