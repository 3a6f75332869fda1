"""Awkward data of any shape, through everything that takes an array."""

import copy
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest

from shiftpoint.core.result import Result
from shiftpoint.offline import PenaltyPath
from tests.sweep.contract import answer, assert_same, attempt, check_shown, every, over, refused
from tests.sweep.samples import CHANGE, RISE, STEP
from tests.sweep.series import MONITORS, SERIES, one_of_many
from tests.sweep.subject import cost, prior
from tests.sweep.subjects import WITH_DATA

each_subject = over(WITH_DATA)


def promising(kind):
    return over(subject for subject in WITH_DATA if kind in subject.promises)


def usual(subject):
    return _usual(WITH_DATA.index(subject))


@cache
def _usual(number):
    return attempt(WITH_DATA[number], WITH_DATA[number].data)


def put(data, cell, places=(5,), dtype=object):
    """A copy with `cell` at those flat positions."""
    data = data.astype(dtype)
    for place in places:
        data.flat[place] = cell
    return data


def is_sized(subject):
    """Whether its result has the step in the unit of the data, and not as a share of trials."""
    finds_step = subject.data is STEP and subject.truth == [CHANGE] and subject.via != one_of_many
    return finds_step and not subject.options.keys() & {"exposure", "trials"}


def size(result):
    """Of the first change, or of the first alarm's."""
    if isinstance(result, PenaltyPath):
        return size(result[1].changes)
    return (
        result[0].difference if isinstance(result, Result) else result[0].after - result[0].before
    )


def read_only(data):
    data = data.copy()
    data.flags.writeable = False
    return data


def frame(data, library):
    """A table's columns are not a matrix's or an ensemble's, so only series and channels go in."""
    if data.ndim == 1:
        return library.Series(data)
    is_table = data.ndim == 2 and len(data) > 4 * data.shape[1]
    return library.DataFrame({f"x{j}": each for j, each in enumerate(data.T)}) if is_table else data


FORMS = {
    "list": np.ndarray.tolist,
    "tuple": lambda data: tuple(data.astype(int).tolist()),
    "read-only": read_only,
    "strided": lambda data: np.repeat(data[::-1], 2, axis=0)[::-2],
    "fortran": np.asfortranarray,
    "big-endian": lambda data: data.astype(">f8"),
    "objects": lambda data: data.astype(object),
    "unmasked": np.ma.array,
    "float32": lambda data: data.astype(np.float32),
    "int64": lambda data: data.astype(np.int64),
    "unsigned": lambda data: data.astype(np.min_scalar_type(int(data.max()))),
    "pandas": lambda data: frame(data, pd),
    "polars": lambda data: frame(data, pl),
}

GAPS = (5, -7)
MISSING = {
    "none": lambda data: put(data, None, GAPS).tolist(),
    "pandas-na": lambda data: put(data, pd.NA, GAPS),
    "masked": lambda data: np.ma.masked_equal(put(data, 999_999, GAPS, float), 999_999),
    "polars-null": lambda data: frame(put(data, np.nan, GAPS, float), pl),
}

UNITS = {
    "offset-1e9": ("offset", lambda data: data + 1e9),
    "offset-negative": ("offset", lambda data: data - 1e4),
    "offset-float32": ("offset", lambda data: (data + 1e4).astype(np.float32)),
    "scale-1e-9": ("scale", lambda data: data * 1e-9),
    "scale-1e9": ("scale", lambda data: data * 1e9),
}

EXTREMES = {
    "offset-2**62": ("offset", lambda data: data.astype(np.int64) + 2**62),
    "scale-1e-300": ("scale", lambda data: data * 1e-300),
    "scale-1e300": ("scale", lambda data: data * 1e300),
    "scale-1e-160": ("scale", lambda data: data * 1e-160),
    "scale-1e99": ("scale", lambda data: data * 1e99),
    "scale-largest": ("scale", lambda data: data / data.max() * 1.7e308),
}

