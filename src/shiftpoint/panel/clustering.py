"""Which series changed at the same times?"""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_choice, check_count
from shiftpoint.core.progress import checkpoint
from shiftpoint.core.result import Result, Settings
from shiftpoint.core.sets import hausdorff_row
from shiftpoint.panel.changesets import ChangeSet, as_numbers, change_set
from shiftpoint.panel.result import FORMAT_VERSION, Panel, series_name
lazy from shiftpoint.draw.tree import draw_tree

type Linkage = Literal["complete", "average", "single"]

MOST_SERIES = 20_000
"""Their distances take 1.6 GB, and linking them as much again."""

RANKS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tree(Result):
    """Series joined by the Hausdorff distance between their changes, and ranked by size.

    Attributes
    ----------
    keys, unchanged
        The series in the tree, in the order given, and those left out for having no change.
    merges
        SciPy's linkage matrix over `keys`. Distances are in days for dates.
    errors
        The series of a panel that failed, and why.
    """

    keys: tuple[Hashable, ...]
    unchanged: tuple[Hashable, ...]
    merges: Floats
    errors: Mapping[Hashable, str]
    _sets: Mapping[Hashable, ChangeSet]
    _pairs: Floats

    @property
    def distances(self) -> Floats:
        """The square matrix, in the order of `keys`."""
        return np.asarray(squareform(self._pairs))

    @property
    def heights(self) -> Floats:
        """The distance at each merge, ascending."""
        return self.merges[:, 2]

    @cached_property
    def groups(self) -> Mapping[Hashable, int]:
        """Each key's group, numbered from 1 in order of first appearance."""
        return self.cut(self.settings["n_groups"])

    @cached_property
    def ranking(self) -> Mapping[Hashable, float]:
        """The most changed first, with the share of the total that has to move to level each."""
        sizes = {key: self._sets[key].size for key in self.keys}
        known = {key: size for key, size in sizes.items() if size is not None}
        return dict(sorted(known.items(), key=lambda pair: -pair[1]))

    def cut(self, n_groups: int) -> dict[Hashable, int]:
        """The `groups` for another number of them."""
        n = len(self.keys)
        owners = self._owners(_check_groups(n_groups, n))[:n]
        numbers = {owner: k for k, owner in enumerate(dict.fromkeys(owners), start=1)}
        return {key: numbers[owner] for key, owner in zip(self.keys, owners, strict=True)}

    def lines(self) -> Iterator[str]:
        yield self._verdict()
        groups = np.array(list(self.groups.values()))
        apart = self._apart_from_group(groups)
        for group in range(1, groups.max() + 1):
            rows = np.flatnonzero(groups == group)
            rows = rows[apart[rows].argsort(kind="stable")]
            times = self._sets[self.keys[rows[0]]].times
            when = text.listing(map(times.text, range(len(times))))
            yield f"  group {group}: {len(rows):,} series; the most typical changed at {when}"
            yield f"    {text.listing((series_name(self.keys[row]) for row in rows), most=8)}"
        if self.unchanged:
            names = text.listing(map(series_name, self.unchanged))
            yield f"  no change in {len(self.unchanged):,} series: {names}"
        if self.ranking:
            yield "  most changed (the share of the total that would have to move to level it):"
        for rank, (key, size) in zip(range(1, RANKS_SHOWN + 1), self.ranking.items(), strict=False):
            yield f"    {rank}. {text.printable(series_name(key))}: {size:.1%}"

    def table(self) -> Mapping[str, Sequence[Any]]:
        ranks = {key: rank for rank, key in enumerate(self.ranking, start=1)}
        keys = list(dict.fromkeys((*self.ranking, *self._sets)))
        return {
            "series": list(map(series_name, keys)),
            "group": [self.groups.get(key) for key in keys],
            "n_changes": [len(self._sets[key].times) for key in keys],
            "size": [self._sets[key].size for key in keys],
            "rank": [ranks.get(key) for key in keys],
        }

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the tree, coloured by group, beside each series' changes. A figure grows to fit."""
        sets = [self._sets[key] for key in self.keys]
        owners = self._owners(self.settings["n_groups"])
        numbers = dict(zip(owners, self.groups.values(), strict=False))
        return draw_tree(
            ax,
            merges=self.merges,
            order=hierarchy.leaves_list(self.merges),
            groups=[numbers.get(owner, 0) for owner in owners],
            names=list(map(series_name, self.keys)),
            starts=[each.times.clock for each in sets],
            ends=[None if each.ends is None else each.ends.clock for each in sets],
            title=self._verdict(),
        )

    def _apart_from_group(self, groups: Ints) -> Floats:
        """Each series' total distance from the others of its group, without the square matrix."""
        n, start = len(groups), 0
        totals = np.zeros(n)
        for row in range(n - 1):
            later = self._pairs[start : (start := start + n - row - 1)]
            own = np.where(groups[row + 1 :] == groups[row], later, 0.0)
            totals[row] += own.sum()
            totals[row + 1 :] += own
        return totals

    def _owners(self, n_groups: int) -> list[int]:
        """For each leaf and merge, the top of its group; above the cut, itself."""
        n = len(self.keys)
        owners = list(range(2 * n - 1))
        for step in reversed(range(n - n_groups)):
            for child in self.merges[step, :2]:
                owners[int(child)] = owners[n + step]
        return owners

    def _verdict(self) -> str:
        groups = text.count(self.settings["n_groups"], "group")
        failed = f", {len(self.errors):,} failed" if self.errors else ""
        return f"{len(self.keys):,} series in {groups}, by when they changed{failed}"

    def _findings(self) -> Mapping[str, Any]:
        table, keys = self.table(), dict.fromkeys((*self.ranking, *self._sets))
        series = [
            {
                "name": name,
                "status": "ok",
                **{column: table[column][row] for column in ("group", "size", "rank")},
                "times": list(map(self._sets[key].times.plain, range(table["n_changes"][row]))),
            }
            for row, (key, name) in enumerate(zip(keys, table["series"], strict=True))
        ]
        series += [
            {"name": series_name(key), "status": "error", "error": error}
            for key, error in self.errors.items()
        ]
        leaves = list(map(series_name, self.keys))
        return {
            "format_version": FORMAT_VERSION,
            "series": series,
            "leaves": leaves,
            "merges": self.merges,
        }


