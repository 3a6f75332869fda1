"""Noise and cycles that grow with the level, and cycles within cycles."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftpoint import InputError, detect
from shiftpoint.offline.default.power import Power, find_power

WEEK = np.array([1.2, 1.3, 1.2, 1.1, 1.2, 0.6, 0.4])
RUNS = 100
LIMIT = 0.05 + 3 * (0.05 * 0.95 / RUNS) ** 0.5


def span(n):
    return np.linspace(-1, 1, n)


def sales(rng, n=364, step=1.0):
    level = 100 * np.exp(0.7 * span(n)) * np.where(np.arange(n) < 250, 1, step)
    return level * np.resize(WEEK, n) * (1 + 0.05 * rng.normal(size=n))


def hours(rng, n=700):
    time = np.arange(n) + rng.integers(168)
    return 50 + 20 * np.sin(time * np.pi / 12) - 10 * (time % 168 >= 120) + rng.normal(0, 2, n)


STABLE = {
    "growing sales": sales,
    "hours": hours,
    "overdispersed wave": lambda rng: rng.poisson(
        (5 + 500 * np.exp(-8 * span(300) ** 2)) * rng.gamma(20, 1 / 20, 300)
    ),
    "a line of counts": lambda rng: rng.poisson(np.linspace(10, 2000, 600)),
    "prices": lambda rng: np.exp(0.05 * rng.normal(size=300).cumsum()),
    "curve without noise": lambda rng: np.tanh(rng.uniform(0.5, 5) * span(200)),
}


@pytest.mark.parametrize("name", STABLE)
def test_stable_series_keep_alpha(name):
    rng = np.random.default_rng(11)
    assert np.mean([len(detect(STABLE[name](rng))) > 0 for _ in range(RUNS)]) <= LIMIT


def test_a_cycle_that_grows_vouches_for_noise_that_grows():
    rng = np.random.default_rng(18)
    results = [detect(sales(rng, 50)) for _ in range(RUNS)]
    assert np.mean([" scale" in each.background for each in results]) >= 0.7  # else about 0.07


def test_a_step_is_found_on_the_steady_scale_and_measured_on_the_users():
    rng, size = np.random.default_rng(12), 0.3 * 100 * np.exp(0.7 * span(364)[250])
    results = [detect(sales(rng, step=1.3)) for _ in range(40)]
    found = [each[0] for each in results if len(each) == 1 and abs(each.indices[0] - 250) < 4]
    assert len(found) >= 34
    assert sum(low < size < high for low, high in (x.difference_interval for x in found)) >= 31
    assert sum(" scale" in each.background for each in results) >= 30


def test_a_step_shows_through_the_weekends():
    result = detect(hours(np.random.default_rng(13), 900) + 8 * (np.arange(900) >= 500))
    assert result.indices == pytest.approx([500], abs=3)
    assert result.period == 168


def test_a_step_does_not_leak_into_the_profile_of_a_few_cycles():
    rng, time = np.random.default_rng(16), np.arange(1008)
    cycle = (1 + 0.6 * np.sin(time * np.pi / 12)) * np.where(time % 168 < 120, 1, 0.5)
    means = 200 * cycle * np.where(time < 530, 1, 1.3)
    sizes = [detect(rng.poisson(means), period=168)[0].difference for _ in range(20)]
    assert np.mean(sizes) == pytest.approx(60 * cycle.mean(), abs=1.5)  # three standard errors


def test_a_kink_between_lines_whose_noise_grows():
    rng, lines = np.random.default_rng(17), np.interp(range(400), [0, 200, 400], [10, 300, 1500])
    results = [detect(lines * (1 + 0.03 * rng.normal(size=400))) for _ in range(20)]
    assert sum(len(each) == 1 and abs(each.indices[0] - 200) < 8 for each in results) >= 14


def test_a_kink_in_a_line_without_noise_is_still_found():
    (index,) = detect(np.maximum(np.arange(200) - 120, 0) * 0.3).indices
    assert abs(index - 120) <= 1


def test_a_step_of_spread_in_a_trend_is_not_taken_for_a_power():
    rng = np.random.default_rng(14)
    results = [
        detect(10 * span(400) + rng.normal(size=400) * np.repeat([1, 3], 200)) for _ in range(30)
    ]
    assert sum([change.kind for change in each] == ["spread"] for each in results) >= 24


@settings(max_examples=15)
@given(st.integers(0, 1000), st.sampled_from([1e-9, 1e9]), st.sampled_from([-1e4, 1e4]))
def test_neither_unit_nor_offset_matters(seed, unit, offset):
    values = sales(np.random.default_rng(seed), step=1.3)
    assert detect(unit * (values + offset)).indices.tolist() == detect(values).indices.tolist()


def test_the_exponents_of_counts_and_amounts():
    rng, level = np.random.default_rng(15), np.geomspace(5, 5000, 4000)
    assert find_power(rng.poisson(level).astype(float), 1, 1.0).exponent == 0.5
    assert find_power(level * rng.lognormal(0, 0.1, 4000), 1, 1e-9).exponent == 1
    assert find_power(level + rng.normal(size=4000), 1, 1e-9) is None
    assert find_power(rng.lognormal(size=4000), 1, 1e-9) is None


@pytest.mark.parametrize("exponent", [0.5, 1.0])
def test_the_deviation_is_the_inverse_slope_of_the_scale(exponent):
    power, values = Power(3.0, 10.0, 0.25, exponent), np.linspace(0, 20, 2001)
    steadied = power.steadied(values)
    product = np.gradient(steadied) * power.deviations(steadied)
    assert product == pytest.approx(product[0], rel=0.01)


def test_differences_refuse_several_totals_for_each_time():
    with pytest.raises(InputError, match="one row for each time"):
        detect(np.arange(60.0), times=np.arange(60) // 2, differences=True)
