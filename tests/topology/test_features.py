import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from shiftpoint import InputError
from shiftpoint.topology import Diagrams, WindowFeatures, features, labelled_windows, persistence
from shiftpoint.topology.columns import DECILES, EIGENVALUES, MOMENTS, SHAPE
from shiftpoint.topology.embedding import choose_delay
from tests.topology import slow_topology as slow

PIPELINE = slow.reference("pipeline")
ROWS = np.random.default_rng(0).normal(size=(90, 8))

AMPLITUDES = {
    "bottleneck": ("bottleneck", {}),
    "wasserstein_p1": ("wasserstein", {"power": 1}),
    "wasserstein_p2": ("wasserstein", {}),
    "landscape_100_bins": ("landscape_amplitude", {}),
    "landscape_2_layers_100_bins": ("landscape_amplitude", {"layers": 2}),
    "betti_100_bins": ("betti_amplitude", {}),
    "silhouette_100_bins": ("silhouette_amplitude", {}),
}


@pytest.mark.parametrize("case", slow.reference("features")["cases"], ids=lambda case: case["name"])
@pytest.mark.parametrize("q", [0, 1, 2])
def test_the_features_of_diagrams_match_the_references(case, q):
    diagrams = Diagrams(np.array(sorted(bars), float).reshape(-1, 2) for bars in case["diagrams"])

    def found(kind, **options):
        return np.squeeze(list(diagrams.features(f"{kind}_{q}", **options).values()))

    assert found("count") == case["count"][q]
    assert found("article_entropy") == pytest.approx(case["entropy"][q], abs=1e-10)
    assert found("entropy") == pytest.approx(max(case["entropy"][q], 0), abs=1e-10)
    exact = case["amplitude"]["landscape_200001_bins"][q]
    assert found("amplitude") == pytest.approx(exact, rel=1e-7)
    for name, (kind, options) in AMPLITUDES.items():
        assert found(kind, **options) == pytest.approx(case["amplitude"][name][q], abs=1e-10), name
    if len(diagrams[q]):
        on = {"grid": (diagrams[q].min(), diagrams[q].max()), "bins": len(case["grid"][q])}
        landscapes = np.ravel(case["landscape_2_layers"][q])
        assert found("betti", **on).tolist() == case["betti_curve"][q]
        assert found("landscape", layers=2, **on) == pytest.approx(landscapes, abs=1e-10)
        assert found("silhouette", **on) == pytest.approx(case["silhouette"][q], abs=1e-10)
    else:
        assert not any(found(kind).any() for kind in ("betti", "landscape", "silhouette"))


@pytest.mark.parametrize("case", PIPELINE["cases"], ids=lambda case: case["name"])
def test_the_pipeline_matches_the_references(case):
    options = {name: case[name] for name in ("window", "stride", "dissimilarity")}
    table = features(case["x"], columns=["article", *MOMENTS, *EIGENVALUES, *DECILES], **options)
    assert table.rows.tolist() == case["last_rows"]
    assert table.values[:, :9] == pytest.approx(np.array(case["article_features"]), abs=1e-4)
    assert table.values[:, 9:13] == pytest.approx(np.array(case["correlation_features"]), abs=1e-10)
    deciles = np.quantile(case["first_condensed"], np.arange(1, 10) / 10)
    assert table.values[0, 13:] == pytest.approx(deciles, abs=1e-10)


@pytest.mark.parametrize("case", PIPELINE["takens"])
def test_the_embedding_matches_the_references(case):
    """Ours is in units of the deviation, and per coordinate."""
    unit = np.std(case["x"]) * np.sqrt(case["dimension"])
    expected = Diagrams(
        np.array(slow.as_bars(bars)).reshape(-1, 2) / unit for bars in case["diagrams"]
    )
    columns = [f"{kind}_{q}" for kind in ("amplitude", "entropy", "wasserstein") for q in (0, 1)]
    options = {"window": 40, "delay": case["delay"], "embedding": case["dimension"]}
    found = features(case["x"], columns=columns, **options).values[0]
    assert found == pytest.approx(list(expected.features(columns).values()), abs=1e-9)


@settings(max_examples=120)
@given(
    arrays(float, (7, 5), elements=st.sampled_from([0, 1, 1, 2, 5, -3, np.nan]), fill=st.nothing()),
    st.sampled_from(["pearson", "absolute", "spearman"]),
)
def test_the_twin_agrees_on_gaps_ties_and_constants(window, dissimilarity):
    columns = [*MOMENTS, *DECILES, "amplitude_0", "amplitude_1"]
    found = WindowFeatures(columns, dissimilarity=dissimilarity).transform([window])[0]
    if ((~np.isnan(window)).sum(axis=0) >= 4).sum() < 3:
        assert np.isnan(found).all()
        return
    pairs = slow.correlations(window, ranks=dissimilarity == "spearman")
    lengths = (1 - abs(pairs) if dissimilarity == "absolute" else (1 - pairs) / 2).clip(0)
    shape = persistence(slow.square(lengths, 5)).features(columns[-2:]).values()
    deciles = np.quantile(lengths, np.arange(1, 10) / 10)
    assert found == pytest.approx([pairs.mean(), pairs.std(), *deciles, *shape], abs=1e-9)


@pytest.mark.parametrize("channels", [1, 2])
def test_an_embedding_drops_the_points_that_miss_a_value(channels):
    window = ROWS[:60, :channels].copy()
    window[[7, 30, 31], [0, -1, 0]] = np.nan
    columns = [*SHAPE, "count_0", "count_1"]
    expected = persistence(slow.embedded_distances(window, 3, 4)).features(columns)
    found = features(window, window=60, delay=4, columns=columns)
    assert found.values[0] == pytest.approx(list(expected.values()))
    window[::3] = np.nan
    assert np.isnan(features(window, window=60, delay=4).values).all()


