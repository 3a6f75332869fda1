"""What a run takes from its environment, which is also how its workers learn of it."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

EFFORT = float(os.environ.get("SHIFTPOINT_EFFORT", 1))
"""The share of a full run's repeats. Below 1, the run is a quick one."""

QUICK = EFFORT < 1
OUTPUT = ROOT / ("build" if QUICK else "docs")
DATA = Path(os.environ.get("SHIFTPOINT_DATA", ROOT.parent / "shared" / "data")).absolute()

PEERS = Path(os.environ.get("SHIFTPOINT_PEERS", ROOT / ".venv-peers" / "apart")).absolute()
"""The folder of the peers that need an environment of their own."""

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1"
)


class Absent(Exception):
    """A table needs data or a peer that is not here."""


def scaled(count, least=2):
    """The number of runs or values, where a full run has `count`."""
    return min(count, max(round(EFFORT * count), least))


def some(cases):
    """All the cases, or in a quick run the first."""
    return list(cases)[: 1 if QUICK else None]


def public_data(name):
    if not (DATA / name).exists():
        raise Absent(f"set SHIFTPOINT_DATA to a folder that holds {name}")
    return DATA / name
