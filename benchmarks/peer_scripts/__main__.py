"""Time a peer's function on each array in a folder, for `harness.peers.ask`.

A module here has the name of its peer. Its functions take an array and options, and return the
`Timing` of the peer's work. They run on older Pythons, where shiftpoint is not installed.
"""

import json
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.harness.clock import stopped_after

WARM_UP_ROWS = 300


def timings(arrays, peer, function, patience, options):
    module = import_module(f"benchmarks.peer_scripts.{peer.lower().replace('-', '_')}")
    measure = partial(getattr(module, function), **options)
    for data in arrays:
        if patience is None:
            yield measure(data)
        else:
            measure(data[:WARM_UP_ROWS])  # so that importing and compiling use up no patience
            yield stopped_after(patience, partial(measure, data))


if __name__ == "__main__":
    folder, request = Path(sys.argv[1]), json.loads(sys.argv[2])
    with np.load(folder / "arrays.npz") as arrays:
        found = list(timings(arrays.values(), **request))
    (folder / "timings.json").write_text(json.dumps(found, default=lambda array: array.tolist()))
