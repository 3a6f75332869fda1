import numpy as np
import pytest

from shiftpoint import InputError
from shiftpoint.simulate import kuramoto, kuramoto_runs
from tests.topology.slow_topology import reference


@pytest.mark.parametrize("case", reference("kuramoto")["cases"], ids=lambda case: case["name"])
def test_the_references_match(case):
    options = {name: case[name] for name in ("coupling", "frequencies", "initial", "dt")}
    for graph in [case["adjacency"]] + [1] * (case["name"] == "complete"):
        run = kuramoto(case["rows"][-1] + 1, channels=len(case["initial"]), graph=graph, **options)
        assert run.phases[case["rows"]] == pytest.approx(np.array(case["phases"]), abs=1e-6)
        assert run.order[case["rows"]] == pytest.approx(case["order"], abs=1e-6)
        assert np.array_equal(run.signal, np.sin(run.phases))
        assert np.array_equal(run.labels, (run.order > 0.5).astype(int) + (run.order > 0.8))


def test_the_coupling_of_a_row_holds_until_the_next_and_spares_isolated_nodes():
    graph, start = [[0, 1, 0], [1, 0, 0], [0, 0, 0]], [0, 1, 2]
    run = kuramoto(4, channels=3, graph=graph, coupling=[0, 5, 0, 9], frequencies=0, initial=start)
    assert (np.diff(run.phases, axis=0) != 0).tolist() == [[0, 0, 0], [1, 1, 0], [0, 0, 0]]


def test_a_random_graph_couples_and_an_empty_one_does_not():
    assert kuramoto(600, coupling=3, graph=0.3).labels[-1] == 2
    assert np.array_equal(*(kuramoto(50, coupling=k, graph=0).phases for k in (0, 3)))


def test_the_two_kinds_of_noise_have_their_size():
    """From 10,000 values each, so a standard error of 0.7%."""
    run = kuramoto(201, coupling=0, frequencies=0, sigma=0.5, noise=0.2)
    assert np.diff(run.phases, axis=0).std() == pytest.approx(0.5 * 0.1, rel=0.03)
    assert (run.signal - np.sin(run.phases)).std() == pytest.approx(0.2, rel=0.03)


@pytest.mark.parametrize("kind", ["article", "noisy", "ramp", "clusters"])
def test_each_data_set_has_every_state(kind):
    data = kuramoto_runs(kind, runs=6)
    assert set(data.labels.ravel()) == {0, 1, 2}
    in_one_group = abs(np.exp(1j * data.phases[data.labels == 2]).mean(axis=1)).mean() > 0.8
    assert in_one_group == (kind != "clusters")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"coupling": [1, 2]}, "coupling"),
        ({"coupling": np.nan}, "coupling"),
        ({"graph": 2}, "chance"),
        ({"graph": np.ones((3, 3))}, r"\(50, 50\)"),
        ({"noise": -1}, "noise"),
        ({"runs": 10**6}, "limit"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(InputError, match=words):
        kuramoto(**options)
