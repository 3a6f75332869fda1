"""A user's own cost, in plain Python or compiled."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, ClassVar

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_count, check_flags
from shiftpoint.core.jit import op as op
from shiftpoint.models.cost import Cost, DirectCost
from shiftpoint.models.fits import Fit, mean_fit

PYTHON_WORK = 2000.0
"""A call into NumPy from Python takes as long as about this many compiled steps."""


@dataclass(frozen=True)
class Custom:
    """A cost of your own. A bare function given as the model is short for `Custom(function)`.

    Parameters
    ----------
    cost
        Without `prepare`, a Python function `cost(rows)` of one segment: a read-only array that
        is 1-D for one column and 2-D for several. With `prepare`, a function decorated with
        `shiftpoint.models.op`, `cost(tables, start, stop)`, which is compiled into the search.
        Rows with a missing cell are left out. Infinity forbids a segment.
    prepare
        A Python function of the whole series that returns the tables: an array, or a tuple of
        arrays and numbers.
    min_size
        The fewest rows that `cost` can take.
    prune
        Your promise that splitting a segment never raises its cost. It makes the search close to
        linear. Without it every segment is tried, which is exact for any cost.

    Examples
    --------
    >>> from shiftpoint.offline import segment
    >>> def range_cost(rows):
    ...     return len(rows) * (rows.max() - rows.min())
    >>> segment([1, 2, 1, 8, 9, 8], Custom(range_cost, min_size=2), penalty=5).indices
    array([3])
    """

    cost: Callable[..., float]
    _: KW_ONLY
    prepare: Callable[[Floats], Any] | None = None
    min_size: int = 1
    prune: bool = False

    name: ClassVar[str] = "custom"
    whole_rows: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_count("min_size", self.min_size, least=1)
        check_flags(prune=self.prune)
        if not callable(self.cost):
            raise InputError(f"cost must be a function; got {self.cost!r:.60}")
        if self.prepare is not None and not callable(self.prepare):
            raise InputError(f"prepare must be a function or None; got {self.prepare!r:.60}")

    def segment_cost(self, values: Floats, positions: Ints) -> Cost:
        rows = values[:, 0] if values.shape[1] == 1 else values.view()
        rows.flags.writeable = False
        cost = DirectCost(
            evaluate=self._of_slice if self.prepare is None else self.cost,
            compiled=self.prepare is not None,
            tables=rows if self.prepare is None else self.prepare(rows),
            n=len(rows),
            least_size=self.min_size,
            usual_size=self.min_size,
            prune=self.prune,
            lag=None,
            work=PYTHON_WORK if self.prepare is None else values.shape[1],
        )
        if cost.compiled and cost.n >= self.min_size:
            # Once in Python, where a wrong index raises an error instead of reading stray memory.
            _checked(self.cost(cost.tables, 0, cost.n), 0, cost.n)
        return cost

    def fit(self, values: Floats, positions: Ints) -> Fit:
        return mean_fit(values, spread_counts=True)

    def _of_slice(self, rows: Floats, start: int, stop: int) -> float:
        return _checked(self.cost(rows[start:stop]), start, stop)


def _checked(cost: object, start: int, stop: int) -> float:
    if not isinstance(cost, Real) or not float(cost) > -math.inf:
        raise InputError(
            f"the cost of the rows {start}:{stop} is {cost!r:.60}; it must be one number, and not "
            "NaN or -inf. If the segment is too short for it, raise min_size"
        )
    return float(cost)
