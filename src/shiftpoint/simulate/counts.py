"""Daily counts that come in waves."""

from collections.abc import Sequence

import numpy as np

from shiftpoint.core.arrays import Ints
from shiftpoint.core.errors import check_list, check_number, check_positive
from shiftpoint.core.progress import chunks
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.simulate.piecewise import LARGEST_COUNT, WORK_PER_DRAW, check_length

WEEKDAYS = np.array([1.2, 1.3, 1.9, 1.2, 0.9, 0.36, 0.14])
"""Reports pile up in midweek and all but stop at the weekend."""

SIZE = 10
"""Of the negative binomial: a day strays from its mean by about a third."""


def outbreaks(
    n: int = 365,
    *,
    peaks: Sequence[float] = (100, 250),
    height: float = 500.0,
    width: float = 15.0,
    baseline: float = 20.0,
    rng: Seed = 0,
) -> Ints:
    """Draw overdispersed daily counts with a weekly pattern, and a bell-shaped wave at each peak.

    A wave rises `height` above the `baseline`, and has the standard deviation `width` in days.

    Examples
    --------
    >>> cases = outbreaks(peaks=[100])
    >>> bool(cases[85:115].mean() > 10 * cases[:30].mean())
    True
    """
    counts, width = np.empty(check_length(n), np.int64), check_positive("width", width)
    height = check_number("height", height, least=0, most=LARGEST_COUNT)
    baseline = check_number("baseline", baseline, least=0, most=LARGEST_COUNT)
    peaks = [check_number("a peak", peak) for peak in check_list("peaks", peaks)]
    random = generator(rng)
    for start, stop in chunks(n, WORK_PER_DRAW + len(peaks)):
        days = np.arange(start, stop)
        with np.errstate(over="ignore"):  # far from a peak its bell is 0
            bells = (height * np.exp(-(((days - peak) / width) ** 2) / 2) for peak in peaks)
            means = sum(bells, baseline) * WEEKDAYS[days % len(WEEKDAYS)]
        counts[start:stop] = random.negative_binomial(SIZE, SIZE / (SIZE + means))
    return counts
