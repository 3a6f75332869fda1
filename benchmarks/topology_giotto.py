"""giotto-tda's batch pipeline, for `topology_speed`. It runs in an environment of its own.

python topology_giotto.py RUNS.npy FEATURES.npy prints the CPU seconds, with the better of edge
collapse on and off.
"""

import sys
import time

import numpy as np
from gtda.diagrams import Amplitude, NumberOfPoints, PersistenceEntropy
from gtda.homology import VietorisRipsPersistence
from gtda.time_series import PearsonDissimilarity, SlidingWindow


def pipeline(runs, collapse):
    windows = np.concatenate([SlidingWindow(size=25).fit_transform(run) for run in runs])
    diagrams = VietorisRipsPersistence(
        metric="precomputed", homology_dimensions=(0, 1, 2), collapse_edges=collapse
    ).fit_transform(PearsonDissimilarity().fit_transform(windows))
    steps = Amplitude(metric="landscape"), PersistenceEntropy(), NumberOfPoints()
    return np.hstack([step.fit_transform(diagrams) for step in steps])


runs, seconds = np.load(sys.argv[1]), []
pipeline(runs[:1, :30], collapse=False)
for collapse in (False, True):
    start = time.process_time()
    features = pipeline(runs, collapse)
    seconds.append(time.process_time() - start)
np.save(sys.argv[2], features)
print(min(seconds))
