"""Intervals for rates, their ratio, and the count to come. Clusters count as fewer events."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

from scipy.special import betainc, betaincinv, gammaincinv

TAILS = (0.025, 0.975)


class Stretch(NamedTuple):
    """A count, the length of time that it took, and its variance over its mean."""

    events: float
    length: float
    dispersion: float = 1.0

    @property
    def rate(self) -> float:
        return self.events / self.length if self.length else math.nan

    @property
    def effective(self) -> float:
        return self.events / self.dispersion

    def rate_interval(self) -> tuple[float, float]:
        scale = self.dispersion / self.length if self.length else math.nan
        low = gammaincinv(self.effective, TAILS[0]) if self.events else 0.0
        return scale * float(low), scale * float(gammaincinv(self.effective + 1, TAILS[1]))

    def count_interval(self, horizon: float) -> tuple[float, float]:
        """For the count in the next `horizon`: the negative binomial that Jeffreys' prior gives."""
        size, chance = self.effective + 0.5, self.length / (self.length + horizon)
        # By Markov's inequality the upper limit is below this.
        counts = range(int(size * horizon / self.length / TAILS[0]) + 2)
        low, high = (
            bisect_left(counts, tail, key=lambda count: betainc(size, count + 1, chance))
            for tail in TAILS
        )
        return self.dispersion * low, self.dispersion * high


def ratio_interval(before: Stretch, after: Stretch) -> tuple[float, float]:
    """For the later rate over the earlier, exact for Poisson counts."""
    first, second = before.effective, after.effective
    low = float(betaincinv(second, first + 1, TAILS[0])) if second else 0.0
    high = float(betaincinv(second + 1, first, TAILS[1])) if first else 1.0
    scale = before.length / after.length if after.length else math.nan
    return scale * low / (1 - low), scale * high / (1 - high) if high < 1 else math.inf


def difference_interval(before: Stretch, after: Stretch) -> tuple[float, float]:
    """For the later rate less the earlier, from the margins of the two rates' intervals."""
    (low, high), (least, most) = before.rate_interval(), after.rate_interval()
    difference = after.rate - before.rate
    return (
        difference - math.hypot(after.rate - least, high - before.rate),
        difference + math.hypot(most - after.rate, before.rate - low),
    )


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """The number of events to expect in the next `horizon`, with its 95% interval.

    `estimate` and `interval` use the last regime only. `whole_history` ignores the changes.
    """

    horizon: float
    estimate: float
    interval: tuple[float, float]
    whole_history: float
    whole_history_interval: tuple[float, float]

    def __float__(self) -> float:
        return self.estimate
