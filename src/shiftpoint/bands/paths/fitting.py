"""Is the path right, whatever its speed?"""

import math
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from shiftpoint.bands.conformal import SLACK, check_enough, check_level, limit
from shiftpoint.bands.input.curves import Ensemble, check_squares
from shiftpoint.bands.input.entry import as_ensemble
from shiftpoint.bands.paths.density import density_region
from shiftpoint.bands.paths.regions import Balls, Ellipsoids, Hull, Region, distinct
from shiftpoint.bands.paths.result import PathBand, along, complete_points
from shiftpoint.bands.ranking.matrix import as_matrix
from shiftpoint.bands.ranking.result import Ranking, RankOptions, rank
from shiftpoint.bands.simplex import EMBEDDINGS, embed
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_choice, check_texts
from shiftpoint.core.progress import Progress, portion, reporting
from shiftpoint.core.result import Settings
from shiftpoint.core.seeds import Seed, generator

METHODS = ("conformal", "delta_ball", "hull", "kde", "ellipsoids")


def path_band(
    curves: Any,
    *,
    level: float = 0.9,
    times: Any = None,
    method: str = "conformal",
    ranking: str | None = None,
    embedding: str | None = None,
    rng: Seed = 0,
    progress: Progress = None,
    **options: Unpack[RankOptions],
) -> PathBand:
    """The region in which all the points of a new curve lie, with the chance `level`.

    It is a union of balls about the central curves of one half of the ensemble, with a radius that
    the other half calibrates. Time plays no part, so curves may differ in length, but a new one
    has to be sampled as densely as the others. It grows with the square of the number of curves.

    Parameters
    ----------
    curves, times
        As for `band`, with at least two variables.
    method
        "delta_ball" and "hull" are the bands of Gallagher and LeRoy, about the central curves of
        a ranking. "kde" and "ellipsoids" are those of EpiCompare that need none. None of the four
        is calibrated.
    ranking, **options
        As for `rank`. By default "neighbour", or "distance_depth" for "delta_ball" and "hull".
    embedding
        "ternary_xy" or "unit_radius" take the variables as parts of a whole, and "none" as they
        are. By default three variables get the first, more the second, and two the last.
    rng
        Draws the halves.

    Examples
    --------
    >>> from shiftpoint.simulate import sir
    >>> fitted, half_speed = path_band(sir(200)), sir(1, beta=0.05, gamma=0.015, rng=1)[0]
    >>> fitted.contains(half_speed), fitted.contains(sir(1, beta=0.3)[0])
    (True, False)
    """
    level, method = check_level(level), check_choice("method", method, METHODS)
    check_texts(ranking=ranking, embedding=embedding)
    if method in ("kde", "ellipsoids") and (ranking or options):
        raise InputError(f"the method {method} ranks no curves; leave out the ranking's options")
    ensemble = as_ensemble(curves, times=times)
    if (width := len(ensemble.names)) < 2:
        raise InputError("a path needs at least two variables; for one, use the band in time")
    usual = {2: "none", 3: "ternary_xy"}.get(width, "unit_radius")
    embedding = check_choice("embedding", embedding or usual, EMBEDDINGS)
    check_squares(points := embed(ensemble.values, embedding))
    whole, kept, scores, ranked = complete_points(points), np.arange(len(points)), None, None
    region: Region
    with reporting(progress):
        if method == "conformal":
            check_enough(level, len(ensemble), halved=True)
            first, second = np.split(generator(rng).permutation(len(points)), [len(points) // 2])
            with portion(0, 0.6):
                ranked = _rank_part(ensemble, points, first, ranking or "neighbour", options)
            kept = np.sort(first[ranked.order[: math.ceil(level * len(first) - SLACK)]])
            centres = Balls(points=distinct(points[kept][whole[kept]])[0], radius=0.0)
            with portion(0.6, 1):
                scores = np.sort(np.nanmax(along(points[second], centres.distance), axis=1))
            region = replace(centres, radius=limit(scores, level))
        elif method == "kde":
            region = density_region(points[whole], level=level)
        elif method == "ellipsoids":
            ensemble.on_grid("the method ellipsoids")
            region = Ellipsoids.through_time(points, level)
        else:
            ranked = rank(ensemble, ranking or "distance_depth", **options)
            kept = ranked.central(level)
            shape = Hull.around if method == "hull" else Balls.touching
            region = shape(distinct(points[kept][whole[kept]])[0])
    settings = {"level": level, "method": method, "embedding": embedding}
    return PathBand(
        ensemble=ensemble,
        level=level,
        scores=scores,
        region=region,
        kept=kept,
        notes=ensemble.notes,
        settings=Settings(**settings, **(ranked.settings if ranked else {})),
    )


def _rank_part(
    ensemble: Ensemble, points: Floats, rows: Ints, ranking: str, options: RankOptions
) -> Ranking:
    """Rank some of the embedded curves among themselves."""
    if not isinstance(metric := options.get("metric", ""), str):
        options = options | {"metric": as_matrix(metric, len(ensemble))[np.ix_(rows, rows)]}
    return rank(Ensemble(points[rows], aligned=ensemble.aligned), ranking, **options)
