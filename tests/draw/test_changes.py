import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure

from shiftpoint import detect
from shiftpoint.simulate import steps

VALUES = steps(100, changes=[60], levels=[10, 20])


def drawn(result):
    ax = Figure().add_subplot()
    assert result.plot(ax) is ax
    ax.figure.draw_without_rendering()
    return ax


@pytest.mark.parametrize(
    ("times", "label"),
    [
        (None, "60"),
        (range(1900, 2000), "1960"),
        (np.datetime64("2024-01-01") + np.arange(100), "2024-03-01"),
        ([f"$c^{row}_$" for row in range(100)], r"\$c^60_\$"),
    ],
)
def test_each_change_is_captioned_with_its_time(times, label):
    (caption,) = drawn(detect(VALUES, times=times)).texts
    assert caption.get_text().split("\n")[0] == label


def test_the_fitted_level_is_drawn():
    (line,) = (each for each in drawn(detect(VALUES)).lines if each.get_label() == "fitted level")
    assert line.get_ydata()[[0, -1]] == pytest.approx([10, 20], abs=0.4)


def test_a_huge_outlier_does_not_flatten_the_picture():
    assert drawn(detect(np.append(VALUES, 1e9))).get_ylim()[1] < 30


def test_columns_get_a_lane_each():
    ax = drawn(detect(pl.DataFrame({"a": VALUES, "b": 1e6 * VALUES[::-1], "c": [1.0] * 100})))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "b", "c"]


@pytest.mark.parametrize("values", [[1.0], [2.0] * 30, [None, 1, None]])
def test_nothing_to_show(values):
    assert drawn(detect(values)).get_title("left").startswith("no change")
