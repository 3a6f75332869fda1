"""Time shiftpoint beside its peers on one thread, and check that the answers agree.

Run it with `make bench`, or for some cases with `make bench CASES="mean rbf --longest 10000"`.
The exit status is 1 if answers differ or a target is missed.
"""

import argparse
import multiprocessing
import os
import sys
import time
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.speed_cases import CASES

ENOUGH_SECONDS = 0.5
"""Runs are repeated for this long, and the fastest counts."""

LEAST_PATIENCE = 3.0
"""Seconds that a peer always gets. It gets more where the target needs that to be shown."""

WARM_UP = (300, 2)
"""A small workload that makes both sides compile and import before the clock runs."""

ROW = "{:<9} {:<19} {:>9} {:>7} {:>10} {:>10} {:>8} {:>6}  {:<12} {}"


class Timing(NamedTuple):
    """CPU seconds, and the changes; with no changes, the run was stopped after those seconds."""

    seconds: float
    changes: np.ndarray | None


def draw(case, n, count):
    """The data and the planted changes, which are about evenly spaced."""
    rng = np.random.default_rng([n, count])
    planted = ((np.arange(1, count + 1) + rng.uniform(-0.2, 0.2, count)) * n / (count + 1)).round()
    return case.make(np.searchsorted(planted, np.arange(n), "right"), rng), planted


def best_time(function, data):
    seconds = []
    while sum(seconds) < ENOUGH_SECONDS:
        start = time.process_time()
        changes = function(data)
        seconds.append(time.process_time() - start)
    return Timing(min(seconds), np.asarray(changes).ravel())


def best_time_within(patience, function, data):
    """Time the function in a child process, which is stopped after `patience` seconds."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(best_time(function, data)))
    spent_before = children_seconds()
    child.start()
    sender.close()  # so that a child that fails ends the wait, with EOFError
    try:
        timing = receiver.recv() if receiver.poll(patience) else None
    finally:
        child.kill()
        child.join()
    return timing or Timing(children_seconds() - spent_before, None)


def children_seconds():
    times = os.times()
    return times.children_user + times.children_system


def compare(case, n, count):
    """Print one row, and tell whether the answers agree and the target is met."""
    data, planted = draw(case, n, count)
    ours = best_time(case.ours, data)
    patience = max(LEAST_PATIENCE, 1.5 * case.target * ours.seconds)
    theirs = best_time_within(patience, case.theirs, data)
    stopped = theirs.changes is None
    agree = stopped or case.agree(ours.changes, theirs.changes, planted)
    ratio, above = theirs.seconds / ours.seconds, "> " * stopped
    cells = (
        *(case.name, case.peer, f"{n:,}", f"{count:,}", f"{ours.seconds * 1e3:,.2f}"),
        *(f"{above}{theirs.seconds * 1e3:,.{0 if stopped else 2}f}", f"{above}{ratio:.1f}"),
        f"{case.target:g}",
        "peer stopped" if stopped else "agree" if agree else "DIFFER",
        "met" if ratio >= case.target else "MISSED",
    )
    print(ROW.format(*cells), flush=True)
    return agree and ratio >= case.target


def main():
    names = sorted({case.name for case in CASES})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of the cases to run: {', '.join(names)}")
    parser.add_argument("--longest", type=float, default=np.inf, help="skip longer series")
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"no case is named {min(unknown)!r}; choose from {', '.join(names)}")

    print("CPU milliseconds on one thread, through the public functions, best of several runs.")
    print("'>' marks a peer that was stopped at that time, so its answer could not be compared.")
    header = "case", "peer", "n", "changes", "ours", "peer", "ratio", "target", "answers", ""
    print(ROW.format(*header))
    passed = []
    for case in CASES:
        if case.name in (options.names or names):
            small, _ = draw(case, *WARM_UP)
            case.ours(small)
            case.theirs(small)
            with threadpool_limits(1):
                passed += [
                    compare(case, *each) for each in case.workloads if each[0] <= options.longest
                ]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
