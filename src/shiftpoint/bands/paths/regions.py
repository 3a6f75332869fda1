"""Sets of points: unions of balls, convex hulls and unions of ellipsoids."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.spatial import ConvexHull, KDTree, QhullError
from scipy.special import fdtri
lazy from matplotlib.axes import Axes

from shiftpoint.bands.input.curves import check_squares, finite_numbers
from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import chunks
from shiftpoint.core.result import Result
lazy from shiftpoint.draw.paths import draw_region

type Field = Callable[[Floats], Floats]
"""Of rows of points: at most 0 inside a region, and continuous, so that it can be contoured."""

ROUNDING = 1e-9
"""Of the size of a set. A point this close to a face or to a flat ellipsoid lies on it."""

MOST_HULL_DIMENSIONS = 6
"""The number of faces grows exponentially with the dimension."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Region(Result):
    """A set in space. `points` are those that define it: its centres, corners or sample."""

    points: Floats

    @abstractmethod
    def excess(self, points: Floats) -> Floats:
        """For rows of finite coordinates, a number that is at most 0 just inside the region."""

    @abstractmethod
    def _measures(self) -> dict[str, Any]:
        """What describes the region beside its points."""

    def contains(self, points: Any) -> Any:
        """Whether a point is in the region; or for rows of points, an array of that."""
        given, width = as_points(points, flat=False), self.points.shape[1]
        if given.shape[-1:] != (width,) and (width > 1 or given.ndim > 1):
            raise InputError(f"a point has {text.count(width, 'coordinate')}; got {given.shape}")
        inside = self.excess(given.reshape(-1, width)) <= 0
        return bool(inside[0]) if given.ndim == (width > 1) else inside

    def shadow(self, projection: Floats) -> Field | None:
        """The field of the region's image under `points @ projection`, if it is known."""
        if projection.shape[0] != projection.shape[1]:
            return None
        return lambda points: self.excess(points @ np.linalg.inv(projection))

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {f"x{axis}": column for axis, column in enumerate(self.points.T.tolist())}

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw a region of the plane with its points."""
        if self.points.shape[1] != 2:
            raise InputError(
                f"only a region of the plane is drawn; got {self.points.shape[1]} axes"
            )
        return draw_region(ax, self.points, self.excess, next(self.lines()))

    def _findings(self) -> Mapping[str, Any]:
        return {**self._measures(), "points": self.points}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Balls(Region):
    """The union of closed balls of one `radius` about the points."""

    radius: float

    @classmethod
    def touching(cls, points: Floats) -> Self:
        """The smallest balls of which each holds another of the points."""
        if len(points) < 2:
            raise InputError("the central curves are all one point; raise the level")
        return cls(points=points, radius=float(KDTree(points).query(points, k=2)[0].max()))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, balanced_tree=False)

    def distance(self, points: Floats) -> Floats:
        """From each point to the nearest centre."""
        found = np.empty(len(points))
        for start, stop in chunks(len(points), 500 * points.shape[1]):
            found[start:stop] = self._tree.query(points[start:stop])[0]
        return found

    def excess(self, points: Floats) -> Floats:
        return self.distance(points) - self.radius

    def shadow(self, projection: Floats) -> Field:
        # A ball's image is an ellipse, which this makes round again.
        rounding = np.linalg.inv(np.linalg.cholesky(projection.T @ projection)).T
        flat = Balls(points=self.points @ projection @ rounding, radius=self.radius)
        return lambda points: flat.excess(points @ rounding)

    def lines(self) -> Iterator[str]:
        yield f"{text.count(len(self.points), 'ball')} of radius {text.number(self.radius)}"

    def _measures(self) -> dict[str, Any]:
        return {"radius": self.radius}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Hull(Region):
    """A convex hull, by its corners. Each of `faces` is an outward normal and then an offset."""

    faces: Floats
    volume: float

    @classmethod
    def around(cls, points: Floats) -> Self:
        if points.shape[1] > MOST_HULL_DIMENSIONS:
            raise InputError(
                f"a hull takes at most {MOST_HULL_DIMENSIONS} dimensions; use the default path band"
            )
        try:
            hull = ConvexHull(points)
        except QhullError, ValueError:
            raise InputError(
                "the central curves lie flat, so they have no hull; leave out a variable that the "
                "others determine, or use the default path band"
            ) from None
        return cls(points=points[hull.vertices], faces=hull.equations, volume=float(hull.volume))

    def excess(self, points: Floats) -> Floats:
        found = np.empty(len(points))
        for start, stop in chunks(len(points), 10 * len(self.faces)):
            found[start:stop] = (points[start:stop] @ self.faces.T[:-1] + self.faces.T[-1]).max(1)
        return found - ROUNDING * float(np.abs(self.points).max())

    def shadow(self, projection: Floats) -> Field:
        return Hull.around(self.points @ projection).excess

    def lines(self) -> Iterator[str]:
        size = "area" if self.points.shape[1] == 2 else "volume"
        corners = text.count(len(self.points), "corner")
        yield f"a convex hull with {corners} and the {size} {text.number(self.volume)}"

    def _measures(self) -> dict[str, Any]:
        return {"volume": self.volume}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ellipsoids(Region):
    """The union of ellipsoids about the points. The columns of each of `axes` are its half-axes."""

    axes: Floats

    @classmethod
    def through_time(cls, curves: Floats, level: float) -> Self:
        """At each time, the prediction region of a normal sample."""
        width, centres, axes = curves.shape[2], [], []
        for points in curves.swapaxes(0, 1):
            points = points[~np.isnan(points).any(axis=1)]
            if (n := len(points)) > width:
                bound = width * (n * n - 1) / (n * (n - width)) * fdtri(width, n - width, level)
                variances, directions = np.linalg.eigh(np.cov(points.T))
                # A flat direction keeps the thickness of rounding, in place of a pseudo-inverse.
                thinnest = ROUNDING * (np.abs(points).max() or 1.0)
                centres.append(points.mean(axis=0))
                axes.append(directions * np.sqrt((variances * bound).clip(thinnest**2)))
        if not centres:
            raise InputError(f"ellipsoids need more than {width} curves at some time; give more")
        return cls(points=np.array(centres), axes=np.array(axes))

    def excess(self, points: Floats) -> Floats:
        found = np.full(len(points), np.inf)
        for start, stop in chunks(len(self.points), 5 * points.size):
            for centre, axes in zip(self.points[start:stop], self.axes[start:stop], strict=True):
                unit = (points - centre) @ (axes / (axes**2).sum(axis=0))
                np.minimum(found, np.einsum("ij,ij->i", unit, unit), out=found)
        return np.asarray(np.sqrt(found) - 1)

    def lines(self) -> Iterator[str]:
        yield f"{text.count(len(self.points), 'ellipsoid')}, one for each time"

    def _measures(self) -> dict[str, Any]:
        return {"axes": self.axes}


def as_points(points: Any, *, flat: bool = True) -> Floats:
    """Finite coordinates. With `flat` they are rows, of which a flat list has one column."""
    given = finite_numbers(points, "points")
    if given.ndim > 2 or np.isnan(given).any():
        raise InputError("points must be rows of coordinates, none of them missing")
    check_squares(given)
    return np.atleast_2d(given.T).T if flat and given.ndim < 2 else given


def distinct(points: Floats) -> tuple[Floats, Any]:
    """The distinct rows, and which of them each row is. `numpy.unique` is several times slower."""
    order = np.lexsort(points.T)
    fresh = np.diff(points[order], axis=0, prepend=np.nan).any(axis=1)
    which = np.empty(len(points), dtype=np.int64)
    which[order] = fresh.cumsum() - 1
    return points[order[fresh]], which


def reach(sources: Floats, targets: Floats) -> float:
    """The greatest distance from a source to its nearest target."""
    return float(Balls(points=targets, radius=0.0).distance(sources).max())
