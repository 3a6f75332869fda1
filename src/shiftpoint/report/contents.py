"""What a report says of any result, before it is given a form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from shiftpoint.core import text
from shiftpoint.core.changes import Changes
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Result
from shiftpoint.events.epidemic.result import Waves
from shiftpoint.panel.regressions import Gate
from shiftpoint.panel.result import Panel, count_found


@dataclass(frozen=True)
class Entry:
    """One series. `result` is None if it failed, and `found` counts its changes or waves."""

    name: str
    lines: list[str]
    result: Any = None
    found: int = 0
    adjusted: float | None = None
    verdict: str = ""

    @property
    def pvalue(self) -> float | None:
        return getattr(self.result, "pvalue", None)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(getattr(self.result, "notes", ()))

    @property
    def is_notable(self) -> bool:
        return self.found > 0 or self.result is None

    @property
    def findings(self) -> list[str]:
        """The line of each change or wave, without those on how sure it is."""
        if not isinstance(self.result, Changes | Waves):
            return []
        return [line.strip() for line in self.lines[1:] if not line.startswith("   ")][: self.found]


@dataclass(frozen=True)
class Contents:
    """The verdict in sentences, and the series from the most notable. Failures come first."""

    summary: list[str]
    entries: list[Entry]
    notes: tuple[str, ...]
    settings: Mapping[str, Any]
    gate: Gate | None = None


def contents(result: object) -> Contents:
    if not isinstance(result, Result):
        raise InputError(f"a report needs a result of shiftpoint; got {type(result).__name__}")
    gate, panel = (result, result.panel) if isinstance(result, Gate) else (None, result)
    if not isinstance(panel, Panel):
        lines, names = list(result.lines()), getattr(getattr(result, "series", None), "names", ())
        entry = Entry(text.listing(filter(None, names)), lines, result, count_found(result))
        return Contents(lines[:1], [entry], (), result.settings)
    verdicts = {each.key: each.verdict for each in reversed(gate.told if gate else ())}
    entries = [
        Entry(text.printable(panel.names[key]), panel.lines_of(key), verdict="failed")
        for key in panel.errors
    ] + [
        Entry(
            text.printable(panel.names[key]),
            panel.lines_of(key),
            panel[key],
            count_found(panel[key]),
            panel.adjusted.get(key),
            verdicts.get(key, ""),
        )
        for key in (gate or panel).ranked()
    ]
    summary = list(gate.summary()) if gate else [next(panel.lines())]
    # A series that was tested again has a stricter alpha than the one that the user chose.
    usual = next(iter(panel.withheld.values()), next(iter(panel.values()), None))
    settings = {**getattr(usual, "settings", {}), **result.settings}
    return Contents(summary, entries, result.notes, settings, gate)
