"""Comparing and copying the user's trains of events."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_positive
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.events.resampling import resample
from shiftpoint.events.timeline import MOST_EVENTS, Events, as_events
from shiftpoint.events.trains.indices import Similarity

ORDINARY = 1e100
"""Larger times take the full checks."""


class _Train(NamedTuple):
    clock: Floats
    length: float
    duration: Callable[[str, object], float] = check_positive
    notes: tuple[str, ...] = ()


def similarity(
    x: object, y: object, *, start: object = 0, end: object = None, bandwidth: object = None
) -> Similarity:
    """Measure how alike two trains of events are, by five indices, in linear time.

    Parameters
    ----------
    x, y
        Event times, as for `detect`. Exceedances bring their own windows, laid start to start.
    start, end
        The window of both; dates need a `start`. By default it ends with the last event of either.
    bandwidth
        The distance at which events count as near. By default the mean gap.

    Examples
    --------
    >>> found = similarity([1, 3, 7], [1, 4, 6.5, 9], end=10, bandwidth=2)
    >>> round(found.synchrony, 3), round(found.interval, 3), round(found.score("filter"), 3)
    (0.577, 0.696, 0.796)
    """
    first, second = _train(x, start, end), _train(y, start, end)
    length = max(first.length, second.length)
    if bandwidth is None:
        width = 2 * length / max(len(first.clock) + len(second.clock), 1)
    else:
        width = first.duration("bandwidth", bandwidth)
    notes = tuple(dict.fromkeys(first.notes + second.notes))
    return Similarity(x=first.clock, y=second.clock, length=length, bandwidth=width, notes=notes)


def bootstrap(
    times: object,
    *,
    start: object = 0,
    end: object = None,
    length: object = None,
    block: object = None,
    rng: Seed = 0,
) -> Floats:
    """Draw a new train from blocks of the events, which keeps their rate and short clusters.

    Parameters
    ----------
    times, start, end
        As for `similarity`.
    length
        Of the new train, which counts from 0 in the unit of the rates. By default the window's.
    block
        The length of a block. By default the window over the square root of the number of events.

    References
    ----------
    Braun and Kulperger (1998), "A bootstrap for point processes".

    Examples
    --------
    >>> len(bootstrap(range(1, 101), length=1000))
    1000
    """
    events = _train(times, start, end)
    span = events.length if length is None else events.duration("length", length)
    size = None if block is None else events.duration("block", block)
    if size is not None and size > events.length:
        raise InputError(f"block must be at most the window's {events.length:g}; got {block!r}")
    if max(len(events.clock) / events.length, 1 / (size or np.inf)) * span > MOST_EVENTS:
        raise InputError(f"that takes over {MOST_EVENTS:,} events or blocks; shorten length")
    return resample(events.clock, events.length, span, generator(rng), size)


def _train(times: object, start: object, end: object) -> _Train:
    # Numbers that are in order and inside the window need none of the slower checks.
    if type(times) is np.ndarray and times.dtype == float and times.ndim == 1 and len(times):
        last = times.item(-1) if end is None else end
        if isinstance(start, int | float) and isinstance(last, int | float):
            inside = -ORDINARY < start < times.item(0) and times.item(-1) <= last < ORDINARY
            if inside and (times[1:] >= times[:-1]).all():
                return _Train(times - start, float(last - start))
    events = times if isinstance(times, Events) else as_events(times, start, end)
    return _Train(events.clock, events.length, events.axis.duration, events.notes)
