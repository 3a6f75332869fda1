"""Side-by-side timings, and the table of the worst among them."""

from functools import partial

import numpy as np

from benchmarks.harness.clock import stopped_after
from benchmarks.harness.markdown import figure, marked, rows_under, table
from benchmarks.harness.timing import best_time

HEADER = "work", "size", "peer", "ours, ms", "peer, ms", "ratio", "target", "answers"

TARGET = 2

LEAST_PATIENCE = 2.5
"""Seconds that a peer always gets. It gets more where the target needs that to be shown."""

WORST = 10


def patience(ours, target):
    return max(LEAST_PATIENCE, 2 * (target or TARGET) * ours.seconds)


def race(work, size, peer, ours, theirs, agree=np.array_equal, target=TARGET):
    """The row of two calls. The peer runs in a child process, which is stopped if slow."""
    own = best_time(ours)
    other = stopped_after(patience(own, target), partial(best_time, theirs))
    return row(work, size, peer, own, other, agree, target)


def row(work, size, peer, ours, theirs, agree=np.array_equal, target=TARGET):
    """The row of two timings. `agree` compares the answers, or says in words why nothing does."""
    ratio, above = theirs.seconds / ours.seconds, "> " * (theirs.answer is None)
    if isinstance(agree, str):
        verdict = agree
    elif above:
        verdict = "peer stopped"
    else:
        verdict = "agree" if agree(ours.answer, theirs.answer) else "**differ**"
    return (
        *(work, f"{size:,}" if isinstance(size, int) else size, peer),
        *(figure(1e3 * ours.seconds), above + figure(1e3 * theirs.seconds)),
        *(marked(above + figure(ratio), (target or 0) - ratio), target or "none", verdict),
    )


def results(rows, note=""):
    return table(HEADER, rows, note)


def worst(page):
    """The lowest ratios on a page: one for each work and peer, at its worst size."""
    rows = sorted(rows_under(HEADER, page), key=_ratio)
    lowest = {}
    for cells in rows:
        lowest.setdefault((cells[0], cells[2]), cells)
    aimed = [cells for cells in lowest.values() if cells[6] != "none"]
    others = [cells for cells in lowest.values() if cells[6] == "none"]
    missed = sum(cells[5].startswith("**") for cells in rows)
    differing = sum(cells[7] == "**differ**" for cells in rows)
    count = f"Of {len(rows)} comparisons, {missed} miss their target and {differing} disagree."
    return "\n\n".join(
        (
            table(("lowest ratios", *HEADER[1:]), aimed[:WORST], count),
            table(("where the peer does another job", *HEADER[1:]), others[: WORST // 2]),
        )
    )


def _ratio(cells):
    return float(cells[5].strip("*> ").replace(",", ""))
