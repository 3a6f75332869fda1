"""From a prediction for each window to the few moments at which the state switches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import check_count
from shiftpoint.online.alarm import Alarm
from shiftpoint.topology.states.runs import State

# A streak: the state reported, the one that challenges it, its wins in a row, and the first's row.
REPORTED, CHALLENGER, WINS, BEGAN = range(4)

UNKNOWN = -1


@dataclass(frozen=True, kw_only=True)
class StateAlarm(Alarm):
    """A switch of the predicted state.

    Attributes
    ----------
    index, change_index
        The last row of the window that confirmed the switch, and of the first that predicted it.
    before, after
        The two states. `direction` is "rise" if the new one is later in the predictor's `states`.
    scores, statistic
        Each state's score in the confirming window, and the new state's.
    """

    kind: Any = "state"
    before: Any
    after: Any
    scores: dict[State, float]

    def sentence(self, began: str, raised: str) -> str:
        old, new = text.printable(self.before), text.printable(self.after)
        return f"from state {old} to {new} {began} (score {self.statistic:.2f}); alarm {raised}"


def new_streak() -> Floats:
    return np.array([UNKNOWN, UNKNOWN, 0.0, 0.0])


def check_patience(patience: int | None, window: int, stride: int) -> int:
    """By default half a window, so that a switch rests on rows that are half new."""
    if patience is None:
        return max(1, window // (2 * stride))
    return check_count("patience", patience, least=1)


def follow(
    streak: Floats, scores: Floats, rows: Ints, states: Sequence[State], patience: int
) -> Iterator[StateAlarm]:
    """Move the streak on through the windows that end at `rows` and have scores."""
    reported, challenger, wins, began = map(int, streak)
    known = ~np.isnan(scores[:, 0])
    scores, rows = scores[known], rows[known]
    for k, (row, winner) in enumerate(
        zip(rows.tolist(), scores.argmax(axis=1).tolist(), strict=True)
    ):
        if winner != challenger:
            challenger, wins, began = winner, 0, row
        wins += 1
        if reported == UNKNOWN:
            reported = winner
        elif winner != reported and wins >= patience:
            yield StateAlarm(
                index=row,
                change_index=began,
                direction="rise" if winner > reported else "fall",
                before=states[reported],
                after=states[winner],
                statistic=scores.item(k, winner),
                known_at=row,
                scores=dict(zip(states, scores[k].tolist(), strict=True)),
            )
            reported = winner
    streak[:] = reported, challenger, wins, began
