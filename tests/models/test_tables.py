import numpy as np
import pytest
from scipy.spatial.distance import pdist

from shiftpoint import InputError
from shiftpoint.models.rbf import _gaps
from shiftpoint.models.scatter import scatter_tables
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
