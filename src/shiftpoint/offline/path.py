"""Every segmentation that some penalty makes optimal."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.errors import InputError, check_count, check_number, check_range
from shiftpoint.core.progress import Progress, portion, reporting
from shiftpoint.core.result import Result
from shiftpoint.models.cost import rescale
from shiftpoint.models.registry import ModelLike
from shiftpoint.offline.exact.pieces import Answer, Pieces, cut_where_strained
from shiftpoint.offline.problem import pose
from shiftpoint.offline.segmentation import Segmentation
lazy from shiftpoint.draw.path import draw_path

USUAL_MAX_CHANGES = 20
"""As many as a printed result or a plot shows clearly."""


@dataclass(frozen=True, kw_only=True)
class PathStep:
    """A segmentation, and the penalties between which it is the best."""

    penalty_low: float
    penalty_high: float
    changes: Segmentation


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PenaltyPath(Result):
    """A sequence of `PathStep`, from the fewest changes to the most."""

    steps: tuple[PathStep, ...]

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[PathStep]:
        return iter(self.steps)

    def __getitem__(self, position: int) -> PathStep:
        return self.steps[position]

    def at(self, penalty: float) -> Segmentation:
        """The best segmentation for a penalty within the path."""
        penalty = check_number("penalty", penalty)
        for step in self:
            if step.penalty_low <= penalty <= step.penalty_high:
                return step.changes
        raise InputError(
            f"the path covers the penalties {self[-1].penalty_low:g} to {self[0].penalty_high:g}; "
            f"got {penalty:g}. Widen penalty_range or raise max_changes"
        )

    def lines(self) -> Iterator[str]:
        yield f"{text.count(len(self), 'segmentation')} along the penalty"
        for step in self:
            low, high, changes = step.penalty_low, step.penalty_high, step.changes
            upper = "and above" if math.isinf(high) else f"to {text.number(high)}"
            places = text.listing(map(changes.series.label, changes.indices))
            found = f"{text.count(len(changes), 'change')} ({places})" if places else "no change"
            yield f"  {text.number(low)} {upper}: {found}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {
            "n_changes": [len(step.changes) for step in self],
            "penalty_low": [step.penalty_low for step in self],
            "penalty_high": [step.penalty_high for step in self],
            "cost": [step.changes.cost for step in self],
        }

    def plot(self, ax: Axes | None = None) -> Axes:
        table = self.table()
        columns = (np.array(table[name]) for name in ("n_changes", "penalty_low", "penalty_high"))
        return draw_path(ax, *columns, title=next(self.lines()))

    def _findings(self) -> Mapping[str, Any]:
        table = self.table()
        return {
            "steps": [
                {**{name: table[name][k] for name in table}, "indices": step.changes.indices}
                for k, step in enumerate(self)
            ]
        }


def penalty_path(
    data: object,
    model: ModelLike = "mean",
    *,
    penalty_range: tuple[float, float] | None = None,
    max_changes: int | None = None,
    min_size: int | None = None,
    times: object = None,
    progress: Progress = None,
) -> PenaltyPath:
    """List every segmentation that is the best for some penalty, with the range of that penalty.

    One that holds over a wide range is one that the data support. The work is about two exact
    searches for each segmentation listed. Some numbers of changes are best for no penalty.

    Parameters
    ----------
    data, model, min_size, times, progress
        As for `segment`.
    penalty_range
        The lowest and highest penalty. The default is all of them.
    max_changes
        Leave out the segmentations with more changes. The default is 20, or with a
        `penalty_range` no limit.

    References
    ----------
    Haynes, Eckley and Fearnhead (2017), "Computationally efficient changepoint detection for a
    range of penalties" (CROPS).

    Examples
    --------
    >>> penalty_path([1, 1, 5, 5, 5, 5, 4, 4])
    3 segmentations along the penalty
      20.2 and above: no change
      1.33 to 20.2: 1 change (2)
      0 to 1.33: 2 changes (2, 6)
    """
    low, high = check_range(
        "penalty_range", (0, math.inf) if penalty_range is None else penalty_range, least=0
    )
    if max_changes is None and penalty_range is None:
        max_changes = USUAL_MAX_CHANGES
    most = math.inf if max_changes is None else check_count("max_changes", max_changes)
    with reporting(progress):
        problem = pose(data, model, min_size, times)
        if problem.cost.n < problem.min_size:
            steps = [PathStep(penalty_low=low, penalty_high=high, changes=problem.unsplit())]
            return PenaltyPath(steps=tuple(steps), notes=problem.notes, settings=problem.settings())
        # All steps share their cuts, so the path reaches no higher than the cuts are known to hold.
        ends = low, high if math.isfinite(high) else low
        pieces = cut_where_strained(problem.cost, problem.min_size, penalties=ends, most_cuts=most)
        high = min(high, pieces.cut_penalty)
        answers = _walk(pieces, low, high, most)
    ties = [rescale(pieces.tie(*pair), pieces.exponent) for pair in pairwise(answers)]
    edges = [high, *(min(max(tie, low), high) for tie in ties), low]
    notes = tuple(pieces.notes(low))
    steps = [
        PathStep(
            penalty_low=below,
            penalty_high=above,
            changes=problem.result(answer.changes, pieces.cost_of(answer), notes),
        )
        for answer, (above, below) in zip(answers, pairwise(edges), strict=True)
        if len(answer.changes) <= most
    ]
    if not steps:
        raise InputError(
            f"the penalty {high:g} already gives {len(answers[0].changes):,} changes; "
            "raise max_changes or penalty_range"
        )
    settings = problem.settings(penalty_range=(low, high), max_changes=max_changes)
    return PenaltyPath(steps=tuple(steps), notes=problem.notes + notes, settings=settings)


def _walk(pieces: Pieces, low: float, high: float, most: float) -> list[Answer]:
    """The optimal segmentations in order, up to the first with more than `most` changes."""
    with portion(0.0, 0.0):
        found, ahead = [pieces.solve(high)], [pieces.solve(low)]
    goal = min(most, len(ahead[0].changes)) + 1
    while ahead and (count := len(found[-1].changes)) <= most:
        with portion(count / goal, (count + 1) / goal):
            middle = pieces.between(found[-1], ahead[-1])
        if middle is not None:
            ahead.append(middle)
        elif len((neighbour := ahead.pop()).changes) > count:
            found.append(neighbour)
    return found
