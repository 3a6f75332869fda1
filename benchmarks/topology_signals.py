"""Channels with and without a change in how they move together."""

import numpy as np
from scipy.signal import lfilter

from shiftpoint.simulate import kuramoto

CHANNELS, WINDOW, BURN_IN = 20, 25, 500


def with_factor(shocks, correlation):
    """The first column of `shocks` becomes a factor that the others share."""
    correlation = np.reshape(correlation, (-1, 1))
    return np.sqrt(correlation) * shocks[:, :1] + np.sqrt(1 - correlation) * shocks[:, 1:]


def autoregressive(shocks):
    return lfilter([1], [1, -0.9], shocks, axis=0)[BURN_IN:]


def oscillators(rng, n, coupling, spread=1.5, burn_in=BURN_IN):
    """Restless and observed under noise, as in the "ramp" data set."""
    coupling = np.concatenate((np.full(burn_in, 0.5), np.broadcast_to(coupling, n)))
    options = {"channels": CHANNELS, "spread": spread, "sigma": 0.5, "noise": 0.2}
    return kuramoto(n + burn_in, coupling=coupling, rng=rng, **options).signal[burn_in:]


STABLE = {
    "white": lambda rng, n: rng.normal(size=(n, CHANNELS)),
    "t3, common factor": lambda rng, n: with_factor(rng.standard_t(3, (n, CHANNELS + 1)), 0.3),
    "AR 0.9, common factor": lambda rng, n: with_factor(
        autoregressive(rng.normal(size=(n + BURN_IN, CHANNELS + 1))), 0.3
    ),
    "noisy oscillators": lambda rng, n: oscillators(rng, n, 0.5),
}


def late(n):
    return np.arange(n) >= n // 2


def _with_gaps(rng, n, missing):
    """A common factor, with each cell missing at the chance that `missing` gives it."""
    rows = with_factor(rng.normal(size=(n, CHANNELS + 1)), 0.6)
    return np.where(rng.random(rows.shape) < missing, np.nan, rows)


AWKWARD = {
    "alike oscillators": lambda rng, n: oscillators(rng, n, 0.5, spread=0.1, burn_in=4 * BURN_IN),
    "4 channels": lambda rng, n: rng.normal(size=(n, 4)),
    "sparse counts": lambda rng, n: rng.poisson(0.1, (n, CHANNELS)),
    "a channel dies": lambda rng, n: _with_gaps(
        rng, n, np.outer(late(n), np.arange(CHANNELS) == 0)
    ),
    "gaps rise to 20%": lambda rng, n: _with_gaps(rng, n, 0.2 * late(n)[:, None]),
}

SINGLE = {
    "one series, white": lambda rng, n: rng.normal(size=n),
    "one series, t3": lambda rng, n: rng.standard_t(3, n),
    "one series, AR 0.9": lambda rng, n: autoregressive(rng.normal(size=n + BURN_IN)),
    "one series, noisy sine": lambda rng, n: np.sin(np.arange(n) / 3.7) + rng.normal(0, 0.3, n),
}


def _blocks(rng, n):
    signs = np.where(np.arange(CHANNELS) % 2, 1, -1)
    return rng.normal(size=(n, CHANNELS)) + np.outer(0.6 * late(n) * rng.normal(size=n), signs)


def _pairs(rng, n):
    rows = rng.normal(size=(n, CHANNELS))
    rows[late(n), :2] = rows[late(n), 2:4] + rng.normal(0, 0.1, (late(n).sum(), 2))
    return rows


def _groups(rng, n):
    """Evenly spread phases gather into four groups, which no mean or eigenvalue shows."""
    spread = 2 * np.pi * np.arange(CHANNELS) / CHANNELS
    offsets = np.where(late(n)[:, None], np.pi / 2 * (np.arange(CHANNELS) % 4), spread)
    return np.sin(np.arange(n)[:, None] / 4 + offsets) + rng.normal(0, 0.2, (n, CHANNELS))


def into_cycle(rng, n):
    """AR 0.9 turns into a cycle of the same variance."""
    noise = autoregressive(rng.normal(size=n + BURN_IN)) * np.sqrt(1 - 0.9**2)
    return np.where(late(n), 1.35 * np.sin(np.arange(n) / 6.3) + rng.normal(0, 0.3, n), noise)


CHANGING = {
    "correlation 0.3 to 0.45": lambda rng, n: with_factor(
        rng.normal(size=(n, CHANNELS + 1)), 0.3 + 0.15 * late(n)
    ),
    "two opposed blocks": _blocks,
    "two pairs lock": _pairs,
    "coupling 0.5 to 5": lambda rng, n: oscillators(rng, n, 0.5 + 4.5 * late(n)),
    "four groups form": _groups,
}
