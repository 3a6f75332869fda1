"""The twelve change-point models by name."""

from collections.abc import Mapping

import numpy as np
lazy from scipy.special import digamma

from shiftpoint.core.arrays import Floats
from shiftpoint.online.statistics import moments, ranks
from shiftpoint.online.statistics.moments import push_moments
from shiftpoint.online.statistics.ranks import push_ranks
from shiftpoint.online.statistics.window import RANKS, Statistic


def _bartlett_terms(sizes: Floats) -> Floats:
    return 1 / (sizes - 1)


def _glr_terms(sizes: Floats) -> Floats:
    """Bartlett's correction, to second order."""
    return 1 + 11 / 12 / sizes + 1 / sizes**2


def _exact_glr_terms(sizes: Floats) -> Floats:
    """With these the statistic's mean is exactly 2."""
    return np.asarray(-sizes * (np.log(2 / sizes) + digamma((sizes - 1) / 2)) / 2)


def _exact_rate_terms(sizes: Floats) -> Floats:
    """With these the statistic's mean is exactly 1."""
    return np.asarray(2 * sizes * (np.log(sizes) - digamma(sizes)))


def _are_ranks(work: Floats, t: int) -> bool:
    return np.array_equal(np.sort(work[RANKS, :t]), np.arange(1, t + 1))


STATISTICS: Mapping[str, Statistic] = {
    "student": Statistic(push_moments, moments.student, "square"),
    "bartlett": Statistic(push_moments, moments.bartlett, sees="spread", terms=_bartlett_terms),
    "glr": Statistic(push_moments, moments.normal_ratio, sees="both", terms=_glr_terms),
    "glr_adjusted": Statistic(
        push_moments, moments.normal_ratio, sees="both", terms=_exact_glr_terms
    ),
    "exponential": Statistic(push_moments, moments.rate_ratio, data="positive"),
    "exponential_adjusted": Statistic(
        push_moments, moments.rate_ratio, data="positive", terms=_exact_rate_terms
    ),
    "fet": Statistic(push_moments, moments.fisher, "tail", data="binary"),
    "mann_whitney": Statistic(push_ranks, ranks.mann_whitney, "square", steps=True),
    "mood": Statistic(push_ranks, ranks.mood, "square", sees="spread", doubt=1.0),
    "lepage": Statistic(push_ranks, ranks.lepage, sees="both", steps=True),
    "cvm": Statistic(ranks.push_cramer, ranks.cramer, sees="both", steps=True),
    "ks": Statistic(
        ranks.push_smirnov, ranks.smirnov, "square", sees="both", steps=True, is_sound=_are_ranks
    ),
}
