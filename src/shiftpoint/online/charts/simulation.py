"""Thresholds by simulation. A run does not depend on the threshold until it alarms."""

import math

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import checkpoint
from shiftpoint.online.cache import Table, remembered
from shiftpoint.online.charts import state as at
from shiftpoint.online.charts.families import Family
from shiftpoint.online.charts.steps import records

TIERS = (250, 1000, 4000, 16_000, 64_000, 256_000)
"""One simulation gives the thresholds for every ARL0 up to a tier."""

MOST_RUNS, FEWEST_RUNS, PILOT_RUNS, BUDGET = 10_000, 1000, 100, 4e7
"""The relative error of the ARL0 is 1 / sqrt(runs). The budget, in values, takes a few seconds."""

HEADROOM = 1.3
"""Three standard errors of the pilot."""

CHUNK, POINTS, SEED = 2**14, 400, 2027


def simulated_threshold(chart: Floats, family: Family, arl0: float) -> float:
    """The least threshold whose mean run length reaches `arl0`. The chart is in standard units."""
    tier = next((tier for tier in TIERS if tier >= arl0), None)
    if tier is None:
        raise InputError(
            f"simulating this chart's threshold for arl0={arl0:g} would take too long; "
            f"the most is {TIERS[-1]:,}. Give threshold, or use Monitor"
        )
    key = f"chart {tier} {family} {chart[: at.SEEN].tolist()}"
    lengths, thresholds = np.array(remembered(key, lambda: _curve(chart, family, tier)))
    # Counts reach only some run lengths, so they get the next; a tier's error is given to them too.
    wanted = arl0 * (1 + family.counts * 2 / math.sqrt(_runs(tier)))
    return float(thresholds[min(lengths.searchsorted(wanted), len(lengths) - 1)])


def _runs(tier: int) -> int:
    return min(max(int(BUDGET / tier), FEWEST_RUNS), MOST_RUNS)


def _curve(chart: Floats, family: Family, tier: int) -> Table:
    rng = np.random.default_rng(SEED)
    top = 0.1
    while True:
        highs, lengths = _run_lengths(chart, family, top, PILOT_RUNS, rng)
        if lengths[-1] >= HEADROOM * tier:
            break
        top *= 1.5 if chart[at.KIND] == at.ROBERTS else 1.05 if lengths[-1] > tier / 10 else 1.2
    top = highs[lengths.searchsorted(HEADROOM * tier)]
    highs, lengths = _run_lengths(chart, family, top, _runs(tier), rng)
    kept = np.unique(
        lengths.searchsorted(np.geomspace(tier / 20, lengths[-1], POINTS)).clip(max=len(highs) - 1)
    )
    return [lengths[kept].tolist(), (highs[kept] * (1 + 1e-9)).tolist()]


def _run_lengths(
    chart: Floats, family: Family, top: float, runs: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Thresholds up to `top` in order, and the mean run length of each."""
    notes = _notes(chart, family, top, runs, rng)
    highs, group = np.unique(notes[:, 0].clip(0), return_inverse=True)
    # With a threshold of at least the old high, a run goes on to the next.
    return highs, np.bincount(group, notes[:, 1]).cumsum() / runs


def _notes(
    chart: Floats, family: Family, top: float, runs: int, rng: np.random.Generator
) -> Floats:
    """For each new high of whole runs, the old one and the number of values that it stood for."""
    chart, run, out = chart.copy(), np.array([-math.inf, 0.0]), np.empty((CHUNK, 2))
    chart[at.LIMIT] = top
    parts, begun = [], 0
    while begun <= runs:
        parts.append(out[: records(chart, *family.draw(rng, CHUNK), run, out)].copy())
        begun += int(np.isinf(parts[-1][:, 0]).sum())
        checkpoint(begun / runs)
    notes = np.concatenate(parts)
    return notes[: np.flatnonzero(np.isinf(notes[:, 0]))[runs]]
