import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from shiftpoint import InputError, bands
from shiftpoint.bands.ranking import depths
from shiftpoint.bands.ranking.matrix import as_distance
from tests.bands import slow_bands

LATTICE = arrays(int, st.tuples(st.integers(3, 12), st.just(2)), elements=st.integers(0, 3))


@pytest.mark.parametrize("number", range(5))
def test_scores_match_the_peer(reference, number):
    case = reference("scores")["cases"][number]
    matrix, new = (
        slow_bands.squares(case[key], case["points"]) for key in ("points", "points_new")
    )
    tau, sigma = case["tau"], case["sigma"]
    if case["name"] == "all equal":  # where the peer gives NaN
        case = case | {"pseudo_density_30pct": case["pseudo_density"]}
    for name, found in {
        "quantile_30": as_distance("tau", "30%", matrix),
        "depth": bands.distance_depth(matrix),
        "depth_new": bands.distance_depth(matrix, new=new),
        "local_depth": bands.local_depth(matrix, tau=tau),
        "local_depth_new": bands.local_depth(matrix, tau=tau, new=new),
        "local_depth_30pct": bands.local_depth(matrix),
        "pseudo_density": bands.pseudo_density(matrix, sigma=sigma),
        "pseudo_density_new": bands.pseudo_density(matrix, sigma=sigma, new=new),
        "pseudo_density_30pct": bands.pseudo_density(matrix),
    }.items():
        assert_allclose(found, case[name], rtol=0, atol=1e-12, err_msg=name)


def test_the_mixture_matches_the_peer_and_only_local_depth_keeps_its_small_mode(reference):
    known, kept = reference("sir_mixture"), []
    for name in ("pseudo_density", "distance_depth", "local_depth", "neighbour"):
        ranked = bands.rank(known["curves"], name)
        kept.append(int((ranked.central(0.5) >= 70).sum()))
        if name != "neighbour":
            assert_allclose(ranked.scores, known[name.removeprefix("distance_")], atol=1e-9)
    assert kept == [0, 5, 15, 1]


def test_a_new_curve_is_scored_as_by_the_peer(reference):
    known = reference("bands_small")
    *rest, last = known["curves"]
    matrix, new = (bands.distances(rest, n_points=8, new=each) for each in (None, last))
    (score,) = bands.pseudo_density(matrix, sigma="20%", new=new)
    below = (bands.pseudo_density(matrix, sigma="20%") < score).mean()
    expected = known["last_vs_rest"]
    assert (score, below) == pytest.approx(
        (expected["psuedo_density"], expected["proportion_above"])
    )


@given(LATTICE, st.sampled_from([0, 1, 2, 5, np.inf]))
def test_depths_are_exact_with_ties(points, tau):
    matrix, everyone = slow_bands.squares(points, points), set(range(len(points)))
    own = [slow_bands.depth(matrix, matrix[i], everyone - {i}, tau) for i in everyone]
    new = [slow_bands.depth(matrix, row, everyone, tau) for row in matrix]
    assert_allclose(bands.local_depth(matrix, tau=tau), own)
    assert_allclose(bands.local_depth(matrix, tau=tau, new=matrix), new)


@pytest.mark.parametrize("decimals", [0, 9])
@pytest.mark.parametrize("tau", [3.0, np.inf])
def test_depths_do_not_depend_on_slabs_chunks_or_words(monkeypatch, decimals, tau):
    points = np.random.default_rng(0).normal(size=(150, 2)).round(decimals)
    matrix, rows = slow_bands.squares(points, points), [0, 63, 64, 149]
    expected = [slow_bands.depth(matrix, matrix[i], {*range(150)} - {i}, tau) for i in rows]
    monkeypatch.setattr(depths, "SLAB", 1000)
    monkeypatch.setattr("shiftpoint.core.progress.WORK_PER_CHUNK", 100)
    shares = []
    assert_allclose(bands.local_depth(matrix, tau=tau, progress=shares.append)[rows], expected)
    assert len(set(shares)) > 10


@given(LATTICE, st.integers(0, 100))
def test_percentages_and_neighbours_follow_their_definitions(points, percent):
    matrix = slow_bands.squares(points, points)
    assert as_distance("", f"{percent}%", matrix) == pytest.approx(np.percentile(matrix, percent))
    crowd = int(np.ceil(len(points) ** 0.5))
    others = [np.sort(np.delete(row, i))[crowd - 1] for i, row in enumerate(matrix)]
    assert_allclose(-bands.neighbour_score(matrix), others)
    assert_allclose(-bands.neighbour_score(matrix, new=matrix), np.sort(matrix)[:, crowd - 1])


@given(arrays(float, (7, 4), elements=st.sampled_from([-1.5, -0.0, 0.0, 2.0, 3.0, np.nan])))
def test_band_depth_follows_its_definition(values):
    values[:, 0] = np.nan_to_num(values[:, 0])
    assert_allclose(bands.modified_band_depth(values), slow_bands.band_depth(values))


def test_a_ranking_reports_and_draws_its_groups(reference):
    groups = ["slow"] * 70 + ["$fast$"] * 30
    curves = bands.as_ensemble(reference("sir_mixture")["curves"], groups=groups)
    ranked = bands.rank(curves, "local_depth", metric=bands.distances(curves), tau="20%")
    best = json.loads(json.dumps(ranked.to_dict()))["curves"][ranked.order[0]]
    assert (best["rank"], best["score"]) == (1, ranked.scores.max())
    assert ranked.to_frame()["group"].to_list() == groups
    labels = [label.get_text() for label in ranked.plot().get_xticklabels()]
    assert labels == ["slow\n(70)", "\\$fast\\$\n(30)"]
    assert len(ranked.plot_paths().collections[0].get_segments()) == 100


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: bands.distance_depth(np.zeros((2, 2))), "at least 3"),
        (lambda: bands.distance_depth(np.tri(3, k=-1)), "symmetric"),
        (lambda: bands.distance_depth(np.ones((3, 3))), "diagonal"),
        (lambda: bands.distance_depth(np.ones((3, 4))), "square"),
        (lambda: bands.distance_depth(np.eye(3) - 1), "not negative"),
        (lambda: bands.pseudo_density([[0, np.nan], [np.nan, 0]]), "finite"),
        (lambda: bands.pseudo_density(1 - np.eye(3), sigma=0), "above 0"),
        (lambda: bands.local_depth(1 - np.eye(3), tau="130%"), "percentage"),
        (lambda: bands.local_depth(1 - np.eye(3), new=[1, 2]), "each of the 3"),
        (lambda: bands.distance_depth(np.broadcast_to(0.0, (30_000, 30_000))), "memory limit"),
        (lambda: bands.rank(np.eye(4), "neighbour", tau=1), "no option 'tau'"),
        (lambda: bands.rank(np.eye(4), metric=1 - np.eye(3)), "for 3 curves"),
        (lambda: bands.rank(np.ones((4, 3))).central(0.9), "tied"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_curves_keep_their_numbers_when_an_empty_one_is_left_out():
    ranked = bands.rank([[0, 1], [None, None], [0, 2], [0, 9]])
    assert ranked.table()["curve"] == ["0", "2", "3"]
