"""A bank of Kalman filters that read the same values side by side.

A filter is a *lane*: one background in scoring, one start of a segment in the search. Its state is
the level a, the slope b and the memory u, with their covariances aa, ab, ... in units of the noise
variance. All lanes live in one flat array, field f of lane j at `f + j`, because constant offsets
are what lets the compiler turn each loop over lanes into vector instructions.
"""

import math

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import op

LANES = 136
"""Room for the most backgrounds or starts. Not 128, where fields would collide in the CPU cache."""

VECTOR = 8
"""Loops run over whole vectors of lanes. The spare lanes compute rubbish that nothing reads."""

FORGOTTEN = 256
"""Steps after which the longest memory has decayed to a millionth."""

_OFFSETS = range(0, 25 * LANES, LANES)
# The fields of `Background`, in its order, with 1 / (degrees of freedom * scale^2) for the tail.
WHITE, MEMORY, PHI, WALK, BEND, TILT, TAIL, LINE = _OFFSETS[:8]
A, B, U, AA, AB, AU, BB, BU, UU = _OFFSETS[8:17]
# Sums over the segment. The two logarithms are gathered as products, which is far cheaper.
SQUARES, LOG_DET, DET, LOG_TAIL, TAIL_PRODUCT = _OFFSETS[17:22]
# How many values went into fixing the level and slope, how many more must, and where the first was.
FREE, UNFIXED, ORIGIN = _OFFSETS[22:]
SIZE = _OFFSETS.stop


def bank(table: Floats) -> Floats:
    """Lanes for the backgrounds in the columns of `table`. A lone background fills every lane."""
    if table.shape[1] > LANES:
        raise InputError(f"{table.shape[1]} backgrounds are more than the {LANES} that fit")
    state = np.zeros((SIZE // LANES, LANES))
    state[: len(table)] = table[:, -1:]
    state[: len(table), : table.shape[1]] = table
    return state.ravel()


@op
def restart(state: Floats, j: int, weight: float) -> None:
    """Begin a segment in lane j, knowing nothing of its level and slope."""
    for field in range(A, SIZE, LANES):
        state[field + j] = 0.0
    state[BB + j] = weight * state[TILT + j]
    state[UU + j] = weight * state[MEMORY + j] / (1.0 - state[PHI + j] ** 2)
    state[DET + j] = state[TAIL_PRODUCT + j] = 1.0
    state[UNFIXED + j] = 1.0 + state[LINE + j]


@op
def observe(state: Floats, lanes: int, value: float, weight: float, position: float) -> None:
    """Take in a value. Lanes whose level or slope is not yet fixed have to be the last ones."""
    if math.isnan(value):
        return
    precision = 1.0 / weight
    for j in range(_whole_vectors(lanes)):
        ka, kb, ku, variance, error = surprise(state, j, value, weight)
        fixed = state[UNFIXED + j] == 0.0
        inverse = 1.0 / variance if fixed else 0.0
        ga, gb, gu = ka * inverse, kb * inverse, ku * inverse
        state[A + j] += ga * error
        state[B + j] += gb * error
        state[U + j] += gu * error
        state[AA + j] -= ga * ka
        state[AB + j] -= ga * kb
        state[AU + j] -= ga * ku
        state[BB + j] -= gb * kb
        state[BU + j] -= gb * ku
        state[UU + j] -= gu * ku
        square = error * error * inverse
        state[SQUARES + j] += square
        state[DET + j] *= variance * precision if fixed else 1.0
        state[TAIL_PRODUCT + j] *= 1.0 + state[TAIL + j] * square
    j = lanes - 1
    while j >= 0 and state[UNFIXED + j] > 0.0:
        _fix(state, j, value, weight, position)
        j -= 1


@op
def predict(state: Floats, lanes: int, gap: float, weight: float) -> None:
    """Move on by a whole number of steps."""
    # What shocks to the slope add on the way: the sums of i and of i^2 below `gap`.
    linear = gap * (gap - 1.0) / 2.0
    quadratic = linear * (2.0 * gap - 1.0) / 3.0
    for j in range(_whole_vectors(lanes)):
        ab, bb, bend = state[AB + j], state[BB + j], weight * state[BEND + j]
        state[A + j] += gap * state[B + j]
        state[AA + j] += gap * (2.0 * ab + gap * bb + weight * state[WALK + j]) + quadratic * bend
        state[AB + j] = ab + gap * bb + linear * bend
        state[BB + j] = bb + gap * bend
        state[AU + j] += gap * state[BU + j]
    for _ in range(min(int(gap), FORGOTTEN)):
        for j in range(_whole_vectors(lanes)):
            phi = state[PHI + j]
            state[U + j] *= phi
            state[AU + j] *= phi
            state[BU + j] *= phi
            state[UU + j] = phi * phi * state[UU + j] + weight * state[MEMORY + j]


@op
def settle(state: Floats, lanes: int, product: int, logarithm: int, above: float) -> None:
    """Move the running products that exceed `above` into their logarithms."""
    for j in range(lanes):
        if state[product + j] > above:
            state[logarithm + j] += math.log(state[product + j])
            state[product + j] = 1.0


@op
def move(state: Floats, source: int, target: int) -> None:
    """Copy a filter to another lane of the same background."""
    for field in range(A, SIZE, LANES):
        state[field + target] = state[field + source]


@op
def _whole_vectors(lanes: int) -> int:
    return min((lanes + VECTOR - 1) & -VECTOR, LANES)


@op
def surprise(
    state: Floats, j: int, value: float, weight: float
) -> tuple[float, float, float, float, float]:
    """The covariances of a, b and u with the next value, its variance, and its forecast error."""
    ka = state[AA + j] + state[AU + j]
    kb = state[AB + j] + state[BU + j]
    ku = state[AU + j] + state[UU + j]
    return ka, kb, ku, ka + ku + weight * state[WHITE + j], value - state[A + j] - state[U + j]


@op
def _fix(state: Floats, j: int, value: float, weight: float, position: float) -> None:
    """Spend a value on the level, or the second on the slope: the limit of an ever wider prior."""
    ka, kb, ku, variance, error = surprise(state, j, value, weight)
    gain = 0.0
    if state[FREE + j] == 0.0:
        state[ORIGIN + j] = position
    else:
        gain = 1.0 / (position - state[ORIGIN + j])
        state[DET + j] /= gain * gain
    state[A + j] += error
    state[B + j] += gain * error
    state[AA + j] += variance - 2.0 * ka
    state[AB + j] += gain * (variance - ka) - kb
    state[AU + j] -= ku
    state[BB + j] += gain * (gain * variance - 2.0 * kb)
    state[BU + j] -= gain * ku
    state[FREE + j] += 1.0
    state[UNFIXED + j] -= 1.0
