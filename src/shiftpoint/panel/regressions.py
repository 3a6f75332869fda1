"""Should the build fail?"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from shiftpoint.core import sentences, text
from shiftpoint.core.calendar import calendar
from shiftpoint.core.change import Change
from shiftpoint.core.changes import Changes
from shiftpoint.core.errors import InputError
from shiftpoint.core.fdr import adjusted_pvalues
from shiftpoint.core.result import Result, Settings
from shiftpoint.panel.result import Panel
from shiftpoint.panel.rules import Least, by_series, parse_direction, parse_least, parse_since
from shiftpoint.panel.verdicts import alpha_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Verdict = Literal["regression", "improvement", "recovered", "unclear", "small", "old", "other"]

TOLD: tuple[Verdict, ...] = ("regression", "improvement", "recovered", "unclear")
"""The verdicts that a reader of a build wants to hear of, in that order."""

MOST_SUSPECTS = 8
USUAL_ALPHA = 0.05


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A change with the gate's verdict. `suspects` are the times or commits of its interval."""

    key: Hashable
    name: str
    change: Change
    verdict: Verdict
    sentence: str
    suspects: tuple[str, ...]
    adjusted_pvalue: float | None = None

    @property
    def suspects_in_words(self) -> str:
        names = self.suspects
        if len(names) <= MOST_SUSPECTS:
            return ", ".join(names)
        return f"{names[0]} to {names[-1]} ({len(names):,})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Gate(Result):
    """Whether any series has a new, real regression.

    Attributes
    ----------
    findings
        Every change with its verdict: a "regression"; "unclear" among so many series, or in
        its size; "recovered" by later changes; an "improvement"; too "small"; "old"; or "other".
    untested
        The names of the series that are too short to tell.
    panel
        The results, with those of the clear findings as they are on their own.
    """

    findings: tuple[Finding, ...]
    untested: tuple[str, ...]
    panel: Panel
    _watched: int
    _since: str

    @property
    def regressions(self) -> tuple[Finding, ...]:
        return tuple(each for each in self.findings if each.verdict == "regression")

    @property
    def tripped(self) -> bool:
        return bool(self.regressions)

    @property
    def told(self) -> list[Finding]:
        """The new findings that are large enough, with the regressions first."""
        return [each for verdict in TOLD for each in self.findings if each.verdict == verdict]

    def summary(self) -> Iterator[str]:
        """The verdict, and what it leaves out."""
        count = text.count(len(self.regressions), "regression") if self.tripped else "no regression"
        state = "failed" if self.tripped else "is incomplete" if self.panel.errors else "passed"
        allowing = ", allowing for their number" * (self._watched > 1 and self.settings["adjust"])
        yield f"gate {state}: {count}{self._since} among {self._watched:,} series{allowing}"
        failed = [self.panel.names[key] for key in self.panel.errors]
        for names, reason in ((failed, "could not be analysed"), (self.untested, "too short")):
            if names:
                yield f"{len(names):,} series not judged, {reason}: {text.listing(names)}"
        if others := len(self.findings) - len(self.told):
            yield f"{text.count(others, 'other change')}: old, small, doubtful or not watched"

    def lines(self) -> Iterator[str]:
        verdict, *rest = self.summary()
        yield verdict
        for each in self.told:
            yield f"  {each.verdict}: {text.printable(each.name)} {each.sentence}"
            details = chances(each), f"suspects: {each.suspects_in_words}"
            yield f"    {'; '.join(filter(None, details))}"
        yield from (f"  {line}" for line in rest)

    def table(self) -> Mapping[str, Sequence[Any]]:
        table = self.panel.table()
        verdicts = {(each.name, each.change.index): each.verdict for each in self.findings}
        rows = zip(table["series"], table.get("index", ()), strict=True)
        return {**table, "verdict": [verdicts.get(row) for row in rows]}

    def ranked(self) -> list[Hashable]:
        """The keys from the most notable, beginning with the regressions."""
        return list(dict.fromkeys([*(each.key for each in self.told), *self.panel.ranked()]))

    def plot(self, ax: Axes | None = None) -> Axes:
        return self.panel.plot_some(ax, self.ranked(), next(self.summary()))

    def _findings(self) -> Mapping[str, Any]:
        findings = [
            {"name": each.name, "index": each.change.index}
            | {name: getattr(each, name) for name in ("verdict", "suspects", "adjusted_pvalue")}
            for each in self.findings
        ]
        gate = {"tripped": self.tripped, "findings": findings, "untested": self.untested}
        return {**self.panel._findings(), "gate": gate}


def chances(finding: Finding) -> str:
    """The finding's own p-value and the adjusted one, as far as it has them."""
    own, adjusted = finding.change.pvalue, finding.adjusted_pvalue
    words = "" if own is None else text.pvalue(own)
    return words if adjusted in (None, own) else f"{words}, adjusted {text.pvalue(adjusted or 0.0)}"


