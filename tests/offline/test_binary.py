import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftpoint import InputError
from shiftpoint.models import COST_MODELS
from shiftpoint.offline import binary_segmentation, segment
from tests.models.slow_costs import slow_cost, total
from tests.offline.slow_searches import generate, greedy_changes

# Medians and ranks tie even on continuous data, and a tie can send two greedy searches apart.
WITHOUT_TIES = [name for name in COST_MODELS if name not in ("median", "rank")]


@pytest.mark.parametrize("name", WITHOUT_TIES)
@settings(max_examples=15)
@given(
    style=st.sampled_from(["steps", "walk", "spikes"]),
    seed=st.integers(0, 2**32),
    n=st.integers(60, 120),
    width=st.integers(1, 2),
    min_size=st.integers(4, 7),
    penalty=st.sampled_from([0.5, 3, 12]),
    count=st.integers(0, 4),
)
def test_it_splits_as_its_slow_twin(name, style, seed, n, width, min_size, penalty, count):
    data = generate(name, style, seed, n, width)
    cost = slow_cost(name, data)
    for aim, limit in ({"penalty": penalty},) * 2, ({"n_changes": count}, {"count": count}):
        result = binary_segmentation(data, name, min_size=min_size, **aim)
        assert result.indices.tolist() == greedy_changes(cost, n, min_size, **limit)
        assert result.cost == pytest.approx(total(cost, result.indices, n))


@pytest.mark.parametrize("name", COST_MODELS)
def test_its_first_split_is_the_best_single_change(name):
    data = generate(name, "ties", 1, 200)
    best = segment(data, name, n_changes=1)
    assert binary_segmentation(data, name, n_changes=1).cost == pytest.approx(best.cost)


def test_it_splits_as_its_slow_twin_beside_a_vast_step():
    values = generate("mean", "walk", 2, 120)[:, 0]
    values[50:] += 1e10
    expected = greedy_changes(slow_cost("mean", values), len(values), 1, count=6)
    assert binary_segmentation(values, n_changes=6).indices.tolist() == expected


def test_it_misses_a_short_excursion_and_says_that_it_is_greedy():
    values = np.repeat([0, 3, 0], [100, 5, 100])
    greedy = binary_segmentation(values, penalty=10)
    assert (len(greedy), len(segment(values, penalty=10))) == (0, 2)
    assert any("greedy" in note for note in greedy.notes)


def test_splits_that_leave_no_room_are_an_error():
    with pytest.raises(InputError, match="after 1 change no segment has room"):
        binary_segmentation([0, 0, 0, 9, 9, 9], n_changes=2, min_size=2)
