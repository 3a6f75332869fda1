"""`shiftpoint detect`: the changes in each series of a table."""

from shiftpoint.cli.gating import Gating
from shiftpoint.cli.methods import Method
from shiftpoint.cli.options import Output, Reading, Source, Workers
lazy from shiftpoint.cli.analysis import analyse, read_series


def detect(
    source: Source,
    *,
    chosen: Method,
    gating: Gating,
    output: Output,
    workers: Workers,
    reading: Reading,
) -> None:
    """Find the changes in each series of a table.

    With no options it finds the time column, analyses each column of numbers and each group on
    its own, and says what it chose.
    """
    method, judge = chosen.function(), gating.judge()
    parts = read_series(source, reading, output, method.keywords.get("exposure"))
    analyse(parts, method, workers, output, judge)
