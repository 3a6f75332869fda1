"""The features by name: which exist, what each needs, and how it comes from bars or pairs."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_count, check_number, check_range
from shiftpoint.topology.summaries import (
    COUNT,
    CURVES,
    ENTROPY,
    FIRST,
    LAST,
    NUMBERS,
    deciles,
    moments,
    sample,
    summarise,
)

MOMENTS = ("mean_correlation", "correlation_spread")
DECILES = tuple(f"decile_{k}" for k in range(1, 10))
EIGENVALUES = ("eigenvalue_1", "eigenvalue_2")
PLAIN = MOMENTS + DECILES + EIGENVALUES

KINDS = (*NUMBERS[:FIRST], *CURVES, *(f"{curve}_amplitude" for curve in CURVES), "article_entropy")
TOPOLOGICAL = {f"{kind}_{q}": (kind, q) for kind in KINDS for q in range(3)}
"""The kind and the dimension of each name."""

SHAPE = ("amplitude_0", "entropy_0", "amplitude_1")
SETS = {
    "compact": MOMENTS + SHAPE,
    "default": MOMENTS + SHAPE + DECILES,
    "article": tuple(
        f"{kind}_{q}"
        for kind in ("landscape_amplitude", "article_entropy", "count")
        for q in range(3)
    ),
}

MOST_SAMPLES = 100_000
"""Of one curve, in all its layers."""


class Columns:
    """A choice of features. A curve is asked for by one name, and fills many columns.

    Attributes
    ----------
    asked, names
        The features, and the columns that they fill.
    plain
        The features that need no topology.
    top
        The highest dimension that the others need, or -1.
    """

    def __init__(
        self,
        columns: str | Iterable[str],
        *,
        bins: int = 100,
        layers: int = 1,
        power: float = 2.0,
        grid: Sequence[float] = (0.0, 1.0),
    ) -> None:
        self.asked = tuple(dict.fromkeys(_expand(columns)))
        if not self.asked:
            raise InputError(f"columns is empty; give names, or one of {', '.join(SETS)}")
        self.bins, self.layers = (
            check_count("bins", bins, least=2),
            check_count("layers", layers, least=1),
        )
        if self.bins * self.layers > MOST_SAMPLES:
            raise InputError(f"bins times layers must be at most {MOST_SAMPLES:,}; take fewer")
        self.power, self.grid = check_number("power", power, least=1), check_range("grid", grid)
        if not self.grid[0] < self.grid[1] < math.inf:
            raise InputError(f"grid must be two finite scales, the lower first; got {grid!r}")
        self.plain = [name for name in self.asked if name in PLAIN]
        self._plain = frozenset(self.plain)
        self.top = max(TOPOLOGICAL.get(name, ("", -1))[1] for name in self.asked)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(*self._names(name) for name in self.asked)

    def of_bars(
        self, tables: Iterable[Floats], bounds: Ints, max_scale: float
    ) -> dict[str, Floats]:
        """The topological features of diagrams, laid out as `find_bars` gives them."""
        found = {}
        for dimension, table in zip(range(self.top + 1), tables, strict=False):
            starts, stops = bounds[:-1, dimension].copy(), bounds[1:, dimension].copy()
            if dimension == 0 and len(table):
                stops -= np.isinf(table[stops - 1, 1])  # the one cluster that every diagram ends in
            bars = np.minimum(table, max_scale)
            numbers = np.zeros((len(starts), len(NUMBERS)))
            summarise(bars, starts, stops, self.power, numbers)
            for name in self.asked:
                if name in TOPOLOGICAL and TOPOLOGICAL[name][1] == dimension:
                    column = self._feature(TOPOLOGICAL[name][0], (bars, starts, stops), numbers)
                    found[name] = column.reshape(len(starts), -1)
        return found

    def of_pairs(self, pairs: Floats, lengths: Floats, order: Ints) -> dict[str, Floats]:
        """The plain features. `pairs` are correlations, or if there are none the `lengths`."""
        found: dict[str, Floats] = {}
        groups: tuple[tuple[tuple[str, ...], Callable[[], Floats]], ...] = (
            (MOMENTS, lambda: moments(pairs)),
            (DECILES, lambda: deciles(lengths, order)),
            (EIGENVALUES, lambda: _eigenvalues(pairs)),
        )
        for names, compute in groups:
            if not self._plain.isdisjoint(names):
                found.update(zip(names, compute().T[..., None], strict=True))
        return found

    def _names(self, name: str) -> list[str]:
        kind = TOPOLOGICAL.get(name, ("", 0))[0]
        if kind not in CURVES:
            return [name]
        layers = [f"_layer_{k + 1}" for k in range(self.layers)] if kind == "landscape" else [""]
        return [f"{name}{layer}_bin_{k}" for layer in layers for k in range(self.bins)]

    def _feature(self, kind: str, diagrams: tuple[Floats, Ints, Ints], numbers: Floats) -> Floats:
        if kind in NUMBERS:
            return numbers[:, NUMBERS.index(kind)]
        if kind == "article_entropy":
            return np.where(numbers[:, COUNT] > 0, numbers[:, ENTROPY], -1.0)
        curve = kind.removesuffix("_amplitude")
        # An amplitude's grid is the diagram's own: one fitted to a batch would look ahead.
        first, last = np.broadcast_to(
            self.grid if kind == curve else numbers[:, [FIRST, LAST]], (len(numbers), 2)
        ).T
        step = (last - first) / (self.bins - 1)
        grids = first[:, None] + step[:, None] * np.arange(self.bins)
        grids[:, -1] = last
        curves = np.zeros((len(numbers), self.layers if curve == "landscape" else 1, self.bins))
        sample(*diagrams, CURVES.index(curve), grids, curves)
        if kind == curve:
            return curves
        powers = (curves**self.power).reshape(len(curves), -1).sum(axis=1)
        return np.asarray((step * powers) ** (1 / self.power))


def _expand(columns: object) -> Iterator[str]:
    for name in columns if np.iterable(columns) and not isinstance(columns, str) else [columns]:
        if not isinstance(name, str) or name not in (*SETS, *PLAIN, *TOPOLOGICAL):
            raise InputError(
                f"there is no feature {name!r:.60}; choose a set ({', '.join(SETS)}), or "
                f"{', '.join(MOMENTS + EIGENVALUES)}, decile_1 to decile_9, or with _0, _1 or _2 "
                f"for the dimension: {', '.join(KINDS)}"
            )
        yield from SETS.get(name, [name])


def _eigenvalues(correlations: Floats) -> Floats:
    n = math.isqrt(2 * correlations.shape[1]) + 1
    matrices = np.ones((len(correlations), n, n))
    matrices[:, *np.triu_indices(n, 1)] = correlations
    return np.asarray(np.linalg.eigvalsh(matrices, "U")[:, :-3:-1] / n)
