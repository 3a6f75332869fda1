"""The kinds of noise that a change has to stand out against."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.offline.default.kalman import bank

MEMORIES = (0.25, 0.5, 0.7, 0.85, 0.95)
"""Autoregressive coefficients. The time scale 1 / (1 - phi) grows 1.5 to 3 times a step."""

SLOWEST = 16
"""Noise may wander on time scales up to n / 16. Slower movement is signal."""

TAILS = (2.0, 3.0, 4.5, 7.0)
"""Degrees of freedom of heavy-tailed shocks, close enough that even long series find a fit."""

ODDS_WITH_MEMORY = 1 / 2
ODDS_WITH_TAILS = 1 / 8
"""Prior odds of each change, beside those in other noise. Such noise imitates changes best, and at
these odds it raises false alarms no more often than a walk under noise does."""

LEAPING_WEIGHT = 3.0
"""Of a walk with heavy tails, beside another background. At 1 it gets false changes in 9%."""

PINK_WEIGHT = 1 / 3
"""Beside another background. A step in a short series looks like 1/f noise: more costs power."""


class Background(NamedTuple):
    """Within a segment, value = level + memory + white noise.

    The memory decays by `phi` each step. The level follows a slope if `line` is set. `white`,
    `memory`, `walk` and `bend` are the relative variances of the shocks to the value, the memory,
    the level and the slope. `tilt` is the variance of a slope too faint to be worth a line. The
    surprises are Student's t with `tail` degrees of freedom, or normal if that is 0.
    """

    white: float = 0.0
    memory: float = 0.0
    phi: float = 0.0
    walk: float = 0.0
    bend: float = 0.0
    tilt: float = 0.0
    tail: float = 0.0
    line: bool = False

    @property
    def wanders(self) -> bool:
        return bool(self.walk or self.bend)

    def __str__(self) -> str:
        if self.bend:
            return "a smooth curve with noise"
        if self.walk:
            steps = " with heavy-tailed steps" if self.tail else ""
            noise = " under noise" if self.white else ""
            return f"wanders like a random walk{steps}{noise}{', with a drift' * self.line}"
        noise = "autocorrelated noise" if self.memory else "independent noise"
        signal = "faint trend" if self.tilt else "steady trend" if self.line else "steady level"
        return f"{noise} about a {signal}"


WHITE_LEVEL = Background(white=1.0)
WHITE_LINE = Background(white=1.0, line=True)

PINK = Background(white=1.0, memory=3.5, phi=0.65, walk=0.2)
"""The spectrum nearest to 1/f, by Whittle's likelihood, over some hundreds of values."""


@dataclass(frozen=True, eq=False)
class Backgrounds:
    """Rival backgrounds with their prior weights. Those with a line come last."""

    rows: tuple[Background, ...]
    weights: tuple[float, ...] = (1.0,)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def table(self) -> Floats:
        """One row for each field of `Background`, one column for each background."""
        return np.array(self.rows, dtype=np.float64).T.copy()

    @cached_property
    def lanes(self) -> Floats:
        """The Kalman filters before their first value, to be copied."""
        return bank(self.table)

    @cached_property
    def heavy(self) -> Ints:
        """Which have heavy tails."""
        return np.flatnonzero(self.tails)

    @cached_property
    def terms(self) -> Floats:
        """Four rows for the score: the prior, the doubt, the tail and the tail's constant."""
        priors = [-2 * math.log(each / sum(self.weights)) for each in self.weights]
        doubts = [_doubt(row) for row in self.rows]
        return np.array([priors, doubts, self.tails, [_tail_constant(nu) for nu in self.tails]])

    @cached_property
    def tails(self) -> Floats:
        return np.array([row.tail for row in self.rows])

    @cached_property
    def shock_shares(self) -> Floats:
        """The variance of a pure walk's or autoregression's shocks over that of its differences."""
        return np.array([1.0 if row.walk else (1 + row.phi) / 2 for row in self.rows])

    @cached_property
    def levels(self) -> int:
        """How many have no line."""
        return sum(not row.line for row in self.rows)

    @cached_property
    def lines(self) -> Backgrounds:
        """Those that have one."""
        return Backgrounds(self.rows[self.levels :], self.weights[self.levels :])


def _doubt(row: Background) -> float:
    """What each change costs under a background, beyond the common prior."""
    return -2 * math.log(ODDS_WITH_TAILS if row.tail else ODDS_WITH_MEMORY if row.memory else 1.0)


def _tail_constant(nu: float) -> float:
    """-2 ln of the ratio of Student's normalising constant to the normal one."""
    return nu and math.log(nu / 2) + 2 * (math.lgamma(nu / 2) - math.lgamma((nu + 1) / 2))


@lru_cache(maxsize=256)
def alone(background: Background) -> Backgrounds:
    """One background with normal surprises, as searches and scans use it."""
    return Backgrounds((background._replace(tail=0.0),))


@lru_cache(maxsize=256)
def backgrounds(n: int, *, independent: bool = False, trend: bool = True) -> Backgrounds:
    """The rivals for a series of `n` values."""
    white = [WHITE_LEVEL, WHITE_LINE] if trend else [WHITE_LEVEL]
    weights = dict.fromkeys(white, 1 / len(white))
    if not independent:
        # Independent noise is as likely beforehand as all the other kinds together.
        others = _dependent(n, trend)
        shares = {row: LEAPING_WEIGHT if row.walk and row.tail else 1.0 for row in others}
        weights |= {row: share / len(others) for row, share in shares.items()}
        weights[PINK] = PINK_WEIGHT / len(others)
    rows = sorted(weights, key=lambda row: row.line)
    return Backgrounds(tuple(rows), tuple(weights[row] for row in rows))


def _dependent(n: int, trend: bool) -> list[Background]:
    scales = [2.0**octave for octave in range(-1, int(math.log2(max(n / SLOWEST, 2))) + 1)]
    flat = [
        *(Background(memory=1.0, phi=phi) for phi in MEMORIES),
        *(
            Background(white=1.0, memory=share, phi=phi)
            for phi in MEMORIES[1:]
            for share in (1, 0.25)
        ),
        *(Background(memory=1.0, phi=MEMORIES[-2], tail=tail) for tail in TAILS),
        *(Background(walk=1.0, tail=tail) for tail in (0.0, *TAILS)),
        *(Background(white=1.0, walk=scale**-2) for scale in scales),
    ]
    if not trend:
        return flat
    return [
        *flat,
        *(row._replace(line=True) for row in flat),
        *(Background(white=1.0, bend=scale**-4, line=True) for scale in scales),
        Background(white=1.0, tilt=n**-2.0),  # about one noise deviation from end to end
    ]
