"""`shiftpoint detect`: the changes in each series of a table."""

from functools import partial
from typing import Annotated

import shiftpoint
from shiftpoint.cli import options
from shiftpoint.cli.options import Output, Reading, Source, Workers, flag
from shiftpoint.core.errors import check_probability


def detect(
    source: Source,
    *,
    period: options.Period = "auto",
    alpha: options.Alpha = 0.05,
    independent: options.Independent = False,
    differences: Annotated[
        bool, flag("--differences", "Analyse successive differences, as for running totals.")
    ] = False,
    output: Output,
    workers: Workers,
    reading: Reading,
) -> None:
    """Find the changes in each series of a table.

    With no options it finds the time column, analyses each column of numbers and each group on
    its own, and says what it chose.
    """
    from shiftpoint.cli.analysis import analyse, read_series

    method = partial(
        shiftpoint.detect,
        alpha=check_probability("--alpha", alpha),
        period=options.parse_period(period),
        independent=independent,
        differences=differences,
    )
    analyse(read_series(source, reading, output), method, workers, output)
