"""Features of the windows of one series."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Bools, Floats, Ints
from shiftpoint.core.errors import InputError, check_count
from shiftpoint.core.progress import Progress, reporting
from shiftpoint.core.result import Result, Settings
from shiftpoint.core.series import Series, as_series
from shiftpoint.topology.recipe import Recipe
lazy from shiftpoint.draw.topology import draw_curves, draw_features

MOST_LANES = 20
"""As many features as stay readable in one plot."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Features(Result):
    """A row of features for each window. It converts to an array, and gives a column by name.

    Attributes
    ----------
    values, names
        Windows by columns, with NaN for a window that has too few values, and the columns' names.
    rows
        The last row of each window, which is when its features are known.
    """

    values: Floats
    names: tuple[str, ...]
    rows: Ints
    series: Series

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> Floats:
        if name not in self.names:
            raise InputError(f"no column is named {name!r}; choose from {text.listing(self.names)}")
        return self.values[:, self.names.index(name)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.values, dtype=dtype, copy=copy)

    def lines(self) -> Iterator[str]:
        yield self._headline()
        if np.isnan(self.values[:, 0]).all():
            yield "  every window has too many missing values"
            return
        for name, column in zip(self.names, self.values.T, strict=True):
            low, high = (text.number(each.reduce(column)) for each in (np.fmin, np.fmax))
            yield f"  {name}: {low} to {high}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        columns = dict(zip(self.names, self.values.T.tolist(), strict=True))
        return stamps(self.series, self.rows) | columns

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the features against time, or if they are one curve its heat map."""
        axis = time_axis(self.series, self.rows)
        curve, _, last = self.names[-1].partition("_bin_")
        if last and int(last) + 1 == len(self.names):
            return draw_curves(ax, *axis, self.values, self.settings["grid"], curve)
        shown = slice(MOST_LANES)
        title = self._headline() + f"; the first {MOST_LANES}" * (len(self.names) > MOST_LANES)
        return draw_features(ax, *axis, self.values[:, shown], self.names[shown], title)

    def _headline(self) -> str:
        columns, windows = text.count(len(self.names), "feature"), text.count(len(self), "window")
        return f"{columns} of {windows} of {self.settings['window']:,} rows"

    def _findings(self) -> Mapping[str, Any]:
        return self.table()


def features(
    data: object,
    *,
    times: object = None,
    window: int | None = None,
    stride: int = 1,
    columns: str | Sequence[str] = "default",
    dissimilarity: str = "pearson",
    progress: Progress = None,
    **options: Any,
) -> Features:
    """Describe how the channels move together in each window of rows.

    Parameters
    ----------
    data, times
        Rows by channels, and their times, as for `shiftpoint.detect`.
    window, stride
        The rows in a window (25, or 100 for "delay"), and from one window to the next.
    columns
        Names of features, or of the sets "compact", "default" and "article". The manual lists them.
    dissimilarity
        "pearson" is half of one minus the correlation. "absolute" is one minus its size.
        "spearman" is "pearson" on ranks. "delay" is the distance in a delay embedding, which one
        or two channels always get.
    **options
        `difference=True` takes first differences within each window. `delay` and `embedding` are
        the lag and the number of values in an embedded point. `bins`, `grid` and `layers` shape
        the curves, and `power` the norms. `max_scale` and `max_memory` are as for `persistence`.

    Examples
    --------
    >>> from shiftpoint.simulate import kuramoto
    >>> table = features(kuramoto(coupling=2).signal, columns="article")
    >>> table.values.shape, table.rows[:3]
    ((976, 9), array([24, 25, 26]))
    """
    recipe = Recipe.of(window=window, columns=columns, dissimilarity=dissimilarity, **options)
    series, stride = as_series(data, times), check_count("stride", stride, least=1)
    recipe = recipe.for_values(series.values)
    with reporting(progress):
        return extract(series, recipe, stride)


def extract(series: Series, recipe: Recipe, stride: int) -> Features:
    """The features of a series, by a recipe that is fixed for it."""
    check_length(len(series), recipe.rows)
    measured = recipe.measure(recipe.windows(series.values, stride))
    return Features(
        values=measured.values,
        names=recipe.chosen.names,
        rows=np.arange(recipe.rows - 1, len(series), stride),
        series=series,
        notes=(*series.notes, *cautions(recipe, *measured, series.names)),
        settings=Settings(**recipe.options, stride=stride),
    )


def check_length(rows: int, window: int) -> None:
    if rows < window:
        raise InputError(
            f"the series has {text.count(rows, 'row')}, which is shorter than one window of "
            f"{window:,}; give more rows, or a shorter window"
        )


def cautions(recipe: Recipe, values: Floats, idle: Bools, names: Sequence[str]) -> Iterator[str]:
    """Notes on the embedding, and on the windows that lacked data."""
    if recipe.embeds:
        yield (
            f"compared the points of a delay embedding of {text.count(len(names), 'channel')}: "
            f"{recipe.embedding} values, {text.count(recipe.delay or 0, 'row')} apart"
        )
    void = np.isnan(values[:, 0])
    if void.any():
        yield f"no features for {void.sum():,} of {len(void):,} windows, which have too few values"
    if touched := int(idle[~void].any(axis=1).sum()):
        culprits = (name or "the series" for name in compress(names, idle[~void].sum(axis=0)))
        yield (
            f"in {touched:,} of {len(void):,} windows a channel was constant or too often missing "
            f"to compare, which moves the features: {text.listing(culprits)}"
        )


def stamps(series: Series, rows: Ints) -> dict[str, Sequence[Any]]:
    """The first columns of a table that has an entry for each of these rows."""
    indices = rows.tolist()
    times = {"time": [series.time(row) for row in indices]} if series.times else {}
    return {"index": indices, **times}


def time_axis(series: Series, rows: Ints) -> tuple[Any, str]:
    """The times of these rows for a plot, and their name."""
    if series.times is None:
        return rows, "index"
    return series.times.clock[rows], text.printable(series.times.name or "")
