"""E-divisive of MongoDB's signal-processing-algorithms."""

import numpy as np
from signal_processing_algorithms.energy_statistics.energy_statistics import e_divisive

from benchmarks.harness.clock import best_time


def divisive(x):
    def find():
        np.random.seed(1)  # noqa: NPY002 (it draws from the global generator)
        return sorted(e_divisive(x.squeeze(), permutations=199))

    return best_time(find)
