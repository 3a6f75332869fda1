import pytest

from shiftpoint.simulate import kuramoto_runs
from shiftpoint.topology import StatePredictor


@pytest.fixture(scope="session")
def runs():
    return kuramoto_runs(runs=10, n=600, channels=12)


@pytest.fixture(scope="session")
def predictor(runs):
    return StatePredictor(stride=4, horizon=3).fit(runs.signal, runs.labels)
