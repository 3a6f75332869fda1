"""What every detector promises."""

import json
import pickle

import numpy as np
import pytest

import shiftpoint
from shiftpoint import InputError
from shiftpoint.online.storage import KINDS
from tests.online.detectors import DETECTORS, SAVED_AT, STATES, stream

SLACK = 2


@pytest.fixture(params=DETECTORS)
def case(request):
    make, kind = DETECTORS[request.param]
    return make, stream(kind)


def facts(alarms):
    return [{**alarm.to_dict(), "row": None} for alarm in alarms if alarm]


def snapshot(detector):
    header, arrays = detector._state()
    return json.dumps(header), {name: array.tobytes() for name, array in arrays.items()}


def test_every_class_is_covered_and_has_a_saved_state():
    monitors = KINDS.keys() - {"StatePredictor"}
    assert {type(make()).__name__ for make, _ in DETECTORS.values()} == monitors
    assert {path.stem for path in STATES.glob("*/*.state")} >= set(DETECTORS)


def test_the_change_is_told(case):
    make, values = case
    detector, untouched = make(), values.copy()
    alarms = detector.update_many(values)
    assert any(800 <= each.index < 880 for each in alarms)
    for alarm in alarms:
        assert 0 <= alarm.change_index <= alarm.index <= alarm.known_at < len(values)
        assert not np.isnan(values[[alarm.change_index, alarm.index]]).any()
        assert str(alarm.index) in str(alarm)
    assert detector.seen == len(values)
    assert np.array_equal(values, untouched, equal_nan=True)


def test_any_chunking_gives_the_same_alarms(case):
    make, values = case
    whole, single, chunked = make(), make(), make()
    expected = facts(whole.update_many(values))
    assert facts(single.update(None if np.isnan(x).all() else x) for x in values) == expected
    chunks = np.split(values, np.sort(np.random.default_rng(1).integers(0, len(values), 40)))
    assert (
        facts(each for chunk in chunks for each in chunked.update_many(chunk.tolist())) == expected
    )


def test_saving_and_loading_changes_nothing(case, tmp_path):
    make, values = case
    expected, detector, alarms = facts(make().update_many(values)), make(), []
    for chunk in np.split(values, [0, 7, 21, 600, 803, 810, 1400]):
        alarms += detector.update_many(chunk)
        detector.save(tmp_path / "state")
        detector = pickle.loads(pickle.dumps(shiftpoint.load(tmp_path / "state")))
    assert facts(alarms) == expected
    assert [path.name for path in tmp_path.iterdir()] == ["state"]


@pytest.mark.parametrize("bad", [np.inf, "seven", [1, 2]])
def test_a_refused_value_leaves_the_state_untouched(case, bad):
    make, values = case
    detector = make()
    detector.update_many(values[:100])
    before = snapshot(detector)
    with pytest.raises(InputError):
        detector.update(bad)
    with pytest.raises(InputError):
        detector.update_many([*values[:50], bad])
    assert snapshot(detector) == before


@pytest.mark.parametrize("name", sorted(DETECTORS.keys() - {"unbounded"}))
def test_memory_is_bounded(name):
    make, kind = DETECTORS[name]
    detector, sizes = make(), set()
    for seed in range(4):
        detector.update_many(stream(kind, getattr(detector, "horizon", 20_000) // 4, seed))
        sizes.add(sum(map(len, snapshot(detector)[1].values())))
    assert len(sizes) == 1


@pytest.mark.parametrize(
    "path", sorted(STATES.glob("*/*.state")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_a_state_of_any_earlier_version_opens_and_goes_on(path):
    detector, then = shiftpoint.load(path), json.loads(path.with_suffix(".json").read_text())
    assert detector.seen == SAVED_AT
    with np.load(path) as saved:
        for name, array in detector._state()[1].items():
            assert np.array_equal(array, saved[name], equal_nan=True)
    alarms = [[each.index, each.change_index] for each in detector.update_many(then["values"])]
    # A better rule may drop a false alarm, move one a little, or date the change at 800 better.
    assert alarms == then["alarms"] or any(800 <= index < 880 for index, _ in alarms)
    for index, change in alarms:
        recorded = [began for raised, began in then["alarms"] if abs(raised - index) <= SLACK]
        assert recorded
        assert change in (*recorded, 800)
