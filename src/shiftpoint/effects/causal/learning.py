"""Tables of probabilities from a graph and a data frame with a row for each case."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Ints
from shiftpoint.core.columns import named
from shiftpoint.core.errors import InputError
from shiftpoint.core.native import as_frame, codes, is_missing
from shiftpoint.effects.causal.variables import (
    State,
    Variable,
    check_definitions,
    check_graph,
    parents_of,
    states_of,
)

MOST_STATES = 1000
"""A column with more distinct values is a measurement or an id."""

MOST_CELLS = 10_000_000
"""In one table."""


def learn(graph: object, data: object, pseudocount: float) -> tuple[dict[str, Variable], list[str]]:
    """The variables, and notes. A parent that the graph does not list has no parents itself."""
    definitions = check_definitions(graph)
    parents = {name: parents_of(name, each) for name, each in definitions.items()}
    parents |= {each: () for own in parents.values() for each in own if each not in parents}
    check_graph(parents)
    if (frame := as_frame(data)) is None or not len(frame):
        raise InputError(
            "the data must be a data frame with a row for each case; read(path) is one"
        )
    states, cases = {}, {}
    for name in parents:
        listed = states_of(name, definitions.get(name))
        states[name], cases[name] = _column(frame, name, listed)
    variables, notes = {}, []
    for name, own in parents.items():
        shape = [len(states[each]) for each in (*own, name)]
        if prod(shape) > MOST_CELLS:
            raise InputError(
                f"the table of {name!r} would have {prod(shape):,} cells, and the limit is "
                f"{MOST_CELLS:,}; give it fewer parents, or merge states"
            )
        rows = np.array([cases[each] for each in (*own, name)])
        cells = np.ravel_multi_index(tuple(rows[:, (rows >= 0).all(axis=0)]), shape)
        counts = np.bincount(cells, minlength=prod(shape)).reshape(shape).astype(np.float64)
        counts += pseudocount
        totals = counts.sum(axis=-1, keepdims=True)
        table = counts / np.where(totals > 0, totals, 1)
        variables[name] = Variable(name, states[name], own, table, counts)
        if missing := int((cases[name] < 0).sum()):
            notes.append(
                f"{text.printable(name)} is missing in {text.count(missing, 'row')}, "
                "which the tables that need it leave out"
            )
    if any(isinstance(each, dict) and "table" in each for each in definitions.values()):
        notes.append("estimated every table from the data, in place of those given")
    return variables, notes


def _column(
    frame: Any, name: str, listed: Sequence[State] | None
) -> tuple[tuple[State, ...], Ints]:
    """The states, and each row's position among them; -1 where it is missing."""
    (column,) = named(frame.columns, name)
    groups = codes(frame, [column])
    if groups.max() >= MOST_STATES:
        raise InputError(
            f"{name!r} has over {MOST_STATES:,} distinct values; cut it into a few classes first"
        )
    cells = frame[column][np.unique(groups, return_index=True)[1]].to_list()
    # A missing cell turns a column of whole numbers into floats.
    cells = [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in cells]
    seen = {cell for cell in cells if not is_missing(cell)}
    if not seen:
        raise InputError(f"every value of {name!r} is missing; check the column")
    mixed = len({isinstance(cell, str) for cell in seen}) > 1
    variable = Variable(name, tuple(listed or sorted(seen, key=str if mixed else None)), (), None)
    positions = [-1 if is_missing(cell) else variable.position(cell) for cell in cells]
    return variable.states, np.array(positions)[groups]
