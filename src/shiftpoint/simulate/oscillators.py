"""Kuramoto's coupled oscillators, which fall into step once the coupling is strong enough."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_count,
    check_number,
    check_positive,
)
from shiftpoint.core.progress import chunks
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.simulate.piecewise import LONGEST

STATES = ("normal", "onset", "synchronised")

THRESHOLDS = (0.5, 0.8)
"""The order parameters above which the second and the third state begin."""

FREQUENCY, SPREAD, STEP = 20.0, 0.1, 0.01
"""The article's mean and deviation of the frequencies, and its time between rows."""

DATA_SETS: dict[str, dict[str, Any]] = {
    "article": {},
    "noisy": {"noise": 0.5},
    "ramp": {"spread": 1.5, "sigma": 0.5, "noise": 0.2},
    "clusters": {"harmonic": 3, "spread": SPREAD / 3, "noise": 0.1},
}

WORK_PER_PHASE = 40
"""Four sines and four cosines."""


@dataclass(frozen=True, eq=False)
class Oscillators:
    """A simulated run. With several runs, each array has a first axis more.

    Attributes
    ----------
    signal, phases
        Rows by channels: what is observed, and the unwrapped phases behind it.
    order
        By row, from 0 for scattered phases to 1 for equal ones.
    labels
        By row: 0 normal, 1 onset (`order` above 0.5) and 2 synchronised (above 0.8).
    """

    signal: Floats
    phases: Floats
    order: Floats
    labels: Ints


def kuramoto(
    n: int = 1000,
    *,
    channels: int = 50,
    coupling: ArrayLike = 1.1,
    graph: ArrayLike = 1.0,
    frequencies: ArrayLike | None = None,
    spread: float = SPREAD,
    initial: ArrayLike | None = None,
    harmonic: int = 1,
    sigma: float = 0.0,
    noise: float = 0.0,
    dt: float = STEP,
    runs: int | None = None,
    rng: Seed = 0,
) -> Oscillators:
    """Draw `n` rows of oscillators, with one Runge-Kutta step from each row to the next.

    Phase i moves at ω_i + K / (q deg_i) Σ_j A_ij sin(q (θ_j - θ_i)), and shows as its sine.

    Parameters
    ----------
    coupling
        K: a number, or one for each row. With `runs`, also of shape (runs, 1) or (runs, n).
    graph
        The matrix A, or the chance of each edge in a random graph. By default all are coupled.
    frequencies, spread
        ω for each channel. By default they are normal about 20, with the deviation `spread`.
    initial
        The phases in row 0. By default they are uniform.
    harmonic
        q, the number of evenly spaced groups that the phases gather into.
    sigma, noise
        The deviation of the phases' diffusion in a unit of time, and that of noise on the signal.
    runs
        Draw so many independent runs on the one graph.

    Examples
    --------
    >>> run = kuramoto(coupling=2)
    >>> run.signal.shape, run.labels[[0, -1]].tolist()
    ((1000, 50), [0, 2])
    """
    n, channels = check_count("n", n, least=1), check_count("channels", channels, least=1)
    batch = () if runs is None else (check_count("runs", runs, least=1),)
    harmonic, dt = check_count("harmonic", harmonic, least=1), check_positive("dt", dt)
    spread, sigma, noise = (
        check_number(name, value, least=0)
        for name, value in (("spread", spread), ("sigma", sigma), ("noise", noise))
    )
    _check_size(math.prod((*batch, n, channels)))
    random, shape = generator(rng), (*batch, channels)
    strengths = _spread_over("coupling", coupling, (*batch, n))
    weights = _weights(graph, channels, random)
    if frequencies is None:
        frequencies = random.normal(FREQUENCY, spread, shape)
    if initial is None:
        initial = random.uniform(0, 2 * np.pi, shape)
    own_pace = _spread_over("frequencies", frequencies, shape)

    def pace(phase: Floats, strength: Floats) -> Floats:
        return own_pace + strength / harmonic * _pull(harmonic * phase, weights)

    phases, order = np.empty((*batch, n, channels)), np.empty((*batch, n))
    phase = _spread_over("initial", initial, shape)
    for start, stop in chunks(n, WORK_PER_PHASE * phase.size):
        for row in range(start, stop):
            phases[..., row, :], strength = phase, strengths[..., row, None]
            first = pace(phase, strength)
            second = pace(phase + dt / 2 * first, strength)
            third = pace(phase + dt / 2 * second, strength)
            fourth = pace(phase + dt * third, strength)
            phase = phase + dt / 6 * (first + 2 * second + 2 * third + fourth)
            if sigma:
                phase += random.normal(0, sigma * math.sqrt(dt), shape)
        order[..., start:stop] = abs(np.exp(1j * harmonic * phases[..., start:stop, :]).mean(-1))
    signal = np.sin(phases)
    if noise:
        signal += random.normal(0, noise, signal.shape)
    return Oscillators(signal, phases, order, np.searchsorted(THRESHOLDS, order))