def test_a_cycle_is_one_long_loop_and_a_constant_is_nothing():
    wave = np.sin(2 * np.pi * np.arange(500) / 40)
    assert choose_delay(wave[:, None], 100, 3) == 8  # where the cosine falls to 1/e
    assert choose_delay(np.arange(500.0)[:, None], 100, 3) == 25
    table = features(wave, stride=100, columns=["count_1", "bottleneck_1"])
    assert (table["count_1"] >= 1).all()
    assert (table["bottleneck_1"] > 0.5).all()
    assert "delay embedding" in table.notes[0]
    assert not features([7.3] * 100).values.any()


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e307, 0), (1, 1e6)])
@pytest.mark.parametrize("options", [{}, {"difference": True}, {"dissimilarity": "delay"}])
def test_the_unit_plays_no_part(scale, offset, options):
    expected = features(ROWS, window=30, stride=20, **options).values
    found = features(scale * ROWS + offset, window=30, stride=20, **options).values
    assert found == pytest.approx(expected, abs=1e-8)


def test_a_window_sees_no_later_row_and_differences_stay_within_it():
    whole = features(ROWS, stride=3, columns=["default", "article"])
    part = features(ROWS[:50], stride=3, columns=["default", "article"])
    assert np.array_equal(part, whole.values[: len(part)])
    rises = features(np.diff(ROWS, axis=0), window=24)
    assert features(ROWS, difference=True).values == pytest.approx(rises.values)


def test_duplicate_channels_add_no_bar():
    copies = np.hstack((ROWS, 3.7 * ROWS[:, :3] + 0.1))
    expected = features(ROWS, columns="article").values
    assert features(copies, columns="article").values == pytest.approx(expected)


def test_a_constant_channel_is_unrelated_to_all_and_named():
    frame = pd.DataFrame({"a": ROWS[:, 0], "b": ROWS[:, 0], "stuck": 7.3, "also": 7.3})
    table = features(frame, columns=["mean_correlation", "count_0"])
    assert np.unique(table.values, axis=0).tolist() == [[1 / 6, 2]]
    assert "in 66 of 66 windows" in table.notes[0]
    assert table.notes[0].endswith("stuck, also")


def test_truncated_bars_end_at_the_scale():
    line = abs(np.subtract.outer(*[np.array([0.0, 1, 5, 10])] * 2))
    assert persistence(line, max_scale=3).features(["count_0", "wasserstein_0"], power=1) == {
        "count_0": 3,
        "wasserstein_0": pytest.approx((1 + 3 + 3) / 2),
    }


def test_the_result_prints_converts_and_draws():
    table = features(ROWS, times=np.datetime64("2024-01-01") + np.arange(90), stride=5)
    assert repr(table).startswith("14 features of 14 windows of 25 rows")
    assert json.loads(json.dumps(table.to_dict()))["index"][:2] == [24, 29]
    assert table.to_frame()["entropy_0"].to_list() == table["entropy_0"].tolist()
    assert len(table.plot(Figure().add_subplot()).lines) == 14
    curves = features(ROWS, columns="betti_0", bins=10)
    assert np.array_equal(
        curves.plot(Figure().add_subplot()).collections[0].get_array(), curves.values.T
    )


def test_the_transformer_works_in_a_pipeline(runs):
    windows, labels, owners = labelled_windows(runs.signal, runs.labels, stride=20)
    pipeline = make_pipeline(WindowFeatures("compact"), StandardScaler(), LogisticRegression())
    assert cross_val_score(pipeline, windows, labels, groups=owners, cv=GroupKFold(3)).mean() > 0.8
    transformer = clone(pipeline[0]).set_params(columns="article").set_output(transform="pandas")
    frame, table = (
        transformer.fit_transform(windows),
        features(runs.signal[0], stride=20, columns="article"),
    )
    assert tuple(frame.columns) == table.names
    assert np.array_equal(frame[owners == 0], table)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: features(ROWS[:24]), "shorter than one window of 25"),
        (lambda: features(ROWS, window=2), "window"),
        (lambda: features(ROWS, stride=0), "stride"),
        (lambda: features(ROWS, columns="entropy"), "no feature 'entropy'"),
        (lambda: features(ROWS, columns=[]), "empty"),
        (lambda: features(ROWS, widow=9), "no option 'widow'"),
        (lambda: features(ROWS, grid=(1, 1)), "grid"),
        (lambda: features(ROWS, dissimilarity="precomputed"), "WindowFeatures"),
        (lambda: features(ROWS[:, 0], window=30, columns="eigenvalue_1"), "three channels"),
        (lambda: features(ROWS[:, 0], window=30, delay=14), "too short"),
        (lambda: features(np.where(ROWS > 2, np.inf, ROWS)), "of 'column .' is infinite"),
        (lambda: features(np.ones((30, 3000)), columns="article"), "leave out the columns of H2"),
        (lambda: features(np.ones((10**5, 3)), columns="betti_0", bins=10**5), "80 GB"),
        (lambda: features(ROWS)["absent"], "no column"),
        (lambda: persistence([[0]], max_dimension=1).features("count_2"), "up to H1"),
        (lambda: WindowFeatures().transform(ROWS), "shape"),
        (lambda: WindowFeatures().transform([ROWS[:, :2]]), "at least 3 channels"),
        (lambda: WindowFeatures().transform([ROWS, ROWS - np.inf]), "channel 0 in window 1"),
        (lambda: labelled_windows(ROWS, np.zeros(90), max_memory=1e4), "65 windows need"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(InputError, match=words):
        call()
