"""The run-length probabilities, binned into an image of bounded size."""

import numpy as np

from shiftpoint.bayes.recursion.stored import Filtering
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.progress import chunks

MOST_COLUMNS, MOST_BINS = 1000, 300
"""About the pixels of the picture."""

VISIBLE = 0.01
"""The image reaches up to the longest run that ever had this probability."""


def run_length_image(run: Filtering) -> tuple[Ints, Floats, Floats, Ints]:
    """The rows shown, the edges of the bins, the image, and the most probable length at each row.

    A merged weight is spread up to the next start.
    """
    n, running = len(run.rows), run.fresh()
    rows = np.unique(np.linspace(0, n - 1, MOST_COLUMNS).round().astype(np.int64))
    columns, likeliest, longest = [], [], 1
    for row in rows.tolist():
        done = running.seen
        for first, stop in chunks(row + 1 - done, running.work_per_row(1)):
            running.advance(run.rows, done + first, done + stop)
        starts, weights = running.hypotheses()
        lengths, shares = np.append(0, row + 1 - starts[::-1]), np.append(0, weights[::-1].cumsum())
        likeliest.append(row + 1 - starts[weights.argmax()])
        longest = max(longest, lengths[np.searchsorted(shares, 1 - VISIBLE)])
        columns.append((lengths.astype(np.float32), shares.astype(np.float32)))
    edges = np.unique(np.linspace(0, longest, MOST_BINS + 1).round())
    image = np.array([np.diff(np.interp(edges, *column)) for column in columns]).T
    return rows, edges + 0.5, image, np.array(likeliest)
