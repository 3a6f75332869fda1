"""Where points are dense: level sets of a kernel estimate, and Walther's union of balls."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shiftpoint.bands.conformal import SLACK, check_level
from shiftpoint.bands.input.curves import finite_numbers
from shiftpoint.bands.paths.regions import ROUNDING, Balls, Region, as_points, distinct
from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_positive
from shiftpoint.core.fastmath import decay
from shiftpoint.core.jit import kernel
from shiftpoint.core.progress import Progress, chunks, reporting
from shiftpoint.core.result import Settings

MOST_POINTS = 300_000
"""Distinct ones. Every pair is visited, which takes some minutes for this many."""

BLOCK = 512
"""Places whose sums stay in the cache while every point of the sample passes them."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DensityRegion(Region):
    """Where the mean of normal densities about the points is at least `threshold`."""

    bandwidth: Floats
    threshold: float

    @property
    def peak(self) -> float:
        """The density of one kernel at its centre."""
        return float(1 / np.prod(np.diag(np.linalg.cholesky(2 * math.pi * self.bandwidth))))

    def density(self, points: Any) -> Floats:
        """The estimate at rows of points."""
        whiten = np.linalg.inv(np.linalg.cholesky(self.bandwidth)).T
        given = np.atleast_2d(as_points(points, flat=len(whiten) == 1))
        (sample, copies), (places, which) = distinct(self.points), distinct(given)
        if places.shape[1] != len(whiten):
            raise InputError(f"a point has {len(whiten)} coordinates; got {places.shape[1]}")
        sample, places = ((each - self.points[0]) @ whiten for each in (sample, places))
        weights, sums = np.bincount(copies) / len(copies), np.zeros(len(places))
        for first, last in chunks(-(-len(places) // BLOCK), BLOCK * sample.size / 4):
            for start in range(first * BLOCK, last * BLOCK, BLOCK):
                part = slice(start, start + BLOCK)
                _add_kernels(sample, weights, places[part].T.copy(), sums[part])
        return np.asarray(self.peak * sums[which])

    def excess(self, points: Floats) -> Floats:
        return self.threshold - self.density(points)

    def lines(self) -> Iterator[str]:
        sample = text.count(len(self.points), "point")
        yield f"where the density of {sample} is at least {text.number(self.threshold)}"

    def _measures(self) -> dict[str, Any]:
        return {"bandwidth": self.bandwidth, "threshold": self.threshold}


def density_region(
    points: Any, *, level: float = 0.9, bandwidth: Any = None, progress: Progress = None
) -> DensityRegion:
    """The densest region that holds a new point with the chance `level`.

    Its threshold is a quantile of the densities that each point gets from all the others. The time
    grows with the square of the number of points.

    Parameters
    ----------
    points
        A row for each point.
    bandwidth
        The covariance matrix of the normal kernel. By default it follows Silverman's rule.

    Examples
    --------
    >>> region = density_region(np.random.default_rng(0).normal(size=(200, 2)))
    >>> region.contains([[0, 1], [3, 3]]).tolist()
    [True, False]
    """
    level, sample = check_level(level), as_points(points)
    n, width = sample.shape
    if n < 2 or (count := len(distinct(sample)[0])) > MOST_POINTS:
        raise InputError(
            f"a density takes from 2 to the limit of {MOST_POINTS:,} distinct points; got "
            f"{n if n < 2 else count:,}. Give more, or a random sample of the curves or points"
        )
    if bandwidth is None:
        bandwidth = (4 / ((width + 2) * n)) ** (2 / (width + 4)) * np.cov(sample.T)
    region = DensityRegion(
        points=sample,
        bandwidth=_as_covariance(bandwidth, width),
        threshold=0.0,
        settings=Settings(level=level),
    )
    with reporting(progress):
        left_out = np.sort(n * region.density(sample) - region.peak) / (n - 1)
    place = min(math.floor((1 - level) * (n + 1) + SLACK), n)
    return replace(region, threshold=max(float(left_out[place - 1]), 0.0) if place else 0.0)


def walther_region(
    points: Any, *, radius: float, level: float = 0.9, bandwidth: Any = None
) -> Balls:
    """Walther's (1997) stand-in for `density_region`: balls about the points that lie deep in it.

    Those are the points inside it that are further than `radius` from every point outside.

    Examples
    --------
    >>> region = walther_region(np.random.default_rng(0).normal(size=(200, 2)), radius=0.5)
    >>> region.contains([[0, 1], [3, 3]]).tolist()
    [True, False]
    """
    radius = check_positive("radius", radius)
    region = density_region(points, level=level, bandwidth=bandwidth)
    dense = region.excess(region.points) <= 0
    centres = region.points[dense]
    if not dense.all():
        centres = centres[Balls(points=region.points[~dense], radius=radius).excess(centres) > 0]
    if not len(centres):
        raise InputError(f"every point is within {radius:g} of a sparse one; lower the radius")
    return Balls(points=centres, radius=radius, settings=Settings(level=level, radius=radius))


def _as_covariance(bandwidth: Any, width: int) -> Floats:
    matrix = np.atleast_2d(finite_numbers(bandwidth, "bandwidth"))
    if matrix.shape == (width, width) and (np.diag(matrix) > 0).all():
        unitless = matrix / np.outer(*[np.sqrt(np.diag(matrix))] * 2)
        if np.allclose(unitless, unitless.T) and np.linalg.eigvalsh(unitless)[0] > ROUNDING:
            return matrix
    raise InputError(
        f"the bandwidth must be a positive definite matrix of {width} by {width}; if you gave "
        "none, the points lie flat, so leave out a coordinate that the others determine"
    )


@kernel
def _add_kernels(sample: Floats, weights: Floats, places: Floats, sums: Floats) -> None:
    """`places` has a column for each place, so that the inner loops run over them."""
    squares = np.empty(len(sums))
    for point in range(len(sample)):
        squares[:] = 0.0
        for axis in range(len(places)):
            centre = sample[point, axis]
            for place in range(len(sums)):
                squares[place] += (places[axis, place] - centre) ** 2
        weight = weights[point]
        for place in range(len(sums)):
            sums[place] += weight * decay(-0.5 * squares[place])
