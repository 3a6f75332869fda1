"""The commit of each row, in a table that is ordered by its dates."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy import narwhals as nw

from shiftpoint.core.arrays import Ints
lazy from shiftpoint.core.series import Series
lazy from shiftpoint.core.times import Times


@dataclass(frozen=True, eq=False)
class Commits:
    """A pandas or Polars column, which is read only for a gate, and each series' rows in it."""

    column: Any
    rows: Mapping[Hashable, Ints]

    def label(self, key: Hashable, series: Series) -> Series:
        """The series with its commits in the place of its times."""
        rows = self.rows[key]
        if len(rows) != len(series):  # the method made another series of it
            return series
        column = nw.from_native(self.column, series_only=True)
        cells = column[rows if series.order is None else rows[series.order]].to_list()
        labels = np.array([str(cell) for cell in cells], dtype=object)
        return replace(series, times=Times(labels, name=str(column.name)))
