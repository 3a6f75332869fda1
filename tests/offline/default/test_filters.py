"""The Kalman filters against dense linear algebra, and the search against brute force."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftpoint.offline.default.backgrounds import (
    WHITE_LEVEL,
    WHITE_LINE,
    Background,
    alone,
    backgrounds,
)
from shiftpoint.offline.default.column import Column
from shiftpoint.offline.default.model import Model
from shiftpoint.offline.default.partition import partition
from shiftpoint.offline.default.prior import (
    MIN_SIZE,
    count_score,
    length_scores,
    regime_lengths,
)
from shiftpoint.offline.default.sweep import BLOCK, backward, forward

seeds = st.integers(0, 2**32 - 1)


def column_of(values, positions=None):
    values = np.asarray(values, dtype=float)
    positions = np.arange(len(values)) if positions is None else positions
    return Column(values, np.ones(len(values)), np.asarray(positions, dtype=float))


def covariance(background, times):
    """Of the values at whole-number times, the first of which is 0."""
    apart = np.abs(np.subtract.outer(times, times))
    bends = np.maximum(np.subtract.outer(times, np.arange(1, times[-1] + 1)), 0)
    return (
        background.white * np.eye(len(times))
        + background.memory * background.phi**apart / (1 - background.phi**2)
        + background.walk * np.minimum.outer(times, times)
        + background.bend * bends @ bends.T
        + background.tilt * np.outer(times, times)
    )


def restricted_fit(background, values, times):
    """The squares and log determinant with the level, and any slope, integrated out."""
    design = np.vander(times - times[0], 1 + background.line, increasing=True).astype(float)
    # Any variance of the level is integrated away, and this one makes a pure walk invertible.
    full = covariance(background, times - times[0]) + 1.0
    inverse = np.linalg.inv(full)
    information = design.T @ inverse @ design
    residuals = values - design @ np.linalg.solve(information, design.T @ inverse @ values)
    log_det = np.linalg.slogdet(full)[1] + np.linalg.slogdet(information)[1]
    return residuals @ inverse @ residuals, log_det


@pytest.mark.parametrize(
    ("background", "squares", "log_det"),
    [
        (WHITE_LEVEL, 17.5, 1.79176),
        (WHITE_LINE, 3.77143, 4.65396),
        (Background(memory=1, phi=0.5), 17, 0.98083),
        (Background(walk=1), 19, 0),
        (Background(white=1, memory=0.25, phi=0.7, line=True), 3.45086, 5.26887),
        (Background(white=1, bend=1, line=True), 3.5, 6.43615),
    ],
)
def test_worked_values(background, squares, log_det):
    sums = forward(column_of([1, 3, 2, 5, 4, 6]), alone(background), np.array([0, 6])).sums
    assert sums[:2, 0, 0] == pytest.approx([squares, log_det], abs=1e-5)


@given(seeds, st.integers(4, 30), st.integers(1, 5))
def test_every_background_with_gaps_and_missing_values(seed, n, longest_gap):
    rng = np.random.default_rng(seed)
    values, times = rng.normal(size=n).cumsum(), rng.integers(1, longest_gap + 1, n).cumsum()
    values[rng.integers(1, n - 1)] = np.nan
    seen, rivals = ~np.isnan(values), backgrounds(200)
    expected = np.array([restricted_fit(row, values[seen], times[seen]) for row in rivals.rows])
    column, whole = column_of(values, times), np.array([0, n])
    assert pytest.approx(expected, abs=1e-6) == forward(column, rivals, whole).sums[:2, 0].T
    assert pytest.approx(expected, abs=1e-6) == backward(column, rivals, whole).sums[:2, 0].T


@given(seeds)
def test_weighted_means(seed):
    rng = np.random.default_rng(seed)
    values, variances = rng.normal(size=20), rng.uniform(0.1, 5, 20)
    pieces = forward(
        Column(values, variances, np.arange(20.0)), alone(WHITE_LEVEL), np.array([0, 8, 20])
    )
    for k, part in enumerate((slice(0, 8), slice(8, 20))):
        assert pieces.level[k, 0] == pytest.approx(
            np.average(values[part], weights=1 / variances[part])
        )
        assert pieces.level_variance[k, 0] == pytest.approx(1 / (1 / variances[part]).sum())


@given(seeds, st.sampled_from([WHITE_LEVEL, WHITE_LINE, Background(memory=1, phi=0.5)]))
def test_the_search_without_thinning_is_exact(seed, background):
    n, rng = 20, np.random.default_rng(seed)
    column = column_of(np.repeat(rng.normal(0, 5, 4), 5) + rng.normal(size=n))
    costs = {
        (start, stop): sum(
            restricted_fit(background, column.values[start:stop], np.arange(start, stop))
        )
        for start in range(n)
        for stop in range(start + 3, n + 1)
    }
    price = count_score(n, 2) - count_score(n, 1) + column.level_price
    price += background.line * column.slope_price

    def score(changes):
        bounds = [0, *changes, n]
        lengths = regime_lengths(np.array(bounds))
        if lengths.min() < MIN_SIZE:
            return math.inf
        fit = sum(costs[pair] for pair in itertools.pairwise(bounds))
        return fit + price * len(changes) + length_scores(lengths).sum()

    candidates = (
        changes for count in (1, 2, 3) for changes in itertools.combinations(range(3, n - 2), count)
    )
    found = partition([column], [(background, 1.0)], 1, grace=n)
    assert score(found) == pytest.approx(min(map(score, candidates)), abs=1e-6)


def test_thinning_loses_little_evidence():
    rng, losses = np.random.default_rng(1), []
    for _ in range(100):
        column = column_of(np.repeat(rng.normal(0, 3, 4), 30) + rng.normal(size=120))
        thinned, exact = (
            Model([column], alone(WHITE_LEVEL)).fit(
                partition([column], [(WHITE_LEVEL, 1.0)], 1, **options)
            )
            for options in ({}, {"grace": 120})
        )
        losses.append(exact.margin - thinned.margin)
    assert np.mean(losses) < 0.1  # a Bayes factor of 1.05


@pytest.mark.parametrize(("count", "columns"), [(2, 1), (5, 1), (4, 3), (BLOCK + 3, 1)])
def test_each_margin_is_the_loss_from_dropping_that_change(count, columns):
    rng = np.random.default_rng(count)
    levels = np.repeat(4.0 * (np.arange(count + 1) % 2), 12)
    data = [column_of(levels + rng.normal(size=len(levels))) for _ in range(columns)]
    model = Model(data, backgrounds(len(levels), trend=False))
    fit = model.fit(12 * np.arange(1, count + 1))
    for k in {0, 1, count // 2, count - 1}:
        without = model.fit(np.delete(fit.changes, k))
        assert fit.margins[k] == pytest.approx(fit.margin - without.margin, abs=1e-3)


def test_the_prior_sums_to_its_odds_for_each_number_of_changes(monkeypatch):
    monkeypatch.setattr("shiftpoint.offline.default.prior.PLACES", 1.0)
    n, uncached = 24, count_score.__wrapped__  # other tests fill the cache with the real PLACES
    for count in (1, 2, 3):
        total = 0.0
        for changes in itertools.combinations(range(1, n), count):
            lengths = regime_lengths(np.array([0, *changes, n]))
            if lengths.min() >= MIN_SIZE:
                total += math.exp(-(uncached(n, count) + length_scores(lengths).sum()) / 2)
        assert total == pytest.approx(2 / (count * (count + 1)))


@pytest.mark.parametrize("n", [10, 24, 200])
def test_no_segmentation_is_more_probable_than_its_number_of_changes(n):
    for count in range(1, n // MIN_SIZE):
        lengths = regime_lengths(np.linspace(1, n - 1, count + 2).astype(int))
        score = count_score(n, count) + length_scores(lengths).sum()
        assert math.exp(-score / 2) <= 2 / (count * (count + 1))
