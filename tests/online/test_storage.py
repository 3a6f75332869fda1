import copy
import io
import json
import zipfile

import numpy as np
import pytest

import shiftpoint
from shiftpoint import InputError, Monitor
from shiftpoint.online import ChangePointModel, Streams
from shiftpoint.online.runs.loop import HELD
from shiftpoint.online.streams import RECALL
from shiftpoint.simulate import steps

VALUES = steps(300, levels=[0, 4])


@pytest.fixture
def path(tmp_path):
    monitor = Monitor()
    monitor.update_many(VALUES[:100])
    monitor.save(tmp_path / "state")
    return tmp_path / "state"


def rewrite(path, name, change):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, change(old.read(entry)) if entry == name else old.read(entry))


def in_header(**fields):
    return lambda content: json.dumps(json.loads(content) | fields)


def as_array(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return lambda content: buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("header.json", in_header(version=99), "newer"),
        ("header.json", in_header(kind="Popen"), "damaged"),
        ("header.json", in_header(content={"arl0": -1}), "damaged"),
        ("work.npy", as_array(np.zeros((6, 3))), "damaged"),
        ("counters.npy", as_array(np.eye(9)[HELD] * 1e6), "damaged"),
        ("counters.npy", as_array(np.array([print] * 9)), "damaged"),
    ],
)
def test_a_state_that_cannot_be_trusted_is_refused_and_kept(path, name, change, words):
    rewrite(path, name, change)
    content = path.read_bytes()
    with pytest.raises(InputError, match=words):
        shiftpoint.load(path)
    assert path.read_bytes() == content


def test_a_cut_or_a_flipped_bit_never_gives_another_state(path):
    content, expected = path.read_bytes(), shiftpoint.load(path).update_many(VALUES[100:])
    for place in np.random.default_rng(0).integers(0, len(content), 100):
        path.write_bytes(content[:place])
        with pytest.raises(InputError, match="damaged"):
            shiftpoint.load(path)
        path.write_bytes(content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :])
        try:
            monitor = shiftpoint.load(path)
        except InputError:
            continue
        assert monitor.update_many(VALUES[100:]) == expected  # the bit was in a date or a comment