def kuramoto_runs(
    kind: str = "article", *, runs: int = 200, n: int = 1000, channels: int = 50, rng: Seed = 0
) -> Oscillators:
    """Draw a labelled data set for `topology.StatePredictor`.

    Parameters
    ----------
    kind
        "article": the coupling is constant in a run, and goes from 0 to 3 over the runs. "noisy":
        the same under noise. "ramp": it rises within each run, among unlike and restless
        oscillators. "clusters": three groups form, which leaves the mean correlation as it was.

    Examples
    --------
    >>> data = kuramoto_runs("ramp", runs=4, n=200)
    >>> data.signal.shape, data.labels.shape
    ((4, 200, 50), (4, 200))
    """
    options, random = DATA_SETS[check_choice("kind", kind, DATA_SETS)], generator(rng)
    _check_size(check_count("runs", runs, least=1) * check_count("n", n, least=1))
    if kind == "ramp":
        coupling = random.uniform(2, 8, (runs, 1)) * np.linspace(0, 1, n)
    else:
        coupling = np.linspace(0, 3, runs)[:, None]
    return kuramoto(n, channels=channels, coupling=coupling, runs=runs, rng=random, **options)


def _pull(angles: Floats, weights: Floats | None) -> Floats:
    """For each oscillator, the mean sine of its neighbours' lead. No `weights` is all of them."""
    sines, cosines = np.sin(angles), np.cos(angles)
    if weights is not None:
        return cosines * (sines @ weights.T) - sines * (cosines @ weights.T)
    pull = cosines * sines.sum(-1, keepdims=True) - sines * cosines.sum(-1, keepdims=True)
    return np.asarray(pull / max(angles.shape[-1] - 1, 1))


def _weights(graph: Any, channels: int, random: np.random.Generator) -> Floats | None:
    """The graph's matrix, with each row divided by its number of neighbours."""
    if np.isscalar(graph):
        if (chance := check_number("graph", graph, least=0)) > 1:
            raise InputError(f"graph must be a matrix, or a chance of at most 1; got {graph!r}")
        if chance == 1:
            return None
        _check_size(channels**2)
        upper = np.triu(random.random((channels, channels)) < chance, 1)
        graph = upper | upper.T
    matrix = _spread_over("graph", graph, (channels, channels))
    return np.asarray(matrix / np.maximum(np.count_nonzero(matrix, axis=1), 1)[:, None])


def _spread_over(name: str, values: Any, shape: tuple[int, ...]) -> Floats:
    try:
        return np.broadcast_to(np.asarray_chkfinite(values, dtype=np.float64), shape)
    except TypeError, ValueError, OverflowError:
        raise InputError(
            f"{name} must be finite numbers of the shape {shape}, which n and channels set; "
            f"got {values!r:.60}"
        ) from None


def _check_size(values: int) -> None:
    if values > LONGEST:
        raise InputError(
            f"that takes {values:,} values, and the limit is {LONGEST:,}; "
            "ask for fewer rows, channels or runs"
        )
