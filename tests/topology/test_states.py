import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.linear_model import RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

import shiftpoint
from shiftpoint import InputError
from shiftpoint.simulate import kuramoto_runs
from shiftpoint.topology import StateMonitor, StatePredictor, features, labelled_windows
from shiftpoint.topology.states.classifier import BINS, Forest, default_model
from shiftpoint.topology.states.examples import Examples
from shiftpoint.topology.states.switches import follow, new_streak
from shiftpoint.topology.states.validation import cut_folds
from tests.online.test_storage import as_array, rewrite


def quick(**options):
    model = DecisionTreeClassifier(max_depth=3, random_state=0)
    return StatePredictor(**{"stride": 10, "model": model} | options)


@pytest.mark.parametrize(("kind", "least"), [("article", 0.93), ("clusters", 0.93)])
def test_held_out_accuracy(kind, least):
    """On 30 runs the standard error is about 0.01. benchmarks/ has the full size."""
    data = kuramoto_runs(kind, runs=30)
    predictor = StatePredictor(stride=16).fit(data.signal, data.labels)
    assert predictor.validation.balanced_accuracy > least


def test_topology_sees_groups_that_the_mean_misses():
    data = kuramoto_runs("clusters", runs=15)
    columns = ["mean_correlation", "amplitude_0", "entropy_0", "amplitude_1"]
    validation = quick(columns=columns).fit(data.signal, data.labels).validation
    assert validation.model.balanced_accuracy > 0.75 > 0.5 > validation.plain.balanced_accuracy


@pytest.mark.parametrize("states", [2, 4])
def test_the_copied_trees_score_as_scikit_learn_does(states):
    rng = np.random.default_rng(0)
    table, fresh = rng.normal(size=(2, 300, 3)).round(1)
    numbers = ((table[:, 0] + table[:, 1] ** 2 + rng.normal(size=300)) % states).astype(int)
    edges = np.quantile(table, np.arange(1, BINS) / BINS, axis=0)
    bins, fresh_bins = ((each[:, None] > edges).sum(axis=1) for each in (table, fresh))
    expected = default_model().fit(bins, numbers).predict_proba(fresh_bins)
    assert Forest.grow(table, numbers).predict_proba(fresh) == pytest.approx(expected, abs=1e-12)


def test_the_validation_equals_one_made_by_hand(runs):
    windows, labels, owners = labelled_windows(runs.signal, runs.labels, stride=10, horizon=50)
    assert np.array_equal(windows[owners == 3][2], runs.signal[3, 20:45])
    assert np.array_equal(labels, runs.labels[:, 74::10].ravel())
    table = shiftpoint.topology.WindowFeatures("article").transform(windows)
    guesses = np.empty_like(labels)
    for test in (owners % 5 == fold for fold in range(5)):
        guesses[test] = quick().model.fit(table[~test], labels[~test]).predict(table[test])
    validation = quick(horizon=50, columns="article").fit(runs.signal, runs.labels).validation
    present = runs.labels[:, 24:-50:10].ravel()
    for score, guessed in ((validation.model, guesses), (validation.stays, present)):
        assert np.array_equal(score.confusion, metrics.confusion_matrix(labels, guessed))
        assert score.balanced_accuracy == pytest.approx(
            metrics.balanced_accuracy_score(labels, guessed)
        )
        assert score.macro_f1 == pytest.approx(metrics.f1_score(labels, guessed, average="macro"))


def test_one_run_is_tested_only_on_a_model_of_its_past(runs):
    rows = np.arange(24, 624)
    folds, _ = cut_folds(Examples(None, np.zeros(600), rows, None, None), gap=30)
    assert [(rows[own][-1], rows[test][0]) for own, test in folds] == [
        (start - 30, start) for start in range(124, 624, 100)
    ]
    validation = quick().fit(runs.signal[-1], runs.labels[-1]).validation
    assert validation.held_out == "later blocks of one run"
    assert "not tested, since no held-out window has it: 0" in repr(validation)


def test_every_form_of_the_data_teaches_the_same(runs):
    signal, labels = runs.signal[4:], runs.labels[4:]
    expected = quick().fit(signal, labels).validation.model.confusion
    owners, steps = np.divmod(np.arange(labels.size), 600)
    rows = np.concatenate(signal)
    frame = pd.DataFrame(rows).assign(run=owners, time=steps / 100, state=labels.ravel())
    interleaved = frame.sort_values(["time", "run"], ascending=[False, True])
    for data, given, options in [
        (list(signal), labels.tolist(), {}),
        (rows, labels.ravel().astype(float), {"runs": owners}),
        (interleaved, "state", {}),
        (interleaved.rename(columns={"run": "patient"}), "state", {}),
        (frame.assign(remark=np.where(steps < 300, "early", "late")), "state", {}),
        (interleaved, interleaved["state"], {"runs": "run", "times": "time"}),
        (pl.DataFrame(frame.rename(columns=str).to_dict("list")), "State", {}),
        ([part.drop(columns="run") for _, part in frame.groupby("run")], "state", {}),
    ]:
        predictor = quick().fit(data, given, **options)
        assert predictor.states == (0, 1, 2)
        assert len(predictor.channels) == 12
        assert np.array_equal(predictor.validation.model.confusion, expected)