def tree(changes: Any, *, linkage: Linkage = "complete", n_groups: int | None = None) -> Tree:
    """Group series by when they changed, and rank them by how much.

    Two series are as far apart as the change of either that is furthest from every change of the
    other. Waves count by their onsets.

    Parameters
    ----------
    changes
        A `Panel`, or a mapping or list of results or of lists of times.
    linkage
        "complete", "average" or "single".
    n_groups
        By default the base-2 logarithm of the number of series, and at least 2; but series that
        changed at the very same times are not parted.

    Examples
    --------
    >>> found = tree({"A": [10, 50], "B": [80], "C": [12, 55], "D": []})
    >>> found.groups, found.unchanged, found.heights
    ({'A': 1, 'B': 2, 'C': 1}, ('D',), array([ 5., 70.]))
    """
    check_choice("linkage", linkage, get_args(Linkage.__value__))
    if (isinstance(changes, str | Result) and not isinstance(changes, Panel)) or not np.iterable(
        changes
    ):
        raise InputError("tree takes the results of several series, as detect_many returns them")
    results = dict(changes.items() if hasattr(changes, "items") else enumerate(changes))
    if len(results) > MOST_SERIES:
        raise InputError(f"{len(results):,} series are beyond the limit of {MOST_SERIES:,}")
    sets = {key: change_set(result) for key, result in results.items()}
    keys = tuple(key for key in sets if len(sets[key].times))
    if len(keys) < 2:
        raise InputError(f"a tree needs two series that changed; {len(keys)} of {len(sets):,} did")
    if len({sets[key].times.are_dates for key in keys}) > 1:
        raise InputError(
            "some series have dates and others numbers; give all the same kind of time"
        )
    pairs = _distances([as_numbers(sets[key].times) for key in keys])
    merges = hierarchy.linkage(pairs, linkage)
    if n_groups is None:
        distinct = 1 + int(np.count_nonzero(merges[:, 2]))
        n_groups = min(max(round(math.log2(len(keys))), 2), distinct)
    settings = Settings(linkage=linkage, n_groups=_check_groups(n_groups, len(keys)))
    return Tree(
        keys=keys,
        unchanged=tuple(key for key in sets if not len(sets[key].times)),
        merges=merges,
        errors=changes.errors if isinstance(changes, Panel) else {},
        settings=settings,
        _sets=sets,
        _pairs=pairs,
    )


def _check_groups(n_groups: int, n: int) -> int:
    if check_count("n_groups", n_groups, least=1) > n:
        raise InputError(
            f"{n_groups} groups are more than the {n} series that changed; ask for fewer"
        )
    return n_groups


def _distances(sets: list[Floats]) -> Floats:
    """Between all pairs, in SciPy's condensed order."""
    points, bounds = np.concatenate(sets), np.cumsum([0, *map(len, sets)])
    pairs, done = np.empty(math.comb(len(sets), 2)), 0
    for row in range(len(sets) - 1):
        hausdorff_row(points, bounds, row, pairs[done:])
        done += len(sets) - row - 1
        checkpoint(done / len(pairs))
    return pairs
