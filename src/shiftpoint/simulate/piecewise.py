"""Series whose level moves in steps."""

import math
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
lazy from scipy.signal import lfilter

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_choice, check_count, check_list, check_number
from shiftpoint.core.progress import chunks
from shiftpoint.core.seeds import Seed, generator

type Noise = Literal["normal", "t3", "poisson"]

LONGEST = 100_000_000
"""800 MB of values."""

LARGEST, LARGEST_COUNT = 1e300, 1e15
"""Of a deviation, so that no draw overflows; and of a mean count, so that every draw is exact."""

WORK_PER_DRAW = 20

DEFAULT_STEP = 3.0
"""In noise deviations: plain to the eye, but not in every single value."""


def steps(
    n: int = 300,
    *,
    changes: Sequence[int] | None = None,
    levels: Sequence[float] | None = None,
    noise: Noise = "normal",
    sigma: float = 1.0,
    autocorrelation: float = 0.0,
    rng: Seed = 0,
) -> Floats:
    """Draw `n` values around a level that steps at known places.

    Parameters
    ----------
    changes
        The first index of each new level. By default the levels get equal shares of the series.
    levels
        One more than there are changes. By default they alternate between 0 and `3 * sigma`, and
        without `changes` there are three.
    noise
        "normal", "t3" (heavy tails) or "poisson" (counts whose means are the levels).
    sigma
        The standard deviation of normal or t3 noise.
    autocorrelation
        Between successive values of normal or t3 noise, which is then autoregressive.

    Examples
    --------
    >>> steps(6, changes=[4], levels=[10, 20], sigma=0)
    array([10., 10., 10., 10., 20., 20.])
    """
    n = check_length(n)
    check_choice("noise", noise, get_args(Noise.__value__))
    sigma = check_number("sigma", sigma, least=0, most=LARGEST)
    if abs(check_number("autocorrelation", autocorrelation)) >= 1:
        raise InputError(f"autocorrelation must be between -1 and 1; got {autocorrelation!r}")
    levels = None if levels is None else check_list("levels", levels)
    lengths = _lengths(n, changes, 3 if levels is None else len(levels))
    if levels is None:
        levels = [DEFAULT_STEP * sigma * (k % 2) for k in range(len(lengths))]
    if len(levels) != len(lengths):
        raise InputError(
            f"{len(lengths) - 1} changes need {len(lengths)} levels; got {len(levels)}"
        )
    signal = np.repeat([check_number("a level", level) for level in levels], lengths)
    random = generator(rng)
    if noise == "poisson":
        if signal.min() < 0 or autocorrelation:
            raise InputError("Poisson noise needs levels of at least 0, and no autocorrelation")
        check_number("a level of Poisson noise", signal.max(), most=LARGEST_COUNT)
        for start, stop in chunks(n, WORK_PER_DRAW):
            signal[start:stop] = random.poisson(signal[start:stop])
        return signal
    latest = None
    for start, stop in chunks(n, WORK_PER_DRAW):
        size = stop - start
        shocks = (
            random.standard_t(3, size) / math.sqrt(3) if noise == "t3" else random.normal(size=size)
        )
        errors = _autoregress(shocks, autocorrelation, latest)
        signal[start:stop] += sigma * errors
        latest = errors[-1]
    return signal


def check_length(n: int) -> int:
    """Return the number of values to draw, if it is within the limit."""
    if check_count("n", n, least=1) > LONGEST:
        raise InputError(f"n={n:,} is more than the limit of {LONGEST:,}; draw it in parts")
    return int(n)


def _lengths(n: int, changes: Sequence[int] | None, shares: int) -> Ints:
    if changes is None:
        changes = [n * k // shares for k in range(1, shares)]
    places = [check_count("a change", change) for change in check_list("changes", changes)]
    lengths = np.diff([0, *places, n])
    if (lengths <= 0).any():
        raise InputError(f"changes must ascend between 1 and n - 1 = {n - 1}; got {changes!r:.60}")
    return lengths


def _autoregress(shocks: Floats, phi: float, latest: float | None) -> Floats:
    """A stationary AR(1) series with the variance of the shocks, which goes on from `latest`."""
    if phi == 0:
        return shocks
    first, fresh = shocks[0], math.sqrt(1 - phi**2)
    shocks *= fresh
    shocks[0] = first if latest is None else shocks[0] + phi * latest
    return np.asarray(lfilter([1.0], [1.0, -phi], shocks))
