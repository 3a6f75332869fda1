"""The coming state of a live stream."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.online.alarm import Alarm
from shiftpoint.topology.states.predictor import StatePredictor
from shiftpoint.topology.states.runs import State
from shiftpoint.topology.states.switches import (
    CHALLENGER,
    REPORTED,
    UNKNOWN,
    check_patience,
    follow,
    new_streak,
)
from shiftpoint.topology.stream import WindowEngine, WindowMonitor


class StateMonitor(WindowMonitor):
    """Read rows of channels, and raise a `StateAlarm` when the predicted state switches.

    A saved monitor holds the default classifier. One of your own is left out, and goes to
    `shiftpoint.load` as `model=`.

    Parameters
    ----------
    predictor
        A fitted `StatePredictor`.
    patience
        How many predictions in a row a new state must win. By default those of half a window.

    Examples
    --------
    >>> from shiftpoint.simulate import kuramoto, kuramoto_runs
    >>> data = kuramoto_runs(runs=10, channels=20)
    >>> predictor = StatePredictor(stride=5).fit(data.signal, data.labels, validate=False)
    >>> monitor = StateMonitor(predictor)
    >>> alarms = monitor.update_many(kuramoto(channels=20, coupling=2, rng=1).signal)
    >>> [alarm.after for alarm in alarms], monitor.state
    ([1, 2], 2)
    """

    def __init__(self, predictor: StatePredictor, *, patience: int | None = None) -> None:
        if not isinstance(predictor, StatePredictor):
            raise InputError(f"StateMonitor takes a fitted StatePredictor; got {predictor!r:.60}")
        predictor._check_fitted()
        # A copy, so that fitting the predictor again does not reach into a running monitor.
        self._predictor, self._width = copy.copy(predictor), len(predictor.channels)
        patience = check_patience(patience, predictor.recipe.rows, predictor.stride)
        super().__init__(
            _Streak(self._predictor, patience), predictor=self._predictor, patience=patience
        )

    @property
    def state(self) -> State | None:
        """The state now reported, or None before the first prediction."""
        number = int(self._engine.arrays["streak"][REPORTED])
        return None if number == UNKNOWN else self._predictor.states[number]

    @property
    def scores(self) -> dict[State, float]:
        """Each state's score in the latest prediction."""
        return dict(
            zip(self._predictor.states, self._engine.arrays["scores"].tolist(), strict=True)
        )

    @property
    def _model(self) -> Any:
        return self._predictor._model

    def _adopt(self, model: Any, trusted: Sequence[str]) -> None:
        self._predictor._adopt(model, trusted)

    def _state(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        header = {"predictor": self._predictor._header(), "patience": self.settings["patience"]}
        return header, self._engine.arrays | self._predictor._trees()

    @classmethod
    def _from_state(cls, header: Mapping[str, Any], arrays: dict[str, Floats]) -> Self:
        predictor = StatePredictor._from_state(header["predictor"], arrays)
        arrays.pop("trees", None)
        return super()._from_state({**header, "predictor": predictor}, arrays)


class _Streak(WindowEngine):
    def __init__(self, predictor: StatePredictor, patience: int) -> None:
        recipe, states = predictor.recipe, len(predictor.states)
        super().__init__(recipe, predictor.stride, len(predictor.channels), recipe.rows)
        self._predictor, self._patience = predictor, patience
        self.arrays |= {"streak": new_streak(), "scores": np.full(states, np.nan)}

    @property
    def statistic(self) -> float:
        """The highest score in the latest prediction."""
        return float(np.nan_to_num(self.arrays["scores"]).max())

    def judge(self, rows: Floats, windows: Floats, ends: Ints) -> Iterator[Alarm]:
        predictor = self._predictor
        scores = predictor.score(self.recipe.measure(windows).values, windows)
        if len(known := scores[~np.isnan(scores[:, 0])]):
            self.arrays["scores"][:] = known[-1]
        return follow(self.arrays["streak"], scores, ends, predictor.states, self._patience)

    def restore(self, arrays: dict[str, Floats]) -> bool:
        numbers = np.arange(UNKNOWN, len(self._predictor.states))
        return bool(
            super().restore(arrays)
            and np.isfinite(arrays["streak"]).all()
            and np.isin(arrays["streak"][[REPORTED, CHALLENGER]], numbers).all()
        )
