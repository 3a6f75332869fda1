"""When did the channels begin to move differently together? No labels are needed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.change import Change, Effect
from shiftpoint.core.errors import InputError, check_count, check_probability
from shiftpoint.core.memory import step_noise
from shiftpoint.core.progress import Progress, portion, reporting
from shiftpoint.core.ranks import normal_scores
from shiftpoint.core.result import Settings, TooShort
from shiftpoint.core.series import Series, as_series
from shiftpoint.offline.default import detection as default
from shiftpoint.offline.default.result import Detection
from shiftpoint.offline.default.screening import FEWEST
from shiftpoint.topology import gaps
from shiftpoint.topology.extraction import Features, check_length, extract
from shiftpoint.topology.recipe import DECIMALS, Recipe

ENOUGH_WINDOWS = 30
"""With fewer, only a very large change stands out."""

SWAYING = 2.5
"""The inflation from which a feature is taken to follow a state that wanders."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tipping(Detection):
    """Changes in the features of windows. Indices count rows, and are good to about a window.

    The columns of `series`, and so of the effects and the segments, are the features. A slow
    drift into step is no change, and shows in `background` and `outline`.

    Attributes
    ----------
    features
        Those of each window, from the channels that were used.
    """

    features: Features
    _tested: Detection
    _found: tuple[Change, ...]

    @cached_property
    def outline(self) -> Ints | None:
        """The rows of the big turns if the features wander, else None. They are not tested."""
        turns = self._tested.outline
        return None if turns is None else turns * int(self.settings["stride"])

    def _verdict(self) -> str:
        windows = f"{text.count(len(self.features), 'window')} of {self.settings['window']:,} rows"
        return super()._verdict().replace(text.count(len(self.series), "value"), windows)

    def _describe(self) -> Iterator[Change]:
        stride, last_row = self.settings["stride"], len(self.series) - 1
        for change in self._found:
            first, last = change.index_interval or (change.index, change.index)
            # The window that holds a change may be counted to either side of it.
            rows = max((first - 1) * stride, 1), min((last + 1) * stride, last_row)
            sizes = [
                _with_slopes_by_row(each, stride)
                for each in change.effects or [_own_effect(change)]
            ]
            sizes.sort(key=lambda size: size.column != change.column)
            yield self._change(change.index * stride, sizes, 0, interval=rows, pvalue=change.pvalue)

    def _fitted(self) -> Floats:
        return _for_each_row(self._tested._fitted(), len(self.series), self.settings["stride"])

    def _findings(self) -> Mapping[str, Any]:
        return {**super()._findings(), "features": self.features.names}


def detect(
    data: object,
    *,
    times: object = None,
    window: int | None = None,
    stride: int | None = None,
    columns: str | Sequence[str] = "compact",
    dissimilarity: str = "pearson",
    difference: bool = False,
    alpha: float = 0.05,
    progress: Progress = None,
    **options: Any,
) -> Tipping:
    """Find when the way that channels move together changed, or the shape of one series.

    The features of disjoint windows go to `shiftpoint.detect`. They are blind to each channel's
    level and scale, so run that on the channels too.

    Parameters
    ----------
    data, times, window, columns, dissimilarity, difference, **options
        As for `features`. Channels that never vary are left out.
    stride
        By default the window. A shorter one is refused, since windows that overlap fake changes.
    alpha
        The share of stable series, with the hardest kinds of noise, that get any change.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> channels = rng.normal(size=(2000, 12))
    >>> channels[1200:] += rng.normal(size=(800, 1))
    >>> result = detect(channels)
    >>> result.indices, result[0].column, result[0].direction
    (array([1200]), 'mean_correlation', 'rise')
    """
    alpha, series = check_probability("alpha", alpha), as_series(data, times)
    asked = Recipe.of(
        window=window,
        columns=columns,
        dissimilarity=dissimilarity,
        difference=difference,
        **options,
    )
    series = _usable_channels(series, asked)
    recipe = asked.for_values(series.values)
    stride = _check_stride(stride, recipe.rows)
    with reporting(progress):
        with portion(0.0, 0.7):
            table = extract(series, recipe, stride)
        notes, windows = list(table.notes), recipe.windows(series.values, stride)
        values = _comparable(table, windows, notes)
        with portion(0.7, 0.9):
            tested = _test(_as_columns(values, table.names), alpha)
        with portion(0.9, 1.0):
            breaks = gaps.breaks(windows, np.isnan(values[:, 0])) if len(tested) else []
    found = []
    for change in tested:
        if gaps.coincides(change, breaks):
            notes.append(
                f"passed over a change {series.phrase(change.index * stride)}, where the share of "
                "missing values changes too; leave out the channels with gaps to test it"
            )
        else:
            found.append(change)
    pvalues = [each.pvalue for each in found if each.pvalue is not None]
    by_row = _for_each_row(values, len(series), stride)
    return Tipping(
        series=replace(_as_columns(by_row, table.names), times=series.times),
        indices=np.array([each.index * stride for each in found], dtype=np.int64),
        pvalue=tested.pvalue if len(found) == len(tested) else min(pvalues, default=None),
        features=table,
        notes=tuple(notes),
        settings=Settings(**table.settings, alpha=alpha),
        background=re.sub(r"(?<=\d) steps", " windows", tested.background),
        period=tested.period and tested.period * stride,
        outliers=tested.outliers * stride,
        _work=None,
        _rows=table.rows,
        _columns=(),
        _tested=tested,
        _found=tuple(found),
    )


