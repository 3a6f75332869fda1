import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.effect_accuracy import noise
from shiftpoint.core.gaps import WIDEST_GAP, close_gaps, spread
from shiftpoint.core.memory import split_inflation


@pytest.mark.parametrize(("phi", "fast", "expected"), [(0, 0, 1), (0.5, 0, 3), (0.9, 1, 10)])
def test_the_inflation_of_known_noise(phi, fast, expected):
    rng, n = np.random.default_rng(0), 2000
    series = (noise(rng, n, phi) + fast * noise(rng, n) for _ in range(30))
    found = np.median([split_inflation(values, n // 2) for values in series])
    assert expected * 0.9 < found < expected * (2 if fast else 1.15)


def test_a_step_without_noise_has_no_memory_to_speak_of():
    assert split_inflation(np.repeat([0.1, 0.7], 500), 500) < 1.01


@given(st.lists(st.sampled_from([-1e9, 0, 1e6]), min_size=1, max_size=40))
def test_closing_gaps_keeps_the_order_and_leaves_no_wide_one(offsets):
    values = np.append(offsets, np.zeros(200)) + np.linspace(0, 1, len(offsets) + 200)
    closed = close_gaps(values)
    assert (closed.argsort() == values.argsort()).all()
    expected = np.minimum(np.diff(np.sort(values)), WIDEST_GAP * spread(values))
    assert np.diff(np.sort(closed)) == pytest.approx(expected, rel=1e-3)
    assert (closed[-200:] == values[-200:]).all()
