"""`shiftpoint impact`: the effect of an intervention on each series of a table."""

from enum import StrEnum
from functools import partial
from typing import Annotated

import shiftpoint
from shiftpoint.cli import options
from shiftpoint.cli.options import Output, Reading, Source, Workers, choice, flag, option
from shiftpoint.core.errors import check_probability
lazy from shiftpoint.cli.analysis import analyse, read_series


class Family(StrEnum):
    AUTO = "auto"
    QUASIPOISSON = "quasipoisson"
    POISSON = "poisson"
    NORMAL = "normal"


def impact(
    source: Source,
    *,
    start: Annotated[str, option("TIME", "When the intervention began; with no times, an index.")],
    exposure: options.Exposure = None,
    period: options.Period = "auto",
    harmonics: Annotated[int, option("N", "Pairs of sine and cosine in the season.", min=0)] = 2,
    family: Annotated[
        Family, choice(Family, "Counts give a ratio, and normal a difference.")
    ] = Family.AUTO,
    trend: Annotated[
        list[str] | None,
        option("NAME", "none, linear, quadratic, cubic or spline3 and the like; repeatable."),
    ] = None,
    slope: Annotated[bool, flag("--slope", "Let the slope change at the start too.")] = False,
    placebo: Annotated[bool, flag("--placebo", "Also try starts at which nothing began.")] = False,
    level: Annotated[float, option("SHARE", "The coverage of the intervals.")] = 0.95,
    independent: options.Independent = False,
    output: Output,
    workers: Workers,
    reading: Reading,
) -> None:
    """Estimate the effect of an intervention whose start is known, under several trends."""
    exposed = options.parse_exposure(exposure)
    method = partial(
        shiftpoint.impact,
        start=start,
        exposure=exposed,
        period=options.parse_period(period),
        harmonics=harmonics,
        family=family.value,
        trend=trend or None,
        slope=slope,
        placebo=placebo,
        level=check_probability("--level", level),
        independent=independent,
    )
    analyse(read_series(source, reading, output, exposed), method, workers, output)
