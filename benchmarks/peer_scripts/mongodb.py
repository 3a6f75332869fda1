"""E-divisive of MongoDB's signal-processing-algorithms."""

import sys
import time

import numpy as np
from signal_processing_algorithms.energy_statistics.energy_statistics import e_divisive

values = np.fromfile(sys.argv[1]).reshape(int(sys.argv[2]), -1).squeeze()
np.random.seed(1)  # noqa: NPY002 (it draws from the global generator)
start = time.process_time()
found = e_divisive(values, permutations=199)
print(time.process_time() - start, *sorted(found))
