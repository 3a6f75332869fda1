"""Event times whose rate moves in steps."""

from collections.abc import Sequence

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_list, check_number, check_positive
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.simulate.piecewise import LONGEST

BURN_IN = 50.0
"""Lifetimes of a cluster before time 0, after which the start no longer shows."""

type Rates = float | Sequence[float]


def poisson_process(
    rates: Rates = 1.0,
    end: float = 100.0,
    *,
    changes: Sequence[float] | None = None,
    resolution: float | None = None,
    rng: Seed = 0,
) -> Floats:
    """Draw independent events in (0, `end`], in order.

    Parameters
    ----------
    rates
        Events per unit of time: one rate, or one more than there are changes.
    changes
        The times at which the rate steps. By default the rates get equal shares of the time.
    resolution
        Round the times up to multiples of this, as a record of dates does.

    Examples
    --------
    >>> poisson_process([0, 2], 10, changes=[8], resolution=1)
    array([ 9., 10.])
    """
    return hawkes(rates, end, changes=changes, branching=0.0, resolution=resolution, rng=rng)


def hawkes(
    rates: Rates = 1.0,
    end: float = 100.0,
    *,
    changes: Sequence[float] | None = None,
    branching: float = 0.5,
    decay: float = 1.0,
    resolution: float | None = None,
    rng: Seed = 0,
) -> Floats:
    """Draw clustered events in (0, `end`], in order: each may set off others.

    Over long stretches the count's variance is 1 / (1 - `branching`)^2 times its mean.

    Parameters
    ----------
    rates, changes, resolution
        As for `poisson_process`. The rates are the mean rates, with the events that were set off.
    branching
        The mean number of events that each sets off, from 0 to under 1.
    decay
        One over their mean delay.

    Examples
    --------
    >>> round(len(hawkes(3, 10_000)), -3)
    30000
    """
    if check_number("branching", branching, least=0) >= 1:
        raise InputError(f"branching must be under 1, or the events never stop; got {branching!r}")
    decay, random = check_positive("decay", decay), generator(rng)
    means, bounds = _pieces(rates, check_positive("end", end), changes)
    if branching:
        bounds[0] = -BURN_IN / (decay * (1 - branching))
    lengths = np.diff(bounds)
    if (expected := float(means @ lengths)) > LONGEST:
        raise InputError(
            f"that takes about {expected:,.0f} events, and the limit is {LONGEST:,}; "
            "lower the rates or the end"
        )
    counts = random.poisson((1 - branching) * means * lengths)
    offsets = np.repeat(lengths, counts) * random.random(counts.sum())
    generations = [np.repeat(bounds[1:], counts) - offsets]
    while len(generations[-1]):
        parents = np.repeat(generations[-1], random.poisson(branching, len(generations[-1])))
        generations.append(parents + random.exponential(1 / decay, len(parents)))
    times = np.sort(np.concatenate(generations))
    times = times[times > 0]
    if resolution is not None:
        times = np.ceil(times / check_positive("resolution", resolution)) * resolution
    return times[times <= end]


def _pieces(rates: Rates, end: float, changes: Sequence[float] | None) -> tuple[Floats, Floats]:
    listed = rates if np.iterable(rates) else [rates]
    means = np.array([check_number("a rate", rate, least=0) for rate in listed])
    if changes is None:
        changes = np.linspace(0, end, len(means) + 1)[1:-1].tolist()
    changes = check_list("changes", changes)
    bounds = np.array([0.0, *(check_number("a change", each) for each in changes), end])
    if (np.diff(bounds) <= 0).any():
        raise InputError(f"changes must ascend between 0 and end = {end:g}; got {changes!r:.60}")
    if len(means) != len(changes) + 1:
        raise InputError(f"{len(changes)} changes need {len(changes) + 1} rates; got {len(means)}")
    return means, bounds
