from datetime import date

import pytest

from shiftpoint import InputError, read


def test_dates_across_become_a_long_table(table):
    result = table(
        "Cases\n\nState,Country,Lat,1/30/20,1/31/20,2/1/20,2/2/20,Total\n"
        ",Peru,-9.2,1,2,3,4,10\nYukon,Canada,64.3,5,,7,8,20\n"
    )
    assert result.frame.columns == ["date", "State", "Country", "value"]
    assert result.frame.row(0) == (date(2020, 1, 30), None, "Peru", 1)
    assert result.frame["value"].to_list() == [1, 2, 3, 4, 5, None, 7, 8]
    assert "left out Lat, Total" in result.notes[-1]


def test_years_across(table):
    frame = table("country;1990;1991;1992\nChad;1,5;..;2,5\n").frame
    assert frame.rows() == [(1990, "Chad", 1.5), (1991, "Chad", None), (1992, "Chad", 2.5)]


def test_rows_with_equal_labels_stay_apart(table):
    frame = table("name,1990,1991,1992\nA,1,2,3\nA,4,5,6\n").frame
    assert frame["row"].to_list() == ["row 1"] * 3 + ["row 2"] * 3


def test_data_that_look_like_years_are_no_header(table):
    assert table("a,b,c\n1990,1991,1992\n1,2,3\n").frame.shape == (2, 3)


def test_layout_overrides_the_guess(table):
    assert table("n,1990,1991,1992\n1,2,3,4\n", layout="long").frame.shape == (1, 4)
    assert table("name,0,1,2\nA,5,6,7\n", layout="wide").frame["step"].to_list() == [0, 1, 2]


def test_a_bad_cell_names_its_line(table):
    with pytest.raises(InputError, match="line 3: 'x'"):
        table("name,1990,1991,1992\nA,1,2,3\nB,4,x,6\n")


def test_the_published_case_table(public_data):
    frame = read(public_data / "jhu-covid" / "time_series_covid19_confirmed_global.csv")
    assert frame.columns == ["date", "Province/State", "Country/Region", "value"]
    assert frame["date"].min() == date(2020, 1, 22)
    assert frame.height == 276 * frame["date"].n_unique()
