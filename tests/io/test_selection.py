import polars as pl
import pytest

from shiftpoint import InputError
from shiftpoint.io.selection import select_rows

FRAME = pl.DataFrame(
    {"area": ["a", "A", "b", None], "store": [1, 2, 1, 2], "x": [1.0, 2.0, 3.0, 4.5]}
)


@pytest.mark.parametrize(
    ("wanted", "kept"),
    [
        ([("area", "a")], [1]),
        ([("AREA", "B")], [3]),
        ([("area", "")], [4.5]),
        ([("area", "a"), ("area", "b")], [1, 3]),
        ([("store", "1"), ("area", "b")], [3]),
        ([("x", "2")], [2]),
    ],
)
def test_rows(wanted, kept):
    assert select_rows(FRAME, wanted)["x"].to_list() == kept


def test_a_number_that_picks_rows_becomes_a_label():
    assert select_rows(FRAME, [("store", "2")])["store"].to_list() == ["2", "2"]


def test_an_absent_value_lists_the_present_ones():
    with pytest.raises(InputError, match="choose from a, A, b"):
        select_rows(FRAME, [("area", "c")])
