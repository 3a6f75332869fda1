"""giotto-tda's batch pipeline on runs of channels, with the better of edge collapse on and off."""

from functools import partial

import numpy as np
from gtda.diagrams import Amplitude, NumberOfPoints, PersistenceEntropy
from gtda.homology import VietorisRipsPersistence
from gtda.time_series import PearsonDissimilarity, SlidingWindow

from benchmarks.harness.clock import best_time


def _pipeline(runs, collapse):
    windows = np.concatenate([SlidingWindow(size=25).fit_transform(run) for run in runs])
    diagrams = VietorisRipsPersistence(
        metric="precomputed", homology_dimensions=(0, 1, 2), collapse_edges=collapse
    ).fit_transform(PearsonDissimilarity().fit_transform(windows))
    steps = Amplitude(metric="landscape"), PersistenceEntropy(), NumberOfPoints()
    return np.hstack([step.fit_transform(diagrams) for step in steps])


def features(runs):
    _pipeline(runs[:1, :30], collapse=False)
    timings = (best_time(partial(_pipeline, runs, collapse)) for collapse in (False, True))
    return min(timings, key=lambda timing: timing.seconds)