def test_an_absent_file(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        shiftpoint.load(tmp_path / "absent")


def test_the_second_of_two_writers_is_refused(path):
    first, second = shiftpoint.load(path), shiftpoint.load(path)
    first.update(1.0)
    first.save(path)
    with pytest.raises(InputError, match="replaced by another"):
        second.save(path)
    assert shiftpoint.load(path).seen == 101


def test_each_key_has_its_own_monitor_and_times():
    keys, times = ["a", "b"] * 300, np.repeat(np.arange(300) * 60.0, 2)
    values = np.column_stack((VALUES, steps(300, changes=[], rng=1))).ravel()
    (alarm,), (expected,) = (
        Streams().update_many(values, keys=keys, times=times),
        Monitor().update_many(VALUES),
    )
    assert (alarm.key, alarm.index, alarm.row) == ("a", expected.index, 2 * expected.index)
    assert (alarm.time, alarm.change_time) == (60 * expected.index, 60 * expected.change_index)


@pytest.mark.parametrize("stop", [1, 99, 100, 101, 102])
@pytest.mark.parametrize("again_from", [0, None])
@pytest.mark.parametrize("size", [1, 300])
def test_a_restart_among_equal_times_reads_each_row_once(tmp_path, stop, again_from, size):
    times, streams = np.arange(300) // 3, Streams()
    streams.update_many(VALUES[:stop], times=times[:stop])
    streams.save(tmp_path / "state")
    streams = shiftpoint.load(tmp_path / "state")
    for row in range(stop if again_from is None else again_from, 300, size):
        streams.update_many(VALUES[row : row + size], times=times[row : row + size])
    assert (streams.seen, streams.skipped) == (300, 0 if again_from is None else stop)


@pytest.mark.parametrize("size", [1, 7, 300])
@pytest.mark.parametrize("wrong", [[1], [40], [40, 41, 42], [40, 200]])
def test_times_far_in_the_future_cost_no_row(tmp_path, wrong, size):
    times, streams = np.arange(300.0), Streams()
    times[wrong] += 1e6
    for _ in range(2):
        for row in range(0, 300, size):
            streams.update_many(VALUES[row : row + size], times=times[row : row + size])
        assert streams.seen == 300
        streams.save(tmp_path / "state")
        streams = shiftpoint.load(tmp_path / "state")


def restarted(streams):
    """A copy is made by way of the saved state."""
    return copy.copy(streams)


def log_with_wrong_times(spacing, fault):
    """Of three times as many rows as the ring of times holds."""
    rng, rows = np.random.default_rng(0), np.arange(3 * RECALL)
    true = {"even": rows, "bursts": rows // 12, "uneven": rng.exponential(size=len(rows)).cumsum()}
    wrong = {
        "shifted": true[spacing] + 1e7,
        "overtaken": true[spacing] + 1500.0,
        "scattered": rng.uniform(1e6, 1e9, len(rows)),
    }
    places = np.isin(rows, [0, 300, *range(600, 640), 1500, 1501, 2900])
    return rng.normal(size=len(rows)), np.where(places, wrong[fault], true[spacing])


@pytest.mark.parametrize("spacing", ["even", "bursts", "uneven"])
@pytest.mark.parametrize("fault", ["shifted", "overtaken", "scattered"])
def test_a_resumed_run_equals_an_unbroken_one_despite_wrong_times(spacing, fault):
    (values, times), whole = log_with_wrong_times(spacing, fault), Streams()
    whole.update_many(values, times=times)
    assert whole.seen > 0.95 * len(values)
    for stop in (1, 2, 301, 620, 1400, 1502, 2110, 2901, len(values)):
        for again_from in (0, stop // 2, stop):
            streams = Streams()
            streams.update_many(values[:stop], times=times[:stop])
            streams = restarted(streams)
            for rows in np.array_split(np.arange(again_from, len(values)), 7):
                streams.update_many(values[rows], times=times[rows])
            resumed, unbroken = streams.detectors[""], whole.detectors[""]
            assert (resumed.seen, resumed.statistic) == (unbroken.seen, unbroken.statistic)


def test_a_wrong_time_that_recurs_is_read_each_time_and_not_again():
    times, streams = np.where(np.arange(3000) % 100 == 50, 9e9, np.arange(3000)), Streams()
    for _ in range(2):
        streams.update_many(np.sin(np.arange(3000)), times=times)
        assert streams.seen == 3000
        streams = restarted(streams)


def test_late_rows_are_not_remembered_for_ever():
    times, streams = np.arange(20_000.0), Streams()
    times[5::10] -= 2.5
    streams.update_many(np.sin(times), times=times)
    assert streams.skipped == 2000
    assert len(streams._state()[0]["strays"][""]) < RECALL / 8


def test_a_state_of_version_1_finds_its_strays_among_its_times(tmp_path):
    def unlisted(content):
        header = json.loads(content)
        del header["content"]["strays"], header["content"]["previous"]
        return json.dumps(header | {"version": 1})

    times, streams = np.arange(1200.0), Streams()
    times[[900, 1100, 1101]] += 1e6
    streams.update_many(np.sin(times), times=times)
    streams.save(tmp_path / "state")
    rewrite(tmp_path / "state", "header.json", unlisted)
    streams = shiftpoint.load(tmp_path / "state")
    streams.update_many(np.sin(times), times=times)
    assert (streams.seen, streams.skipped) == (1200, 1200)


def test_a_wrong_first_time_costs_one_row():
    streams = Streams()
    streams.update_many(VALUES, times=[1e6, *range(1, 300)])
    assert (streams.seen, streams.skipped) == (299, 1)


def test_a_log_with_an_outage_is_read_once(tmp_path):
    times, streams = np.arange(300.0) + 1e6 * (np.arange(300) >= 100), Streams()
    streams.update_many(VALUES, times=times)
    streams.save(tmp_path / "state")
    streams = shiftpoint.load(tmp_path / "state")
    streams.update_many(VALUES, times=times)
    assert (streams.seen, streams.skipped) == (300, 300)


def test_streams_need_bounded_memory():
    with pytest.raises(InputError, match="window"):
        Streams(ChangePointModel(window=None))


def test_a_lock_that_cannot_be_made(tmp_path):
    (tmp_path / ".state.lock").mkdir()
    with pytest.raises(InputError, match="cannot lock"):
        Monitor().save(tmp_path / "state")


def test_an_interrupted_call_leaves_the_season_at_the_values_that_were_read():
    def interrupt(share):
        raise KeyboardInterrupt

    values = steps(30_000, levels=[0, 3]) + np.resize([0, 5, 9], 30_000)
    whole, broken = Monitor(period=3), Monitor(period=3)
    with pytest.raises(KeyboardInterrupt):
        broken.update_many(values, progress=interrupt)
    assert 0 < broken.seen < len(values)
    whole.update_many(values[: broken.seen])
    assert broken.missing == whole.missing
    assert np.array_equal(broken._season, whole._season, equal_nan=True)


def test_a_late_row_after_a_pause_does_not_reopen_the_rows_since(tmp_path):
    streams, steps = Streams(), np.arange(100.0)
    for times in (np.append(steps, steps + 1000), np.array([100.0]), steps + 1050):
        streams.update_many(np.sin(times), times=times)
        streams.save(tmp_path / "state")
        streams = shiftpoint.load(tmp_path / "state")
    assert sum(each.seen for each in streams.detectors.values()) == 251
