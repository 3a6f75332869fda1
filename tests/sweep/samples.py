"""Ordinary data of each shape. All are whole numbers from 0, so that any type holds them."""

import numpy as np

LENGTH, CHANGE, RISE = 200, 120, 40
AFTER = np.arange(LENGTH) >= CHANGE

_random = np.random.default_rng(0)


def _noisy(levels, sigma=3):
    return np.round(levels + sigma * _random.normal(size=np.shape(levels))).clip(0)


STEP = _noisy(20 + RISE * AFTER)
FLAGS = 1.0 * (_random.random(LENGTH) < np.where(AFTER, 0.98, 0.02))
PAIR = np.column_stack((STEP, _noisy(np.full(LENGTH, 30))))
WAVE = _noisy(20 + 200 * np.exp(-(((np.arange(LENGTH) - 80) / 20) ** 2)))
EVENTS = np.ceil(_random.exponential(np.where(AFTER, 20, 200))).cumsum()
CURVES = _noisy(50 + 5 * np.arange(12) + 10 * _random.normal(size=(40, 1)))
PATHS = np.stack((CURVES, CURVES[::-1]), axis=2)
POINTS = _noisy(np.full((60, 2), 100), 20)
PARTS = _noisy(np.full((10, 3), 20))
MATRIX = np.abs(POINTS[:12, None] - POINTS[:12]).sum(axis=2)

TOGETHER = np.arange(600) >= 300
CHANNELS = _noisy(120 + 25 * (TOGETHER * _random.normal(size=600))[:, None] * np.ones(6), 8)

CAUSES = {
    "treatment": {"states": ["old", "new"], "table": [0.5, 0.5]},
    "cure": {"states": ["no", "yes"], "parents": ["treatment"], "table": [[0.5, 0.5], [0.2, 0.8]]},
}
