import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from benchmarks.band_coverage import LEVELS, coverage, mixture
from shiftpoint import InputError, bands
from shiftpoint.bands import path_band
from shiftpoint.bands.paths.regions import Balls
from shiftpoint.simulate import sir


@pytest.mark.parametrize("number", range(2))
def test_balls_and_hulls_match_the_peer(reference, number):
    known = reference("bands_small")
    case, new = known["structure"][number], bands.as_ensemble(known["new_curves"]).values
    options = {"level": case["level"], "metric": "time", "embedding": "unit_radius"}
    balls, other_balls, hull, other_hull = (
        path_band(known[curves], method=method, **options)
        for method in ("delta_ball", "hull")
        for curves in ("curves", "other_curves")
    )
    assert_allclose(bands.distance_depth(known["D_time"]), known["depth_time"], atol=1e-9)
    assert (balls.kept.tolist(), len(balls.region.points)) == (case["kept"], case["n_centres"])
    found = balls.region.radius, other_balls.region.radius, hull.region.volume
    assert_allclose(found, [case[key] for key in ("delta", "delta_other", "hull_area")], atol=1e-9)
    assert balls.contains(new).tolist() == case["new_in_delta_ball"]
    assert balls.separation(other_balls) == pytest.approx(case["hausdorff_delta_ball"], abs=1e-7)
    assert hull.separation(other_hull) == pytest.approx(case["hausdorff_hull"], abs=1e-7)
    # On a face the peer's answer is a matter of rounding, and ours is inside.
    for key, first in (("new_in_hull", 0), ("new_in_hull_without_first_point", 1)):
        faces = hull.region.faces
        heights = bands.unit_radius(new[:, first:]) @ faces[:, :2].T + faces[:, 2]
        margins = np.nanmax(heights, axis=(1, 2))
        assert_array_equal(hull.contains(new[:, first:]), case[key] | (np.abs(margins) <= 1e-9))


def test_the_radii_of_the_peers_plots(reference):
    known = reference("bands_small")
    for case in known["plot_route"]:
        ranking = "distance_depth" if case["ranking"] == "depth" else case["ranking"]
        kept = bands.rank(known["curves"], ranking).central(case["level"])
        points = bands.ternary_xy(np.array(known["curves"])[kept]).reshape(-1, 2)
        assert kept.tolist() == case["kept"]
        assert Balls.touching(points).radius == pytest.approx(case["delta"], abs=1e-9)


def test_the_euclidean_regions_match_r(reference):
    line, cloud = (reference("euclidean")[key] for key in ("regression", "kde"))
    found = bands.regression_interval(line["X"], line["y"], line["X_new"], level=line["level"])
    ends = np.transpose([found.estimate, found.lower, found.upper])
    assert_allclose(ends, line["interval"], atol=1e-9)
    assert found.to_frame().shape == (3, 5)
    assert len(found.plot().collections[0].get_segments()) == 3
    region = bands.density_region(cloud["points"], bandwidth=cloud["H"])
    assert_allclose(region.density(cloud["points"]), cloud["density"], atol=1e-9)


def test_a_density_region_holds_new_points_as_often_as_stated():
    rng = np.random.default_rng(0)
    clouds = rng.normal(size=(200, 260, 2)) + 4 * (rng.random((200, 260, 1)) < 0.3)
    shares = [bands.density_region(each[:60]).contains(each[60:]).mean() for each in clouds]
    assert np.mean(shares) == pytest.approx(0.9, abs=0.015)  # the standard error is 0.003


def test_a_density_is_that_of_scipy_with_repeated_points_and_several_blocks():
    points = np.random.default_rng(1).poisson([9, 30, 5], (700, 3))
    expected = stats.gaussian_kde(points.T, "silverman")(points.T)
    assert_allclose(bands.density_region(points).density(points), expected)


def test_walthers_balls_keep_clear_of_sparse_points():
    points = np.random.default_rng(2).normal(size=(300, 2))
    balls, dense = bands.walther_region(points, radius=0.4), bands.density_region(points)
    sparse = points[~dense.contains(points)]
    assert len(sparse) > 0
    assert not balls.contains(sparse).any()
    assert balls.contains([0, 0]) is True
    assert balls.plot().collections


