"""Spikes that come close together, and series that hold little else."""

import numpy as np
import pytest

from shiftpoint import detect

RUNS = 100
LIMIT = 0.05 + 3 * (0.05 * 0.95 / RUNS) ** 0.5


def spiked(rng, n, rows, size=1e6):
    values = rng.normal(size=n)
    values[rows] += size
    return values


@pytest.mark.parametrize(
    ("n", "rows"),
    [
        (20, [10, 11]),
        (30, [15, 17]),
        (50, [20, 22, 24]),
        (100, [1, 3]),
        (100, [97, 99]),
        (200, [80, 81, 82, 83]),
    ],
    ids=str,
)
def test_a_few_spikes_together_are_outliers(n, rows):
    rng = np.random.default_rng(0)
    results = [detect(spiked(rng, n, rows)) for _ in range(RUNS)]
    assert np.mean([len(each) > 0 for each in results]) <= LIMIT
    assert all(set(rows) <= set(each.outliers) for each in results)


@pytest.mark.parametrize(("rows", "changes"), [(range(50, 55), [50, 55]), (range(97, 100), [97])])
def test_the_shortest_regimes_are_no_spikes(rows, changes):
    rng = np.random.default_rng(1)
    found = [detect(spiked(rng, 100, rows, 10)).indices.tolist() for _ in range(RUNS)]
    assert found.count(changes) >= 0.9 * RUNS


def test_spikes_that_become_common_are_a_change():
    rng, chances = np.random.default_rng(2), np.repeat([0.01, 0.2], 200)
    series = (spiked(rng, 400, rng.random(400) < chances, 30) for _ in range(RUNS))
    assert np.mean([len(detect(each)) > 0 for each in series]) >= 0.7


@pytest.mark.parametrize("share", [0.05, 0.11])
def test_rare_amounts_among_zeros(share):
    rng = np.random.default_rng(3)
    series = ((rng.random(400) < share) * rng.exponential(size=400) for _ in range(RUNS))
    assert np.mean([len(detect(each)) > 0 for each in series]) <= LIMIT
