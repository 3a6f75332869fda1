"""A series and a model, checked and made ready for any of the searches."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_count, check_number
from shiftpoint.core.floats import check_magnitude
from shiftpoint.core.result import Settings, TooShort
from shiftpoint.core.series import Series, as_series
from shiftpoint.models.cost import Cost, CostModel
from shiftpoint.models.registry import as_cost_model
from shiftpoint.offline.segmentation import Segmentation, usable_rows


@dataclass(frozen=True, eq=False)
class Problem:
    """The cost covers the usable rows only; `positions` are their places in the series."""

    series: Series
    model: CostModel
    positions: Ints
    cost: Cost
    min_size: int
    notes: tuple[str, ...]

    def check_room(self, n_changes: int) -> None:
        needed = (n_changes + 1) * self.min_size
        if n_changes and needed > self.cost.n:
            raise InputError(
                f"n_changes={n_changes} with min_size={self.min_size} needs {needed:,} observed "
                f"rows; got {self.cost.n:,}. Lower one of them"
            )

    def settings(self, **options: object) -> Settings:
        model = self.model
        names: list[str] = [each.name for each in fields(model)] if is_dataclass(model) else []
        own = {name: getattr(model, name) for name in names if not callable(getattr(model, name))}
        return Settings(**{"model": model.name, **own, "min_size": self.min_size, **options})

    def result(
        self, changes: Ints, cost: float, notes: Iterable[str] = (), **options: object
    ) -> Segmentation:
        """The result for changes that count usable rows."""
        return Segmentation(
            series=self.series,
            indices=self.positions[changes],
            cost=cost,
            model=self.model,
            notes=(*self.notes, *notes),
            settings=self.settings(**options),
        )

    def unsplit(self, **options: object) -> Segmentation:
        """The result for fewer rows than one segment needs, which have no cost."""
        return self.result(np.empty(0, np.int64), math.nan, (), **options)


def pose(data: object, model: object, min_size: object, times: object) -> Problem:
    """Validate the arguments that every search takes."""
    cost_model = as_cost_model(model)
    wanted_size = None if min_size is None else check_count("min_size", min_size, least=1)
    series = as_series(data, times)
    check_magnitude(series.values)
    values, positions = _rows(series, cost_model)
    cost = cost_model.segment_cost(values, positions)
    size = wanted_size or cost.usual_size
    if size < cost.least_size:
        raise InputError(
            f"min_size must be at least {cost.least_size} for the model {cost_model.name!r} on "
            f"these data; got {size}"
        )
    notes = [*series.notes, *cost.notes]
    if partial := series.missing and len(usable_rows(series, whole=False)) - len(positions):
        notes.append(f"left out {text.count(partial, 'row')} in which a cell is missing")
    if cost.n < 2 * size:
        notes.append(
            TooShort(f"too short to split: min_size={size} needs {2 * size:,} observed rows")
        )
    return Problem(series, cost_model, positions, cost, size, tuple(notes))


def check_aim(penalty: object, n_changes: object) -> tuple[float, int | None]:
    """The penalty, which is 0 if the number of changes is given instead, and that number."""
    if penalty is None and n_changes is None:
        raise InputError(
            "give penalty or n_changes; or use shiftpoint.detect, which has nothing to tune"
        )
    if n_changes is None:
        return check_number("penalty", penalty, least=0), None
    if penalty is not None:
        raise InputError("give penalty or n_changes, not both")
    return 0.0, check_count("n_changes", n_changes)


def _rows(series: Series, model: CostModel) -> tuple[Floats, Ints]:
    positions = usable_rows(series, whole=model.whole_rows)
    if not len(positions):
        raise InputError(
            f"every row has a missing cell, and the model {model.name!r} needs whole rows; "
            "drop the emptiest columns, or use the model 'mean' or 'rank'"
        )
    return series.values[positions] if series.missing else series.values, positions
