import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft, special

from benchmarks.effect_accuracy import noise
from shiftpoint.core.gaps import WIDEST_GAP, close_gaps, spread
from shiftpoint.core.memory import (
    _rivals,
    regression_noise,
    split_inflation,
    split_noise,
    step_noise,
)


@pytest.mark.parametrize(("phi", "fast", "expected"), [(0, 0, 1), (0.5, 0, 3), (0.9, 1, 10)])
def test_the_inflation_of_known_noise(phi, fast, expected):
    rng, n = np.random.default_rng(0), 2000
    series = (noise(rng, n, phi) + fast * noise(rng, n) for _ in range(30))
    found = np.median([split_noise(values, n // 2).typical for values in series])
    assert expected * 0.9 < found < expected * 1.25


def test_the_weights_and_inflations_against_dense_matrices():
    n, y = 50, noise(np.random.default_rng(0), 50, 0.6)
    design = np.column_stack([np.ones(n), np.arange(n), np.arange(n) >= 30])
    contrast, basis = np.linalg.pinv(design)[2], np.linalg.qr(design)[0]
    residuals, cosines = y - basis @ (basis.T @ y), fft.dct(np.eye(n), norm="ortho", axis=0)
    scores, variances = [], []
    for spectrum, prior in zip(*_rivals(n)[:2], strict=True):
        covariance = cosines.T * spectrum @ cosines
        precision = np.linalg.inv(covariance)
        information = design.T @ precision @ design
        left = y - design @ np.linalg.solve(information, design.T @ precision @ y)
        squares = left @ precision @ left
        scores.append((n - 3) * np.log(squares) + np.linalg.slogdet(information)[1] + prior)
        variances.append(squares * contrast @ covariance @ contrast)
    found = regression_noise(basis, residuals, contrast[:, None])
    assert found.weights == pytest.approx(special.softmax(np.divide(scores, -2)), rel=1e-5)
    assert found.inflations[0] == pytest.approx(np.maximum(variances / variances[0], 1), rel=1e-5)


@pytest.mark.parametrize("n", [40, 1001])
def test_steps_are_a_regression(n):
    y = noise(np.random.default_rng(1), n, 0.6)
    design = np.arange(n)[:, None] >= np.array([0, 9, 25])
    basis, contrast = np.linalg.qr(design * 1.0)[0], np.linalg.pinv(design * 1.0)[2:].T
    expected = regression_noise(basis, y - basis @ (basis.T @ y), contrast)
    found = step_noise(y, np.array([9, 25]), 2, (9, 25, n))
    assert found.weights == pytest.approx(expected.weights, rel=1e-3)
    assert found.inflations == pytest.approx(expected.inflations, rel=1e-3)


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
