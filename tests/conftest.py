import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

matplotlib.use("Agg")

# The tests already use every core, and OpenMP threads that compete for one all but stop.
os.environ["OMP_NUM_THREADS"] = "1"

# Seeded, and with no deadline because the first example pays for compiling.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which is not part of the repository."""
    folder = Path(os.environ.get("SHIFTPOINT_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no public data sets: set SHIFTPOINT_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def case_table(public_data):
    """The path of the Johns Hopkins table of confirmed cases."""
    return public_data / "jhu-covid" / "time_series_covid19_confirmed_global.csv"


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Simulated thresholds stay out of the user's cache folder."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