def gate(
    results: Panel | Changes,
    fail_on: str | Mapping[str, str],
    *,
    min_effect: float | str | Mapping[str, float | str] = 0,
    since: object = None,
) -> Gate:
    """Judge whether any series has a regression that is new, large enough and still there.

    Parameters
    ----------
    results
        From `detect_many`, or from `detect`.
    fail_on
        The bad direction: "rise", "fall", "any" or "none". A mapping sets it by series, with the
        wildcards * and ?; a series that it leaves out is not watched.
    min_effect
        The smallest change that counts, such as 0.5 or "5%". A mapping sets it by series.
    since
        The first time or commit that counts as new, or "last:20" for rows. By default all do.

    Examples
    --------
    >>> from shiftpoint import detect_many, simulate
    >>> slower = simulate.steps(100, changes=[92], levels=[20, 30])
    >>> panel = detect_many({"parse": slower, "print": 50 - slower})
    >>> verdict = gate(panel, "rise", since="last:10")
    >>> verdict.tripped, [(each.name, each.verdict) for each in verdict.findings]
    (True, [('parse', 'regression'), ('print', 'improvement')])
    """
    panel = _as_panel(results)
    alone, names = {**panel, **panel.withheld}, list(panel.names.values())
    directions = by_series(fail_on, parse_direction, names)
    leasts = by_series(min_effect, parse_least, names)
    watched = [key for key in panel if directions.get(panel.names[key], "none") != "none"]
    if not watched and not panel.errors:
        raise InputError("--fail-on leaves no series to watch; give rise, fall or any for one")
    new = parse_since(since if alone else None, (each.series for each in alone.values()))
    findings = []
    for key, result in alone.items():
        name, first = panel.names[key], new.first_row(result.series) if len(result) else 0
        rule = directions.get(name, "none"), leasts.get(name, Least(0.0, False)), first
        findings += [
            _finding(key, name, result, change, _verdict(result, number, *rule))
            for number, change in enumerate(result)
        ]
    adjust = bool(panel.settings.get("adjust", True))
    for claim in ("regression", "improvement", "recovered"):
        findings = _tested(findings, claim, alone, len(watched) if adjust else 1)
    restored = {each.key: alone[each.key] for each in findings if each.verdict in TOLD[:-1]}
    withheld = {key: result for key, result in panel.withheld.items() if key not in restored}
    options = {"adjust": adjust, "fail_on": fail_on, "min_effect": min_effect, "since": since}
    return Gate(
        findings=tuple(findings),
        untested=tuple(panel.names[key] for key in watched if _is_too_short(panel[key])),
        panel=replace(panel, _results={**panel, **restored}, withheld=withheld),
        notes=panel.notes,
        settings=Settings(**{**panel.settings, **options}),
        _watched=len(watched),
        _since=f" {new.words}".rstrip(),
    )


def _as_panel(results: object) -> Panel:
    if isinstance(results, Changes):
        name = ", ".join(results.series.names) or "the series"
        return Panel(_results={name: results}, errors={}, names={name: name})
    if not isinstance(results, Panel) or not all(isinstance(x, Changes) for x in results.values()):
        raise InputError("the gate judges changes; give it the result of detect or detect_many")
    return results


def _is_too_short(result: Changes) -> bool:
    return any(note.startswith("too short") for note in result.notes)


def _verdict(result: Changes, number: int, bad: str, least: Least, first: int) -> Verdict:
    change = result[number]
    if (change.index_interval or (change.index,))[-1] < first:
        return "old"
    if bad == "none" or (change.kind == "spread" and bad != "any"):
        return "other"
    size, *later = (
        _size(result, k)
        for k in range(number, len(result))
        if (result[k].kind == "spread") == (change.kind == "spread")
    )
    if not least.is_met(size[0], change.before):
        return "small"
    if bad not in ("any", "rise" if size[0] > 0 else "fall"):
        return "improvement"
    sizes, margins = zip(size, *later, strict=True)
    left = math.copysign(1, size[0]) * sum(sizes)
    undone = left < abs(size[0]) / 2 and left <= math.hypot(*margins)
    return (
        "recovered" if later and (undone or not least.is_met(left, change.before)) else "regression"
    )


def _size(result: Changes, number: int) -> tuple[float, float]:
    """A change's jump with what its bend adds until the next change, and the jump's margin."""
    change, series = result[number], result.series
    margin = (change.difference_interval or (change.difference,))[-1] - change.difference
    if not change.bends:
        return change.difference, margin
    last = result[number + 1].index if number + 1 < len(result) else len(series) - 1
    positions = calendar(series.times, len(series)).positions
    bend = (change.slope_after or 0.0) - (change.slope_before or 0.0)
    return change.difference + bend * int(positions[last] - positions[change.index]), margin


def _finding(
    key: Hashable, name: str, result: Changes, change: Change, verdict: Verdict
) -> Finding:
    first, last = change.index_interval or (change.index, change.index)
    return Finding(
        key=key,
        name=name,
        change=change,
        verdict=verdict,
        sentence=sentences.headline(change, result.series),
        suspects=tuple(dict.fromkeys(map(result.series.label, range(first, last + 1)))),
    )


def _tested(
    findings: list[Finding], claim: Verdict, results: Mapping[Hashable, Any], tests: int
) -> list[Finding]:
    """Uphold a claim where it is clear among so many `tests`, and its size is clearly not 0.

    Only their p-values are adjusted, so that old changes ease nothing.
    """
    rows = [
        row
        for row, each in enumerate(findings)
        if each.verdict == claim and each.change.pvalue is not None
    ]
    if not rows:
        return findings
    # A series that the panel tested again has a stricter alpha than the one that was asked for.
    alpha, judged = max(alpha_of(each) or USUAL_ALPHA for each in results.values()), findings.copy()
    pvalues = np.ones(max(tests, len(rows)))
    # A change's p-value takes the others as given, so it is no surer than its series is.
    pvalues[: len(rows)] = [
        max(findings[row].change.pvalue or 0.0, results[findings[row].key].pvalue or 0.0)
        for row in rows
    ]
    adjusted = adjusted_pvalues(pvalues, alpha) if tests > 1 else pvalues
    for row, pvalue in zip(rows, adjusted.tolist(), strict=False):
        change = findings[row].change
        low, high = change.difference_interval or (1, 1)
        clear = pvalue <= alpha and (change.bends or not low < 0 < high)
        verdict: Verdict = claim if clear else "unclear" if claim == "regression" else "other"
        judged[row] = replace(findings[row], verdict=verdict, adjusted_pvalue=pvalue)
    return judged
