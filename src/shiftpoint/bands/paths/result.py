"""A band for the path of a curve."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.bands.input.curves import Ensemble
from shiftpoint.bands.paths.regions import Balls, Hull, Region, distinct, reach
from shiftpoint.bands.picture import draw_paths
from shiftpoint.bands.result import Band, Check, Exit
from shiftpoint.bands.simplex import embed
from shiftpoint.core.arrays import Bools, Floats, Ints
from shiftpoint.core.errors import InputError


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PathBand(Band):
    """A `region` that a curve's points stay in. `kept` are the curves that it was built around."""

    region: Region
    kept: Ints

    def separation(self, other: PathBand) -> float:
        """EpiCompare's index of how far apart two unions of balls, or two hulls, are.

        For hulls it is the Hausdorff distance between their corners. For balls it is the furthest
        that a centre of either lies from those of the other, less its own radius. Neither is the
        Hausdorff distance between the regions.
        """
        pair = self.region, getattr(other, "region", None)
        own, theirs = pair
        comparable = isinstance(own, Balls | Hull) and isinstance(theirs, type(own))
        if not comparable or theirs is None or self._space != other._space:
            raise InputError(
                "separation compares two bands of balls or two hulls, in the same embedding"
            )
        sides = (own, theirs), (theirs, own)
        return max(0.0, *(reach(a.points, b.points) - getattr(a, "radius", 0.0) for a, b in sides))

    def lines(self) -> Iterator[str]:
        yield from super().lines()
        space = "the units of the data" if self._space[0] == "none" else "the simplex"
        yield f"  in {space}: {next(self.region.lines())}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        """The points that define the region, in the coordinates of the embedding."""
        return self.region.table()

    @property
    def _name(self) -> str:
        return super()._name.replace("band", "path band") if self.calibrated else super()._name

    @property
    def _space(self) -> tuple[str, int]:
        return self.settings["embedding"], len(self.ensemble.names)

    def _excess(self, curves: Ensemble) -> Floats:
        return along(embed(curves.values, self._space[0]), self.region.excess)

    def _inside(self, curves: Ensemble) -> Bools:
        return np.asarray(~(self._excess(curves) > 0).any(axis=1))

    def _check(self, curve: Ensemble) -> Check:
        scores = excess = self._excess(curve)[0]
        if isinstance(self.region, Balls):
            scores = along(embed(curve.values, self._space[0]), self.region.distance)[0]
        exits = (
            Exit(
                index=point,
                time=curve.time(point),
                distance=float(excess[point]) if isinstance(self.region, Balls) else None,
                ratio=float(scores[point] / self.limit) if self.limit else None,
            )
            for point in np.flatnonzero(excess > 0).tolist()
        )
        return Check(
            band=self,
            observed=curve,
            scores=scores,
            exits=tuple(exits),
            notes=(*self.notes, *curve.notes),
            settings=self.settings,
        )

    def _draw(self, ax: Axes | None, title: str, check: Check | None) -> Axes:
        band = self._name, self._space[0], self.region.shadow
        observed = None if check is None else (check.observed.values[0], check.first_exit)
        return draw_paths(ax, self.ensemble, title, band=band, observed=observed)

    def _findings(self) -> Mapping[str, Any]:
        return self._summary() | {"region": self.region._findings()}


def complete_points(curves: Floats) -> Bools:
    """Which points have all their coordinates. Each curve needs one."""
    whole = np.asarray(~np.isnan(curves).any(axis=2))
    if not (has_path := whole.any(axis=1)).all():
        which = "the curve" if len(curves) == 1 else f"curve {has_path.argmin()}"
        raise InputError(f"{which} has no time with all the variables, which a path needs")
    return whole


def along(curves: Floats, field: Any) -> Floats:
    """A function of points at each point of each curve, and NaN at an incomplete one."""
    whole, found = complete_points(curves), np.full(curves.shape[:2], np.nan)
    # Counts repeat, and in sorted order a tree is searched from the cache.
    points, which = distinct(curves[whole])
    found[whole] = field(points)[which]
    return found
