"""The gain of each split, and how often an unchanged series has as large a one."""

from typing import Literal, NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.memory import split_inflation
from shiftpoint.core.progress import chunks
from shiftpoint.effects.single.families import Family, Normal, Random, sides

Side = Literal["both", "rise", "fall"]

SIGNS = {"both": 0, "rise": 1, "fall": -1}

MOST_BLOCKS = 1000
"""A longer series is tested in this many blocks, so that the simulation does not grow with it."""

VALUE_STEPS = 200
"""The work of one simulated value, in the steps of `chunks`; generous, to stay in the cache."""

ROUNDING = 1e-10
"""Statistics that differ by less than this share are tied, as they often are on counts."""


class Search(NamedTuple):
    """Which steps count."""

    side: Side
    min_size: int

    def gains(self, family: Family, values: Floats, exposures: Floats) -> Floats:
        """For each split along the last axis, the fall in deviance; -inf if a side is too short."""
        s, e = sides(values), sides(exposures)
        rate = s[..., :1].sum(axis=0) / e[..., :1].sum(axis=0)
        gains = family.deviance(s[0], e[0], rate) + family.deviance(s[1], e[1], rate)
        if sign := SIGNS[self.side]:
            gains *= sign * (s[1] / e[1] - s[0] / e[0]) > 0
        gains[..., : self.min_size - 1] = gains[
            ..., gains.shape[-1] - self.min_size + 1 :
        ] = -np.inf
        return gains


def pvalue(family: Family, search: Search, independent: bool, count: int, rng: Random) -> float:
    """Against simulated series if `independent`, and else against shuffles of the data.

    Shuffles keep any overdispersion or heavy tail. They lose the autocorrelation, so the observed
    gain is first cut down to what it would be worth without.
    """
    n = len(family.values)
    blocks = min(n, MOST_BLOCKS)
    starts = np.arange(blocks) * n // blocks
    values, exposures = (
        np.add.reduceat(each, starts) for each in (family.values, family.exposures)
    )
    search = search._replace(min_size=max(search.min_size * blocks // n, 1))
    gains = search.gains(family, values, exposures)
    if (observed := gains.max()) <= 0:
        return 1.0
    total = family.deviance(values, exposures, family.rate).sum()
    if not independent:
        # With the dispersion unknown, the log-likelihood ratio goes as -log(1 - gain / total).
        factor = split_inflation(values / exposures, int(gains.argmax()) + 1)
        observed = total * (1 - max(1 - observed / total, 0) ** (1 / factor))
    reached = 0
    for first, stop in chunks(count, blocks * VALUE_STEPS):
        if independent:
            null, beside = family.simulate(rng, exposures, stop - first), exposures
            if isinstance(family, Normal):  # the variance is unknown, so take the data's
                null -= exposures * null.sum(axis=1, keepdims=True) / n
                null *= np.sqrt(total / family.deviance(null, beside, 0).sum(axis=1, keepdims=True))
        else:
            order = rng.permuted(np.tile(np.arange(blocks), (stop - first, 1)), axis=1)
            null, beside = values[order], exposures[order] if np.ptp(exposures) else exposures
        strongest = search.gains(family, null, beside).max(axis=1)
        reached += int((strongest >= observed * (1 - ROUNDING)).sum())
    return (1 + reached) / (count + 1)
