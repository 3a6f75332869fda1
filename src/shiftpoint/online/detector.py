"""What every monitor can do."""

import math
from collections.abc import Mapping
from typing import Any, Protocol, Self

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_count, check_limit, check_number
from shiftpoint.core.native import EXACT_INTEGERS
from shiftpoint.core.progress import Progress, chunks, reporting
from shiftpoint.core.result import Settings
from shiftpoint.core.series import as_rows, as_values
from shiftpoint.online.alarm import Alarm
from shiftpoint.online.storage import Storable

LEAST_ARL0, MOST_ARL0 = 20.0, 1e12

MOST_SEED = 2**128
"""As many bits as NumPy recommends."""


class Engine(Protocol):
    """The state of a detector, and the kernel that moves it on."""

    @property
    def arrays(self) -> dict[str, Floats]: ...

    @property
    def seen(self) -> int: ...

    @property
    def missing(self) -> int: ...

    @property
    def statistic(self) -> float: ...

    @property
    def work_per_value(self) -> int: ...

    def feed(
        self, values: Floats, weights: Floats | None, start: int, stop: int
    ) -> tuple[int, Alarm | None]:
        """Read valid values until `stop` or an alarm, and return the position to go on from."""

    def restore(self, arrays: dict[str, Floats]) -> bool:
        """Take saved arrays, and tell whether they are sound. Kernels check no bounds."""


class Detector(Storable):
    """A monitor of one stream, in bounded memory.

    The alarms do not depend on how the stream is cut into calls, or on being saved and loaded in
    between. A value that is refused leaves the state as it was. After an alarm a new run begins.

    Attributes
    ----------
    settings
        The options, which the class takes again as keywords.
    """

    _width: int | None = None
    """The number of columns, for a detector that reads rows."""

    _last_huge = 0

    def __init__(self, engine: Engine, **settings: Any) -> None:
        self._engine, self.settings = engine, Settings(**settings)

    @property
    def seen(self) -> int:
        """The number of values read, missing ones included. It is the index of the next."""
        return self._engine.seen

    @property
    def missing(self) -> int:
        """How many of the values read were missing."""
        return self._engine.missing

    @property
    def statistic(self) -> float:
        """The current value of what is compared with the threshold."""
        return self._engine.statistic

    def update(self, x: object) -> Alarm | None:
        """Read one value. NaN and None are missing: they take a position and are counted."""
        plain = self._width is None and isinstance(x, float) and not math.isinf(x)
        values = np.array([x]) if plain else self._values([x])
        if not plain and isinstance(x, int | np.integer) and abs(int(x)) > EXACT_INTEGERS:
            self._check_apart(int(x))
        return self._engine.feed(*self._prepare(values), 0, 1)[1]

    def update_many(self, xs: object, *, progress: Progress = None) -> list[Alarm]:
        """Read a list, an array or a series. If any value is refused, none is read."""
        return self._feed(*self._prepare(self._values(xs)), progress)

    def fresh(self, **changes: Any) -> Self:
        """A detector that has seen nothing, with the same settings but for `changes`."""
        unset = {"threshold": None} if "arl0" in changes and "threshold" in self.settings else {}
        return type(self)(**{**self.settings, **unset, **changes})

    def rejects(self, values: Floats) -> tuple[Any, str]:
        """Which of some finite values this detector refuses, and what it needs instead."""
        return False, ""

    def check(self, values: Floats) -> None:
        """Raise the error for the first value that this detector refuses, if there is one."""
        refused, needed = self.rejects(values)
        if refused is not False and refused.any():
            row = int(refused.argmax())
            raise InputError(
                f"the value at position {row} is {values[row]:g}, and {needed}; "
                "correct it, or mark it as missing"
            )

    def __repr__(self) -> str:
        options = (
            f"{name}={value!r}" for name, value in self.settings.items() if value is not None
        )
        return f"{type(self).__name__}({', '.join(options)})"

    def _check_apart(self, huge: int) -> None:
        """Refuse a stream of whole numbers whose differences a float would erase."""
        if huge != self._last_huge and float(huge) == float(self._last_huge):
            raise InputError(
                f"whole numbers near {huge:.3g} differ by too little for a float to tell them "
                "apart; subtract a base from all of them"
            )
        self._last_huge = huge

    def _values(self, xs: object) -> Floats:
        """What the user gave as an array: flat, or of rows."""
        return as_values(xs) if self._width is None else as_rows(xs, self._width)

    def _prepare(self, values: Floats) -> tuple[Floats, Floats | None]:
        """Check the values, and only then turn them into the engine's values and weights."""
        self.check(values)
        return values, None

    def _feed(self, values: Floats, weights: Floats | None, progress: Progress) -> list[Alarm]:
        alarms = []
        with reporting(progress):
            for position, stop in chunks(len(values), self._engine.work_per_value):
                while position < stop:
                    position, alarm = self._engine.feed(values, weights, position, stop)
                    if alarm is not None:
                        alarms.append(alarm)
        return alarms

    def _state(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        return dict(self.settings), dict(self._engine.arrays)

    @classmethod
    def _from_state(cls, header: Mapping[str, Any], arrays: dict[str, Floats]) -> Self:
        detector = cls(**header)
        if not detector._restore(arrays):
            raise ValueError("the arrays do not fit the detector")
        return detector

    def _restore(self, arrays: dict[str, Floats]) -> bool:
        return arrays.keys() == self._engine.arrays.keys() and self._engine.restore(arrays)


def check_arl0(arl0: object) -> float:
    """Return the mean number of values between false alarms, if it can be delivered."""
    return check_number("arl0", arl0, least=LEAST_ARL0, most=MOST_ARL0)


def check_threshold(threshold: object) -> float:
    """Return a raw threshold. Infinity never alarms, which is a way to follow the statistic."""
    return check_limit("threshold", threshold)


def check_seed(rng: object) -> int:
    """Return the whole number that seeds the breaking of ties."""
    return check_count("rng", rng, most=MOST_SEED)
