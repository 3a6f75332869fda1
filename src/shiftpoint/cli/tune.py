"""`shiftpoint tune`: the false-alarm rate that would have cost least."""

from typing import Annotated, Any

import shiftpoint
from shiftpoint.cli.monitors import Choice
from shiftpoint.cli.options import Output, Reading, Source, Workers, option
lazy from shiftpoint.cli.analysis import analyse, read_series


def tune(
    source: Source,
    *,
    false_alarm_cost: Annotated[float, option("COST", "Of one false alarm.", min=0)] = 1.0,
    miss_cost: Annotated[float, option("COST", "Of one missed change.", min=0)] = 10.0,
    delay_cost: Annotated[
        float, option("COST", "Of each value that an alarm is late.", min=0)
    ] = 0.0,
    deadline: Annotated[int, option("N", "A change is missed after so many values.", min=1)] = 20,
    tolerance: Annotated[int, option("N", "How early an alarm may be for its change.", min=0)] = 0,
    change: Annotated[
        list[int] | None,
        option("INDEX", "A known change; repeatable. By default they are detected."),
    ] = None,
    every: Annotated[int | None, option("N", "If there are none: values between changes.")] = None,
    shift: Annotated[float | None, option("SIZE", "If there are none: the size of one.")] = None,
    monitor: Choice,
    output: Output,
    workers: Workers,
    reading: Reading,
) -> None:
    """Choose --arl0 for watch from a history and the costs of errors. --plot draws the costs."""
    parts = read_series(source, reading, output)
    settings: dict[str, Any] = {
        "changes": change or None,
        "detector": monitor.detector(),
        "false_alarm_cost": false_alarm_cost,
        "miss_cost": miss_cost,
        "delay_cost": delay_cost,
        "deadline": deadline,
        "tolerance": tolerance,
        "every": every,
        "shift": shift,
    }
    analyse(parts, lambda series: shiftpoint.online.tune(series, **settings), workers, output)
