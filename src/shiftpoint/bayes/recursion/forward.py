"""One step for each row: open a segment, weigh the hypotheses, and let them learn."""

import math
from collections.abc import Callable

from shiftpoint.bayes.recursion.merging import expendable, merge
from shiftpoint.bayes.recursion.table import (
    BEST,
    COUNT,
    DENSITY,
    ENDING,
    FACTS,
    LOG_EVIDENCE,
    LOG_WEIGHT,
    SHARE,
    START,
    STATISTICS,
    TAKEN,
    TARGET,
    UNMERGED,
    WEIGHT,
    largest,
    total,
)
from shiftpoint.core.arrays import Floats
from shiftpoint.core.fastmath import decay, log
from shiftpoint.core.jit import generic, kernel, op
from shiftpoint.models.priors.model import Skip, Step

# The clock. SEEN counts positions, of which OBSERVED had a row. A start counts towards an alarm
# from EARLIEST on, and RECENT is the weight of those that do.
SEEN, OBSERVED, EARLIEST, RECENT = range(4)
COUNTERS = 4
# The fixed options. A WINDOW of 0 is a stored series, which has no alarms and keeps no rows.
MOST, CUTOFF, REQUIRED, OUTLIERS, WINDOW, THRESHOLD, CLOCK_SIZE = range(COUNTERS, COUNTERS + 7)

CHANCE, LOG_SURVIVAL = range(2)

FEWEST = 3
"""Values on each side of a start before it can raise an alarm. Fewer are outliers."""


@generic
def run_length_loop(predict: Step, absorb: Step, skip: Skip) -> Callable[..., int]:
    def advance(
        clock: Floats,
        hazard: Floats,
        tables: Floats,
        shared: Floats,
        recall: Floats,
        parents: Floats,
        trace: Floats,
        rows: Floats,
        position: int,
        stop: int,
    ) -> int:
        """Read rows up to `stop` or an alarm, and return the next position.

        Each of the rival `tables` reads every row. If they have room, `parents` gets the start of
        the best segment that ends at each position, and `trace` the rows for the way back.
        """
        for step in range(stop - position):
            row, observed = rows[position + step], True
            for cell in range(int(clock[REQUIRED])):
                observed &= not math.isnan(row[cell])
            for rival in range(len(tables)):
                table = tables[rival]
                count = open_segment(table, clock, hazard, parents, trace, step)
                if observed:
                    predict(shared, table[STATISTICS:], count, row, table[DENSITY])
                    _reweigh(table, clock[OUTLIERS], observed)
                    absorb(shared, table[STATISTICS:], count, row, table[TAKEN])
                else:
                    skip(shared, table[STATISTICS:], count)
                    _reweigh(table, 0.0, observed)
            clock[SEEN] += 1
            if observed and clock[WINDOW] and _alarms(clock, tables, recall, row):
                return position + step + 1
        return stop

    return advance


@generic
def densities(predict: Step) -> Step:
    def evaluate(shared: Floats, statistics: Floats, count: int, row: Floats, out: Floats) -> None:
        predict(shared, statistics, count, row, out)

    return evaluate


@kernel
def open_segment(
    table: Floats, clock: Floats, hazard: Floats, parents: Floats, trace: Floats, step: int
) -> int:
    """Add the hypothesis that a segment starts now, and return how many there are."""
    now, count = clock[SEEN], int(table[FACTS, COUNT])
    table[FACTS, UNMERGED], full = count, count >= clock[MOST]
    oldest = expendable(table, full, clock[CUTOFF], len(parents) > 0) if clock[CUTOFF] >= 0 else 0
    if full or oldest:
        merge(table, now, oldest)
        count = int(table[FACTS, COUNT])
    logs, best = table[LOG_WEIGHT], table[BEST]
    logs[count] = best[count] = 0.0
    if count:
        chances, survivals = table[DENSITY], table[TAKEN]
        _hazards(table, count, now, hazard)
        varies, endings, weights = hazard.shape[1] > 1, table[ENDING], table[WEIGHT]
        for j in range(count if varies or len(trace) else 0):
            endings[j] = weights[j] * chances[j]
        logs[count] = math.log(total(endings, count) if varies else chances[0])
        if len(parents):
            for j in range(count):
                chances[j] = best[j] + log(chances[j])
                best[j] += survivals[j]
            best[count], winner = largest(chances, count), 0
            while chances[winner] < best[count]:
                winner += 1
            parents[int(now)] = table[START, winner]
        for j in range(count):
            logs[j] += survivals[j]
    if len(trace):
        _record(table, count, trace[step])
    for row in range(STATISTICS, len(table)):
        table[row, count] = table[row, -1]
    table[START, count], table[FACTS, COUNT] = now, count + 1
    return count + 1


