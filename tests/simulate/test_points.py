import numpy as np
import pytest

from shiftpoint import InputError
from shiftpoint.simulate import hawkes, outbreaks, poisson_process


@pytest.mark.parametrize("branching", [0, 0.5])
def test_rates_and_dispersion(branching):
    times = hawkes([1, 3], 200_000, branching=branching, decay=4)
    counts = np.histogram(times, 4000, (0, 200_000))[0].reshape(2, -1)
    # Three standard errors are 2% of a mean and 10% of a variance.
    assert counts.mean(axis=1) == pytest.approx([50, 150], rel=0.02)
    assert counts.var(axis=1) / [50, 150] == pytest.approx([(1 - branching) ** -2] * 2, rel=0.11)
    assert (np.diff(times, prepend=0) > 0).all()


def test_clusters_are_under_way_from_the_start():
    rng = np.random.default_rng(0)
    counts = [len(hawkes(5, 2, branching=0.8, decay=0.5, rng=rng)) for _ in range(300)]
    assert np.mean(counts) == pytest.approx(10, abs=1)  # three standard errors


def test_rounding_up():
    assert np.array_equal(poisson_process(resolution=1), np.ceil(poisson_process()))


def test_outbreaks_have_their_baseline_and_mass():
    cases = outbreaks(7000, peaks=[5000], height=100, width=200, baseline=10)
    assert cases[:3500].mean() == pytest.approx(10, rel=0.03)
    assert cases.sum() == pytest.approx(70_000 + 100 * 200 * (2 * np.pi) ** 0.5, rel=0.03)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"branching": 1}, "under 1"),
        ({"rates": -1}, "rate"),
        ({"rates": 1e12}, "limit"),
        ({"rates": [1, 2], "changes": [200]}, "ascend"),
        ({"changes": [50]}, "need 2 rates"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(InputError, match=words):
        hawkes(**options)
