"""Run lengths without simulation: the chart as a Markov chain.

For normal values the states are Gauss-Legendre nodes, and for counts the points of a lattice.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, ndtr, pdtr
lazy from scipy.optimize import brentq

from shiftpoint.core.arrays import Floats
from shiftpoint.online.charts import state as at
from shiftpoint.online.charts.families import Family

FEWEST_NODES, NODES_PER_STEP = 32, 3
"""Nodes for each deviation of a step in the chart's range. The error is then under 1e-8."""

MOST_STATES = 1500

REFLECTING = 8.0
"""Deviations of a step below which a Shiryaev-Roberts statistic counts as 0."""

SETTLED = 1e-10
"""The exact limits of an EWMA are this close to the fixed ones when those take over."""


class Chain(NamedTuple):
    """The chances of the moves that raise no alarm. The chart starts in the last state."""

    moves: Floats

    def run_lengths(self) -> Floats:
        """The mean from each state."""
        ones = np.ones(len(self.moves))
        try:
            return np.asarray(np.linalg.solve(np.diag(ones) - self.moves, ones), dtype=np.float64)
        except np.linalg.LinAlgError:  # it never alarms
            return ones * math.inf

    def survival(self, steps: int) -> float:
        """The chance of no alarm in so many values."""
        return float(np.linalg.matrix_power(self.moves, steps)[-1].sum())

    def settled(self) -> Floats:
        """Where the chart is after a long time without an alarm."""
        values, vectors = np.linalg.eig(self.moves.T)
        weights: Floats = vectors[:, values.real.argmax()].real
        return np.asarray(weights / weights.sum())


def cusum_chain(allowance: float, limit: float, mean: float) -> Chain:
    nodes, weights = _nodes(0.0, limit, 1.0)
    drifts = np.append(nodes, 0.0)[:, None] + mean - allowance
    return Chain(np.hstack((weights * _density(nodes - drifts), ndtr(-drifts))))


def roberts_chain(shift: float, growth: float, limit: float, mean: float) -> Chain:
    drift, top = shift * mean - shift**2 / 2 + math.log(growth), math.log(limit)
    bottom = min(-(shift**2) / 2 - REFLECTING * shift, -2 * REFLECTING, top - 1)
    nodes, weights = _nodes(max(bottom, min(drift - REFLECTING * shift, top - 1)), top, shift)
    drifts = np.append(np.logaddexp(0, nodes), 0.0)[:, None] + drift
    inside = weights * _density((nodes - drifts) / shift) / shift
    below = ndtr((top - drifts) / shift) - inside.sum(axis=1, keepdims=True)
    return Chain(np.hstack((inside, below)))


def ewma_chain(smoothing: float, limit: float, mean: float) -> Chain:
    nodes, weights = _ewma_nodes(smoothing, limit)
    moves = weights * _ewma_moves(np.append(nodes, 0.0), nodes, smoothing, mean)
    return Chain(np.hstack((moves, np.zeros((len(moves), 1)))))


def exact_ewma_run_length(smoothing: float, limit: float, mean: float) -> float:
    """With limits that widen to the fixed ones: push the chart's density on until they have."""
    nodes, weights = _ewma_nodes(smoothing, limit)
    places, mass, total, fading = np.zeros(1), np.ones(1), 0.0, 1.0
    while fading > SETTLED:
        total, fading = total + mass.sum(), fading * (1 - smoothing) ** 2
        share = math.sqrt(1 - fading)
        mass = share * weights * (mass @ _ewma_moves(places, share * nodes, smoothing, mean))
        places = share * nodes
    return float(total + mass @ ewma_chain(smoothing, limit, mean).run_lengths()[:-1])


def lattice_chain(family: Family, slope: float, offset: float, top: int, mean: float) -> Chain:
    """For a sum that moves by `slope` * count - `offset`, both whole, and alarms above `top`."""
    (exposure,), states = family.exposures, np.arange(top, -1, -1)
    # The most that a count can be to leave each state at or below each; for a fall, above it.
    bounds = (states - states[:, None] + offset) / slope
    counts = np.floor(bounds) if slope > 0 else np.ceil(bounds) - 1
    possible = np.arange(max(counts.min(), 0), max(counts.max(), 0) + 1)
    if family.code == at.POISSON:
        table = pdtr(possible, mean * exposure)
    else:
        table = bdtr(np.minimum(possible, exposure), int(exposure), mean)
    below = np.where(counts < 0, 0.0, table[(counts - possible[0]).clip(0).astype(np.int64)])
    return Chain(-np.diff(below if slope > 0 else 1 - below, append=0.0))


def solve(run_length: Callable[[float], float], arl0: float, low: float, high: float) -> float:
    """The threshold that gives `arl0`, starting from a guess at its range."""
    if run_length(low) >= arl0:
        return low
    while run_length(high) < arl0:
        low, high = high, high + max(high / 4, 0.5)
    return float(brentq(lambda limit: math.log(run_length(limit) / arl0), low, high, rtol=1e-10))


def _ewma_nodes(smoothing: float, limit: float) -> tuple[Floats, Floats]:
    reach = limit * math.sqrt(smoothing / (2 - smoothing))
    return _nodes(-reach, reach, smoothing)


def _ewma_moves(sources: Floats, targets: Floats, smoothing: float, mean: float) -> Floats:
    return _density((targets - (1 - smoothing) * sources[:, None]) / smoothing - mean) / smoothing


def _nodes(low: float, high: float, step: float) -> tuple[Floats, Floats]:
    wanted = FEWEST_NODES * math.ceil(1 + NODES_PER_STEP * (high - low) / step / FEWEST_NODES)
    nodes, weights = _legendre(min(wanted, MOST_STATES))
    return low + (nodes + 1) * (high - low) / 2, weights * (high - low) / 2


@cache
def _legendre(count: int) -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(count)


def _density(z: Floats) -> Floats:
    return np.asarray(np.exp(-z * z / 2) / math.sqrt(2 * math.pi))
