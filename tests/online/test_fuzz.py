"""A state with a sound checksum and anything else wrong is refused, or goes on without a crash."""

import io
import json
import warnings
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shiftpoint
from shiftpoint import InputError
from tests.online.detectors import STATES

NUMBERS = st.sampled_from([np.nan, np.inf, -np.inf, -1, 0, 0.5, 1, 3, 499, 501, 2000, 1e9, 1e300])
FIELDS = st.sampled_from([None, True, -1, 0, 2, 0.5, 1e300, 10**30, "", "x", [], [1], {}])


def with_other_field(data, header):
    """One entry of the JSON, at any depth, is replaced or dropped."""
    key = data.draw(st.sampled_from(sorted(header)))
    if isinstance(header[key], dict) and header[key] and data.draw(st.integers(0, 5)):
        return header | {key: with_other_field(data, header[key])}
    rest = {name: value for name, value in header.items() if name != key}
    return rest | {key: data.draw(FIELDS)} if data.draw(st.integers(0, 5)) else rest


def with_other_cells(data, array):
    how = data.draw(st.sampled_from(["first", "cell", "row", "all", "shape", "type"]))
    if how == "shape" or not array.size:
        shapes = [array.ravel(), array[..., None], array.T, array[..., :-1], array[:0], np.ones(())]
        return data.draw(st.sampled_from(shapes))
    if how == "type":
        return array.astype(data.draw(st.sampled_from([bool, np.int8, np.float16, complex, str])))
    rows = array.reshape(-1, array.shape[-1]).copy()
    row = data.draw(st.integers(0, min(len(rows), 40) - 1))
    column = data.draw(st.integers(0, min(rows.shape[1], 45 if how == "first" else 999) - 1))
    rows[{"row": row, "all": ...}.get(how, (row, column))] = data.draw(NUMBERS)
    return rows.reshape(array.shape)


def mutated(data, path):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    name = data.draw(st.sampled_from(sorted(entries)))
    if name == "header.json":
        entries[name] = json.dumps(with_other_field(data, json.loads(entries[name])))
    else:
        np.save(buffer := io.BytesIO(), with_other_cells(data, np.load(io.BytesIO(entries[name]))))
        entries[name] = buffer.getvalue()
    return entries


@pytest.mark.parametrize(
    "path", sorted(STATES.glob("*/*.state")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
@settings(max_examples=25)
@given(data=st.data())
def test_a_mutated_state(path, data, tmp_path_factory):
    target = tmp_path_factory.getbasetemp() / "mutated.state"
    values = json.loads(path.with_suffix(".json").read_text())["values"][:130]
    # Arithmetic on nonsense may overflow.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning), suppress(InputError):
        with zipfile.ZipFile(target, "w") as archive:
            for name, content in mutated(data, path).items():
                archive.writestr(name, content)
        detector = shiftpoint.load(target)
        seen = detector.seen
        for alarm in detector.update_many(values):
            json.dumps(alarm.to_dict(), allow_nan=False)
        assert detector.seen == seen + len(values)
