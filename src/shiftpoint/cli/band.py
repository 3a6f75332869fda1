"""`shiftpoint band`: the band of an ensemble of curves, and an observed curve beside it."""

from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any

import shiftpoint
from shiftpoint.cli.options import Jobs, Output, Reading, Source, Workers, choice, flag, option
from shiftpoint.core.errors import InputError
lazy from shiftpoint.bands.conformal import check_level
lazy from shiftpoint.cli.analysis import analyse
lazy from shiftpoint.cli.ensembles import read_ensembles


class Method(StrEnum):
    TIME = "time"
    PATH = "path"
    ENVELOPE = "envelope"
    POINTWISE = "pointwise"
    DELTA_BALL = "delta_ball"
    HULL = "hull"
    KDE = "kde"
    ELLIPSOIDS = "ellipsoids"


def band(
    source: Source,
    *,
    observed: Annotated[str | None, option("FILE", "A curve to check against the band.")] = None,
    level: Annotated[float, option("SHARE", "The chance that a new curve stays inside.")] = 0.9,
    curve: Annotated[
        list[str] | None, option("COLUMN", "A column that names the curves; repeatable.")
    ] = None,
    variable: Annotated[
        list[str] | None, option("COLUMN", "The column that names the variables, or none.")
    ] = None,
    window: Annotated[
        tuple[str, str] | None, option("FIRST LAST", "Fit and judge only these times.")
    ] = None,
    method: Annotated[
        Method, choice(Method, "path ignores speed. Only time and path are calibrated.")
    ] = Method.TIME,
    rank: Annotated[bool, flag("--rank", "Rank the curves, in place of a band.")] = False,
    ranking: Annotated[
        str | None,
        option(
            "NAME", "neighbour, pseudo_density, distance_depth, local_depth or modified_band_depth."
        ),
    ] = None,
    metric: Annotated[
        str | None, option("NAME", "filament, time, filament_mean, time_mean or hausdorff.")
    ] = None,
    embedding: Annotated[
        str | None, option("NAME", "For paths: ternary_xy, unit_radius or none.")
    ] = None,
    output: Output,
    jobs: Jobs = None,
    reading: Reading,
) -> None:
    """Find where a new curve of an ensemble runs, and whether and when --observed left that.

    FILE has a row for each curve and time, a column for each curve, or a hub's samples. Its value
    columns are the variables of one band.
    """
    in_time = method in (Method.TIME, Method.ENVELOPE, Method.POINTWISE)
    if rank and (observed or window or embedding or method != Method.TIME):
        raise InputError("--rank makes no band, so it takes only --ranking and --metric")
    if embedding if in_time else window:
        raise InputError("--window is for the bands in time, and --embedding for the others")
    given = {"ranking": ranking, "metric": metric, "window": window, "embedding": embedding}
    settings: dict[str, Any] = {name: value for name, value in given.items() if value}
    fit: Callable[..., Any] = shiftpoint.bands.rank
    if not rank:
        fit = shiftpoint.bands.band if in_time else shiftpoint.bands.path_band
        settings["level"] = check_level(level)
        settings["method"] = "conformal" if method in (Method.TIME, Method.PATH) else method.value
    parts, seen, conclude = read_ensembles(source, curve, variable, observed, reading, output)

    def judge(ensemble: Any) -> Any:
        fitted = fit(ensemble, **settings)
        return fitted if seen is None else fitted.check(seen)

    # Each band holds its own level, however many groups there are.
    analyse(parts, judge, Workers(jobs, adjust=False), output, conclude)
