"""Rbeast's changes in the trend that are more likely than not, in any column."""

import sys

import Rbeast

from benchmarks.harness.clock import best_time

# From Python 3.13 on, each call would print a traceback for a slip that its C code survives.
sys.unraisablehook = lambda _: None

QUIET = {"quiet": True, "print_param": False, "print_progress": False}


def likely(x):
    def find():
        found = set()
        for column in x.reshape(len(x), -1).T:
            trend = Rbeast.beast(column.copy(), start=0, season="none", mcmc_seed=1, **QUIET).trend
            found |= set(trend.cp[trend.cpPr > 0.5].astype(int))
        return sorted(found)

    return best_time(find)
