"""Whole numbers beyond the reach of a float, one at a time."""

import pytest

from shiftpoint import InputError, Monitor


def test_differences_that_a_float_would_erase_are_refused():
    monitor = Monitor()
    monitor.update(2**62)
    with pytest.raises(InputError, match="subtract a base"):
        monitor.update(2**62 + 3)
    assert monitor.seen == 1


def test_large_differences_are_read():
    monitor = Monitor()
    for step in (0, 0, 5, 2):
        monitor.update(2**62 + step * 10**9)
    assert monitor.seen == 4
