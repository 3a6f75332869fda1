"""The size of a change, as how unlike the later events are to copies of the earlier ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_resamples
from shiftpoint.core.progress import checkpoint
from shiftpoint.core.result import Result, Settings
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.events.resampling import resample
from shiftpoint.events.trains.indices import INDICES, Similarity
lazy from shiftpoint.draw.events import draw_scores

RANGE = (0.05, 0.95)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Contrast(Result):
    """For each similarity index, its score from 0 to 1, across a change and without one.

    "interval" falls with any change of rate. The others compare the timing, and a denser train
    can raise them.

    Attributes
    ----------
    median, low, high
        Between the later events and copies of the earlier: the median, and the 5% and 95% points.
    unchanged
        The median between two such copies.
    """

    median: Mapping[str, float]
    low: Mapping[str, float]
    high: Mapping[str, float]
    unchanged: Mapping[str, float]

    def lines(self) -> Iterator[str]:
        yield "similarity of the later events to copies of the earlier ones, from 0 to 1"
        for index in INDICES:
            yield (
                f"  {index}: {self.median[index]:.2f} ({self.low[index]:.2f} to "
                f"{self.high[index]:.2f}); with no change {self.unchanged[index]:.2f}"
            )

    def table(self) -> Mapping[str, Sequence[Any]]:
        columns = {name: list(scores.values()) for name, scores in self._findings().items()}
        return {"index": list(INDICES), **columns}

    def plot(self, ax: Axes | None = None) -> Axes:
        return draw_scores(ax, next(self.lines()), **self.table())

    def _findings(self) -> Mapping[str, Any]:
        return {name: getattr(self, name) for name in ("median", "low", "high", "unchanged")}


def contrast(
    before: Floats, lasting: float, after: Floats, remaining: float, *, n_resamples: int, rng: Seed
) -> Contrast:
    """Compare two stretches, each of which counts from 0 and has the length given after it."""
    count, random = check_resamples(n_resamples, least=2), generator(rng)
    if not (len(before) and len(after)):
        raise InputError("one side of this change has no events to compare; use its rates")
    previous = resample(before, lasting, remaining, random)
    bandwidth = 2 * remaining / (len(before) * remaining / lasting + len(after))
    scores = []
    for number in range(count):
        copy = resample(before, lasting, remaining, random)
        pairs = (
            Similarity(x=copy, y=other, length=remaining, bandwidth=bandwidth)
            for other in (after, previous)
        )
        scores.append([list(map(pair.score, INDICES)) for pair in pairs])
        previous = copy
        checkpoint(number / count)
    # A copy without events has nothing in common with anything.
    changed, same = np.nan_to_num(np.swapaxes(scores, 0, 1))
    rows = (*np.quantile(changed, (0.5, *RANGE), axis=0), np.median(same, axis=0))
    median, low, high, unchanged = (
        Settings(**dict(zip(INDICES, row.tolist(), strict=True))) for row in rows
    )
    settings = Settings(n_resamples=count, bandwidth=bandwidth)
    return Contrast(median=median, low=low, high=high, unchanged=unchanged, settings=settings)
