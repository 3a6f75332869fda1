"""The arrays of the recursion, and what can be read from them."""

import math
from copy import copy
from typing import Self

import numpy as np

from shiftpoint.bayes.hazards import LEAST_CHANCE
from shiftpoint.bayes.recursion import forward
from shiftpoint.bayes.recursion.forward import COUNTERS, EARLIEST, MOST, OBSERVED, RECENT, SEEN
from shiftpoint.bayes.recursion.table import (
    COUNT,
    DENSITY,
    FACTS,
    LOG_EVIDENCE,
    LOG_WEIGHT,
    START,
    STATISTICS,
    WEIGHT,
)
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.models.cost import check_memory
from shiftpoint.models.priors.model import Predictive
from shiftpoint.online.storage import are_counts

RECALL = 1000
"""A stream keeps this many of its latest rows, to describe and to confirm an alarm."""

FIRST_ROOM = 128
"""Columns for a filter that keeps every hypothesis. They double when they are full."""

NO_PARENTS, NO_TRACE = np.empty(0), np.empty((0, 0, 0))


class Filter:
    """The weight of each start of the current segment, under one model or several rivals.

    `most` bounds the hypotheses. A stream gives the `window` in which a start is recent, the
    `threshold` for the weight of those, and the `width` of its rows.
    """

    def __init__(
        self,
        model: Predictive,
        chances: Floats,
        most: int | None,
        *,
        window: int = 0,
        threshold: float = math.inf,
        width: int = 0,
    ) -> None:
        self.model, self._grows = model, most is None
        self._advance = forward.run_length_loop(model.predict, model.absorb, model.skip)
        chances = np.maximum(chances, LEAST_CHANCE)
        self._hazard = np.array([chances, np.log1p(-chances)])
        cutoff = -1.0 if model.cutoff is None else model.cutoff
        options = cutoff, model.required, model.outlier_probability, window, threshold
        self.clock = np.array([0.0] * (COUNTERS + 1) + list(options))
        priors = np.atleast_2d(model.prior)
        self.tables = np.zeros((len(priors), STATISTICS + priors.shape[1], 1))
        self.tables[:, STATISTICS:, 0] = priors
        self.shared = model.shared.copy()
        self.recall = np.zeros((RECALL if window else 0, width + 1))
        self._resize(most or FIRST_ROOM)
        self.tables[:, FACTS, LOG_EVIDENCE] = np.log(model.odds)

    @property
    def arrays(self) -> dict[str, Floats]:
        names = "tables", "shared", "recall"
        return {"counters": self.clock[:COUNTERS]} | {name: getattr(self, name) for name in names}

    @property
    def seen(self) -> int:
        return int(self.clock[SEEN])

    @property
    def recent(self) -> float:
        return float(self.clock.item(RECENT))

    def work_per_row(self, rows: int) -> int:
        """In steps of a few nanoseconds, over the next `rows`."""
        count = self.seen + rows if self._grows else int(self.clock[MOST])
        return count * (self.tables[..., 0].size // 4 + count // 8 * (len(self.shared) > 1))

    def advance(
        self,
        rows: Floats,
        start: int,
        stop: int,
        parents: Floats = NO_PARENTS,
        trace: Floats = NO_TRACE,
    ) -> int:
        """Read rows until `stop` or until the threshold is passed, and return the next position."""
        if self._grows and (needed := self._count(0) + stop - start) > self.clock[MOST]:
            self._resize(max(needed, 2 * int(self.clock[MOST])))
        return self._advance(
            self.clock,
            self._hazard,
            self.tables,
            self.shared,
            self.recall,
            parents,
            trace,
            rows,
            start,
            stop,
        )

    def copy(self) -> Self:
        twin = copy(self)
        twin.clock, twin.tables, twin.shared = (
            each.copy() for each in (self.clock, self.tables, self.shared)
        )
        return twin

    def restore(self, arrays: dict[str, Floats]) -> bool:
        """Take saved arrays, and tell whether they are sound. Kernels check no bounds."""
        if self._grows and arrays["tables"].ndim == 3:
            self._resize(max(arrays["tables"].shape[2] - 1, FIRST_ROOM))
        if any(arrays[name].shape != own.shape for name, own in self.arrays.items()):
            return False
        for name, own in self.arrays.items():
            own[:] = arrays[name]
        counts, seen = self.tables[:, FACTS, COUNT], self.clock[SEEN]
        return bool(
            np.isfinite(self.tables[:, : WEIGHT + 1]).all()
            and are_counts(counts, self.clock[:RECENT], self.tables[:, START], self.recall[:, -1])
            and (counts <= self.clock[MOST]).all()
            and self.clock[OBSERVED] <= seen
            and 0 <= self.recent <= 1
            and np.isfinite(self.tables[:, FACTS, LOG_EVIDENCE]).all()
            and all(_in_order(self.row(START, rival), seen) for rival in range(len(counts)))
            and _in_order(self.kept_rows()[:, -1], seen)
        )

    @property
    def log_evidence(self) -> float:
        """Of the rivals together."""
        each = self.tables[:, FACTS, LOG_EVIDENCE]
        return float(np.logaddexp.reduce(each) - math.log(len(each)))

    def row(self, name: int, rival: int = 0) -> Floats:
        """One of the rows that `table` names, for the hypotheses that are alive."""
        return self.tables[rival, name, : self._count(rival)]

    def hypotheses(self) -> tuple[Ints, Floats]:
        """The starts and weights of all rivals, which add up to 1 together."""
        rivals = range(len(self.tables))
        shares = self.tables[:, FACTS, LOG_EVIDENCE] - self.log_evidence - math.log(len(rivals))
        starts = np.concatenate([self.row(START, rival) for rival in rivals])
        logs = np.concatenate([self.row(LOG_WEIGHT, rival) + shares[rival] for rival in rivals])
        return starts.astype(np.int64), np.exp(logs)

    def run_lengths(self) -> Floats:
        """Entry i is the probability that the current segment is i + 1 long."""
        starts, weights = self.hypotheses()
        return np.bincount(self.seen - 1 - starts, weights, self.seen).astype(
            np.float64, copy=False
        )

    def kept_rows(self) -> Floats:
        """The latest observed rows in order, each with its position at the end."""
        observed = int(self.clock[OBSERVED])
        slot = observed % RECALL
        return np.concatenate((self.recall[slot : min(observed, RECALL)], self.recall[:slot]))

    def heaviest_recent(self) -> int:
        """The most probable of the starts that count towards an alarm."""
        first, last = forward.recent_starts(self.clock, self.recall)
        starts, weights = self.hypotheses()
        recent = (starts >= first) & (starts <= last)
        return int(first) + int(np.bincount(starts[recent] - int(first), weights[recent]).argmax())

    def count_from(self, start: int) -> None:
        """Let no earlier start count towards an alarm."""
        self.clock[EARLIEST], self.clock[RECENT] = start, 0.0

    def ahead(self, row: Floats) -> tuple[Floats, Floats]:
        """The weights for the next row, and the statistics once they have predicted `row`."""
        twin, outliers = self.copy(), self.model.outlier_probability
        twin._resize(int(self.clock[MOST]) + self._grows)
        statistics = []
        for table in twin.tables:
            count = forward.open_segment(table, twin.clock, self._hazard, NO_PARENTS, NO_TRACE, 0)
            evaluate = forward.densities(self.model.predict)
            evaluate(twin.shared, table[STATISTICS:], count, row, table[DENSITY])
            statistics.append(table[STATISTICS:, :count])
        starts, weights = twin.hypotheses()
        prior = starts == self.seen
        weights = (1 - outliers) * weights + outliers * prior / prior.sum()
        return weights, np.concatenate(statistics, axis=1)

    def _count(self, rival: int) -> int:
        return int(self.tables[rival, FACTS, COUNT]) if self.tables.shape[2] > 1 else 0

    def _resize(self, most: int) -> None:
        """Make room for `most` hypotheses. New columns begin as the prior."""
        columns, squared = self.model.lanes or most + 1, self.model.cutoff is not None
        size = 8 * columns * (self.tables[..., 0].size + columns * squared)
        check_memory(f"keeping {most:,} hypotheses", size, "lower max_hypotheses")
        more = columns - self.tables.shape[2]
        self.tables = np.concatenate((self.tables, self.tables[..., -1:].repeat(more, 2)), axis=2)
        if squared:
            rows, width = self.shared.shape
            self.shared = np.pad(self.shared, ((0, columns - rows), (0, columns - width)))
        self.clock[MOST] = most


def _in_order(positions: Floats, seen: float) -> bool:
    return bool((np.diff(positions, append=seen) > 0).all())
