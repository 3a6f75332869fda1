"""Binary segmentation: one best split at a time."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import Progress, checkpoint, portion, reporting
from shiftpoint.models.cost import Cost, rescale
from shiftpoint.models.registry import ModelLike
from shiftpoint.offline.exact.solve import Split, best_split
from shiftpoint.offline.problem import check_aim, pose
from shiftpoint.offline.segmentation import Segmentation


class _Span(NamedTuple):
    """The rows `start:stop` of a cost whose own row 0 is `origin`. The best split sorts first."""

    priority: float
    place: int
    origin: int
    start: int
    stop: int
    split: Split
    cost: Cost


def binary_segmentation(
    data: object,
    model: ModelLike = "mean",
    *,
    penalty: float | None = None,
    n_changes: int | None = None,
    min_size: int | None = None,
    times: object = None,
    progress: Progress = None,
) -> Segmentation:
    """Find changes greedily: again and again, make the one split that lowers the cost most.

    It stops at `n_changes`, or when no split lowers the cost by more than `penalty`. The answer
    is not always the best one, and a short excursion in a long series is easily missed. It needs
    only about n log n evaluations of any cost, so it suits a slow cost of your own.

    Parameters
    ----------
    data, model, penalty, n_changes, min_size, times, progress
        As for `segment`.

    Examples
    --------
    >>> binary_segmentation([1, 1, 5, 5, 5, 2, 2], penalty=1).indices
    array([2, 5])
    """
    price, count = check_aim(penalty, n_changes)
    aim = {"penalty": price} if count is None else {"n_changes": count}
    with reporting(progress):
        problem = pose(data, model, min_size, times)
        problem.check_room(count or 0)
        if problem.cost.n < problem.min_size:
            return problem.unsplit(**aim)
        spans = _split_greedily(problem.cost, problem.min_size, price, count)
        changes = np.array(sorted(span.origin + span.start for span in spans)[1:], dtype=np.int64)
        if any(span.split.whole == math.inf for span in spans):
            raise InputError(
                "one split at a time does not reach a finite cost; use segment, or check which "
                "segments the cost forbids"
            )
        if count is not None and len(changes) < count:
            raise InputError(
                f"after {text.count(len(changes), 'change')} no segment has room for another "
                f"with min_size={problem.min_size}; lower n_changes or min_size, or use segment"
            )
        notes = ["binary segmentation is greedy; segment finds the best changes"]
        return problem.result(changes, _total(spans), notes, **aim)


def _split_greedily(whole: Cost, min_size: int, penalty: float, count: int | None) -> list[_Span]:
    def span_of(cost: Cost, origin: int, start: int, stop: int) -> _Span:
        with portion(0.0, 0.0):
            split = best_split(cost, start, stop, min_size)
        fall = rescale(split.fall, cost.exponent - whole.exponent)
        return _Span(-fall, origin + start, origin, start, stop, split, cost)

    def halves(span: _Span) -> Iterator[_Span]:
        for start, stop in (span.start, span.split.row), (span.split.row, span.stop):
            if span.cost.zoom is None:
                yield span_of(span.cost, span.origin, start, stop)
            else:
                yield span_of(span.cost.zoom(start, stop), span.origin + start, 0, stop - start)

    pending, settled_rows = [span_of(whole, 0, 0, whole.n)], 0
    settled: list[_Span] = []
    while pending and (count is None or len(pending) + len(settled) <= count):
        span = heapq.heappop(pending)
        least = max(rescale(penalty, -span.cost.exponent), span.cost.rounding)
        if span.split.fall > (least if count is None else -math.inf):
            for half in halves(span):
                heapq.heappush(pending, half)
        else:
            settled.append(span)
            settled_rows += span.stop - span.start
        checkpoint(len(pending) / (count + 1) if count else settled_rows / whole.n)
    return pending + settled


def _total(spans: list[_Span]) -> float:
    # Spans that share tables share one offset, which covers all of them together.
    totals = {span.cost: 0.0 for span in spans}
    for span in spans:
        totals[span.cost] += span.split.whole
    return sum(cost.in_own_units(total) for cost, total in totals.items())
