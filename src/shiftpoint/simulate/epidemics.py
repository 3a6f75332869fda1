"""Epidemics among the susceptible, the infective and the recovered."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
lazy import polars as pl

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_count, check_list
from shiftpoint.core.floats import as_numbers
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.simulate.piecewise import LONGEST

MOST_PEOPLE = 2**53
"""Beyond this a float64 cannot count them."""


def sir(
    n: int = 1000,
    *,
    beta: ArrayLike = 0.1,
    gamma: ArrayLike = 0.03,
    initial: Sequence[int] = (950, 50, 0),
    steps: int = 100,
    rng: Seed = 0,
) -> Ints:
    """Draw `n` epidemics of the chain-binomial SIR model, as counts.

    In each step a susceptible is infected with the chance `beta` * I / N, and an infective
    recovers with the chance `gamma`. Both show at the next time.

    Parameters
    ----------
    beta, gamma
        From 0 to 1. One number, or one for each epidemic, which gives a mixture.
    initial
        S, I and R at time 0.
    steps
        The number of times, which are 0 to `steps` - 1.

    Returns
    -------
    numpy.ndarray
        Shape (n, steps, 3): S, I and R.

    Examples
    --------
    >>> curves = sir(100, beta=[0.1] * 70 + [0.15] * 30)
    >>> curves.shape, curves[0, 0].tolist()
    ((100, 100, 3), [950, 50, 0])
    """
    start = _check_start(initial)
    _check_size(n, 3 * check_count("steps", steps, least=1))
    contact, recovery = _chances("beta", beta, n) / sum(start), _chances("gamma", gamma, n)
    random, counts = generator(rng), np.empty((n, steps, 3), dtype=np.int64)
    counts[:, 0] = start
    for time in range(1, steps):
        susceptible, infective, _ = counts[:, time - 1].T
        ill = random.binomial(susceptible, contact * infective)
        well = random.binomial(infective, recovery)
        counts[:, time] = counts[:, time - 1] + np.column_stack((-ill, ill - well, well))
    return counts


def sir_agents(
    n: int = 1,
    *,
    beta: ArrayLike = 0.1,
    gamma: ArrayLike = 0.03,
    initial: Sequence[int] = (950, 50, 0),
    steps: int = 100,
    rng: Seed = 0,
) -> pl.DataFrame:
    """Draw `n` epidemics of the model of `sir`, with a row for each person.

    Returns
    -------
    polars.DataFrame
        `curve` numbers the epidemics and `agent` the people. `tI` and `tR` are the times of
        infection and recovery, or NaN if that has not happened by the last time.

    Examples
    --------
    >>> sir_agents(beta=1, gamma=1, initial=(0, 1, 1)).rows()
    [(0, 0, 0.0, 1.0), (0, 1, 0.0, 0.0)]
    """
    start = _check_start(initial)
    people, random = sum(start), generator(rng)
    _check_size(n, 4 * people + check_count("steps", steps, least=1))
    contact, recovery = _chances("beta", beta, n) / people, _chances("gamma", gamma, n)
    # A fixed chance in each step is a geometric wait, which can be drawn in advance.
    with np.errstate(divide="ignore"):
        waits = np.floor(random.exponential(size=(n, people)) / -np.log1p(-recovery)[:, None]) + 1
    waits = waits.clip(max=steps).astype(np.int64)
    infected_at = np.full((n, people), np.nan)
    susceptible, infective = np.full(n, start[0] + start[1]), np.zeros(n, dtype=np.int64)
    ill, recoveries = np.full(n, start[1]), np.zeros((n, steps + 1), dtype=np.int64)
    for time in range(steps):
        # People are alike, so they fall ill from the last one down and are shuffled afterwards.
        curves, susceptible = np.repeat(np.arange(n), ill), susceptible - ill
        agents = (susceptible + ill - ill.cumsum())[curves] + np.arange(len(curves))
        infected_at[curves, agents] = time
        np.add.at(recoveries, (curves, np.minimum(time + waits[curves, agents], steps)), 1)
        infective += ill - recoveries[:, time]
        ill = random.binomial(susceptible, contact * infective)
    times = np.stack((infected_at, infected_at + waits), axis=-1)
    times[times >= steps] = np.nan
    times[:, people - start[2] :] = 0
    order = random.permuted(np.tile(np.arange(start[0]), (n, 1)), axis=1)
    times[:, : start[0]] = times[np.arange(n)[:, None], order]
    curves, agents = np.divmod(np.arange(n * people), people)
    entries = dict(zip(("tI", "tR"), times.reshape(-1, 2).T, strict=True))
    return pl.DataFrame({"curve": curves, "agent": agents, **entries})


def _check_start(initial: Sequence[int]) -> list[int]:
    if len(counts := check_list("initial", initial)) != 3:
        raise InputError(f"initial must be S, I and R, such as (950, 50, 0); got {initial!r:.60}")
    start = [check_count("each initial count", count) for count in counts]
    if not 0 < sum(start) <= MOST_PEOPLE:
        raise InputError(f"initial must hold 1 to {MOST_PEOPLE:.0e} people; got {sum(start):,}")
    return start


def _check_size(n: int, each: int) -> None:
    if check_count("n", n, least=1) * each > LONGEST:
        raise InputError(
            f"{n:,} epidemics of {each:,} values pass the limit of {LONGEST:,}; draw them in parts"
        )


def _chances(name: str, value: ArrayLike, n: int) -> Floats:
    chances = as_numbers(name, value)
    if chances.shape not in ((), (n,)) or not ((chances >= 0) & (chances <= 1)).all():
        raise InputError(
            f"{name} must be a chance from 0 to 1, or one for each of the {n:,} epidemics; "
            f"got {value!r:.60}"
        )
    return np.full(n, chances, dtype=np.float64)
