import math

import numpy as np
import pandas as pd
import pytest

from shiftpoint import InputError
from shiftpoint.core import errors
from shiftpoint.core.floats import as_numbers, check_magnitude
from shiftpoint.core.series import as_series, as_values
from shiftpoint.core.times import as_times


@pytest.mark.parametrize("flag", ["no", None, 2, math.nan, [True], np.array([True])])
def test_a_flag_is_true_or_false(flag):
    errors.check_flags(first=True, second=np.False_, third=1)
    with pytest.raises(InputError, match="second must be True or False"):
        errors.check_flags(first=True, second=flag)


def test_bounds_are_included():
    assert errors.check_count("n", np.uint8(5), least=5, most=5) == 5
    assert errors.check_number("x", 2, least=2, most=2) == 2
    assert errors.check_limit("x", math.inf) == math.inf
    with pytest.raises(InputError, match="n must be at most 5; got 6"):
        errors.check_count("n", 6, most=5)
    with pytest.raises(InputError, match="x must be at most 2; got 3"):
        errors.check_number("x", 3, most=2)


def test_numbers_of_any_shape_keep_their_gaps():
    expected = [[[1, np.nan]], [[np.nan, 4]]]
    np.testing.assert_array_equal(as_numbers("x", [[[1, None]], [[pd.NA, 4]]]), expected)
    masked = np.ma.masked_equal([[[1, 0]], [[0, 4]]], 0)
    np.testing.assert_array_equal(as_numbers("x", masked), expected)


def test_huge_integers_are_refused_only_where_rounding_hides_their_variation():
    assert as_values([2**62, 2**62 + 2**40]).tolist() == [2**62, 2**62 + 2**40]
    with pytest.raises(InputError, match="subtract a base"):
        as_values([2**62, 2**62 + 40])


def test_one_value_may_be_as_large_as_a_float():
    check_magnitude(as_series([1, None, 1.7e308]).values)
    with pytest.raises(InputError, match="too large"):
        check_magnitude(np.array([1e200, np.nan]), power=2)
    with pytest.raises(InputError, match="further than a float"):
        as_series([-1.7e308, None, 1.7e308])


def test_times_beyond_int64_keep_their_sign():
    assert as_times(np.array([2**63], np.uint64))[0] == 2**63
