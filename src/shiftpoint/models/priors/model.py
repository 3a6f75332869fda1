"""What a model gives to the run-length recursion.

The recursion holds a *hypothesis* for each possible start of the current segment. `statistics` has
a row for each statistic and a column for each hypothesis, of which the first `count` are alive and
the last of those is the prior. Ops loop over the hypotheses without branches, so they vectorise.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from shiftpoint.core.arrays import Bools, Floats
from shiftpoint.core.errors import InputError, check_number, check_positive, check_probability
from shiftpoint.core.jit import op
from shiftpoint.models.cost import CostModel
from shiftpoint.models.normal import MeanVar

type Step = Callable[[Floats, Floats, int, Floats, Floats], None]
type Skip = Callable[[Floats, Floats, int], None]

LARGEST = 1e100
"""Of values, parameters and the parameters' inverses. Their squares and ratios are finite."""


@op
def stay(shared: Floats, statistics: Floats, count: int) -> None:
    """A missing value leaves most models as they are."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictive:
    """A model, ready to be filtered.

    Attributes
    ----------
    predict
        `predict(shared, statistics, count, row, densities)` writes each log density of the row.
    absorb
        `absorb(shared, statistics, count, row, taken)` follows it. `taken` is 1, or 0 for a
        hypothesis that deems the row an outlier.
    skip
        `skip(shared, statistics, count)` passes over a missing row.
    prior
        The statistics of an empty segment. Several rows of them are rival filters.
    odds
        The rivals' prior weights, which average 1.
    shared
        Parameters, and whatever else the hypotheses have in common.
    required
        A row is missing if one of its first so many cells is NaN.
    cutoff
        Set if the hypotheses share a matrix, which has a row and a column for each. Then only the
        oldest can go, and they do once their weight is under this.
    lanes
        The number of columns of `statistics`, if the ops rely on it.
    """

    predict: Step
    absorb: Step
    skip: Skip = stay
    prior: Floats
    odds: Floats | float = 1.0
    shared: Floats = field(default_factory=lambda: np.zeros((1, 1)))
    required: int = 1
    outlier_probability: float = 0.0
    cutoff: float | None = None
    lanes: int | None = None


@dataclass(frozen=True)
class BayesianModel(ABC):
    """A prior on the parameters of a segment.

    With `outlier_probability`, a value has that chance of coming from the prior, and a segment
    does not learn from a value that more probably did.
    """

    _: KW_ONLY
    outlier_probability: float = 0.0

    positive: ClassVar[tuple[str, ...]] = ()
    signed: ClassVar[tuple[str, ...]] = ()
    """The names of the parameters that are single numbers: above 0, and of any sign."""

    def __post_init__(self) -> None:
        for name in (*self.positive, *self.signed):
            if (given := getattr(self, name)) is None and self._may_be_none(name):
                continue
            positive = name in self.positive
            number = (check_positive if positive else check_number)(name, given)
            if abs(number) > LARGEST or (positive and number < 1 / LARGEST):
                raise InputError(f"{name} is too extreme, at {given!r}; use another unit")
            object.__setattr__(self, name, number)
        if check_number("outlier_probability", self.outlier_probability):
            check_probability("outlier_probability", self.outlier_probability)

    @property
    def columns(self) -> int:
        """How many the data have."""
        return 1

    @property
    def lags(self) -> int:
        """How many earlier values follow the data in each row."""
        return 0

    @property
    def exposure(self) -> float | None:
        """For a model of counts the usual exposure, which follows the count in each row."""
        return None

    @property
    def description(self) -> CostModel:
        """The fit by which the sizes of changes are told."""
        return MeanVar()

    @abstractmethod
    def predictive(self) -> Predictive: ...

    def law(self, statistics: Floats, row: Floats) -> list[Any]:
        """Each column's SciPy distribution, by hypothesis, after `predict` on a value of 0."""
        raise InputError(f"{type(self).__name__} gives densities but no forecast")

    def rejects(self, rows: Floats) -> tuple[Bools, str]:
        """Which rows are outside the support, and what the model needs instead."""
        refused = np.asarray((np.abs(rows) > LARGEST).any(axis=1))
        return refused, f"values must be within {LARGEST:g}"

    def to_dict(self) -> dict[str, Any]:
        """The model's name and parameters."""
        parameters = {each.name: getattr(self, each.name) for each in fields(self)}
        return {"name": type(self).__name__, **parameters}

    def _may_be_none(self, name: str) -> bool:
        return self.__dataclass_fields__[name].default is None


def as_table(name: str, cells: object, shape: tuple[int, ...] | None = None) -> Any:
    """A parameter as a tuple of floats, or with a `shape` as tuples of them, which are frozen."""
    try:
        array = np.array(cells, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        array = np.array(np.nan)
    fits = array.ndim == 1 and array.size if shape is None else array.shape == shape
    if not fits or not (np.abs(array) <= LARGEST).all():
        wanted = "a list of" if shape is None else f"{shape[0]} rows of {shape[1]}"
        raise InputError(f"{name} must be {wanted} finite numbers; got {cells!r:.60}")
    return tuple(array.tolist()) if shape is None else tuple(map(tuple, array.tolist()))
