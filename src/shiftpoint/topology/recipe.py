"""The whole way from rows to features: windows, dissimilarities, bars and numbers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from shiftpoint.core.arrays import Bools, Floats
from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_count,
    check_flags,
    check_positive,
)
from shiftpoint.core.progress import chunks
from shiftpoint.topology.columns import EIGENVALUES, MOMENTS, SETS, Columns
from shiftpoint.topology.correlation import FEWEST_CHANNELS, FEWEST_ROWS, correlate, rank
from shiftpoint.topology.diagrams import check_scale
from shiftpoint.topology.embedding import choose_delay, embed
from shiftpoint.topology.matrices import upper_triangles
from shiftpoint.topology.rips.workspace import MAX_MEMORY, check_memory, find_bars

CORRELATIONS = ("pearson", "absolute", "spearman")
DISSIMILARITIES = (*CORRELATIONS, "delay", "precomputed")

WINDOW, DELAY_WINDOW = 25, 100
"""Rows: the article's, and enough for a cloud of points to show a cycle."""

DECIMALS = 10
"""Features have no unit and are at most about 10, so later digits are rounding noise."""

WORK_PER_PAIR = 40
"""Sorting and sweeping, in steps of `core.progress`."""


class Measured(NamedTuple):
    """By window: the features, and the channels that counted as unrelated for lack of data."""

    values: Floats
    idle: Bools


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The options that every user of windows shares. `features` documents them."""

    window: int | None = None
    columns: str | Sequence[str] = "default"
    dissimilarity: str = "pearson"
    difference: bool = False
    delay: int | None = None
    embedding: int = 3
    max_scale: float | None = None
    bins: int = 100
    layers: int = 1
    power: float = 2.0
    grid: Sequence[float] = (0.0, 1.0)
    max_memory: float = MAX_MEMORY

    @classmethod
    def of(cls, **options: Any) -> Self:
        """A recipe from a user's keywords, checked."""
        known = [each.name for each in fields(cls)]
        if unknown := options.keys() - known:
            raise InputError(f"there is no option {min(unknown)!r}; choose from {', '.join(known)}")
        if isinstance(columns := options.get("columns"), Iterable) and not isinstance(columns, str):
            options["columns"] = list(columns)
        recipe = cls(**options)
        check_choice("dissimilarity", recipe.dissimilarity, DISSIMILARITIES)
        check_count("embedding", recipe.embedding, least=2)
        check_flags(difference=recipe.difference)
        check_positive("max_memory", recipe.max_memory)
        if recipe.window is not None:
            check_count("window", recipe.window, least=FEWEST_ROWS + bool(recipe.difference))
        if recipe.delay is not None:
            check_count("delay", recipe.delay, least=1)
        if {*EIGENVALUES} & {*recipe.chosen.asked} and recipe.dissimilarity not in CORRELATIONS:
            raise InputError("eigenvalues need the correlations of three channels or more")
        check_scale(recipe.max_scale)
        return recipe

    def but(self, **changes: Any) -> Self:
        return self.of(**self.options | changes)

    @property
    def options(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def embeds(self) -> bool:
        return self.dissimilarity == "delay"

    @property
    def rows(self) -> int:
        """The length of a window."""
        return int(self.window or (DELAY_WINDOW if self.embeds else WINDOW))

    @cached_property
    def chosen(self) -> Columns:
        options: dict[str, Any] = {
            name: getattr(self, name) for name in ("bins", "layers", "power", "grid")
        }
        chosen = Columns(self.columns, **options)
        if self.embeds and isinstance(self.columns, str) and self.columns in SETS:
            return Columns([name for name in chosen.asked if name not in MOMENTS], **options)
        return chosen

    def for_channels(self, channels: int) -> Self:
        """The recipe with its window fixed, and with the embedding if the channels are too few."""
        if self.dissimilarity == "precomputed":
            raise InputError("precomputed matrices go to WindowFeatures or persistence")
        recipe = self.but(dissimilarity="delay") if channels < FEWEST_CHANNELS else self
        return replace(recipe, window=recipe.rows)

    def for_values(self, values: Floats) -> Self:
        """The same, and with the delay fixed too if it needs one."""
        recipe = self.for_channels(values.shape[1])
        if not recipe.embeds or recipe.delay:
            return recipe
        signal = np.diff(values / 2, axis=0) if recipe.difference else values
        return replace(recipe, delay=choose_delay(signal, recipe.rows, recipe.embedding))

    def is_fixed(self, channels: int) -> bool:
        """Whether nothing is left to learn from the data."""
        return self == self.for_channels(channels) and (not self.embeds or bool(self.delay))

    def windows(self, values: Floats, stride: int) -> Floats:
        """A view of shape (windows, rows, channels). The first window starts at row 0."""
        if len(values) < self.rows:
            return np.empty((0, self.rows, values.shape[1]))
        if len(values) == self.rows:  # as in a stream, where making a view costs most
            return values[None]
        return sliding_window_view(values, self.rows, axis=0)[::stride].transpose(0, 2, 1)

    def points(self, rows: int, channels: int) -> int:
        """The size of the matrix of such a window, if it is one that can be worked out."""
        n, reach = channels, (self.embedding - 1) * (self.delay or 1)
        if self.embeds and (n := rows - bool(self.difference) - reach) < FEWEST_ROWS:
            raise InputError(
                f"a window of {rows} rows is too short for points that reach over {reach + 1}; "
                "lengthen the window, or lower the delay or the embedding"
            )
        check_memory(n, max(self.chosen.top, 0), self.max_memory)
        return n

    def work(self, rows: int, channels: int) -> int:
        """For one window. It also bounds the memory of a chunk."""
        pairs, samples = math.comb(self.points(rows, channels), 2), self.bins * self.layers
        return pairs * WORK_PER_PAIR + 8 * (rows * channels + samples + len(self.chosen.names))

    def check_room(self, values: int, what: str) -> None:
        """Refuse an array of so many values if it would not fit."""
        if 8 * values > self.max_memory:
            raise InputError(
                f"{what} need {8 * values / 1e9:.3g} GB, and the limit is "
                f"{self.max_memory / 1e9:.3g} GB; ask for fewer, or raise max_memory"
            )

    def measure(self, windows: NDArray[Any]) -> Measured:
        """The features of windows (windows, rows, channels) in which nothing is infinite."""
        count, rows, channels = windows.shape
        work = self.work(rows, channels)
        self.check_room(count * len(self.chosen.names), f"the features of {count:,} windows")
        values, idle = np.empty((count, len(self.chosen.names))), np.zeros((count, channels), bool)
        for start, stop in chunks(count, work):
            values[start:stop] = self._measure(windows[start:stop], idle[start:stop])
        return Measured(values, idle)

    def _measure(self, windows: NDArray[Any], idle: Bools) -> Floats:
        n, void = self.points(*windows.shape[1:]), np.zeros(len(windows), bool)
        pairs = lengths = self._compare(windows, n, idle, void)
        if self.dissimilarity in CORRELATIONS:
            lengths = 1 - np.abs(pairs) if self.dissimilarity == "absolute" else (1 - pairs) / 2
        chosen, order = self.chosen, lengths.argsort()
        found = chosen.of_pairs(pairs, lengths, order)
        if chosen.top >= 0:
            reach = check_scale(self.max_scale)
            bars = find_bars(lengths, order, n, chosen.top, reach, self.max_memory)
            found |= chosen.of_bars(*bars, reach)
        values = np.concatenate([found[name] for name in chosen.asked], axis=1)
        values[void] = np.nan
        return values

    def _compare(self, windows: NDArray[Any], n: int, idle: Bools, void: Bools) -> Floats:
        """For each pair of points their correlation, or where there is none their distance."""
        if self.dissimilarity == "precomputed":
            return upper_triangles(windows)
        channels = np.array(windows.transpose(0, 2, 1), dtype=np.float64, order="C")
        if self.difference:
            channels = np.diff(channels / 2)  # halves cannot overflow, and the unit plays no part
        if self.dissimilarity == "spearman":
            flat = channels.reshape(-1, channels.shape[2])
            rank(flat, flat.argsort())
        pairs = np.empty((len(windows), math.comb(n, 2)))
        if self.delay and self.embeds:
            embed(channels, int(self.embedding), int(self.delay), pairs, idle, void)
        else:
            correlate(channels, pairs, idle, void)
        return pairs
