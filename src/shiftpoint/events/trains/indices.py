"""The five similarity indices of Hino, Takano and Murata, for trains without marks."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import check_choice
from shiftpoint.core.result import Result
from shiftpoint.events.trains import kernels
lazy from shiftpoint.draw.events import draw_barcodes

type Index = Literal["filter", "intensity", "synchrony", "nearest", "interval"]
INDICES: tuple[Index, ...] = get_args(Index.__value__)

SPARSE = 6.0
"""With more bandwidths than this for each event, the near pairs are fewer than a grid's points."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Similarity(Result):
    """Five indices of how alike two trains are, worked out on first use. NaN if one is empty."""

    x: Floats
    y: Floats
    length: float
    bandwidth: float

    @cached_property
    def filter(self) -> float:
        """The inner product of the trains, smoothed by an exponential and scaled to one event."""
        return self._filter(self.x, self.y)

    @cached_property
    def intensity(self) -> float:
        """The same, smoothed by a bell. Both compare the shape, and not the rate."""
        return self._intensity(self.x, self.y)

    @cached_property
    def synchrony(self) -> float:
        """The share of events with a partner closer than half of every neighbouring gap."""
        if self._is_empty:
            return math.nan
        x, y = _distinct(self.x), _distinct(self.y)
        return kernels.coincidences(x, y) / math.sqrt(len(x) * len(y))

    @cached_property
    def nearest(self) -> float:
        """The mean of exp(-distance to the other train's nearest event / bandwidth)."""
        if self._is_empty:
            return math.nan
        pairs = (self.x, self.y), (self.y, self.x)
        return sum(kernels.nearest_mean(*pair, self.bandwidth) for pair in pairs) / 2

    @cached_property
    def interval(self) -> float:
        """The time average of the shorter of the two current gaps over the longer."""
        if self._is_empty:
            return math.nan
        return kernels.gap_agreement(self.x, self.y, self.length) / self.length

    def score(self, index: Index) -> float:
        """The index from 0 to 1, where 1 is identical: for the first two, their correlation."""
        value: float = getattr(self, check_choice("index", index, INDICES))
        own = self._own_products(index)
        return value if own is None else value / math.sqrt(own[0]) / math.sqrt(own[1])

    def distance(self, index: Index) -> float:
        """For the first two the distance that the inner product gives, and else 1 - the index."""
        value: float = getattr(self, check_choice("index", index, INDICES))
        own = self._own_products(index)
        return 1 - value if own is None else float(np.sqrt(np.maximum(sum(own) - 2 * value, 0)))

    def lines(self) -> Iterator[str]:
        yield f"similarity of {len(self.x):,} and {text.count(len(self.y), 'event')}, from 0 to 1"
        yield from (f"  {index}: {self.score(index):.3f}" for index in INDICES)

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {
            "index": list(INDICES),
            "similarity": [getattr(self, index) for index in INDICES],
            "score": list(map(self.score, INDICES)),
            "distance": list(map(self.distance, INDICES)),
        }

    def plot(self, ax: Axes | None = None) -> Axes:
        scores = ", ".join(f"{index} {self.score(index):.2f}" for index in INDICES)
        return draw_barcodes(ax, {"x": self.x, "y": self.y}, self.length, "time", scores)

    def _findings(self) -> Mapping[str, Any]:
        return {**self.table(), "bandwidth": self.bandwidth}

    @property
    def _is_empty(self) -> bool:
        return not (len(self.x) and len(self.y))

    def _own_products(self, index: Index) -> tuple[float, float] | None:
        products: dict[str, Callable[[Floats, Floats], float]]
        products = {"filter": self._filter, "intensity": self._intensity}
        product = products.get(index)
        return None if product is None else (product(self.x, self.x), product(self.y, self.y))

    def _filter(self, x: Floats, y: Floats) -> float:
        if self._is_empty:
            return math.nan
        return kernels.filter_sum(x, y, self.bandwidth) / (8 * self.bandwidth * len(x) * len(y))

    def _intensity(self, x: Floats, y: Floats) -> float:
        if self._is_empty:
            return math.nan
        scale = self.bandwidth * len(x) * len(y)
        if self.length > SPARSE * self.bandwidth * (len(x) + len(y)):
            return kernels.gaussian_sum(x, y, self.bandwidth) / (2 * math.sqrt(math.pi) * scale)
        step = kernels.GRID_STEP * self.bandwidth
        first, second = (kernels.smoothed(each / step, int(self.length / step)) for each in (x, y))
        return kernels.GRID_STEP * float((first * second).sum()) / (2 * math.pi * scale)


def _distinct(times: Floats) -> Floats:
    fresh = times[1:] > times[:-1]
    return times if fresh.all() else times[np.append(True, fresh)]