def test_ellipsoids_follow_their_definition_and_stay_flat_where_the_curves_are():
    rng = np.random.default_rng(3)
    curves = np.stack(
        [rng.normal(size=(30, 2)) * [1, 3], rng.normal(size=(30, 1)) + np.full(2, 50)], 1
    )
    region, new = path_band(curves, method="ellipsoids").region, rng.normal(size=(500, 2)) * 3
    offsets = new - curves[:, 0].mean(axis=0)
    squares = (offsets @ np.linalg.inv(np.cov(curves[:, 0].T)) * offsets).sum(axis=1)
    bound = 2 * (30**2 - 1) / (30 * 28) * stats.f.ppf(0.9, 2, 28)
    assert_array_equal(region.contains(new), squares <= bound)
    assert region.contains([[50.5, 50.5], [50.5, 50.51], [60, 60]]).tolist() == [True, False, False]


def test_whole_fresh_paths_are_inside_as_often_as_stated():
    shares, errors = coverage(path_band, mixture, 100, 60, fresh=60)
    assert errors.max() < 0.013
    assert_allclose(shares, LEVELS, atol=0.03)


def test_a_path_leaves_at_its_first_point_beyond_the_radius():
    curves = sir(100)
    fitted = path_band([curve[: 100 - number % 7] for number, curve in enumerate(curves)])
    strayed = curves[fitted.kept[0], :60].astype(float)
    assert fitted.check(strayed).pvalue == 1
    strayed[3], strayed[40] = np.nan, [0, 1000, 0]
    check = fitted.check(strayed)
    assert (check.first_exit, len(check), check.pvalue) == (40, 1, 1 / 51)
    assert check[0].ratio == pytest.approx(1 + check[0].distance / fitted.limit)
    assert json.dumps([check.to_dict(), fitted.to_dict()], allow_nan=False)


def test_a_matrix_of_ones_own_is_cut_to_the_ranked_half():
    curves = sir(40)
    own = path_band(curves, metric=bands.distances(curves, metric="time"))
    assert_array_equal(own.kept, path_band(curves, metric="time").kept)


@pytest.mark.parametrize("method", ["conformal", "delta_ball", "hull", "kde", "ellipsoids"])
@pytest.mark.parametrize(
    ("width", "embedding"), [(2, None), (3, None), (3, "unit_radius"), (4, None)]
)
def test_the_picture_of_a_band_covers_the_points_inside(method, width, embedding):
    curves = np.random.default_rng(4).gamma([20, 5, 9, 12][:width], size=(24, 4, width))
    fitted = path_band(curves, method=method, embedding=embedding)
    ax = fitted.plot()
    if "too many axes" in ax.get_title("left"):
        assert (width, method) in [(4, "kde"), (4, "ellipsoids")]
        return
    (outline,), lines = ax.collections[0].get_paths(), ax.collections[-1].get_segments()
    inside = np.concatenate([lines[row] for row in np.flatnonzero(fitted.contains(curves))])
    assert outline.contains_points(inside).mean() > 0.85  # a hull's corners lie on its edge
    assert not outline.contains_point((0.99, 0.005))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: path_band(sir(16)), "at least 17 curves"),
        (lambda: path_band(sir(20)[..., 0]), "two variables"),
        (lambda: path_band(sir(20) - 5), "embedding none"),
        (lambda: path_band(sir(20), method="hull", embedding="none"), "flat"),
        (lambda: path_band(sir(20), method="kde", embedding="none"), "flat"),
        (lambda: path_band(sir(20), method="kde", ranking="neighbour"), "ranks no curves"),
        (lambda: path_band(sir(20)).separation(path_band(sir(20), method="hull")), "two hulls"),
        (lambda: path_band(sir(20)).check([[1, None, 2]]), "all the variables"),
        (lambda: bands.regression_interval([[1, 2], [2, 4], [3, 6], [4, 8]], range(4)), "follows"),
        (lambda: bands.regression_interval([1, 2], [1, 2]), "3 rows"),
        (lambda: bands.regression_interval([1, 2, 3], [1, 2]), "3 values"),
        (lambda: bands.walther_region(np.arange(40) ** 2, radius=1e6), "lower the radius"),
        (lambda: bands.density_region(np.arange(400_000)), "limit"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_the_example_shows_that_only_pseudo_density_loses_the_small_mode(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path)])
    runpy.run_path(Path(__file__).parents[2] / "examples" / "mixture_bands.py")
    _, *rows = (line.split() for line in capsys.readouterr().out.splitlines())
    assert [row[0] for row in rows if row[2] == "0"] == ["pseudo_density"]
    assert (tmp_path / "mixture-bands.png").exists()
