"""Normal scores of each value's rank among those before it, for its level and for its size.

With a random key to break ties and to fill the rank's cell, such scores are exactly independent and
standard normal, whatever the distribution of independent values.
"""

from shiftpoint.core.arrays import Floats
from shiftpoint.core.fastmath import normal_quantile
from shiftpoint.core.jit import op
from shiftpoint.online.statistics.ranks import is_above
from shiftpoint.online.statistics.window import FIRST, KEYS, SECOND, VALUES, accumulate, slide

KEY_PARTS = 1024.0
"""A key's leading bits break ties, its next ones fill the cell, and the rest do both for sizes."""


@op
def level_score(work: Floats, t: int, value: float, key: float, full: bool) -> float:
    """The score of a value, which is then appended."""
    values, keys = work[VALUES], work[KEYS]
    if full:
        t -= 1
        slide(values, t, 0.0)
        slide(keys, t, 0.0)
    below = 0
    for i in range(t):
        below += is_above(value, key, values[i], keys[i])
    values[t], keys[t] = value, key
    return _score(below, _later_bits(key), t)


@op
def push_scores(work: Floats, tables: Floats, t: int, value: float, key: float, full: bool) -> None:
    accumulate(work[FIRST], t, level_score(work, t, value, key, full), full)
    values, keys, below = work[VALUES], work[KEYS], 0
    for i in range(t - full):
        below += is_above(abs(value), abs(key - 0.5), abs(values[i]), abs(keys[i] - 0.5))
    accumulate(work[SECOND], t, _score(below, _later_bits(_later_bits(key)), t - full), full)


@op
def _score(below: int, filling: float, earlier: int) -> float:
    return normal_quantile((below + max(filling, 1e-9)) / (earlier + 1))


@op
def _later_bits(key: float) -> float:
    scaled = key * KEY_PARTS
    return scaled - int(scaled)
