"""Simulated series for measuring `detect`: stable ones, and ones with known changes."""

import numpy as np
from scipy.signal import lfilter

WEEK = np.array([1, 1.5, 1, 0.5, 1, -2.5, -2.5])
SHOP_WEEK = np.array([1.2, 1.3, 1.2, 1.1, 1.2, 0.6, 0.4])
BURN_IN = 200
SEED = 2027


def autoregression(phi, shocks):
    return lfilter([1], [1, -phi], shocks)[BURN_IN:]


def pink(rng, n):
    """1/f noise, cut from a longer stretch so that it does not end where it began."""
    frequencies = np.fft.rfftfreq(4 * n)[1:]
    spectrum = (rng.normal(size=2 * n) + 1j * rng.normal(size=2 * n)) / np.sqrt(frequencies)
    return np.fft.irfft(np.append(0, spectrum))[:n]


def span(n):
    return np.linspace(-1, 1, n)


ORDINARY = {
    "normal": lambda rng, n: rng.normal(size=n),
    "t3": lambda rng, n: rng.standard_t(3, n),
    "Poisson": lambda rng, n: rng.poisson(3, n),
    "negative binomial": lambda rng, n: rng.negative_binomial(2, 2 / 12, n),
    "AR 0.5": lambda rng, n: autoregression(0.5, rng.normal(size=n + BURN_IN)),
    "AR 0.9": lambda rng, n: autoregression(0.9, rng.normal(size=n + BURN_IN)),
    "trend": lambda rng, n: 2.5 * span(n) + rng.normal(size=n),
    "weekly": lambda rng, n: np.resize(WEEK, n) + rng.normal(size=n),
    "random walk": lambda rng, n: rng.normal(size=n).cumsum(),
}

HARD = {
    "walk, t5 steps": lambda rng, n: rng.standard_t(5, n).cumsum(),
    "walk, t3 steps": lambda rng, n: rng.standard_t(3, n).cumsum(),
    "AR 0.9, t3 shocks": lambda rng, n: autoregression(0.9, rng.standard_t(3, n + BURN_IN)),
    "faint trend": lambda rng, n: 0.5 * span(n) + rng.normal(size=n),
    "1/f": pink,
    "walk 0.5 + noise": lambda rng, n: 0.5 * rng.normal(size=n).cumsum() + rng.normal(size=n),
    "walk 0.2 + noise": lambda rng, n: 0.2 * rng.normal(size=n).cumsum() + rng.normal(size=n),
    "parabola": lambda rng, n: 10 * span(n) ** 2 + rng.normal(size=n),
    "logistic": lambda rng, n: 10 / (1 + np.exp(-5 * span(n))) + rng.normal(size=n),
    "80% zeros": lambda rng, n: (rng.random(n) < 0.2) * rng.exponential(size=n),
    "wave of counts": lambda rng, n: rng.poisson(2 + 100 * np.exp(-8 * span(n) ** 2)),
    "lognormal": lambda rng, n: rng.lognormal(size=n),
    "spikes": lambda rng, n: rng.normal(size=n) + (rng.random(n) < 0.02) * rng.exponential(15, n),
    "growing sales": lambda rng, n: (
        100 * np.exp(0.7 * span(n)) * np.resize(SHOP_WEEK, n) * rng.normal(1, 0.05, n)
    ),
    "prices": lambda rng, n: np.exp(0.05 * rng.normal(size=n).cumsum()),
    "overdispersed wave": lambda rng, n: rng.poisson(
        (5 + 500 * np.exp(-8 * span(n) ** 2)) * rng.gamma(20, 1 / 20, n)
    ),
}

STABLE = ORDINARY | HARD


def staircase(n, sigma, changes, levels, noise="normal"):
    signal = np.repeat(levels, np.diff([0, *changes, n]))
    return lambda rng: (signal + sigma * STABLE[noise](rng, n), changes)


def one_step(n, size, noise="normal"):
    return staircase(n, 1, [n // 2], [0, size], noise)


def long_staircase(rng):
    lengths = rng.integers(40, 161, 100)
    levels = np.cumsum(rng.uniform(1.5, 2.5, 100) * rng.choice([-1, 1], 100))
    return np.repeat(levels, lengths) + rng.normal(size=lengths.sum()), lengths.cumsum()[:-1]


def kink(rng):
    return 0.25 * np.maximum(np.arange(200) - 100, 0) + rng.normal(size=200), [100]


def spread(rng):
    return rng.normal(size=200) * np.repeat([1, 3], 100), [100]


# The first five are the test signals of the literature on segmentation.
CHANGING = {
    "blocks": staircase(
        2048,
        10,
        [204, 266, 307, 471, 511, 819, 901, 1331, 1556, 1597, 1658],
        [0, 14.64, -3.66, 7.32, -7.32, 10.98, -4.39, 3.29, 19.03, 7.68, 15.37, 0],
    ),
    "fms": staircase(
        497, 0.3, [138, 225, 242, 299, 308, 332], [-0.18, 0.08, 1.07, -0.53, 0.16, -0.69, -0.16]
    ),
    "mix": staircase(
        560,
        4,
        [10, 20, 40, 60, 90, 120, 160, 200, 250, 300, 360, 420, 490],
        [sign * size for size in range(7, 0, -1) for sign in (1, -1)],
    ),
    "teeth10": staircase(140, 0.4, range(10, 140, 10), [0, 1] * 7),
    "stairs10": staircase(150, 0.3, range(10, 150, 10), range(1, 16)),
    "long": long_staircase,
    "1 sd in 200": one_step(200, 1),
    "4 sd in 30": one_step(30, 4),
    "3 sd in 50": one_step(50, 3),
    "2 sd in 50": one_step(50, 2),
    "1.5 sd in 60": one_step(60, 1.5),
    "2 sd in 100": one_step(100, 2),
    "8 in a walk": one_step(200, 8, "random walk"),
    "3 in AR 0.5": one_step(200, 3, "AR 0.5"),
    "3 in a trend": one_step(200, 3, "trend"),
    "kink": kink,
    "spread x3": spread,
}

# One step of a known size in the middle: (n, size, noise).
MEASURED = [
    (200, 1, "normal"),
    (200, 2, "normal"),
    (50, 3, "normal"),
    (200, 2, "t3"),
    (200, 3, "Poisson"),
    (200, 10, "negative binomial"),
    (200, 3, "AR 0.5"),
    (200, 6, "AR 0.9"),
    (200, 3, "trend"),
    (200, 2, "weekly"),
    (200, 8, "random walk"),
]
