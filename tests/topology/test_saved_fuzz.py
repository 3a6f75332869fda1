"""A saved predictor or monitor, altered behind sound checksums, works or is refused."""

import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shiftpoint
from shiftpoint import InputError, topology

ROWS = np.random.default_rng(0).normal(size=(120, 4))
ODD = [
    None,
    True,
    -1,
    0,
    3,
    2.5,
    10**9,
    10**30,
    float("nan"),
    "",
    "delay",
    [],
    [1, 1],
    ["a", 1],
    [[], {}],
    {},
]
NUMBERS = [np.nan, np.inf, -np.inf, -1, 0.5, 99, 1e18, 1e308]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "state"
    predictor = topology.StatePredictor(window=10).fit(ROWS, np.arange(120) // 60, validate=False)
    monitor, entries = topology.StateMonitor(predictor), []
    monitor.update_many(ROWS[:30])
    for each in predictor, monitor:
        each.save(path)
        with zipfile.ZipFile(path) as archive:
            entries.append({name: archive.read(name) for name in archive.namelist()})
    return path, entries


def use(path, entries):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    with suppress(InputError):
        loaded = shiftpoint.load(path)
        assert repr(loaded)
        if isinstance(loaded, topology.StateMonitor):
            assert all(map(str, loaded.update_many(ROWS)))
            assert loaded.state is None or loaded.state in loaded.scores
        else:
            result = loaded.predict(ROWS)
            assert str(result)
            assert len(result.to_frame())
            assert json.dumps(result.to_dict(), allow_nan=False)
            assert np.isfinite(result.scores).all()


def places(mapping):
    for key, value in mapping.items():
        yield mapping, key
        yield from places(value) if isinstance(value, dict) else ()


@settings(max_examples=300)
@given(st.integers(0, 1), st.sampled_from(ODD), st.integers(0, 30))
def test_an_altered_header(saved, which, value, spot):
    entries = saved[1][which]
    header = json.loads(entries["header.json"])
    spots = list(places(header["content"]))
    mapping, key = spots[spot % len(spots)]
    mapping[key] = value
    use(saved[0], entries | {"header.json": json.dumps(header)})


@settings(max_examples=200)
@given(st.integers(0, 1), st.sampled_from([*NUMBERS, "cut", "flat"]), st.integers(0, 40), st.data())
def test_an_altered_array(saved, which, value, cell, data):
    entries, buffer = saved[1][which], io.BytesIO()
    name = data.draw(st.sampled_from([name for name in entries if name.endswith(".npy")]))
    array = np.load(io.BytesIO(entries[name]))
    if isinstance(value, str):
        array = array[: cell % 2] if value == "cut" else array.ravel()
    else:
        array.flat[cell % array.size] = value
    np.save(buffer, array)
    use(saved[0], entries | {name: buffer.getvalue()})
