"""The variables of a causal model, checked."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from math import prod
from numbers import Real
from typing import Any

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError

State = Hashable

KEYS = ("states", "parents", "table")

SLACK = 1e-9
"""By how much a row of probabilities may miss 1."""

MOST_PARENTS = 50
"""An array has up to 64 axes. Even with two states each, no table of so many fits in memory."""

LARGEST_NUMBER = 1e150
"""A state beyond it, such as infinity, is a name: means and their ratios would overflow."""


@dataclass(frozen=True, eq=False)
class Variable:
    """`table` has an axis for each parent and then its own. A decision has none.

    If the table was estimated, `counts` are the cases behind it, and a row without any is 0.
    """

    name: str
    states: tuple[State, ...]
    parents: tuple[str, ...]
    table: Floats | None
    counts: Floats | None = None

    @property
    def numbers(self) -> Floats | None:
        """The states, if all are numbers and so have a mean."""
        numeric = all(map(_is_number, self.states))
        return np.array(self.states, dtype=np.float64) if numeric else None

    def position(self, state: object) -> int:
        """Of a state given as itself or as text, in any letter case that leaves no doubt."""
        if _is_name(state) and state in self.states:
            return self.states.index(state)
        alike = [k for k, each in enumerate(self.states) if _spelling(each) == _spelling(state)]
        if len(alike) != 1:
            raise InputError(
                f"{text.printable(self.name)} has no state {state!r:.60}; "
                f"choose from {text.listing(self.states, 12)}"
            )
        return alike[0]

    def phrase(self, position: int) -> str:
        return text.printable(f"{self.name}={self.states[position]}")


def check_graph(parents: Mapping[str, Sequence[str]]) -> None:
    """Refuse an unknown parent, or a cycle."""
    for name, own in parents.items():
        if unknown := [parent for parent in own if parent not in parents]:
            raise InputError(
                f"{name!r} has the unknown parent {unknown[0]!r}; define it, or choose from "
                f"{text.listing(parents, 12)}"
            )
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        cycle = " -> ".join(map(text.printable, error.args[1]))
        raise InputError(f"the graph has a cycle, {cycle}; remove one of its arrows") from None


def parents_of(name: str, definition: object) -> tuple[str, ...]:
    """From a definition, a list of names or a single name."""
    listed = definition.get("parents", ()) if isinstance(definition, Mapping) else definition
    parents = _distinct(name, "parents", [listed] if isinstance(listed, str) else listed)
    if len(parents) > MOST_PARENTS:
        raise InputError(
            f"{name!r} has {len(parents):,} parents, and the limit is {MOST_PARENTS}; merge some"
        )
    return _distinct(name, "parents", [*map(str, parents)])


def states_of(name: str, definition: object) -> tuple[State, ...] | None:
    if not isinstance(definition, Mapping) or "states" not in definition:
        return None
    if not (states := _distinct(name, "states", definition["states"])):
        raise InputError(f"{name!r} has no states; list them")
    return states


def check_definitions(definitions: object) -> dict[str, Any]:
    if not isinstance(definitions, Mapping) or not definitions:
        raise InputError("the model is empty, or does not map the variables' names to definitions")
    for name, definition in definitions.items():
        if isinstance(definition, Mapping) and (
            unknown := [k for k in definition if k not in KEYS]
        ):
            raise InputError(f"{name!r} has the unknown key {unknown[0]!r}; use {', '.join(KEYS)}")
    return {str(name): definition for name, definition in definitions.items()}


def define(given: object) -> dict[str, Variable]:
    """The variables that a mapping of names to states, parents and tables describes."""
    definitions = check_definitions(given)
    for name, definition in definitions.items():
        if not isinstance(definition, Mapping):
            raise InputError(
                f"{name!r} must be a variable with {', '.join(KEYS)}; got {definition!r:.60}"
            )
    parents = {name: parents_of(name, each) for name, each in definitions.items()}
    check_graph(parents)
    tables = {name: _numbers(name, each.get("table")) for name, each in definitions.items()}
    states = {}
    for name, table in tables.items():
        named = states_of(name, definitions[name])
        if table is None and (named is None or parents[name]):
            raise InputError(
                f"{name!r} has no table; give one, or data to estimate it from. "
                "Only a decision, with states and no parents, needs none"
            )
        states[name] = named or tuple(range(np.shape(definitions[name]["table"])[-1]))
    checked = {
        name: _checked(name, table, parents, states)
        for name, table in tables.items()
        if table is not None
    }
    return {name: Variable(name, states[name], parents[name], checked.get(name)) for name in tables}


def _is_number(state: Any) -> bool:
    numeric = isinstance(state, Real) and not isinstance(state, bool)
    return bool(numeric and abs(state) <= LARGEST_NUMBER)


def _is_name(item: object) -> bool:
    try:
        hash(item)
    except TypeError:
        return False
    return True


def _spelling(state: object) -> str:
    return str(state).strip().casefold().removesuffix(".0")


def _distinct(name: str, what: str, items: object) -> tuple[Any, ...]:
    if isinstance(items, str | Mapping | set) or not isinstance(items, Iterable):
        raise InputError(f"the {what} of {name!r} must be a list; got {items!r:.60}")
    listed = tuple(each.item() if isinstance(each, np.generic) else each for each in items)
    if not all(map(_is_name, listed)) or len(set(listed)) < len(listed):
        raise InputError(f"the {what} of {name!r} must be distinct names; got {listed!r:.60}")
    return listed


def _numbers(name: str, table: object) -> Floats | None:
    if table is None:
        return None
    try:
        array = np.array(table, dtype=np.float64)
    except TypeError, ValueError, OverflowError:
        array = np.empty(())
    if not array.ndim or not array.size:
        raise InputError(f"the table of {name!r} must be rows of numbers, all equally long")
    return array


def _checked(
    name: str,
    table: Floats,
    parents: Mapping[str, Sequence[str]],
    states: Mapping[str, Sequence[State]],
) -> Floats:
    """With an axis for each parent. It may come as one row for each combination of them."""
    shape = tuple(len(states[each]) for each in (*parents[name], name))
    if table.shape not in (shape, (prod(shape[:-1]), shape[-1])):
        raise InputError(
            f"the table of {name!r} must have the shape {shape}, for the states of "
            f"{text.listing((*parents[name], name), 12)}; got {table.shape}"
        )
    table = table.reshape(shape)
    improper = ~((table >= 0) & (table <= 1 + SLACK)).all(axis=-1)
    if (wrong := improper).any() or (wrong := np.abs(table.sum(axis=-1) - 1) > SLACK).any():
        row = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
        cells = (
            f"{parent}={states[parent][k]}" for parent, k in zip(parents[name], row, strict=True)
        )
        where = f"the table of {name!r}" + f" for {text.listing(cells, 12)}" * bool(row)
        if improper.any():
            raise InputError(
                f"{where} must hold probabilities from 0 to 1; got {text.listing(table[row])}"
            )
        raise InputError(f"{where} sums to {table[row].sum():.12g}; make it sum to 1")
    return table
