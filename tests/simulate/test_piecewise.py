import numpy as np
import pytest

from shiftpoint import InputError
from shiftpoint.simulate import steps


def test_moments():
    # The standard errors are about 0.02 for a mean, 0.01 for a deviation and 0.003 for phi.
    first, second = steps(100_000, levels=[5, -1], sigma=2, autocorrelation=0.6).reshape(2, -1)
    assert (first.mean(), second.mean(), first.std()) == pytest.approx((5, -1, 2), abs=0.07)
    assert np.corrcoef(first[1:], first[:-1])[0, 1] == pytest.approx(0.6, abs=0.015)


def test_counts():
    counts = steps(10_000, changes=[], levels=[4], noise="poisson")
    assert (counts.mean(), counts.var()) == pytest.approx((4, 4), abs=0.2)


def test_the_seed_decides():
    assert np.array_equal(steps(rng=3), steps(rng=3))
    assert not np.array_equal(steps(rng=3), steps(rng=4))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"changes": [5, 5]}, "ascend"),
        ({"changes": [5], "levels": [1]}, "need 2 levels"),
        ({"noise": "pink"}, "noise"),
        ({"autocorrelation": 1}, "between"),
        ({"n": 10**12}, "limit"),
        ({"rng": "x"}, "rng"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(InputError, match=words):
        steps(**options)


@pytest.mark.parametrize("options", [{"autocorrelation": 0.8}, {"noise": "poisson"}])
def test_drawing_in_chunks_changes_nothing(options, monkeypatch):
    whole = steps(**options)
    monkeypatch.setattr("shiftpoint.core.progress.WORK_PER_CHUNK", 500)
    np.testing.assert_allclose(steps(**options), whole)
