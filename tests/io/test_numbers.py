import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftpoint import InputError


@pytest.fixture(scope="session")
def column(table):
    def read(cells, **options):
        content = "step\tx\n" + "".join(f"{i}\t{cell}\n" for i, cell in enumerate(cells))
        return table(content, **{"separator": "\t"} | options).frame["x"].to_list()

    return read


@given(
    st.lists(st.integers(-(10**13), 10**13), min_size=1, max_size=8),
    st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\xa0")]),
    st.sampled_from(["{}", "${}", "{} €", "{}%", "{} ms", "EUR {}"]),
)
def test_any_style_of_number(column, cents, marks, dress):
    style = str.maketrans({".": marks[0], ",": marks[1]})
    cells = [dress.format(f"{each / 100:,.2f}".translate(style)) for each in cents]
    assert column(cells) == [each / 100 for each in cents]


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=8))
def test_floats_come_back_exactly(column, numbers):
    assert column(map(repr, numbers)) == numbers


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", "NA", "#DIV/0!", "-", "", "null", "2"], [1, None, None, None, None, None, 2]),
        (["(1,200.50)", "\u22123.5", "+.5", "\uff11\uff12"], [-1200.5, -3.5, 0.5, 12]),
        (["-$5", "$-6", "($7)"], [-5, -6, -7]),
        (["0.03-", "1.5"], [-0.03, 1.5]),
        (["0,123", "1,234"], [0.123, 1.234]),
        ([str(2**62 + 1), "3"], [2**62 + 1, 3]),
        (["7"] * 60_000 + ["7.4"], [7] * 60_000 + [7.4]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["Store 1", "Store 2"], ["Store 1", "Store 2"]),
        (["1.2.10", "1.2.11"], ["1.2.10", "1.2.11"]),
    ],
)
def test_cells(column, cells, numbers):
    assert column(cells) == numbers


@pytest.mark.parametrize(
    "cells", [["12 ms", "13 ms", "1.2 s"], ["5%", "6%", "0.07"], ["1.5", "2.5", "3,5"]]
)
def test_mixed_units_or_marks_are_refused(column, cells):
    with pytest.raises(InputError, match=f"line 4: '{cells[2]}'"):
        column(cells)


@pytest.mark.parametrize(
    ("content", "options", "number", "noted"),
    [
        ("a\tb\n2.459\t1,5\n", {}, 2459, False),
        ("a;b\n2.459;1.5\n", {}, 2.459, False),
        ("a;b\n2.459;1\n", {}, 2459, True),
        ("a,b\n2.459,1\n", {}, 2.459, True),
        ("a;b\n2.459;1\n", {"decimal": "."}, 2.459, False),
    ],
)
def test_a_column_that_fits_both_marks_follows_the_evidence(table, content, options, number, noted):
    result = table(content, **options)
    assert (result.frame["a"][0], bool(result.notes)) == (number, noted)
