"""The times at which agents entered each state, to the count in each state over time."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from shiftpoint.bands.input.curves import check_size, finite_numbers
from shiftpoint.bands.input.tables import column_numbers
from shiftpoint.core.arrays import Floats
from shiftpoint.core.columns import Names, named
from shiftpoint.core.errors import InputError, check_flags, check_list, check_number, check_texts
from shiftpoint.core.native import EXACT_INTEGERS, as_frame, codes
from shiftpoint.core.text import listing


def agents_to_counts(
    agents: Any,
    *,
    states: Sequence[str] | None = None,
    by: Names = None,
    birth: str | None = None,
    death: str | None = None,
    names: Sequence[str] | None = None,
    t_min: int = 0,
    t_max: int | None = None,
    changes_only: bool = False,
) -> pl.DataFrame:
    """Count the agents in each of some ordered states, at each whole time.

    An agent is in the last state that it has entered, so an event at 4.6 shows at 5. A missing
    time is a state that it never entered.

    Parameters
    ----------
    agents
        A table, a mapping of columns or an array, with a row for each agent.
    states
        The columns of entry times, in order. By default "tI" and "tR", or all those of an array.
    by
        The columns that tell epidemics apart.
    birth, death
        Columns of the times from which an agent counts, and from which it does not.
    names
        Of the counts, the starting state first. By default X0, X1 and so on.
    t_min, t_max
        The first and last time. The last is by default that of the latest event in any group.
    changes_only
        Leave out each row that repeats the one before.

    Returns
    -------
    polars.DataFrame
        The columns `by`, `t` and the counts: a long table, as `band` takes it.

    Examples
    --------
    >>> agents_to_counts({"tI": [0, 0.5, None], "tR": [2, None, None]}).rows()
    [(0, 2, 1, 0), (1, 1, 2, 0), (2, 1, 1, 1)]
    """
    check_flags(changes_only=changes_only)
    check_texts(birth=birth, death=death)
    states = None if states is None else check_list("states", states)
    names = None if names is None else check_list("names", names)
    if isinstance(agents, Mapping):
        agents = _from_columns(agents)
    if (frame := as_frame(agents)) is None:
        array = finite_numbers(agents, "agents")
        if not array.ndim:
            raise InputError(f"agents must be a table with a row for each; got {agents!r:.60}")
        frame = as_frame(pl.from_numpy(array.reshape(len(array), -1), orient="row"))
        assert frame is not None
        states = states or frame.columns
    stages, groups = named(frame.columns, states or ("tI", "tR")), named(frame.columns, by)
    entries = np.column_stack([column_numbers(frame, name) for name in stages])
    born, dead = (
        column_numbers(frame, *named(frame.columns, name)) if name else np.full(len(frame), np.nan)
        for name in (birth, death)
    )
    labels = list(names or (f"X{state}" for state in range(len(stages) + 1)))
    if len(labels) != len(stages) + 1 or len({*labels, "t", *groups}) <= len(labels + groups):
        raise InputError(
            f"the counts need {len(stages) + 1} names, and these, t and the columns of by must "
            f"all differ; got {listing([*labels, *groups])}"
        )
    _refuse_disorder(entries, stages)
    first = math.ceil(check_number("t_min", t_min, least=-EXACT_INTEGERS, most=EXACT_INTEGERS))
    latest = np.nanmax(np.concatenate(([first], entries.ravel(), born, dead)))
    last = math.ceil(latest) if t_max is None else check_number("t_max", t_max, least=first)
    curves, length = codes(frame, groups), int(last) - first + 1
    check_size(int(curves.max()) + 1, length, len(labels))

    # An agent is in a state from its entry until it enters any later one, and only while alive.
    edges = np.column_stack((np.full(len(frame), -np.inf), entries, np.full(len(frame), np.inf)))
    edges = np.fmin.accumulate(edges[:, ::-1], axis=1)[:, ::-1]
    edges = np.fmin(np.fmax(edges, born[:, None]), dead[:, None])
    places = (np.ceil(edges) - first).clip(0, length).astype(np.int64)
    moves = np.zeros((curves.max() + 1, length + 1, len(labels) + 1), dtype=np.int64)
    np.add.at(moves, (curves[:, None], places, np.arange(len(labels) + 1)), 1)
    counts = -np.diff(moves.cumsum(axis=1)[:, :-1]).reshape(-1, len(labels))

    curve, time = np.divmod(np.arange(len(counts)), length)
    heads = frame[np.unique(curves, return_index=True)[1]]
    keys = {name: pl.Series(heads[name].to_list()).gather(curve) for name in groups}
    table = pl.DataFrame({**keys, "t": time + first, **dict(zip(labels, counts.T, strict=True))})
    moved = (time == 0) | np.diff(counts, axis=0, prepend=0).any(axis=1)
    return table.filter(moved) if changes_only else table


def _from_columns(columns: Mapping[str, Any]) -> pl.DataFrame:
    try:
        return pl.DataFrame(dict(columns), strict=False)
    except pl.exceptions.PolarsError, TypeError, ValueError:
        raise InputError("the columns of agents must be lists of one length") from None


def _refuse_disorder(entries: Floats, stages: list[str]) -> None:
    if (early := entries < np.fmax.accumulate(entries, axis=1)).any():
        agent, state = np.argwhere(early)[0]
        raise InputError(
            f"the agent in row {agent} has {stages[state]} = {entries[agent, state]:g}, before an "
            "earlier state; correct it, or give states in the order in which they are entered"
        )
