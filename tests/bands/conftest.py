import json
from functools import cache
from pathlib import Path

import pytest
from matplotlib import pyplot


@pytest.fixture(scope="session")
def reference():
    """Outputs of EpiCompare and R, by the name of their file."""
    folder = Path(__file__).parents[1] / "reference" / "bands"
    return cache(lambda name: json.loads((folder / f"{name}.json").read_text()))


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")
