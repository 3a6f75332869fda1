"""Whatever a model is made of, only an answer or an InputError comes out."""

import json
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from shiftpoint import InputError
from shiftpoint.effects import CausalModel

MODEL = {
    "a": {"states": ["x", "y"], "table": [0.3, 0.7]},
    "b": {"states": [0, 1], "parents": ["a"], "table": [[0.5, 0.5], [0.1, 0.9]]},
}
TOML = "".join(
    f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in each.items())
    for name, each in MODEL.items()
)
DATA = pl.DataFrame({"a": ["x", "y", "x", None], "b": [0, 1, 1, 0]})

ODD = [None, True, "a", "b", "x", "", b"a", 0, 1, -1, 0.5, 1e308, -1e308, 10**400, 1j]
ATOMS = st.sampled_from([*ODD, float("nan"), float("inf"), ([],), range(2)])
KEYS = st.sampled_from(["a", "b", "states", "parents", "table", 1, "1"])
VALUES = st.recursive(
    ATOMS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=5,
)
PIECES = st.sampled_from(
    [
        *'[]{}"=,.\n#-\0é',
        "nan",
        "inf",
        "1e999",
        "9" * 400,
        "9" * 5000,
        "2024-01-01",
        "07:00:00",
        "true",
    ]
)


def ask(build):
    with suppress(InputError):
        model = build()
        assert repr(model)
        first, last = min(model.states), max(model.states)
        for answer in (
            lambda: model.query(last),
            lambda: model.effect(last, do={first: model.states[first][0]}),
        ):
            with suppress(InputError):
                result = answer()
                assert str(result)
                assert len(result.to_frame())
                assert json.dumps(result.to_dict(), allow_nan=False)


@settings(max_examples=300)
@given(st.sampled_from("ab"), KEYS, VALUES | st.lists(ATOMS, min_size=2, max_size=2))
@example("b", "states", [0, 10**400])
@example("b", "states", [-1e308, 1e308])
@example("b", "states", [0, float("inf")])
@example("b", "states", [0, "x"])
@example("b", "states", [0, ([],)])
@example("a", "table", [10**400, 0])
def test_one_part_replaced(name, key, value):
    changed = MODEL | {name: MODEL[name] | {key: value}}
    ask(lambda: CausalModel(changed))
    ask(lambda: CausalModel.from_data(changed, DATA))


@given(VALUES)
def test_anything_as_a_model(value):
    ask(lambda: CausalModel(value))
    ask(lambda: CausalModel.from_data(value, DATA))


@settings(max_examples=200)
@given(st.integers(0, len(TOML)), st.integers(0, 4), PIECES)
@example(TOML.index("1]"), 1, "9" * 5000)
@example(TOML.index("1]"), 1, "2024-01-01")
def test_an_edited_file(tmp_path_factory, place, length, piece):
    path = tmp_path_factory.getbasetemp() / "model.toml"
    path.write_text(TOML[:place] + piece + TOML[place + length :], encoding="utf-8")
    ask(lambda: CausalModel.from_toml(path))


def test_more_parents_than_an_array_has_axes():
    roots = {f"p{k}": {"table": [1.0]} for k in range(70)}
    with pytest.raises(InputError, match="70 parents"):
        CausalModel(roots | {"y": {"parents": list(roots), "table": [[0.5, 0.5]]}})
