"""Could events that set each other off explain the changes away?

Clusters that outlast a block escape the measured dispersion. So the changes also have to stand out
against Hawkes processes, which both sides of the comparison are free to use.
"""

import math

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.fastmath import decay
from shiftpoint.core.jit import kernel
from shiftpoint.core.progress import chunks
from shiftpoint.events.cells import Cells

BRANCHING = (0.2, 0.4, 0.6, 0.8)
"""The share of events that others set off. Nearer to 1, a cluster could imitate any change."""

QUICKEST = -3
"""The shortest mean delay is 2 to this power, in mean gaps."""

SLOWEST = 16
"""Delays may be up to this many times shorter than the window. Slower movement is signal."""

FLUSH_EVERY = 16
"""Intensities are multiplied, which is cheaper than a logarithm each. So many cannot overflow."""


def clustering_advantage(cells: Cells, regimes: Cells) -> float:
    """Twice the log Bayes factor for "Poisson or Hawkes, as likely" against "Poisson"."""
    octaves = np.arange(QUICKEST, int(math.log2(max(cells.n / SLOWEST, 1))) + 1)
    gains = hawkes_gains(cells, regimes, 2.0**octaves * cells.ends[-1] / cells.n)
    clustered = np.logaddexp.reduce(gains, axis=None) - math.log(gains.size)
    return 2 * float(np.logaddexp(0.0, clustered) - math.log(2))


def hawkes_gains(cells: Cells, regimes: Cells, delays: Floats) -> Floats:
    """The log-likelihood beyond Poisson's, for each of `BRANCHING` (rows) and of the mean delays.

    Each regime's mean rate is taken from its count. The excitement starts at the overall rate.
    """
    spans = np.diff(cells.counts.searchsorted(regimes.counts))
    mean_gaps = np.repeat(np.diff(regimes.ends) / np.maximum(np.diff(regimes.counts), 1), spans)
    shares, overall = np.array(BRANCHING), cells.counts[-1] / cells.ends[-1]
    excitement, gains = np.full(len(delays), overall), np.zeros((len(shares), len(delays)))
    gaps, sizes = np.diff(cells.ends), np.diff(cells.counts)
    for start, stop in chunks(cells.n, gains.size):
        part = slice(start, stop)
        _excite(gaps[part], sizes[part], mean_gaps[part], 1 / delays, shares, excitement, gains)
    # What was inherited at the start, less what is still to come at the end.
    gains -= np.outer(shares, (overall - excitement) * delays)
    return gains


@kernel
def _excite(
    gaps: Floats,
    sizes: Floats,
    mean_gaps: Floats,
    speeds: Floats,
    shares: Floats,
    excitement: Floats,
    gains: Floats,
) -> None:
    """Add the logarithm of each event's intensity, as a multiple of its segment's rate."""
    products = np.ones_like(gains)
    for cell in range(len(gaps)):
        gap, size, mean_gap = gaps[cell], sizes[cell], mean_gaps[cell]
        for j in range(len(speeds)):
            excitement[j] *= decay(-gap * speeds[j])
        for k in range(len(shares)):
            own, inherited = 1.0 - shares[k], shares[k] * mean_gap
            if size == 1.0:
                for j in range(len(speeds)):
                    products[k, j] *= own + inherited * excitement[j]
            else:
                for j in range(len(speeds)):
                    gains[k, j] += size * math.log(own + inherited * excitement[j])
            if cell % FLUSH_EVERY == 0 or cell == len(gaps) - 1:
                for j in range(len(speeds)):
                    gains[k, j] += math.log(products[k, j])
                    products[k, j] = 1.0
        for j in range(len(speeds)):
            excitement[j] += size * speeds[j]
