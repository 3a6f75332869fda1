"""What a model gives to the searches for stored series."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.models.fits import Fit

type Evaluate = Callable[[Any, int, int], float]
type Sweep = Callable[[Any, int, int, Floats], None]
type Zoom = Callable[[int, int], "Cost"]

NEGLIGIBLE = 1e-3
"""Rounding below this share of a quantity does not matter to it."""

MOST_TABLE_BYTES = 2 * 2**30
"""A table beyond this would push a common laptop into swapping."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Cost:
    """The cost of every segment of one series, ready to be searched.

    A segmentation costs `2**exponent * (offset + the sum of its segments' costs)`.

    Attributes
    ----------
    tables
        Whatever the op needs, usually running sums.
    n
        The number of rows.
    least_size, usual_size
        The smallest `min_size` for which the cost makes sense, and the default.
    prune
        Whether splitting a segment never raises its cost, which lets a search skip most starts.
    lag
        The shortest piece whose cost is a useful part of a bound. None is `min_size`.
    work
        The time of one evaluation, in steps of a few nanoseconds.
    offset
        The terms that are the same for every segmentation, and that the op leaves out.
    exponent
        Undoes the scaling that keeps squares finite in any unit.
    rounding
        How far the rounding of the tables can move a sum of costs.
    zoom
        Set if huge values strain the tables. It gives the cost of the rows `start:stop` with
        tables of their own.
    """

    tables: Any
    n: int
    least_size: int = 1
    usual_size: int = 1
    prune: bool = True
    lag: int | None = 1
    work: float = 1.0
    offset: float = 0.0
    exponent: int = 0
    rounding: float = 0.0
    zoom: Zoom | None = None
    notes: tuple[str, ...] = ()

    def in_own_units(self, total: float) -> float:
        """The cost of a segmentation whose segments sum to `total`. Mere rounding counts as 0."""
        whole = self.offset + total
        return rescale(whole, self.exponent) if abs(whole) > self.rounding else 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class DirectCost(Cost):
    """A cost that is quick for any one segment: `evaluate(tables, start, stop)`.

    `evaluate` is an `op`, unless `compiled` is false.
    """

    evaluate: Evaluate
    compiled: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class SweptCost(Cost):
    """A cost that is quick only when all segments grow together by one row.

    The op `sweep(tables, first, stop, costs)` sets `costs[start]` for each start in `first:stop`.
    A pass begins with `stop = first + 1`; then `stop` rises by one a call and `first` never falls.
    """

    sweep: Sweep


@runtime_checkable
class CostModel(Protocol):
    """A family that can price the segments of a stored series.

    Its methods get rows of shape (n, d), each with an observed value, and their positions in the
    series. Cells may be NaN unless the model asks for `whole_rows`.
    """

    @property
    def name(self) -> str: ...

    @property
    def whole_rows(self) -> bool: ...

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        """Prepare the cost of every segment of the rows."""

    def fit(self, values: Floats, positions: Ints) -> Fit:
        """Describe the rows of one segment, whose positions count from its start."""


def rescale(value: float, exponent: int) -> float:
    """`value * 2**exponent`, infinite if that overflows."""
    try:
        return math.ldexp(value, exponent)
    except OverflowError:
        return math.copysign(math.inf, value)


def zooming(model: CostModel, values: Floats, positions: Ints) -> Zoom:
    """The `zoom` of a cost that depends on nothing outside the segment."""
    return lambda start, stop: model.segment_cost(values[start:stop], positions[start:stop])


def check_memory(purpose: str, size: int, remedy: str) -> None:
    """Refuse a table of `size` bytes that is too large, before it is allocated."""
    if size > MOST_TABLE_BYTES:
        raise InputError(
            f"{purpose} needs {math.ceil(10 * size / 2**30) / 10:,} GiB, and the limit is "
            f"{MOST_TABLE_BYTES / 2**30:g} GiB; {remedy}"
        )
