import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shiftpoint import InputError
from shiftpoint.bands import agents_to_counts, as_ensemble
from shiftpoint.simulate import sir, sir_agents


def counted_agents(n, **options):
    last = options.get("steps", 100) - 1
    counts = agents_to_counts(sir_agents(n, **options), by="curve", t_max=last)
    return as_ensemble(counts, value=["X0", "X1", "X2"]).values


@pytest.mark.parametrize("draw", [sir, counted_agents])
def test_the_end_of_the_usual_epidemic(draw):
    curves = draw(2500)
    assert (curves[:, 0] == [950, 50, 0]).all()
    assert (curves.sum(axis=2) == 1000).all()
    # Standard errors are at most 0.5 for the means, and 1.5% for the deviations.
    assert_allclose(curves[:, -1].mean(axis=0), [82.1, 190.6, 727.3], atol=2.5)
    assert_allclose(curves[:, -1].std(axis=0), [15.1, 17.7, 24.2], rtol=0.07)


@pytest.mark.parametrize("draw", [sir, counted_agents])
def test_each_epidemic_may_have_its_own_chances(draw):
    curves = draw(2, beta=0, gamma=[0, 1], initial=(5, 3, 2), steps=3)
    assert_array_equal(curves, [[[5, 3, 2]] * 3, [[5, 3, 2], [5, 0, 5], [5, 0, 5]]])


def test_no_agent_falls_ill_and_recovers_in_one_step_and_none_is_favoured():
    agents = sir_agents(300, beta=0.9, gamma=0.5, initial=(20, 2, 0), steps=4)
    ill_at, well_at = (agents[name].to_numpy().reshape(300, 22) for name in ("tI", "tR"))
    assert np.nanmin(well_at - ill_at) == 1
    shares = (~np.isnan(ill_at[:, :20])).mean(axis=0)
    assert np.ptp(shares) < 0.15  # each has a standard error of 0.026


@pytest.mark.parametrize("draw", [sir, sir_agents])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"beta": 1.5}, "from 0 to 1"),
        ({"gamma": [0.1, 0.2]}, "each of the 3"),
        ({"initial": (0, 0, 0)}, "people"),
        ({"initial": (1, 2)}, "S, I and R"),
        ({"steps": 10**9}, "limit"),
    ],
)
def test_bad_options_are_named(draw, options, words):
    with pytest.raises(InputError, match=words):
        draw(3, **options)
