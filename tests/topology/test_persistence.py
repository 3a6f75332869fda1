import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftpoint import InputError
from shiftpoint.topology import WindowFeatures, persistence
from shiftpoint.topology.rips import workspace
from tests.topology import slow_topology as slow


def listed(diagrams):
    return [bars.tolist() for bars in diagrams]


def noise(n, seed=0):
    return slow.square(np.random.default_rng(seed).random(n * (n - 1) // 2), n)


@pytest.mark.parametrize("case", slow.reference("diagrams")["cases"], ids=lambda case: case["name"])
@pytest.mark.parametrize("top", [0, 1, 2])
def test_the_references_match_bit_for_bit(case, top):
    matrix = slow.square(case["condensed"], case["n"])
    diagrams = persistence(matrix, max_dimension=top, max_scale=case["max_scale"])
    assert listed(diagrams) == [slow.as_bars(bars) for bars in case["diagrams"][: top + 1]]
    assert all(bars.dtype == np.float64 and bars.shape[1:] == (2,) for bars in diagrams)


@settings(max_examples=150)
@given(st.data(), st.integers(1, 9), st.none() | st.integers(0, 5))
def test_the_twin_agrees_on_ties_zeros_and_truncation(data, n, max_scale):
    size = n * (n - 1) // 2
    matrix = slow.square(data.draw(st.lists(st.integers(0, 5), min_size=size, max_size=size)), n)
    assert listed(persistence(matrix, max_scale=max_scale)) == slow.persistence(matrix, max_scale)


def test_the_twin_agrees_where_many_cavities_live_at_once():
    rng, cavities = np.random.default_rng(0), 0
    for n in rng.integers(10, 17, 80):
        matrix = (noise(n, rng) * rng.choice([3, 10, 1e6])).round()
        max_scale = rng.choice([None, 0.6 * matrix.max()])
        diagrams = persistence(matrix, max_scale=max_scale)
        assert listed(diagrams) == slow.persistence(matrix.tolist(), max_scale)
        cavities += len(diagrams[2])
    assert cavities > 100


def test_sets_of_several_words_do_not_depend_on_the_order_of_the_points():
    """More than 64 points, and more than 64 classes alive; the order changes every step."""
    matrix, order = (50 * noise(70)).round(), np.random.default_rng(1).permutation(70)
    diagrams = persistence(matrix)
    assert ((diagrams[2][:, 0] <= 14) & (diagrams[2][:, 1] > 14)).sum() > 128
    assert listed(persistence(matrix[np.ix_(order, order)])) == listed(diagrams)


def test_the_betti_numbers_give_the_euler_characteristic():
    """Below the first tetrahedron the three diagrams are the whole homology."""
    matrix = np.where(np.arange(90)[:, None] % 3 == np.arange(90) % 3, 2.0, noise(90))
    edges = (matrix <= 0.4).astype(int)  # three parts, so there is no tetrahedron
    euler = 90 - edges.sum() // 2 + np.trace(edges @ edges @ edges) // 6
    alive = [np.isinf(bars[:, 1]).sum() for bars in persistence(matrix, max_scale=0.4)]
    assert alive[2] > 64
    assert alive[0] - alive[1] + alive[2] == euler


def test_a_batch_a_kept_workspace_and_threads_change_nothing():
    matrices = [noise(30, seed) for seed in range(12)]
    columns = [f"{kind}_{q}" for kind in ("count", "amplitude") for q in range(3)]
    alone = []
    for matrix in matrices:
        workspace._kept.clear()
        alone.append(persistence(matrix))
    with ThreadPoolExecutor(4) as pool:
        assert list(map(listed, pool.map(persistence, matrices))) == list(map(listed, alone))
    batch = WindowFeatures(columns, dissimilarity="precomputed").transform(matrices)
    assert batch.tolist() == [list(each.features(columns).values()) for each in alone]


def test_any_array_of_numbers_will_do_and_the_diagonal_is_ignored():
    matrix = (9 * noise(12)).round()
    expected, untouched = listed(persistence(matrix)), matrix.copy()
    odd_diagonal = matrix + np.diag([np.nan, -1, np.inf] * 4)
    for form in (matrix.tolist(), matrix.astype(np.uint8), np.asfortranarray(matrix), odd_diagonal):
        assert listed(persistence(form)) == expected
    assert np.array_equal(matrix, untouched)
    assert listed(pickle.loads(pickle.dumps(persistence(matrix)))) == expected


@pytest.mark.parametrize(
    ("matrix", "options", "words"),
    [
        (np.ones((3, 2)), {}, "square"),
        (np.ones((0, 0)), {}, "square"),
        ([[0, "a"], ["a", 0]], {}, "not a number"),
        ([[0, 1], [2, 0]], {}, "symmetric"),
        ([[0, -1], [-1, 0]], {}, r"\(0, 1\) is -1"),
        ([[0, 1], [np.nan, 0]], {}, r"\(1, 0\) is nan"),
        ([[0, 1], [np.inf, 0]], {}, r"\(1, 0\) is inf"),
        ([[0]], {"max_dimension": 3}, "max_dimension"),
        ([[0]], {"max_scale": -1}, "max_scale"),
        ([[0]], {"max_memory": "1 GB"}, "max_memory"),
    ],
)
def test_bad_input(matrix, options, words):
    with pytest.raises(InputError, match=words):
        persistence(matrix, **options)


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        (np.broadcast_to(1.0, (3000, 3000)), {}),
        (np.broadcast_to(1.0, (900, 900)), {"max_memory": 1e8}),
        (noise(100), {"max_memory": 3e6}),  # which shows only once the classes are born
    ],
)
def test_a_job_past_the_memory_limit_is_refused_before_it_allocates(matrix, options):
    persistence(noise(4))
    tracemalloc.start()
    with pytest.raises(InputError, match="max_dimension=1"):
        persistence(matrix, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e6


def test_the_diagram_and_the_barcode_show_every_bar():
    from matplotlib.figure import Figure

    diagrams = persistence(noise(20))
    points = diagrams.plot(Figure().add_subplot()).lines[2:]
    bars = diagrams.plot_barcode(Figure().add_subplot()).collections
    sizes = [len(each) for each in diagrams]
    assert [len(each.get_ydata()) for each in points] == sizes
    assert [len(each.get_segments()) for each in bars] == sizes
    assert np.isfinite(points[0].get_ydata()).all()