def test_text_labels_gaps_and_short_runs(runs):
    signal = [*runs.signal.copy(), runs.signal[0, :10]]
    signal[9][100:200] = np.nan
    names = np.array(["calm", "rising", "locked", None])
    labels = [names[np.where(np.arange(600) % 4, own, 3)] for own in runs.labels] + [["odd"] * 10]
    predictor = quick().fit(signal, labels)
    assert predictor.states == ("calm", "rising", "locked")
    assert predictor.validation.balanced_accuracy > 0.8
    for words in ("1,200 missing", "1 run shorter", "no features for", "leads to odd"):
        assert any(words in note for note in predictor.notes)
    result = predictor.predict(signal[9])
    assert (result.predicted[14], result.predicted[-1]) == (None, "locked")


def test_one_channel_is_embedded():
    rng, labels = np.random.default_rng(0), np.arange(6)[:, None] % 2 * np.ones(400)
    signal = (3 * labels * np.sin(np.arange(400) / 4) + rng.normal(size=(6, 400)))[..., None]
    predictor = quick(stride=50).fit(signal, labels)
    assert predictor.validation.balanced_accuracy > 0.9
    assert predictor.predict(signal[1, :, 0]).predicted[-1] == 1


def test_results_print_convert_and_draw(predictor, runs):
    validation, result = predictor.validation, predictor.predict(runs.signal[-1], runs.labels[-1])
    assert all(
        words in repr(validation) for words in ("10 held-out runs", "without topology", "stays")
    )
    assert validation.to_frame()["predictor"].to_list() == ["model", "plain", "stays"]
    assert (
        json.loads(json.dumps(validation.to_dict()))["model"]["macro_f1"]
        == validation.model.macro_f1
    )
    assert len(validation.plot(Figure().add_subplot()).texts) == 9
    assert result.rows.tolist() == features(runs.signal[-1], stride=4).rows.tolist()
    assert result.to_frame().columns == ["index", "state", "score_0", "score_1", "score_2"]
    assert json.loads(json.dumps(result.to_dict()))["switches"][-1]["after"] == 2
    assert "the state 3 rows ahead is 2" in repr(result)
    assert len(result.plot(Figure().add_subplot()).collections) == 6


def test_a_switch_needs_wins_in_a_row_and_a_gap_leaves_the_streak_alone():
    winners = [0, 0, 1, 1, 0, 1, 1, 3, 1, 1, 2, 0, 0, 0]
    scores = np.vstack((np.eye(3), [np.nan] * 3))[winners]
    alarms = follow(new_streak(), scores, np.arange(14), "abc", patience=3)
    found = [(each.before, each.after, each.change_index, each.index) for each in alarms]
    assert found == [("a", "b", 5, 8), ("b", "a", 11, 13)]


def test_the_monitor_equals_the_batch_and_outlives_a_new_fit(runs):
    predictor = quick(stride=3).fit(runs.signal, runs.labels, validate=False)
    rows, monitor = np.concatenate(runs.signal[-2:]), StateMonitor(predictor)
    result = predictor.predict(rows)
    assert monitor.state is None
    predictor.fit(runs.signal[:, :, :5], 2 - runs.labels, validate=False)
    assert len(result.switches) >= 3
    assert monitor.update_many(rows) == list(result.switches)
    assert monitor.state == 2
    assert list(monitor.scores.values()) == result.scores[-1].tolist()


def test_a_saved_predictor_holds_plain_arrays_and_predicts_the_same(predictor, runs, tmp_path):
    predictor.save(tmp_path / "saved")
    assert zipfile.ZipFile(tmp_path / "saved").namelist() == ["header.json", "trees.npy"]
    expected = predictor.predict(runs.signal[7]).scores
    for copy in (shiftpoint.load(tmp_path / "saved"), pickle.loads(pickle.dumps(predictor))):
        assert np.array_equal(copy.predict(runs.signal[7]).scores, expected)
    rewrite(tmp_path / "saved", "trees.npy", as_array(predictor.classifier.trees + 99))
    with pytest.raises(InputError, match="damaged"):
        shiftpoint.load(tmp_path / "saved")


