"""Curves ranked from the most central to the most unusual."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.bands.conformal import check_level
from shiftpoint.bands.input.curves import Ensemble
from shiftpoint.bands.input.entry import as_ensemble
from shiftpoint.bands.picture import draw_paths
from shiftpoint.bands.ranking.density import neighbour_score, pseudo_density
from shiftpoint.bands.ranking.depths import distance_depth, local_depth
from shiftpoint.bands.ranking.matrix import Scale, as_matrix
from shiftpoint.bands.ranking.metric import distances
from shiftpoint.bands.ranking.modified import modified_band_depth
from shiftpoint.bands.result import records
from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_choice
from shiftpoint.core.progress import Progress, portion, reporting
from shiftpoint.core.result import Result, Settings
lazy from shiftpoint.draw.bands import draw_scores

RANKINGS: dict[str, Callable[..., Floats]] = {
    "neighbour": neighbour_score,
    "pseudo_density": pseudo_density,
    "distance_depth": distance_depth,
    "local_depth": local_depth,
    "modified_band_depth": modified_band_depth,
}

_OWN_OPTION = {"pseudo_density": {"sigma"}, "local_depth": {"tau"}}
_METRIC_OPTIONS = {"metric", "n_points", "standardize"}


class RankOptions(TypedDict, total=False):
    """The keywords of `rank`, which the bands pass on to it."""

    metric: Any
    n_points: int
    standardize: bool
    tau: Scale
    sigma: Scale


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(Result):
    """A score for each curve of `ensemble`. The larger, the more central."""

    ensemble: Ensemble
    scores: Floats

    finding = "were ranked"

    @property
    def order(self) -> Ints:
        """The curves' positions, most central first. Of equals the earlier comes first."""
        return np.argsort(-self.scores, kind="stable")

    def central(self, level: float) -> Ints:
        """The positions of the curves that score strictly above the quantile 1 - `level`."""
        cut = np.quantile(self.scores, 1 - check_level(level))
        if not len(kept := np.flatnonzero(self.scores > cut)):
            raise InputError(
                f"no curve is more central than the rest at the level {level:g}, since their "
                "scores are tied; raise the level, or choose another ranking"
            )
        return kept

    def lines(self) -> Iterator[str]:
        yield f"{self._title()}, most central first"
        names = self._names()
        for curve in self.order:
            yield f"  {text.printable(names[curve])}: {text.number(self.scores[curve])}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        groups = {"group": list(self.ensemble.groups)} if self.ensemble.groups else {}
        ranks = self.order.argsort() + 1
        return {
            "curve": self._names(),
            **groups,
            "score": self.scores.tolist(),
            "rank": ranks.tolist(),
        }

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the scores of each group, as a box with a dot for each curve."""
        return draw_scores(ax, self.scores, self.ensemble.groups, self._title())

    def plot_paths(self, ax: Axes | None = None) -> Axes:
        """Draw the curves coloured by rank: in a triangle, if they have three parts or more."""
        standing = 1 - self.order.argsort() / max(len(self.scores) - 1, 1)
        return draw_paths(ax, self.ensemble, self._title(), standing=standing)

    def _title(self) -> str:
        name = self.settings["ranking"].replace("_", " ")
        return f"{text.count(len(self.scores), 'curve')} by {name}"

    def _names(self) -> list[Any]:
        return list(self.ensemble.ids or range(len(self.scores)))

    def _findings(self) -> Mapping[str, Any]:
        return {"curves": records(self.table())}


def rank(
    curves: Any,
    ranking: str = "neighbour",
    *,
    progress: Progress = None,
    **options: Unpack[RankOptions],
) -> Ranking:
    """Which curves are typical of an ensemble, and which are unusual?

    Parameters
    ----------
    curves
        Anything that `as_ensemble` takes.
    ranking
        "neighbour", "pseudo_density", "distance_depth", "local_depth" or "modified_band_depth".
    metric, n_points, standardize
        As for `distances`, but with one variable `metric` is by default "time". It may also be a
        matrix of your own.
    tau, sigma
        For `local_depth` and `pseudo_density`.

    Examples
    --------
    >>> rank([[0, 1], [0, 2], [0, 3], [0, 9]], "distance_depth").order.tolist()
    [1, 2, 0, 3]
    """
    ensemble, score = as_ensemble(curves), RANKINGS[check_choice("ranking", ranking, RANKINGS)]
    by_distance = score is not modified_band_depth
    allowed = _OWN_OPTION.get(ranking, set()) | (_METRIC_OPTIONS if by_distance else set())
    if unknown := options.keys() - allowed:
        raise InputError(f"the ranking {ranking} has no option {min(unknown)!r}; leave it out")
    # The path of a lone variable keeps little but its range.
    usual = "time" if len(ensemble.names) == 1 and ensemble.aligned else "filament"
    given: dict[str, Any] = {"metric": usual, **options} if by_distance else {}
    measuring = {name: given[name] for name in given.keys() & _METRIC_OPTIONS}
    data: Any = ensemble
    with reporting(progress):
        if by_distance and isinstance(given["metric"], str):
            with portion(0, 0.1):
                data = distances(ensemble, **measuring)
        elif by_distance:
            data, given["metric"] = as_matrix(given["metric"], len(ensemble)), "given"
        with portion(0.1, 1):
            scores = score(data, **{name: given[name] for name in given.keys() - measuring.keys()})
    settings = Settings(ranking=ranking, **given)
    return Ranking(ensemble=ensemble, scores=scores, notes=ensemble.notes, settings=settings)
