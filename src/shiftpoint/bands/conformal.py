"""From the scores of curves that are like the next one, to a limit and to p-values."""

import math
from typing import Any

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError

SLACK = 1e-9
"""Keeps a product such as 0.6 * 5 from being rounded past its whole number."""


def check_level(level: Any) -> float:
    """Return the coverage as a float strictly between 0 and 1."""
    if not isinstance(level, float | np.floating) or not 0 < level < 1:
        raise InputError(f"level must be a share between 0 and 1, such as 0.9; got {level!r:.60}")
    return float(level)


def check_enough(level: float, n: int, *, halved: bool = False) -> None:
    """Refuse too few curves. If they are `halved`, only the larger half calibrates."""
    scored = math.ceil((level - SLACK) / (1 - level))
    if n < (needed := max(2 * scored - 1, 4) if halved else max(scored, 2)):
        raise InputError(
            f"a band at the level {level:.10g} needs at least {needed:,} curves; got "
            f"{text.count(n, 'curve')}. Give more curves, or lower the level"
        )


def limit(scores: Floats, level: float) -> float:
    """The one of the sorted scores that a new score stays within with the chance `level`."""
    return float(scores[max(math.ceil(level * (len(scores) + 1) - SLACK), 1) - 1])


def pvalues(scores: Floats, new: Floats | float) -> Floats:
    """For each new score, the share of the sorted scores and itself that are at least as large."""
    return np.asarray((len(scores) + 1 - np.searchsorted(scores, new)) / (len(scores) + 1))
