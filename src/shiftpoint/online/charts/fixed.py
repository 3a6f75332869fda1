"""The state of a chart whose values are charted as they are."""

import math

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.online.alarm import Alarm
from shiftpoint.online.charts import state as at
from shiftpoint.online.charts.steps import take_many
from shiftpoint.online.storage import are_counts


def is_sound(chart: Floats) -> bool:
    """Whether the saved run of a chart can be trusted."""
    sizes, marks = chart[at.SIZES : at.SIZES + 2], chart[at.BEST : at.SIZE : at.MARK]
    known = not np.isnan(chart[at.RUN : at.SIZE]).any()
    return known and are_counts(sizes, marks) and bool(sizes.max() <= at.HULL)


class Fixed:
    """The engine of a chart. The weights of the values are their exposures."""

    work_per_value = 10

    def __init__(self, chart: Floats) -> None:
        self.chart = chart
        self.arrays = {"chart": chart}

    @property
    def seen(self) -> int:
        return int(self.chart[at.SEEN])

    @property
    def missing(self) -> int:
        return int(self.chart[at.MISSING])

    @property
    def statistic(self) -> float:
        return self.chart.item(at.STATISTIC)

    def feed(
        self, values: Floats, weights: Floats | None, start: int, stop: int
    ) -> tuple[int, Alarm | None]:
        chart = self.chart
        exposures = chart[at.EXPOSURE : at.EXPOSURE + 1] if weights is None else weights
        position = take_many(chart, values, exposures, start, stop)
        return position, self.alarm() if chart[at.STATISTIC] > chart[at.LIMIT] else None

    def restore(self, arrays: dict[str, Floats]) -> bool:
        saved = arrays["chart"]
        if saved.shape != self.chart.shape:
            return False
        # The design comes from the settings. Only the limit may have been simulated otherwise.
        self.chart[at.SEEN :], self.chart[at.LIMIT] = saved[at.SEEN :], saved[at.LIMIT]
        return are_counts(saved[at.SEEN : at.RUN]) and saved[at.LIMIT] >= 0 and is_sound(saved)

    def alarm(self) -> Alarm:
        """Describe the change, and begin the next run."""
        chart = self.chart[: at.STARTS].tolist()
        start, lasting, total = chart[at.BEST :]
        before = total / lasting if math.isnan(chart[at.MEAN]) else chart[at.MEAN]
        after = (chart[at.TOTAL] - total) / (chart[at.WEIGHT] - lasting)
        origin, index = chart[at.ORIGIN] + chart[at.CENTRE], int(chart[at.SEEN]) - 1
        self.chart[at.RUN : at.HULLS] = 0.0
        return Alarm(
            index=index,
            change_index=int(start),
            direction="fall" if chart[at.SIDE] else "rise",
            before=origin + before / chart[at.UNIT],
            after=origin + after / chart[at.UNIT],
            statistic=chart[at.STATISTIC],
            known_at=index,
            from_zero=chart[at.FAMILY] == at.NORMAL and abs(origin * chart[at.UNIT] + before) <= 1,
        )
