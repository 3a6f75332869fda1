"""The gate's verdict on each change."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from shiftpoint.core import sentences, text
from shiftpoint.core.calendar import calendar
from shiftpoint.core.change import Change
from shiftpoint.core.changes import Changes
from shiftpoint.core.fdr import adjusted_pvalues
from shiftpoint.core.series import Series
from shiftpoint.panel.rules import Least
from shiftpoint.panel.verdicts import alpha_of

type Verdict = Literal["regression", "improvement", "recovered", "unclear", "small", "old", "other"]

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
    place: str
    suspects: tuple[str, ...]
    adjusted_pvalue: float | None = None

    @property
    def suspects_in_words(self) -> str:
        names = [text.short_id(each) for each in self.suspects]
        if len(names) <= MOST_SUSPECTS:
            return ", ".join(names)
        return f"{names[0]} to {names[-1]} ({len(names):,})"


def chances(finding: Finding) -> str:
    """The finding's own p-value and the adjusted one, as far as it has them."""
    own, adjusted = finding.change.pvalue, finding.adjusted_pvalue
    words = "" if own is None else text.pvalue(own)
    return words if adjusted in (None, own) else f"{words}, adjusted {text.pvalue(adjusted or 0.0)}"


def verdict_on(result: Changes, number: int, bad: str, least: Least, first: int) -> Verdict:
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
    if not least.is_met(size[0], change.before) or (
        change.kind == "trend" and abs(size[0]) <= size[1]
    ):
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
    """A change's jump with what a new trend adds until the next change, and the jump's margin.

    A trend adds only what lies beyond both the old level and the old trend.
    """
    change, series = result[number], result.series
    margin = (change.difference_interval or (change.difference,))[-1] - change.difference
    if change.kind != "trend":
        return change.difference, margin
    last = result[number + 1].index if number + 1 < len(result) else len(series) - 1
    positions, slope = calendar(series.times, len(series)).positions, change.slope_after or 0.0
    excess = sorted((0.0, slope, slope - (change.slope_before or 0.0)))[1]
    return change.difference + excess * int(positions[last] - positions[change.index]), margin


def finding(
    key: Hashable, name: str, result: Changes, labelled: Series, change: Change, verdict: Verdict
) -> Finding:
    """`labelled` is the result's series, with its commits as times if it has any."""
    first, last = change.index_interval or (change.index, change.index)
    return Finding(
        key=key,
        name=name,
        change=change,
        verdict=verdict,
        sentence=sentences.headline(change, result.series),
        place=result.series.phrase(change.index),
        suspects=tuple(dict.fromkeys(_whole_label(labelled, k) for k in range(first, last + 1))),
    )


def _whole_label(series: Series, row: int) -> str:
    """Programs get all of a commit's id."""
    time = series.time(row)
    return text.printable(time) if isinstance(time, str) else series.label(row)


def upheld(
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
        clear = pvalue <= alpha and (change.kind == "trend" or not low < 0 < high)
        verdict: Verdict = claim if clear else "unclear" if claim == "regression" else "other"
        judged[row] = replace(findings[row], verdict=verdict, adjusted_pvalue=pvalue)
    return judged
