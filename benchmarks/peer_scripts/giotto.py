"""giotto-tda's batch pipeline on runs of channels, with the better of edge collapse on and off."""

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


path, count, channels = sys.argv[1:]
runs, seconds = np.fromfile(path).reshape(int(count), -1, int(channels)), []
pipeline(runs[:1, :30], collapse=False)
for collapse in (False, True):
    start = time.process_time()
    features = pipeline(runs, collapse)
    seconds.append(time.process_time() - start)
print(min(seconds), *features.ravel())