@op
def _hazards(table: Floats, count: int, now: float, hazard: Floats) -> None:
    """Put each hypothesis' chance of ending in DENSITY, and the log of going on in TAKEN."""
    chances, survivals = table[DENSITY], table[TAKEN]
    chance, survival = hazard[CHANCE, -1], hazard[LOG_SURVIVAL, -1]
    for j in range(count):
        chances[j], survivals[j] = chance, survival
    for j in range(count - 1, -1, -1):
        entry = int(now - table[START, j]) - 1
        if not 0 <= entry < hazard.shape[1] - 1:
            break
        chances[j], survivals[j] = hazard[CHANCE, entry], hazard[LOG_SURVIVAL, entry]


@op
def _record(table: Floats, count: int, record: Floats) -> None:
    """The rows from ENDING to TARGET, and last the two counts and the oldest start."""
    unmerged = int(table[FACTS, UNMERGED])
    for row in (ENDING, SHARE, TARGET):
        for j in range(count if row == ENDING else unmerged * (unmerged > count)):
            record[row - ENDING, j] = table[row, j]
    record[0, -1], record[1, -1], record[2, -1] = count, unmerged, table[START, 0]


@kernel
def _reweigh(table: Floats, outliers: float, observed: bool) -> None:
    """Multiply the weights by the densities, and make them add up to 1 again."""
    count, densities, taken = int(table[FACTS, COUNT]), table[DENSITY], table[TAKEN]
    logs, weights, best = table[LOG_WEIGHT], table[WEIGHT], table[BEST]
    if not observed:
        densities[:count] = 0.0
    if outliers:
        stray, usual = math.log(outliers) + densities[count - 1], math.log1p(-outliers)
        for j in range(count):
            own = usual + densities[j]
            taken[j] = 1.0 if own >= stray else 0.0
            densities[j] = max(own, stray) + log(1.0 + decay(-abs(own - stray)))
    else:
        for j in range(count):
            taken[j] = 1.0
    for j in range(count):
        logs[j] += densities[j]
    top = largest(logs, count)
    for j in range(count):
        logs[j] -= top
        weights[j] = decay(logs[j])
    weight = total(weights, count)
    rest, inverse = math.log(weight), 1 / weight
    for j in range(count):
        logs[j] -= rest
        weights[j] *= inverse
        best[j] += densities[j] - top - rest
    table[FACTS, LOG_EVIDENCE] += (top + rest) * observed


@kernel
def _alarms(clock: Floats, tables: Floats, recall: Floats, row: Floats) -> bool:
    """Keep the row with its position, and weigh the recent starts by each rival's evidence."""
    slot = int(clock[OBSERVED]) % len(recall)
    for cell in range(len(row)):
        recall[slot, cell] = row[cell]
    recall[slot, -1] = clock[SEEN] - 1
    clock[OBSERVED] += 1
    first, last = recent_starts(clock, recall)
    top = tables[0, FACTS, LOG_EVIDENCE]
    for rival in range(len(tables)):
        top = max(top, tables[rival, FACTS, LOG_EVIDENCE])
    recent = whole = 0.0
    for rival in range(len(tables)):
        table = tables[rival]
        low, high = _columns_before(table, first), _columns_before(table, last + 1)
        share = decay(table[FACTS, LOG_EVIDENCE] - top)
        recent += share * total(table[WEIGHT, low:], max(high - low, 0))
        whole += share
    clock[RECENT] = min(recent / whole, 1.0)
    return bool(clock[RECENT] > clock[THRESHOLD])


@op
def _columns_before(table: Floats, start: float) -> int:
    low, high = 0, int(table[FACTS, COUNT])
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if table[START, middle] < start else (low, middle)
    return low


@op
def recent_starts(clock: Floats, recall: Floats) -> tuple[float, float]:
    """The first and last start with `FEWEST` values before it, and from there to WINDOW after."""
    observed, size = int(clock[OBSERVED]), len(recall)
    if observed < 2 * FEWEST:
        return 1.0, 0.0
    before = max(observed - int(clock[WINDOW]), FEWEST) - 1
    first = max(recall[before % size, -1] + 1, clock[EARLIEST])
    return first, recall[(observed - FEWEST) % size, -1]
