"""The table that a classifier learns from: the features of each window, and the state to come."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import portion
from shiftpoint.topology.columns import PLAIN
from shiftpoint.topology.extraction import cautions
from shiftpoint.topology.recipe import Measured, Recipe
from shiftpoint.topology.states.runs import UNLABELLED, Run, State, encode, targets


class Examples(NamedTuple):
    """For each window: its features, its run and last row, and the state then and to come."""

    features: Floats
    runs: Ints
    rows: Ints
    present: Ints
    coming: Ints


def with_rival(recipe: Recipe) -> tuple[Recipe, Ints]:
    """A recipe that also has the columns of the rival without topology, and which those are.

    They are the recipe's own plain columns, or if it has none those of the default set.
    """
    plain = recipe.chosen.plain or recipe.but(columns="default").chosen.plain
    wider = recipe.but(columns=[*recipe.chosen.asked, *plain])
    return wider, np.flatnonzero([name in PLAIN for name in wider.chosen.names])


def collect(
    runs: Sequence[Run], recipe: Recipe, stride: int, horizon: int
) -> tuple[Examples, tuple[State, ...], tuple[str, ...]]:
    """The windows that have features and a label, the states that they number, and notes."""
    labels, numbers = encode(runs)
    coming = np.concatenate([targets(each, recipe.rows, stride, horizon) for each in numbers])
    _check_states(labels, coming)
    rows = [np.arange(recipe.rows - 1, len(run), stride) for run in runs]
    features, idle = _measure(runs, recipe, stride, np.cumsum([0, *map(len, rows)]))
    present = np.concatenate(
        [_last_known(each)[own] for each, own in zip(numbers, rows, strict=True)]
    )
    owners = np.repeat(np.arange(len(runs)), list(map(len, rows)))
    used = (coming != UNLABELLED) & ~np.isnan(features[:, 0])
    known = _check_states(labels, coming[used])
    renumbered = np.full(len(labels) + 1, UNLABELLED)
    renumbered[known] = np.arange(len(known))
    columns = features, owners, np.concatenate(rows), renumbered[present], renumbered[coming]
    notes = [*_run_notes(runs, recipe.rows), *cautions(recipe, features, idle, runs[0].names)]
    if len(known) < len(labels):
        notes.append(
            f"no window leads to {text.listing(np.delete(labels, known))}, so it is not learnt"
        )
    states = tuple(labels[number] for number in known)
    return Examples(*(column[used] for column in columns)), states, tuple(notes)


def _measure(runs: Sequence[Run], recipe: Recipe, stride: int, bounds: Ints) -> Measured:
    total, columns = int(bounds[-1]), len(recipe.chosen.names)
    recipe.check_room(total * columns, f"the features of {total:,} windows")
    features, idle = np.empty((total, columns)), np.empty((total, len(runs[0].names)), bool)
    for run, start, stop in zip(runs, bounds, bounds[1:], strict=False):
        with portion(start / total, stop / total):
            features[start:stop], idle[start:stop] = recipe.measure(
                recipe.windows(run.values, stride)
            )
    return Measured(features, idle)


def _check_states(labels: Sequence[State], coming: Ints) -> Ints:
    """Return the numbers of the states that some window leads to, if there is a choice."""
    known = np.unique(coming[coming != UNLABELLED])
    if not len(known):
        raise InputError(
            "no window has both enough values and a label at the horizon after it; "
            "give longer runs or more labels, or shorten the window or the horizon"
        )
    if len(known) == 1:
        raise InputError(
            f"every window has the one label {labels[known[0]]!r:.60}, and a single class leaves "
            "nothing to learn; add runs that reach another state, or detect changes without labels"
        )
    return known


def _last_known(numbers: Ints) -> Ints:
    return numbers[np.maximum.accumulate(np.arange(len(numbers)) * (numbers != UNLABELLED))]


def _run_notes(runs: Sequence[Run], window: int) -> list[str]:
    """What was skipped or sorted, said once and not for each run."""
    notes = []
    if missing := sum(run.missing for run in runs):
        notes.append(f"skipped {text.count(missing, 'missing value')}")
    others = (note for run in runs for note in run.notes if "missing value" not in note)
    notes += {note.split()[0]: note for note in others}.values()
    if empty := sum(run.missing == run.values.size for run in runs):
        notes.append(f"left out {text.count(empty, 'run')} without any value")
    if short := sum(len(run) < window for run in runs):
        notes.append(f"left out {text.count(short, 'run')} shorter than a window")
    return notes
