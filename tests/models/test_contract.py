"""What every registered cost promises, through the public searches."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

from shiftpoint import InputError
from shiftpoint.core import progress
from shiftpoint.models import COST_MODELS
from shiftpoint.offline import binary_segmentation, penalty_path, segment
from tests.models.slow_costs import least_by_count, slow_cost, total

pytestmark = pytest.mark.parametrize("name", COST_MODELS)

STEP = 203
PENALTY = {"rbf": 5, "median": 15}
"""Enough to silence unit noise; 40 for the others."""


def shaped(name, values):
    """The series in a form that the model takes, with the same changes of level."""
    if name == "regression":
        return np.column_stack([values, np.ones(len(values))])
    return np.asarray(values)


def stepped(n=400):
    """Positive, with unit noise and one unmistakable step."""
    return 20 + np.random.default_rng(0).standard_normal(n) + 20 * (np.arange(n) >= STEP)


def find(name, values, search=segment, **options):
    options = options or {"penalty": PENALTY.get(name, 40)}
    return search(shaped(name, values), name, **options)


def generate(name, seed, n, width, style):
    rng = np.random.default_rng(seed)
    width = {"ar": 1, "regression": width + 1}.get(name, width)
    regimes = np.cumsum(rng.random(n) < 0.1)
    levels, spreads = rng.integers(0, 4, (2, n + 1, width))[:, regimes]
    data = np.abs(levels + rng.standard_normal((n, width)) * (spreads + (style == "smooth")) / 2)
    data = data.round(2 if style == "smooth" else 0)  # whole numbers bring ties and constants
    if style == "gappy":
        data[rng.random(data.shape) < 0.1] = np.nan
    return data


@settings(max_examples=40)
@given(
    seed=st.integers(0, 2**32),
    n=st.integers(16, 90),
    width=st.integers(1, 2),
    style=st.sampled_from(["smooth", "ties", "gappy"]),
    extra_size=st.sampled_from([0, 0, 1, 3, 9]),
    penalty=st.sampled_from([0, 0.3, 2, 8, 30]),
    count=st.integers(0, 12),
)
def test_searches_reach_the_optimum(name, seed, n, width, style, extra_size, penalty, count):
    data, model = generate(name, seed, n, width, style), COST_MODELS[name]
    seen = ~np.isnan(data)
    places = np.flatnonzero(seen.all(axis=1) if model.whole_rows else seen.any(axis=1))
    rows = data[places]
    assume(len(rows) >= 12 and (np.nan_to_num(rows[1:] - rows[:-1]) != 0).any())
    size = model.segment_cost(rows, places).least_size + extra_size
    cost = slow_cost(name, rows, places)
    least = least_by_count(cost, len(rows), size)

    def checked_cost(result):
        assert np.isin(result.indices, places).all()
        changes = np.searchsorted(places, result.indices)
        assert np.diff([0, *changes, len(rows)]).min() >= size
        assert result.cost == pytest.approx(total(cost, changes, len(rows)), abs=1e-6)
        return result.cost

    penalised = segment(data, name, penalty=penalty, min_size=size)
    optimum = (least + penalty * np.arange(len(least))).min()
    assert checked_cost(penalised) + penalty * len(penalised) == pytest.approx(optimum, abs=1e-6)

    count = min(count, len(least) - 1)
    counted = segment(data, name, n_changes=count, min_size=size)
    assert len(counted) == count
    assert checked_cost(counted) == pytest.approx(least[count], abs=1e-6)

    checked_cost(binary_segmentation(data, name, penalty=penalty, min_size=size))

    for step in penalty_path(data, name, min_size=size, max_changes=6):
        price = min((step.penalty_low + step.penalty_high) / 2, step.penalty_low + 1)
        objective = checked_cost(step.changes) + price * len(step.changes)
        assert objective == pytest.approx((least + price * np.arange(len(least))).min(), abs=1e-6)


@pytest.mark.parametrize("search", [segment, binary_segmentation])
def test_the_step_is_found_and_the_input_untouched(name, search):
    data = shaped(name, stepped())
    copy = data.copy()
    assert search(data, name, penalty=PENALTY.get(name, 40)).indices[0] == STEP
    assert np.array_equal(data, copy)
    assert data.flags.writeable


def test_chunking_changes_nothing(name, monkeypatch):
    data = generate(name, 1, 500, 1, "smooth")
    whole, shares = segment(data, name, penalty=3), []
    monkeypatch.setattr(progress, "WORK_PER_CHUNK", 100)
    chunked = segment(data, name, penalty=3, progress=shares.append)
    assert np.array_equal(chunked.indices, whole.indices)
    assert len(set(shares)) > 3
    assert shares == sorted(shares)
    assert shares[-1] == 1


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e-200, 0), (1e200, 0), (1e-9, 1)])
@pytest.mark.parametrize("count", [1, 4])
def test_units_do_not_matter(name, scale, offset, count):
    if name == "poisson":
        offset = 0
    expected = find(name, stepped(), n_changes=count).indices
    assert np.array_equal(find(name, stepped() * scale + offset, n_changes=count).indices, expected)


@pytest.mark.parametrize("huge", [1e6, 1e15, 1e38, 1e250])
@pytest.mark.parametrize("place", [0, 100, 399])
def test_a_huge_value_neither_hides_the_step_nor_breeds_changes(name, huge, place):
    values = stepped()
    values[place] = huge
    result = find(name, values)
    assert [index for index in result.indices if abs(index - place) > 6] == [STEP]
    counted = find(name, values, n_changes=len(result))
    assert [index for index in counted.indices if abs(index - place) > 6] == [STEP]


def test_a_vast_step_does_not_hide_a_small_one(name):
    values = stepped()
    values[:100] += 1e12
    assert find(name, values).indices.tolist() == [100, STEP]


@pytest.mark.parametrize("search", [segment, binary_segmentation])
def test_a_constant_has_no_change_even_for_free(name, search):
    assert len(find(name, np.full(300, 7.3), search, penalty=0)) == 0


def test_noise_free_steps_are_found_exactly(name):
    values = np.repeat([0.1, 7.3, 0.0], [70, 80, 90])
    assert find(name, values, penalty=1).indices.tolist() == [70, 150]


def test_a_change_is_an_observed_sample_and_gaps_count(name):
    values = stepped()
    values[[0, 50, STEP, STEP + 1]] = np.nan
    result = find(name, values)
    assert result.indices.tolist() == [STEP + 2]
    assert "skipped 4 missing values" in result.notes


@pytest.mark.parametrize("search", [segment, binary_segmentation])
def test_one_value_is_too_short(name, search):
    result = find(name, [3.0], search)
    assert len(result) == 0
    assert any("too short" in note for note in result.notes)
    assert len(penalty_path(shaped(name, [3.0]), name)) == 1
    json.dumps(result.to_dict(), allow_nan=False)
    with pytest.raises(InputError, match="needs"):
        find(name, [3.0], search, n_changes=1)


def test_the_result_prints_serialises_and_plots(name):
    result = find(name, stepped())
    assert f"at index {STEP}" in repr(result)
    assert result[0].direction == "rise"
    assert result[0].difference == pytest.approx(20, abs=0.5)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["settings"]["model"] == name
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    assert len(result.to_frame()) == 1
    pyplot.close(result.plot().figure)
