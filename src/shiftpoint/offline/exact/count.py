"""The best segmentation with a given number of changes."""

import math

import numpy as np

from shiftpoint.core.progress import portion
from shiftpoint.offline.exact.pieces import Answer, Piece, Pieces
from shiftpoint.offline.exact.solve import by_count
from shiftpoint.offline.exact.trail import Solution

PENALISED_SHARE = 0.5
"""Of the progress bar. The rest is for the layers, which may prove unnecessary."""


def with_count(pieces: Pieces, n_changes: int) -> Answer:
    """Look for a penalty that gives `n_changes`, which is quick; failing that, search in layers."""
    # Without pruning a penalised search costs as much as a layer, and a dozen may be needed.
    prunable = all(piece.cost.prune for piece in pieces.pieces)
    share = PENALISED_SHARE if prunable else 0.0
    with portion(0.0, share):
        answer = _through_penalty(pieces, n_changes) if prunable else None
    with portion(share, 1.0):
        return answer or _through_layers(pieces, n_changes)


def _through_penalty(pieces: Pieces, n_changes: int) -> Answer | None:
    """Whatever a penalty makes optimal is also the best with its number of changes."""
    with portion(0.0, 0.0):
        fewer = pieces.solve(math.inf)
        more = fewer if len(fewer.changes) == n_changes else pieces.solve(0.0)
    share = 0.0
    while len(fewer.changes) < n_changes < len(more.changes):
        # The number of searches is not known ahead, so each gets a quarter of what is left.
        with portion(share, share := share + (1 - share) / 4):
            middle = pieces.between(fewer, more)
        if middle is None:
            return None
        fewer, more = (middle, more) if len(middle.changes) < n_changes else (fewer, middle)
    return more if len(more.changes) == n_changes else None


def _through_layers(pieces: Pieces, n_changes: int) -> Answer:
    free = n_changes - (len(pieces.pieces) - 1)

    def layers(piece: Piece) -> list[Solution]:
        most = min(free, piece.cost.n // pieces.min_size - 1)
        return by_count(piece.cost, most, pieces.min_size)

    # Share the changes among the pieces, as in a knapsack.
    options = pieces.map(layers)
    least, shares = np.zeros(1), []
    for piece, solutions in zip(pieces.pieces, options, strict=True):
        totals = np.full((len(solutions), len(least) + len(solutions) - 1), np.inf)
        for count, solution in enumerate(solutions):
            totals[count, count : count + len(least)] = least + pieces.comparable(
                piece, solution.total
            )
        least = totals.min(axis=0)[: free + 1]
        shares.append(totals.argmin(axis=0))
    parts, left = [], len(least) - 1
    for solutions, share in zip(options[::-1], shares[::-1], strict=True):
        parts.append(solutions[share[left]])
        left -= share[left]
    return pieces.join(parts[::-1])