def test_a_predictor_of_any_earlier_version_opens_and_predicts(runs):
    """Each file is the `predictor` fixture, as a version saved it."""
    paths = list(Path(__file__).with_name("predictors").glob("*.state"))
    assert paths
    for path in paths:
        result = shiftpoint.load(path).predict(runs.signal[5])
        assert np.mean(result.predicted == runs.labels[5, 27::4]) > 0.97


def test_a_classifier_of_ones_own_is_built_only_from_trusted_types(runs, tmp_path):
    path, rows = tmp_path / "saved", runs.signal[7]
    ridge = quick(model=RidgeClassifier()).fit(runs.signal, runs.labels, validate=False)
    ridge.save(path)
    assert shiftpoint.load(path).predict(rows).predicted == ridge.predict(rows).predicted
    own = quick(model=Nearest()).fit(runs.signal, runs.labels, validate=False)
    own.save(path)
    with pytest.raises(InputError, match=r"trusted=\[.*Nearest"):
        shiftpoint.load(path)
    for supplied in ({"trusted": [f"{__name__}.Nearest"]}, {"model": own.classifier}):
        assert (
            shiftpoint.load(path, **supplied).predict(rows).predicted == own.predict(rows).predicted
        )


class Nearest:
    """No scikit-learn estimator, and without scores."""

    def fit(self, table, numbers):
        self.centres = np.array([table[numbers == each, 0].mean() for each in np.unique(numbers)])

    def predict(self, table):
        return abs(table[:, :1] - self.centres).argmin(axis=1)


def test_a_monitor_takes_a_classifier_of_ones_own_again(predictor, runs, tmp_path):
    own = quick(stride=2).fit(runs.signal, runs.labels, validate=False)
    monitor, rows, path = StateMonitor(own), runs.signal[-1], tmp_path / "state"
    monitor.update_many(rows[:40])
    monitor.save(path)
    copies = [shiftpoint.load(path, model=model) for model in (own, own.classifier)]
    copies.append(pickle.loads(pickle.dumps(monitor)))
    assert (expected := monitor.update_many(rows[40:]))
    assert all(copy.update_many(rows[40:]) == expected for copy in copies)
    for model, words in (
        (None, "model="),
        (predictor, "not the predictor"),
        (own.model, "does not"),
    ):
        with pytest.raises(InputError, match=words):
            shiftpoint.load(path, model=model)
    shiftpoint.Monitor().save(path)
    with pytest.raises(InputError, match="holds no classifier"):
        shiftpoint.load(path, model=own)


ROWS = np.random.default_rng(0).normal(size=(200, 12))
HALVES = np.arange(200) // 100


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda _: quick().fit(ROWS, ["calm"] * 200), "one label 'calm'.*single class"),
        (lambda _: quick().fit(ROWS, np.arange(200) < 20), "single class"),
        (lambda _: quick().fit(ROWS, [None] * 200), "no window has"),
        (lambda _: quick(horizon=500).fit(ROWS, HALVES), "shorten the window or the horizon"),
        (lambda _: quick().fit(ROWS), "give labels"),
        (lambda _: quick().fit(ROWS, HALVES[1:]), "199 labels for 200 rows"),
        (lambda _: quick().fit(ROWS, ROWS), "one value for each row"),
        (lambda _: quick().fit(ROWS, ROWS[:, 0]), "200 different values"),
        (lambda _: quick().fit(ROWS, "state"), "data frame"),
        (lambda _: quick().fit(pd.DataFrame(ROWS), "state"), "no column is named 'state'"),
        (lambda _: quick().fit(ROWS[:20], HALVES[90:110]), "shorter than one window"),
        (lambda _: quick().fit(ROWS[:40], HALVES[70:110]), "too few to hold any out"),
        (lambda _: quick().fit([ROWS, ROWS], HALVES), "2 runs"),
        (lambda _: quick().fit([ROWS, ROWS[:, :5]], [HALVES] * 2), "5, 12 channels"),
        (lambda _: quick(model=RidgeClassifier), "classifier"),
        (lambda _: quick().predict(ROWS), "fit first"),
        (lambda _: StateMonitor(quick()), "fit first"),
        (lambda fitted: fitted.predict(ROWS[:, :5]), "12 channels"),
        (lambda fitted: fitted.predict(ROWS[:10]), "shorter than one window"),
        (lambda fitted: fitted.predict([ROWS, ROWS]), "one run"),
        (lambda fitted: StateMonitor(fitted, patience=0), "patience"),
    ],
)
def test_bad_input(predictor, call, words):
    with pytest.raises(InputError, match=words):
        call(predictor)
