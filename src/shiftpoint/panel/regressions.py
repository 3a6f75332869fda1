"""Should the build fail?"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.changes import Changes
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Result, Settings, TooShort
from shiftpoint.core.series import Series
from shiftpoint.panel.findings import TOLD, Finding, chances, finding, upheld, verdict_on
from shiftpoint.panel.result import Panel
from shiftpoint.panel.rules import Least, by_series, parse_direction, parse_least, parse_since


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Gate(Result):
    """Whether any series has a new, real regression.

    Attributes
    ----------
    findings
        Every change with its verdict: a "regression"; "unclear" among so many series, or in
        its size; "recovered" by later changes; an "improvement"; too "small"; "old"; or "other".
    untested
        The names of the series that are too short to tell, or have no new value.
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
        """The findings that fail the build."""
        return tuple(each for each in self.findings if each.verdict == "regression")

    @property
    def tripped(self) -> bool:
        """Whether there is any."""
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
        for names, reason in (
            (failed, "could not be analysed"),
            (self.untested, "too short or with no new value"),
        ):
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
        names = dict(self.panel.names)
        for each in reversed(self.told):  # the gravest verdict of a series comes last, and stays
            names[each.key] = f"{each.name} ({each.verdict} {each.place})"
        return self.panel.plot_some(ax, self.ranked(), next(self.summary()), names)

    def _findings(self) -> Mapping[str, Any]:
        findings = [
            {"name": each.name, "index": each.change.index}
            | {name: getattr(each, name) for name in ("verdict", "suspects", "adjusted_pvalue")}
            for each in self.findings
        ]
        gate = {"tripped": self.tripped, "findings": findings, "untested": self.untested}
        return {**self.panel._findings(), "gate": gate}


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

    @cache
    def by_commit(key: Hashable) -> Series:
        series: Series = alone[key].series
        return panel._commits.label(key, series) if panel._commits else series

    words, firsts = _first_new_rows(since, alone, by_commit)
    adjust, findings, untested = bool(panel.settings.get("adjust", True)), [], []
    for key, result in alone.items():
        name, first = panel.names[key], firsts[key]
        if directions.get(name, "none") != "none":
            _check_method(result, directions[name], needs_pvalues=adjust and len(watched) > 1)
            untested += [name] * (_is_too_short(result) or result.series.last_observed < first)
        rule = directions.get(name, "none"), leasts.get(name, Least(0.0, False)), first
        findings += [
            finding(key, name, result, by_commit(key), change, verdict_on(result, number, *rule))
            for number, change in enumerate(result)
        ]
    if len(untested) == len(watched) and not panel.errors:
        raise InputError(
            f"no series could be judged, as each is too short or has no new value: "
            f"{text.listing(untested)}; check that the whole history is in the file"
        )
    for claim in ("regression", "improvement", "recovered"):
        findings = upheld(findings, claim, alone, len(watched) if adjust else 1)
    restored = {each.key: alone[each.key] for each in findings if each.verdict in TOLD[:-1]}
    withheld = {key: result for key, result in panel.withheld.items() if key not in restored}
    options = {"adjust": adjust, "fail_on": fail_on, "min_effect": min_effect, "since": since}
    return Gate(
        findings=tuple(findings),
        untested=tuple(untested),
        panel=replace(panel, _results={**panel, **restored}, withheld=withheld),
        notes=panel.notes,
        settings=Settings(**{**panel.settings, **options}),
        _watched=len(watched),
        _since=f" {words}".rstrip(),
    )


def _first_new_rows(
    since: object, results: Mapping[Hashable, Changes], by_commit: Callable[[Hashable], Series]
) -> tuple[str, dict[Hashable, int]]:
    """What is new, in words and as each series' first row. What is no time may be a commit."""

    def first_rows(series: Mapping[Hashable, Series]) -> tuple[str, dict[Hashable, int]]:
        new = parse_since(since if series else None, series.values())
        return new.words, {key: new.first_row(each) for key, each in series.items()}

    def as_commit() -> tuple[str, dict[Hashable, int]] | None:
        labelled = {key: by_commit(key) for key in results}
        with suppress(InputError):
            if any(labelled[key] is not results[key].series for key in results):
                return first_rows(labelled)
        return None

    try:
        as_time = first_rows({key: result.series for key, result in results.items()})
    except InputError:
        if found := as_commit():
            return found
        raise
    if str(since).isdecimal() and as_commit() not in (None, as_time):
        raise InputError(f"--since {since} is both a time and a commit; give more of either")
    return as_time


def _as_panel(results: object) -> Panel:
    if isinstance(results, Changes):
        name = ", ".join(results.series.names) or "the series"
        return Panel(_results={name: results}, errors={}, names={name: name})
    if not isinstance(results, Panel) or not all(isinstance(x, Changes) for x in results.values()):
        raise InputError("the gate judges changes; give it the result of detect or detect_many")
    return results


def _check_method(result: Changes, direction: str, *, needs_pvalues: bool) -> None:
    if len(result.series.names) > 1 and direction != "any":
        raise InputError("joint columns may move either way; judge them apart, or fail on any")
    if needs_pvalues and any(change.pvalue is None for change in result):
        raise InputError(
            "this method gives no p-values, so the gate cannot allow for the number of series; "
            "use the default method, or --no-adjust (adjust=False) to let every change count"
        )


def _is_too_short(result: Changes) -> bool:
    return any(isinstance(note, TooShort) for note in result.notes)
