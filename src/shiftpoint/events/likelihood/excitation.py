"""Could events that set each other off explain the changes away?

Clusters that outlast a block escape the measured dispersion. So the changes also have to stand out
against Hawkes processes, which both sides of the comparison are free to use.
"""

import math

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.jit import kernel
from shiftpoint.core.progress import checkpoint
from shiftpoint.events.cells import Cells

BRANCHING = (0.0, 0.2, 0.4, 0.6, 0.8)
"""The share of events that others set off. Nearer to 1, a cluster could imitate any change."""

QUICKEST = -3
"""The shortest mean delay is 2 to this power, in mean gaps."""

SLOWEST = 16
"""Delays may be up to this many times shorter than the window. Slower movement is signal."""

FLUSH = 1e100
"""Intensities are multiplied, which is cheaper than a logarithm each, until they get this far."""


def clustering_advantage(cells: Cells, changes: Ints) -> float:
    """Twice the log Bayes factor for "Poisson or Hawkes, as likely" against "Poisson"."""
    bounds = np.concatenate(([0], changes, [cells.n]))
    # In units of the mean gap between events, intensities are near 1.
    gaps, sizes = np.diff(cells.ends) * (cells.counts[-1] / cells.ends[-1]), np.diff(cells.counts)
    octaves = range(QUICKEST, int(math.log2(max(cells.n / SLOWEST, 1))) + 1)
    scores = np.empty((len(octaves), len(BRANCHING)))
    for row, octave in enumerate(octaves):
        delay = 2.0**octave * cells.counts[-1] / cells.n
        scores[row] = _log_likelihoods(gaps, sizes, bounds, delay, np.array(BRANCHING))
        checkpoint(row / len(octaves))
    gains = scores[:, 1:] - scores[:, :1]
    clustered = np.logaddexp.reduce(gains, axis=None) - math.log(gains.size)
    return 2 * float(np.logaddexp(0.0, clustered) - math.log(2))


@kernel
def _log_likelihoods(
    gaps: Floats, sizes: Floats, bounds: Ints, delay: float, branching: Floats
) -> Floats:
    """For each branching ratio, with each segment's mean rate taken from its count."""
    totals, products = np.zeros(len(branching)), np.ones(len(branching))
    excitement, spent = 1.0, 0.0
    for segment in range(len(bounds) - 1):
        start, stop = bounds[segment], bounds[segment + 1]
        count = sizes[start:stop].sum()
        rate = count / gaps[start:stop].sum()
        totals -= (1.0 - branching) * count
        for cell in range(start, stop):
            faded = excitement * math.exp(-gaps[cell] / delay)
            spent += (excitement - faded) * delay
            for j in range(len(branching)):
                intensity = rate + branching[j] * (faded - rate)
                if sizes[cell] == 1.0 and 1 / FLUSH < products[j] < FLUSH:
                    products[j] *= intensity
                else:
                    totals[j] += math.log(products[j]) + sizes[cell] * math.log(intensity)
                    products[j] = 1.0
            excitement = faded + sizes[cell] / delay
    result: Floats = totals + np.log(products) - branching * spent
    return result