def _test(features: Series, alpha: float) -> Detection:
    """The changes of the features; or none, if they wander and their ranks show none.

    Features are bent functions of the state. Where that wanders, a bend makes a leap of a drift,
    and ranks straighten it.
    """
    tested, seen = default.detect(features, alpha=alpha), ~np.isnan(features.values[:, 0])
    if not len(tested) or (n := int(seen.sum())) < ENOUGH_WINDOWS:
        return tested
    scores = np.apply_along_axis(normal_scores, 0, features.values[seen])
    cuts = np.flatnonzero(seen).searchsorted(tested.indices)
    noises = (
        step_noise(each, cuts, len(cuts), (0, cuts.item(len(cuts) // 2), n)) for each in scores.T
    )
    if all(noise.typical < SWAYING for noise in noises):
        return tested
    ranked = features.values.copy()
    ranked[seen] = scores
    if (doubt := default.detect(ranked, alpha=alpha).pvalue or 0) <= alpha:
        return tested
    # No change passes below the least p-value, which leaves the features' own background.
    unchanged = default.detect(features, alpha=max((tested.pvalue or 0) / 2, np.finfo(float).tiny))
    return tested if len(unchanged) else replace(unchanged, pvalue=doubt)


def _usable_channels(series: Series, recipe: Recipe) -> Series:
    """Without the channels that never vary, and those whose gaps would cost too many windows."""
    varies = np.fmax.reduce(series.values) > np.fmin.reduce(series.values)
    if varies.any():
        series = _keep(series, np.flatnonzero(varies), "constant or empty")
    recipe = recipe.for_channels(len(series.names))
    check_length(len(series), recipe.rows)
    if not series.missing:
        return series
    absences = gaps.absent(recipe.windows(series.values, recipe.rows))
    return _keep(series, gaps.steady_channels(absences), "too often missing")


def _keep(series: Series, channels: Ints, reason: str) -> Series:
    if len(channels) == len(series.names):
        return series
    dropped = text.listing(np.delete(series.names, channels))
    values = np.ascontiguousarray(series.values[:, channels])
    return replace(
        series,
        values=values,
        names=tuple(series.names[each] for each in channels),
        origin=tuple(series.origin[each] for each in channels),
        missing=int(np.isnan(values).sum()),
        notes=(*series.notes, f"left out as {reason}: {dropped}"),
    )


def _check_stride(stride: int | None, window: int) -> int:
    if stride is not None and check_count("stride", stride, least=1) < window:
        raise InputError(
            f"stride={stride} is below the window of {window:,} rows, and windows that overlap "
            "fake changes; leave the stride out"
        )
    return int(stride or window)


def _comparable(table: Features, windows: Floats, notes: list[str]) -> Floats:
    """The features, with NaN for the windows that lack a channel."""
    skipped = gaps.absent(windows).any(axis=1) | np.isnan(table.values[:, 0])
    if not (left := len(table) - int(skipped.sum())):
        raise InputError(
            f"every window of {windows.shape[1]:,} rows has too many missing values; "
            "drop the empty rows, or the channels that are mostly missing"
        )
    if skipped.any():
        notes.append(f"skipped {text.count(len(table) - left, 'window')} with a channel missing")
    if left < ENOUGH_WINDOWS:
        verdict = "too short to test" if left < FEWEST else "only a very large change can be found"
        note = (
            f"{verdict}: {text.count(left, 'window')}, where a test needs {FEWEST} and does well "
            f"from {ENOUGH_WINDOWS}; give more rows, or a shorter window"
        )
        notes.append(TooShort(note) if left < FEWEST else note)
    return np.where(skipped[:, None], np.nan, table.values.round(DECIMALS))


def _for_each_row(by_window: Floats, rows: int, stride: int) -> Floats:
    """Each row stands with its window, so that segments and plots run on the user's own rows."""
    return by_window[np.minimum(np.arange(rows) // stride, len(by_window) - 1)]


def _as_columns(values: Floats, names: tuple[str, ...]) -> Series:
    return replace(as_series(values), names=names)


def _own_effect(change: Change) -> Effect:
    return Effect(**{each.name: getattr(change, each.name) for each in fields(Effect)})


def _with_slopes_by_row(size: Effect, stride: int) -> Effect:
    if size.slope_before is None or size.slope_after is None:
        return size
    return replace(
        size, slope_before=size.slope_before / stride, slope_after=size.slope_after / stride
    )
