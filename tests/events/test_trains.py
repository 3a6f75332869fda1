import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from shiftpoint import InputError, events
from shiftpoint.events.trains.indices import INDICES
from shiftpoint.simulate import hawkes, poisson_process

REFERENCE = Path(__file__).parents[1] / "reference" / "events" / "similarity.json"
CASES = json.loads(REFERENCE.read_text())["cases"]

trains = st.lists(st.integers(1, 100).map(float) | st.floats(0.01, 100), min_size=1, max_size=25)


def slow_indices(x, y, end, width):
    apart, pairs = np.abs(np.subtract.outer(x, y)), len(x) * len(y)
    u, v = np.unique(x), np.unique(y)
    gaps = [np.diff(each, prepend=-np.inf, append=np.inf) for each in (u, v)]
    room = np.minimum.outer(*(np.minimum(each[1:], each[:-1]) for each in gaps))
    fenced = [np.union1d(each, [0, end]) for each in (x, y)]
    cuts = np.union1d(*fenced)
    current = [np.diff(each)[np.searchsorted(each, cuts[:-1], "right") - 1] for each in fenced]
    return [
        np.exp(-apart / width).sum() / (8 * width * pairs),
        np.exp(-((apart / width) ** 2) / 4).sum() / (2 * math.sqrt(math.pi) * width * pairs),
        (2 * np.abs(np.subtract.outer(u, v)) < room).sum() / math.sqrt(len(u) * len(v)),
        sum(np.exp(-apart.min(axis=axis) / width).mean() for axis in (0, 1)) / 2,
        np.diff(cuts) @ (np.minimum(*current) / np.maximum(*current)) / end,
    ]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_indices_match_the_reference(case):
    found, peer = (
        events.similarity(case["x"], case["y"], end=case["T"], bandwidth=case["tau"]),
        case["mmpp"],
    )
    expected = [
        peer["fmetric_sim"],
        2 * peer["iipmetric_sim"],
        peer["coocmetric_count_sim"],
        peer["coocmetric_smooth_sim"],
        1 - case["pyspike_isi_distance"],
    ]
    assert [getattr(found, name) for name in INDICES] == pytest.approx(
        expected, rel=1e-9, abs=1e-12
    )
    own = peer["fmetric_sim_xx"] * peer["fmetric_sim_yy"]
    assert found.score("filter") == pytest.approx(peer["fmetric_sim"] / math.sqrt(own))
    assert found.distance("filter") == pytest.approx(peer["fmetric_dist"] / math.sqrt(2), abs=1e-7)
    square = peer["iipmetric_sim_xx"] + peer["iipmetric_sim_yy"] - 2 * peer["iipmetric_sim"]
    assert found.distance("intensity") ** 2 == pytest.approx(2 * square, abs=1e-10)


@given(trains, trains, st.sampled_from([0.05, 1, 30, 1e4]), st.booleans())
def test_indices_match_a_slow_twin(x, y, width, in_order):
    given = [np.sort(each) for each in (x, y)] if in_order else [x, y]
    found = events.similarity(*given, end=100, bandwidth=width)
    expected = slow_indices(x, y, 100, width)
    assert [getattr(found, name) for name in INDICES] == pytest.approx(
        expected, rel=1e-8, abs=1e-10
    )


def test_an_empty_train_gives_nan():
    found = events.similarity([], [1, 2], end=3)
    assert found.to_dict()["score"] == [None] * 5


def test_dates_and_the_picture():
    days = ["2024-01-02", "2024-01-05", "2024-01-09"]
    found = events.similarity(days, days, start="2024-01-01")
    assert list(map(found.score, INDICES)) == pytest.approx([1] * 5)
    assert "interval 1.00" in found.plot(Figure().add_subplot()).get_title("left")


@pytest.mark.parametrize(("branching", "expected", "error"), [(0, 1, 0.1), (0.5, 3.3, 0.5)])
def test_the_bootstrap_keeps_the_rate_and_most_of_the_clustering(branching, expected, error):
    rng, dispersions = np.random.default_rng(0), []
    for _ in range(100):  # three standard errors are within the error allowed
        times = hawkes(1, 400, branching=branching, decay=2, rng=rng)
        counts = [len(events.bootstrap(times, end=400, rng=rng)) for _ in range(30)]
        assert np.mean(counts) == pytest.approx(len(times), rel=0.1)
        dispersions.append(np.var(counts, ddof=1) / len(times))
    assert np.mean(dispersions) == pytest.approx(expected, abs=error)


def test_a_copy_is_seeded_sorted_and_of_the_length_asked_for():
    copy = events.bootstrap(poisson_process(), length=1000, rng=5)
    assert np.array_equal(copy, events.bootstrap(poisson_process(), length=1000, rng=5))
    assert (np.diff(copy, prepend=0) > 0).all()
    assert 990 < copy[-1] <= 1000
    with pytest.raises(InputError, match="shorten"):
        events.bootstrap(copy, length=1e15)


def test_a_larger_change_is_less_like_its_past():
    small, large = (
        events.detect(poisson_process([1, rate], 400)).contrast(n_resamples=39) for rate in (2, 8)
    )
    assert large.high["interval"] < small.low["interval"] < small.median["interval"]
    assert small.median["interval"] < small.unchanged["interval"]
    assert len(large.to_frame()) == len(large.plot(Figure().add_subplot()).get_yticks()) == 5
    with pytest.raises(InputError, match="no change number"):
        events.detect(poisson_process()).contrast()
