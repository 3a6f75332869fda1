"""The predicted states of one run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.result import Result
from shiftpoint.topology.extraction import stamps, time_axis
from shiftpoint.topology.states.runs import UNLABELLED, Run, State, as_state
from shiftpoint.topology.states.switches import StateAlarm
lazy from shiftpoint.draw.states import draw_states


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class States(Result):
    """For each window, the state that is predicted `horizon` rows after its last.

    Attributes
    ----------
    rows
        The last row of each window.
    states, scores
        The states that the predictor knows, and each window's score for each. The scores add up to
        1, but are not frequencies. They are NaN where there is no prediction.
    switches
        The alarms that a `StateMonitor` would raise on these rows. `len` counts them.
    """

    finding = "switched"

    rows: Ints
    states: tuple[State, ...]
    scores: Floats
    switches: tuple[StateAlarm, ...]
    series: Run

    def __len__(self) -> int:
        return len(self.switches)

    @cached_property
    def predicted(self) -> list[State | None]:
        """The state with the highest score in each window."""
        choices = [*self.states, None]
        return [choices[number] for number in self._numbers.tolist()]

    @property
    def latest(self) -> str:
        """The last prediction, in words."""
        if not len(known := np.flatnonzero(self._numbers != UNLABELLED)):
            return "no window has enough values for a prediction"
        last, ahead = known[-1], text.count(self.settings["horizon"], "row")
        return (
            f"{self.series.phrase(int(self.rows[last]))}, the state {ahead} ahead is "
            f"{text.printable(self.predicted[last])} (score {self.scores[last].max():.2f})"
        )

    def lines(self) -> Iterator[str]:
        yield self._headline()
        for switch in self.switches:
            began, raised = map(self.series.phrase, (switch.change_index, switch.index))
            yield f"  {switch.sentence(began, raised)}"
        yield f"  {self.latest}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        scores = {
            f"score_{state}": each
            for state, each in zip(self.states, self.scores.T.tolist(), strict=True)
        }
        return stamps(self.series, self.rows) | {"state": self.predicted} | scores

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the channels over bands of the true state, and a strip of the predicted one."""
        series, number = self.series, {state: k for k, state in enumerate(self.states)}
        truth = [number.get(as_state(label), UNLABELLED) for label in series.labels or ()]
        # A prediction is drawn at the rows that it is about, until the next one.
        window = np.searchsorted(
            self.rows + self.settings["horizon"], np.arange(len(series)), "right"
        )
        return draw_states(
            ax,
            *time_axis(series, np.arange(len(series))),
            channels=series.values,
            truth=np.array(truth, dtype=np.int64),
            predicted=np.append(UNLABELLED, self._numbers)[window],
            states=list(map(str, self.states)),
            title=self._headline(),
        )

    @cached_property
    def _numbers(self) -> Ints:
        return np.where(np.isnan(self.scores[:, 0]), UNLABELLED, self.scores.argmax(axis=1))

    def _headline(self) -> str:
        count = len(self.switches)
        switches = {0: "no switch", 1: "1 switch"}.get(count, f"{count:,} switches")
        return f"{switches} of the predicted state in {text.count(len(self.rows), 'window')}"

    def _findings(self) -> Mapping[str, Any]:
        return {"states": self.states, "switches": self.switches, "windows": self.table()}
