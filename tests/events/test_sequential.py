import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2, false_discovery_control

from shiftpoint import InputError, events
from shiftpoint.core.fdr import benjamini_hochberg
from shiftpoint.events.sequential import alarms
from shiftpoint.simulate import hawkes, poisson_process

REFERENCE = Path(__file__).parents[1] / "reference" / "events"
PREFIXES = json.loads((REFERENCE / "prefix_statistics.json").read_text())["cases"]
TAILS = json.loads((REFERENCE / "null_tails.json").read_text())["rows"]


def slow_statistics(times):
    return -2 * np.log(times[:-1] / times[-1]).sum(), -2 * np.log1p(-times[:-1] / times[-1]).sum()


def slow_alarms(times):
    found, origin = [], 0.0
    while len(later := times[times > origin]) >= 3:
        sizes = np.arange(3, len(later) + 1)
        z, backward = np.array([slow_statistics(later[:n] - origin) for n in sizes]).T
        pvalues = np.minimum(2 * chi2.sf(np.maximum(z, backward), 2 * (sizes - 1)), 1)
        passing = np.flatnonzero(false_discovery_control(pvalues) <= 0.05)
        if not len(passing):
            break
        origin = later[passing[0] + 2]
        found.append((origin, "rise" if backward[passing[0]] > z[passing[0]] else "fall"))
    return found


@pytest.mark.parametrize("case", PREFIXES, ids=lambda case: case["name"])
def test_prefixes_match_the_reference(case):
    found = events.prefix_statistics(case["times"])
    assert found.z == pytest.approx(case["Z"], rel=1e-9)
    assert found.z_backward == pytest.approx(case["Z_B"], rel=1e-9)
    assert found.pvalues("Z") == pytest.approx(case["p_Z"], rel=1e-7, abs=1e-12)
    assert found.pvalues("Z_B") == pytest.approx(case["p_Z_B"], rel=1e-7, abs=1e-12)
    assert benjamini_hochberg(found.pvalues("Z")) == pytest.approx(case["p_Z_bh"], rel=1e-7)


def test_tails_match_the_reference():
    for m, value, *expected in TAILS:
        assert events.null_tails(m, value) == pytest.approx(expected, rel=0.002)


def test_the_worked_example():
    found = events.prefix_statistics([2, 5, 6, 6.5, 7])
    assert (found.pvalue("R"), found.pvalue("L")) == pytest.approx((0.2706, 0.2231), abs=1e-4)
    assert "rising" in repr(found)
    assert len(found.to_frame()) == len(found.to_dict()["z"]) == 3


@given(st.lists(st.floats(-6, 3), min_size=2, max_size=60), st.integers(-100, 100))
def test_prefixes_for_gaps_of_any_size(exponents, unit):
    times = np.cumsum(10.0 ** np.array(exponents)) * 10.0**unit
    found = events.prefix_statistics(times, first=2)
    expected = [slow_statistics(times[:n]) for n in found.n]
    assert np.column_stack((found.z, found.z_backward)) == pytest.approx(
        np.array(expected), rel=1e-6, abs=1e-5
    )


def test_precision_lasts_across_chunks():
    times = poisson_process(1, 200_000)
    found = events.prefix_statistics(times)
    assert (found.z[-1], found.z_backward[-1]) == pytest.approx(slow_statistics(times), rel=1e-9)


def test_ties_are_spread_over_their_resolution():
    tied, spread = (events.prefix_statistics(times) for times in ([2, 5, 5, 6], [2, 4.5, 5, 6]))
    assert tied.z_backward == pytest.approx(spread.z_backward)


@pytest.mark.parametrize("seed", range(8))
def test_alarms_match_a_slow_twin(seed):
    times = hawkes([1, 3, 1], 90, branching=0.3, rng=seed)
    result = events.detect(times, start=0, method="sequential")
    assert [(each.time, each.direction) for each in result] == slow_alarms(times)
    assert result.pvalue is None
    assert result.forecast(1).estimate > 0


@pytest.mark.parametrize(
    ("statistic", "expected"),
    [
        ("Z", [1905.056]),
        ("R", [1905.056]),
        ("Z_B", [1856.396, 1894.477]),
        ("L", [1856.396, 1894.477]),
    ],
)
def test_coal(public_data, statistic, expected):
    dates = np.loadtxt(public_data / "coal" / "coal.csv", skiprows=1)
    result = events.detect(dates, start=1851, method="sequential", statistic=statistic)
    assert [each.time for each in result] == pytest.approx(expected, abs=1e-3)


def test_endless_passes_are_refused(monkeypatch):
    monkeypatch.setattr(alarms, "MOST_WORK", 1000)
    with pytest.raises(InputError, match="default method"):
        events.detect(hawkes(1, 2000, branching=0.8), method="sequential")
