"""Daily counts that come in waves."""

from collections.abc import Sequence

import numpy as np

from shiftpoint.core.arrays import Ints
from shiftpoint.core.errors import check_list, check_number, check_positive
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.simulate.piecewise import LARGEST_COUNT, check_length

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
    days, width = np.arange(check_length(n)), check_positive("width", width)
    height = check_number("height", height, least=0, most=LARGEST_COUNT)
    means = np.full(len(days), check_number("baseline", baseline, least=0, most=LARGEST_COUNT))
    for peak in check_list("peaks", peaks):
        with np.errstate(over="ignore"):  # far from a peak the bell is 0
            means += height * np.exp(-(((days - check_number("a peak", peak)) / width) ** 2) / 2)
    chances = SIZE / (SIZE + means * WEEKDAYS[days % len(WEEKDAYS)])
    return np.asarray(generator(rng).negative_binomial(SIZE, chances))
