import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist

from shiftpoint import InputError
from shiftpoint.models.rbf import _gaps
from shiftpoint.models.scatter import scatter_tables
from shiftpoint.models.sums import FINE_SHARE, SAMPLE, _centres, fine_steps
from shiftpoint.offline import segment


@pytest.mark.parametrize("n", [1, 2, 7, 8])
def test_the_gaps_hold_each_pair_once(n):
    column = 2.0 ** np.arange(n)
    assert sorted(_gaps(column)) == sorted(pdist(column[:, None]))


def test_small_products_outlive_a_huge_one_across_chunks(monkeypatch):
    monkeypatch.setattr("shiftpoint.core.progress.WORK_PER_CHUNK", 700)
    sums, remainders, _ = scatter_tables(np.array([1e15] + [1.0] * 99)[:, None])
    assert (sums[-1] - sums[1]) + (remainders[-1] - remainders[1]) == 99


def test_a_transposed_table_is_refused_before_its_covariance_is_made():
    with pytest.raises(InputError, match="one row for each time"):
        segment(np.ones((4, 100_000)), "rank", penalty=9)


cells = st.sampled_from([0.0, 0.0, 1.0, math.nan]) | st.floats(-1e9, 1e9)


@given(arrays(float, st.tuples(st.integers(1, SAMPLE - 1), st.integers(1, 3)), elements=cells))
def test_centres_and_fine_steps_follow_their_definitions(values):
    def ranked(numbers, share, default):
        return np.sort(numbers)[int(share * (len(numbers) - 1) + 0.5)] if len(numbers) else default

    for column, centre, fine in zip(values.T, _centres(values), fine_steps(values), strict=True):
        observed = column[~np.isnan(column)]
        steps = np.abs(np.diff(observed))
        assert centre == ranked(observed, 0.5, 0.0)
        assert fine == ranked(steps[steps > 0], FINE_SHARE, math.inf)


def test_rare_values_and_steps_escape_no_sample():
    sparse, tied = np.full(100 * SAMPLE, math.nan), np.zeros(100 * SAMPLE)
    sparse[[7, 9, 11]], tied[7:10] = [5.0, 5.5, 6.0], [0.25, 0.5, 0.25]
    values = np.column_stack([sparse, tied])
    assert _centres(values).tolist() == [5.0, 0.0]
    assert fine_steps(values).tolist() == [0.5, 0.25]