DEGENERATE = {
    "one-row": lambda data: data[:1],
    "two-rows": lambda data: data[:2],
    "three-rows": lambda data: data[:3],
    "seven-rows": lambda data: data[:7],
    "one-column": lambda data: data[..., None] if data.ndim == 1 else data[..., :1],
    "one-observed": lambda data: put(np.full_like(data, np.nan), 3, dtype=float),
    "half-missing": lambda data: put(data, np.nan, range(data.size // 2), float),
    "alternately-missing": lambda data: put(data, np.nan, range(0, data.size, 2), float),
    "constant": lambda data: np.full_like(data, 7.3),
    "zeros": np.zeros_like,
    "booleans": lambda data: data > np.median(data),
    "one-spike": lambda data: put(np.zeros_like(data), 1, dtype=float),
    "huge-value": lambda data: put(data, 1e300, dtype=float),
    "both-ends": lambda data: put(put(data, 1.7e308, dtype=float), -1.7e308, [6], float),
    "largest-value": lambda data: put(data, 1.7e308, dtype=float),
    "negative-value": lambda data: put(data, -40, dtype=float),
    "ramp": lambda data: np.arange(data.size).reshape(data.shape),
    "reversed": lambda data: data[::-1],
    "transposed": lambda data: np.atleast_2d(data[:30]).T if data.ndim > 1 else data[None, :30],
}

UNUSABLE = {
    "inf": (lambda data: put(data, np.inf, dtype=float), "finite"),
    "minus-inf": (lambda data: put(data, -np.inf).tolist(), "finite"),
    "beyond-floats": (lambda data: put(data, 10**400).tolist(), ""),
    "text-cell": (lambda data: put(data, "oops").tolist(), ""),
    "complex": (lambda data: data + 1j, ""),
    "ragged": (lambda data: [[1.0, 2.0], [3.0], [[4.0], 5.0]], ""),
    "five-axes": (lambda data: np.ones((4, 3, 3, 3, 3)), ""),
    "text": (lambda data: "sales.csv", ""),
    "object": (lambda data: object(), ""),
    "number": (lambda data: 3.0, ""),
    "no-axis": (lambda data: np.array(3.0), ""),
}

NOTHING = {
    "empty": (lambda data: data[:0], "empty"),
    "empty-list": (lambda data: [], "empty"),
    "no-column": (lambda data: np.empty((len(data), 0)), ""),
    "all-missing": (lambda data: np.full_like(data, np.nan), "missing"),
}


@each_subject
def test_ordinary_data_give_the_truth_and_stay_untouched(subject):
    data, options = subject.data.copy(), copy.deepcopy(subject.options)
    result = attempt(subject, data)
    assert not refused(result), result
    assert subject.truth is None or answer(subject, result) == subject.truth
    if is_sized(subject):
        assert size(result) == pytest.approx(RISE, rel=0.15)
    assert data.flags.writeable
    np.testing.assert_array_equal(data, subject.data)
    for name, value in options.items():
        if isinstance(value, np.ndarray | list):
            np.testing.assert_array_equal(subject.options[name], value)
    data[...] = 0
    assert_same(subject, result, usual(subject))


@each_subject
@every(FORMS)
def test_the_container_and_type_do_not_matter(subject, case):
    assert_same(subject, attempt(subject, FORMS[case](subject.data)), usual(subject))


RARE_FORMS = {
    "generator": lambda data: iter(data.tolist()),
    "dict-values": lambda data: dict(enumerate(data)).values(),
    "nullable": lambda data: pd.Series(data).astype("Int64"),
    "int128": lambda data: pl.Series(data).cast(pl.Int128),
    "decimal": lambda data: pl.Series(data).cast(pl.Decimal(10, 2)),
    "pandas-frame": lambda data: pd.DataFrame({"y": data}),
    "lazy-frame": lambda data: pl.LazyFrame({"y": data}),
}


@over(each for each in SERIES + MONITORS if "ties" in each.promises and each.via != one_of_many)
@every(RARE_FORMS)
def test_a_series_may_come_in_any_container(subject, case):
    assert_same(subject, attempt(subject, RARE_FORMS[case](subject.data)), usual(subject))


@each_subject
@every(MISSING)
def test_every_kind_of_missing_value_is_like_nan(subject, case):
    with_nan = attempt(subject, put(subject.data, np.nan, GAPS, float))
    assert_same(subject, attempt(subject, MISSING[case](subject.data)), with_nan)


@promising("gaps")
def test_missing_values_are_skipped_and_noted(subject):
    result = attempt(subject, put(subject.data, np.nan, GAPS, float))
    assert_same(subject, result, usual(subject))
    if isinstance(result, Result):
        assert "missing" in str(result.to_dict())


@each_subject
@every(UNITS | EXTREMES)
def test_the_unit_does_not_matter(subject, case):
    kind, convert = (UNITS | EXTREMES)[case]
    data = convert(subject.data)
    result = attempt(subject, data)
    if kind not in subject.promises or (case in EXTREMES and refused(result)):
        return
    assert_same(subject, result, usual(subject))
    if is_sized(subject):
        factor = np.ptp(data) / np.ptp(STEP)
        assert size(result) / factor == pytest.approx(size(usual(subject)), rel=0.02)


@each_subject
@every(DEGENERATE)
def test_degenerate_data_give_a_whole_result_or_a_refusal(subject, case):
    result = attempt(subject, DEGENERATE[case](subject.data))
    if "flat" in subject.promises and case in ("constant", "zeros") and not refused(result):
        assert answer(subject, result) == []


@each_subject
@every(UNUSABLE)
def test_unusable_data_are_refused(subject, case):
    spoil, word = UNUSABLE[case]
    result = attempt(subject, spoil(subject.data))
    if "any shape" in subject.promises and case in ("five-axes", "number", "no-axis"):
        return
    assert refused(result), f"gave {result!r:.100}"
    assert word in str(result)


@each_subject
@every(NOTHING)
def test_no_data_is_not_taken_for_no_change(subject, case):
    spoil, word = NOTHING[case]
    result = attempt(subject, spoil(subject.data))
    if isinstance(result, Result) or (subject.truth is not None and subject not in MONITORS):
        assert refused(result), f"gave {result!r:.100}"
        assert word in str(result)


@promising("outlier")
@every([(value, place) for value in (1e6, -1e15, 1e300) for place in (50, -1)])
def test_one_huge_value_is_no_change(subject, case):
    value, place = case
    result = attempt(subject, put(subject.data, value, [place], float))
    if not (value > 1e100 and refused(result)):
        assert_same(subject, result, usual(subject))


COLUMNS = {
    "constant": lambda data: np.column_stack((data, np.full(len(data), 7.3))),
    "repeated": lambda data: np.column_stack((data, data)),
    "units": lambda data: data * [1e-9, 1e9],
}


@promising("columns")
@every(COLUMNS)
def test_idle_columns_and_their_units_do_not_matter(subject, case):
    assert_same(subject, attempt(subject, COLUMNS[case](subject.data)), usual(subject))


@over(
    {
        (each.target, each.data.ndim): each
        for each in WITH_DATA[::-1]
        if each.via not in (cost, prior)
    }.values()
)
@every(["usual", "one-row", "constant", "largest-value"])
def test_results_can_be_shown(subject, case):
    """Pictures are slow, so each function stands for all its models."""
    result = attempt(subject, DEGENERATE.get(case, np.copy)(subject.data))
    if isinstance(result, Result):
        check_shown(result)
