import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from shiftpoint import InputError, bands
from shiftpoint.bands.ordering import sort_rows
from tests.bands import slow_bands

SMALL = st.integers(0, 4).map(float)


def test_compression_matches_the_peer_but_for_its_third_row(reference):
    for case in reference("geometry")["compression"]:
        expected = case["compressed"][: case["m"]]
        assert_allclose(bands.compress(case["path"], case["m"]), expected, rtol=0, atol=1e-12)


def test_the_simplex_matches_the_peer(reference):
    known = reference("geometry")
    for found, expected in [
        (bands.ternary_xy(known["counts3"]), known["ternary_xy"]),
        (bands.unit_radius(known["counts3"]), known["unit_radius3"]),
        (bands.unit_radius(known["counts4"]), known["unit_radius4"]),
        (bands.nearest_on_simplex(known["off_simplex"]), known["nearest_on_simplex"]),
        *((bands.simplex_corners(p).T, known["simplex_matrix"][f"p{p}"]) for p in (3, 4, 5)),
    ]:
        assert_allclose(found, expected, rtol=0, atol=1e-12)


def test_distances_match_the_peer(reference):
    small, mixture = reference("bands_small"), reference("sir_mixture")
    assert_array_equal(bands.distances(small["curves"], metric="time"), small["D_time"])
    assert_allclose(bands.distances(small["curves"], n_points=8), small["D_equal_8"], rtol=1e-9)
    matrix = bands.distances(mixture["curves"])
    assert_allclose(matrix[0], mixture["D_row0"], rtol=1e-9)
    assert_allclose(np.quantile(matrix, np.linspace(0, 1, 11)), mixture["D_deciles"], rtol=1e-9)


@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=SMALL), st.integers(2, 9))
def test_a_filament_keeps_its_ends_and_ignores_pauses_and_gaps(path, count):
    found = bands.compress(path, count)
    assert_allclose(found, slow_bands.filament(path, count), atol=1e-12)
    assert_array_equal(found[[0, -1]], path[[0, -1]])
    slower = np.insert(np.repeat(path, 2, axis=0), 0, np.nan, axis=0)
    assert_array_equal(bands.compress([path, slower], count), [found, found])


@pytest.mark.parametrize("shape", [(1, 1, 1), (17, 4, 1), (300, 7, 2), (561, 2, 3)])
def test_squares_are_exact_across_blocks(shape):
    curves = np.random.default_rng(0).normal(size=shape)
    expected = slow_bands.squares(curves, curves)
    assert_array_equal(bands.distances(curves, metric="time"), expected)
    assert_array_equal(bands.distances(curves, metric="time", new=curves[:19]), expected[:19])


def test_the_other_metrics_follow_their_definitions_with_gaps():
    rng = np.random.default_rng(1)
    curves = rng.normal(size=(6, 12, 2)).cumsum(axis=1)
    curves[rng.random(curves.shape) < 0.1] = np.nan

    def hausdorff(a, b):
        between = cdist(*(each[~np.isnan(each).any(axis=1)] for each in (a, b)))
        return max(between.min(axis=0).max(), between.min(axis=1).max())

    def mean_length(a, b):
        return np.nanmean(np.linalg.norm(a - b, axis=1))

    for metric, pair in {
        "time": lambda a, b: np.nanmean((a - b) ** 2) * a.size,
        "time_mean": mean_length,
        "filament_mean": lambda *both: mean_length(*(slow_bands.filament(x, 20) for x in both)),
        "hausdorff": hausdorff,
    }.items():
        expected = [[pair(a, b) for b in curves] for a in curves]
        assert_allclose(bands.distances(curves, metric=metric), expected, atol=1e-12)
        assert_allclose(bands.distances(curves, metric=metric, new=curves[2]), expected[2:3])


def test_standardizing_frees_distances_from_units():
    curves = np.random.default_rng(2).normal(size=(5, 6, 3)) * [1, 1, 0]
    plain, scaled = (bands.distances(curves * unit, standardize=True) for unit in (1, [1, 1e6, 1]))
    assert_allclose(plain, scaled)


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=20),
        elements=st.floats(allow_infinity=False) | st.floats(1, 1 + 1e-14) | st.just(np.nan),
    )
)
def test_sorting_keeps_values_that_differ_in_their_last_bits(values):
    ordered, order = sort_rows(values)
    assert_array_equal(ordered, np.sort(values))
    assert_array_equal(np.take_along_axis(values, order, axis=1), ordered)
    assert (np.sort(order) == np.arange(values.shape[1])).all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: bands.ternary_xy([[1, 2, 3], [1, -1, 3]]), r"\[1\].*negative"),
        (lambda: bands.unit_radius([0, 0, 0]), "negative part or none"),
        (lambda: bands.ternary_xy([1, 2]), "3 parts"),
        (lambda: bands.compress([[0, 0], [1, 1]], 1), "at least 2"),
        (lambda: bands.compress([[0, None], [None, 1]]), "no path"),
        (lambda: bands.distances([[1, None], [None, 2]], metric="time"), "curves 0 and 1"),
        (lambda: bands.distances(np.zeros((30_000, 2))), "7.2 GB.*memory limit.*sample"),
        (lambda: bands.distances([[1, 2]], metric="euclid"), "filament, time"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(InputError, match=words):
        call()
