"""`shiftpoint waves`: the waves in each series of counts."""

from functools import partial
from typing import Annotated

import shiftpoint
from shiftpoint.cli import options
from shiftpoint.cli.options import Output, Reading, Source, Workers, option
from shiftpoint.core.errors import check_number
lazy from shiftpoint.cli.analysis import analyse, read_series


def waves(
    source: Source,
    *,
    cumulative: options.Cumulative = False,
    period: options.Period = "auto",
    ratio: Annotated[
        float, option("FACTOR", "The least rise and fall that makes a wave.", min=1.01)
    ] = 1.5,
    floor: Annotated[
        float, option("SHARE", "Ripples under this share of the highest level do not count.", min=0)
    ] = 0.02,
    output: Output,
    workers: Workers,
    reading: Reading,
) -> None:
    """Find the waves in each series of counts, with onset, peak, end and total."""
    method = partial(
        shiftpoint.waves,
        cumulative=cumulative,
        period=options.parse_period(period),
        ratio=check_number("--ratio", ratio),
        floor=check_number("--floor", floor),
    )
    analyse(read_series(source, reading, output), method, workers, output)
