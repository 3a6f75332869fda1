"""A series as pieces that each have tables of their own, searched as one.

Nearly every series is one piece. But one value of 1e15 among values near 1 leaves running sums
with none of the digits that matter. Such sums still show the changes that dwarf their rounding,
so the series is cut at those, and each piece is summed and searched afresh.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import portion
from shiftpoint.models.cost import NEGLIGIBLE, Cost, rescale
from shiftpoint.offline.exact.solve import by_count, by_penalty
from shiftpoint.offline.exact.trail import Solution

PROHIBITIVE = 1e300
"""A penalty that no change can pay, and that can still be added to itself."""

MOST_CUTS_AT_ONCE = 32
"""Each piece takes time to set up, and a few cuts often end the strain."""


class Piece(NamedTuple):
    start: int
    cost: Cost

    def solve(self, penalty: float, exponent: int, min_size: int) -> Solution:
        """The best changes within the piece for a penalty of `penalty * 2**exponent`."""
        own_penalty = min(rescale(penalty, exponent - self.cost.exponent), PROHIBITIVE)
        solution = by_penalty(self.cost, own_penalty, min_size)
        if own_penalty == PROHIBITIVE and len(solution.changes):
            # Infinite costs force these changes, and the penalty has drowned the finite ones.
            return by_count(self.cost, len(solution.changes), min_size)[-1]
        return solution


class Answer(NamedTuple):
    """A solution for each piece, and all their changes and the cuts between them."""

    parts: list[Solution]
    changes: Ints


@dataclass(frozen=True)
class Pieces:
    """Pieces in order, and the least penalty at which a cut between them was made."""

    pieces: list[Piece]
    min_size: int
    cut_penalty: float = math.inf

    @cached_property
    def exponent(self) -> int:
        """Of the unit in which segmentations are compared."""
        costs = [piece.cost for piece in self.pieces if self.has_choice(piece)]
        return max((cost.exponent for cost in costs if cost.rounding), default=0)

    def has_choice(self, piece: Piece) -> bool:
        return piece.cost.n >= 2 * self.min_size

    def solve(self, penalty: float, exponent: int = 0) -> Answer:
        """The best segmentation for a penalty of `penalty * 2**exponent`."""
        return self.join(self.map(lambda piece: piece.solve(penalty, exponent, self.min_size)))

    def map[Outcome](self, work: Callable[[Piece], Outcome]) -> list[Outcome]:
        """Do the work on each piece, within its portion of the progress bar."""
        n, outcomes = self.pieces[-1].start + self.pieces[-1].cost.n, []
        for piece in self.pieces:
            with portion(piece.start / n, (piece.start + piece.cost.n) / n):
                outcomes.append(work(piece))
        return outcomes

    def join(self, parts: list[Solution]) -> Answer:
        if not all(math.isfinite(part.total) for part in parts):
            raise InputError(
                "no segmentation has a finite cost; check what the cost gives for short or "
                "constant segments, and raise min_size if it needs more rows"
            )
        changes = parts[0].changes
        for piece, part in zip(self.pieces[1:], parts[1:], strict=True):
            changes = np.concatenate((changes, [piece.start], piece.start + part.changes))
        return Answer(parts, changes)

    def comparable(self, piece: Piece, total: float) -> float:
        """A piece's total in the common unit. One with no choice could only drown the others."""
        return rescale(total, piece.cost.exponent - self.exponent) if self.has_choice(piece) else 0

    def tie(self, fewer: Answer, more: Answer) -> float:
        """The penalty, in the common unit, at which two segmentations are equally good."""
        saved = sum(
            self.comparable(piece, first.total - second.total)
            for piece, first, second in zip(self.pieces, fewer.parts, more.parts, strict=True)
        )
        return max(saved, 0.0) / (len(more.changes) - len(fewer.changes))

    def between(self, fewer: Answer, more: Answer) -> Answer | None:
        """A segmentation between two optimal ones that some penalty makes optimal, if any does."""
        if len(more.changes) - len(fewer.changes) < 2:
            return None
        middle = self.solve(self.tie(fewer, more), self.exponent)
        return middle if len(fewer.changes) < len(middle.changes) < len(more.changes) else None

    def cost_of(self, answer: Answer) -> float:
        """In the units of the model's definition."""
        return sum(
            piece.cost.in_own_units(part.total)
            for piece, part in zip(self.pieces, answer.parts, strict=True)
        )

    def notes(self, penalty: float = 0.0) -> Iterator[str]:
        if len(self.pieces) > 1 and self.cut_penalty > penalty:
            yield (
                "the values span too many orders of magnitude for one running sum, so the "
                f"{text.count(len(self.pieces) - 1, 'largest change')} came first and the parts "
                "between were searched apart"
            )
        costs = [piece.cost for piece in self.pieces if self.has_choice(piece)]
        floor = max((rescale(cost.rounding, cost.exponent) for cost in costs), default=0.0)
        if 0 < penalty < floor:
            yield f"raised the penalty to {floor:.2g}, below which a change could be rounding"


def cut_where_strained(
    cost: Cost,
    min_size: int,
    *,
    penalties: tuple[float, float] = (0.0, 0.0),
    most_cuts: float = math.inf,
) -> Pieces:
    """Cut strained pieces at changes that hold for the penalties from the first to the second.

    A piece stays whole if its cuts would bring the number above `most_cuts`.
    """
    pending, pieces, cut_penalty = [Piece(0, cost)], [], math.inf
    while pending:
        piece = pending.pop()
        zoom = piece.cost.zoom
        if zoom is None or piece.cost.n < 2 * min_size:
            pieces.append(piece)
            continue
        with portion(0.0, 0.0):
            cuts, penalty = _firm_changes(piece, min_size, *penalties)
        if not cuts or len(pieces) + len(pending) + len(cuts) > most_cuts:
            pieces.append(piece)
            continue
        cut_penalty = min(cut_penalty, penalty)
        cuts = cuts[:: math.ceil(len(cuts) / MOST_CUTS_AT_ONCE)]
        spans = reversed(list(pairwise([0, *cuts, piece.cost.n])))
        pending += [Piece(piece.start + start, zoom(start, stop)) for start, stop in spans]
    return Pieces(pieces, min_size, cut_penalty)


def _firm_changes(piece: Piece, min_size: int, low: float, high: float) -> tuple[list[int], float]:
    """Changes to cut at, and a penalty of at least `high` for which they are the best."""
    exponent = piece.cost.exponent

    def changes_at(penalty: float) -> list[int]:
        changes: list[int] = piece.solve(penalty, exponent, min_size).changes.tolist()
        return changes

    resolved = max(rescale(high, -exponent), piece.cost.rounding / NEGLIGIBLE)
    changes = fewer = changes_at(resolved)
    # An ordinary change can move at a lower penalty. Those that outlast a vast rise of it do not.
    penalty = resolved
    while fewer and resolved > rescale(low, -exponent):
        penalty /= NEGLIGIBLE
        more, fewer = fewer, changes_at(penalty)
        if fewer == more:
            return fewer, rescale(penalty, exponent)
    return changes, rescale(resolved, exponent)
