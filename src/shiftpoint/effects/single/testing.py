"""The gain of each split, and how often an unchanged series has as large a one."""

import math
from typing import Literal, NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.jit import kernel, op
from shiftpoint.core.progress import chunks
from shiftpoint.effects.single.families import Binomial, Family, Normal, Random, sides

type Side = Literal["both", "rise", "fall"]

SIGNS = {"both": 0, "rise": 1, "fall": -1}

MOST_BLOCKS = 1000
"""A longer series is tested in this many blocks, so that the simulation does not grow with it."""

VALUE_STEPS = 100
"""The work of one simulated value, in the steps of `chunks`; generous, to stay in the cache."""

ROUNDING = 1e-10
"""Statistics that differ by less than this share are tied, as they often are on counts."""

type Rule = tuple[float, int, int]
"""The gain to reach, the sign of the steps that count, and the fewest values on a side."""

type Kind = tuple[bool, bool]
"""Whether the family is the normal, and whether the binomial."""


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


def pvalue(
    family: Family, search: Search, inflation: float | None, count: int, rng: Random
) -> float:
    """Against simulated series if there is no `inflation`, and else against shuffles of the data.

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
    if inflation:
        # The gain over what it leaves is a squared t statistic, and that is what memory inflates.
        observed *= total / (observed + inflation * max(total - observed, 0))
    rule = observed * (1 - ROUNDING), SIGNS[search.side], search.min_size
    kind = isinstance(family, Normal), isinstance(family, Binomial)
    reached = 0
    for first, stop in chunks(count, blocks * VALUE_STEPS):
        if inflation:
            keys = rng.random((stop - first, blocks))
            reached += _shuffles_reaching(values, exposures, keys, rule, kind)
            continue
        null = family.simulate(rng, exposures, stop - first)
        if isinstance(family, Normal):  # the variance is unknown, so take the data's
            null -= exposures * null.sum(axis=1, keepdims=True) / n
            null *= np.sqrt(total / family.deviance(null, exposures, 0).sum(axis=1, keepdims=True))
        reached += _series_reaching(null, exposures, rule, kind)
    return (1 + reached) / (count + 1)


def exposure_inflation(exposures: Floats, split: int, dispersion: float) -> float:
    """How much more the two rates differ by chance than those of shuffled rows do.

    What counts vary beyond their family is in their rates, so it weighs most where the exposure is
    largest. Shuffling spreads those rows evenly.
    """
    shares = exposures / exposures.sum()
    sums, squares = sides(shares)[:, split - 1], sides(shares**2)[:, split - 1]
    ratio = (squares / sums**2).sum() / (squares.sum() / sums).sum()
    return float(1 + max(ratio - 1, 0) * (1 - 1 / max(dispersion, 1)))


@kernel
def _series_reaching(series: Floats, exposures: Floats, rule: Rule, kind: Kind) -> int:
    reached = 0
    for values in series:
        reached += _reaches(values, exposures, values.sum(), exposures.sum(), rule, kind)
    return reached


@kernel
def _shuffles_reaching(
    values: Floats, exposures: Floats, keys: Floats, rule: Rule, kind: Kind
) -> int:
    """Each row of uniform `keys` gives one shuffle."""
    mixed, beside, reached = values.copy(), exposures.copy(), 0
    total, exposure = values.sum(), exposures.sum()
    for uniforms in keys:
        for row in range(len(values)):
            other = int(uniforms[row] * (row + 1))
            mixed[row], beside[row] = mixed[other], beside[other]
            mixed[other], beside[other] = values[row], exposures[row]
        reached += _reaches(mixed, beside, total, exposure, rule, kind)
    return reached


@op
def _reaches(
    values: Floats, exposures: Floats, total: float, exposure: float, rule: Rule, kind: Kind
) -> bool:
    """Whether any of `Search.gains` reaches the bar. Few splits need their logarithms taken."""
    (bar, sign, min_size), (normal, binomial) = rule, kind
    rate, s, e = total / exposure, 0.0, 0.0
    for row in range(len(values) - min_size):
        s, e = s + values[row], e + exposures[row]
        excess, rest = s - e * rate, exposure - e
        if row + 1 < min_size or sign * excess > 0:
            continue
        if normal:
            if excess**2 * exposure >= bar * e * rest:
                return True
            continue
        bound = _bound(e * rate, rest * rate, excess)
        if binomial:
            bound += _bound(e * (1 - rate), rest * (1 - rate), -excess)
        if bound < bar:
            continue
        gain = _gain(e * rate, rest * rate, excess)
        if binomial:
            gain += _gain(e * (1 - rate), rest * (1 - rate), -excess)
        if gain >= bar:
            return True
    return False


@op
def _gain(first: float, second: float, excess: float) -> float:
    """The deviance of two counts, of which one is `excess` above its mean and the other below."""
    gain = 0.0
    for mean, surplus in (first, excess), (second, -excess):
        gain -= surplus
        if mean + surplus > 0:
            gain += (mean + surplus) * math.log1p(surplus / mean)
    return 2 * gain


@op
def _bound(first: float, second: float, excess: float) -> float:
    """At least `_gain`: Pearson's statistic, with the smaller of each count and its mean."""
    one, other = first + min(excess, 0.0), second - max(excess, 0.0)
    return excess**2 * (one + other) / (one * other) if min(one, other) > 0 else math.inf
