"""E-agglomerative: merge neighbouring blocks, and keep the partition that fits best."""

from collections.abc import Iterable
from typing import Any

import numpy as np
lazy from scipy.spatial.distance import cdist

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.errors import InputError, check_count, check_flags, check_number
from shiftpoint.core.progress import Progress, checkpoint, chunks, portion, reporting
from shiftpoint.core.result import Settings, TooShort
from shiftpoint.core.series import as_series
from shiftpoint.offline.energy.result import Agglomeration
from shiftpoint.offline.energy.sample import as_sample, check_exponent

FEWEST_BLOCKS = 3

USUAL_BLOCKS = 2000
"""By default blocks are single rows, or as short as leaves no more than this many."""

MOST_BLOCKS = 10_000
"""The distances between them then take 800 MB."""

PAIR_STEPS = 5
"""The work of one distance in one column, in the steps of `chunks`."""


def e_agglomerative(
    data: object,
    *,
    block_size: int | Iterable[int] | None = None,
    exponent: float = 1.0,
    penalty: float = 0.0,
    n_changes: int | None = None,
    standardize: bool = True,
    times: object = None,
    progress: Progress = None,
) -> Agglomeration:
    """Explore where the distribution may have changed, by merging neighbouring blocks.

    This is the agglomerative method of Matteson and James (2014). It tests nothing, and finds
    changes in pure noise too; `e_divisive` decides. Time is quadratic in the number of rows, and
    memory in the number of blocks.

    Parameters
    ----------
    data, exponent, times, progress
        As for `e_divisive`.
    block_size
        The observed rows in each starting block, or a list with the size of each. Changes fall
        between blocks, and equal blocks are best. By default 1, or more beyond 2,000 rows.
    penalty
        The price of each boundary, in the unit of the distance.
    n_changes
        Stop merging at this many changes, whatever the fit.
    standardize
        Give several columns the same spread.

    Examples
    --------
    >>> from shiftpoint.simulate import steps
    >>> e_agglomerative(steps(120, changes=[40, 80], levels=[0, 4, 9]), block_size=10).indices
    array([40, 80])
    """
    exponent, penalty = check_exponent(exponent), check_number("penalty", penalty, least=0)
    wanted = None if n_changes is None else check_count("n_changes", n_changes)
    check_flags(standardize=standardize)
    series = as_series(data, times)
    sample = as_sample(series, standardize=standardize, bound=True)
    sample.check_pairs("detect")
    sizes, notes = _block_sizes(block_size, len(sample.rows)), list(sample.notes)
    if wanted and wanted >= len(sizes):
        raise InputError(f"n_changes={wanted} needs more than {len(sizes):,} blocks; lower it")
    starts = np.cumsum(sizes) - sizes
    fit, removed, kept = np.empty(0), np.empty(0, np.int64), np.zeros(1, np.int64)
    if len(sizes) < FEWEST_BLOCKS:
        notes.append(TooShort(f"too short to split: merging needs {FEWEST_BLOCKS} blocks"))
    elif sample.columns.any():
        with reporting(progress):
            with portion(0.0, 0.5):
                energies = _energies(sample.columns.T, sizes, exponent)
            with portion(0.5, 1.0):
                fit, removed = _merge(energies, sizes.astype(np.float64))
        fit = sample.restore(fit, exponent) - penalty * np.arange(len(sizes) + 1, 1, -1)
        left = len(sizes) - 1 - np.append(0, np.cumsum(removed > 0))
        merges = fit.argmax() if wanted is None else (left <= wanted).argmax()
        kept = np.setdiff1d(np.arange(len(sizes)), removed[:merges])
    return Agglomeration(
        series=series,
        indices=sample.rows[starts[kept[kept > 0]]],
        fit=fit,
        removed=np.where(removed > 0, sample.rows[starts[removed]], 0),
        wrapped=bool(kept[0] > 0),
        notes=tuple(notes),
        settings=Settings(
            blocks=len(sizes),
            exponent=exponent,
            penalty=penalty,
            n_changes=wanted,
            standardize=bool(standardize),
        ),
    )


def _block_sizes(option: Any, n: int) -> Ints:
    if np.iterable(option):
        sizes = np.array([check_count("each block_size", each, least=1) for each in option])
        if sizes.sum() != n:
            raise InputError(
                f"the block sizes must sum to the {n:,} observed rows; got {sizes.sum()}"
            )
    else:
        size = (
            -(-n // USUAL_BLOCKS) if option is None else check_count("block_size", option, least=1)
        )
        sizes = np.full(max(n // size, 1), size)
        sizes[-1] += n - sizes.sum()  # a short last block would seem unlike any other
    if len(sizes) > MOST_BLOCKS:
        raise InputError(f"{len(sizes):,} blocks are more than {MOST_BLOCKS:,}; raise block_size")
    return sizes


def _energies(rows: Floats, sizes: Ints, exponent: float) -> Floats:
    """The energy distance between each two blocks, a row's distance to itself included."""
    starts, blocks = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    means = np.zeros((len(sizes), len(sizes)))
    for first, stop in chunks(len(rows), rows.size * PAIR_STEPS):
        to_blocks = np.add.reduceat(cdist(rows[first:stop], rows) ** exponent, starts, axis=1)
        for block, distances in zip(blocks[first:stop], to_blocks, strict=True):
            means[block] += distances / (sizes[block] * sizes)
    inner = means.diagonal().copy()
    means *= 2
    means -= inner
    means -= inner[:, None]
    return means


def _merge(energies: Floats, sizes: Floats) -> tuple[Floats, Ints]:
    """The fit after each merge of the ring of blocks, and the block that each merge absorbed."""

    def joined(left: Any, right: Any, other: Any) -> Any:
        """The distance from two merged blocks to another."""
        weighted = (
            (sizes[left] + sizes[other]) * energies[left, other]
            + (sizes[right] + sizes[other]) * energies[right, other]
            - sizes[other] * energies[left, right]
        )
        return weighted / (sizes[left] + sizes[right] + sizes[other])

    def gain(left: Any) -> Any:
        """What the fit would gain from merging blocks with those after them."""
        right = after[left]
        lower, upper = before[left], after[right]
        lost = energies[lower, left] + energies[left, right] + energies[right, upper]
        return 2 * (joined(left, right, lower) + joined(left, right, upper) - lost)

    count = len(sizes)
    blocks = np.arange(count)
    before, after, ages = np.roll(blocks, 1), np.roll(blocks, -1), blocks.copy()
    fit, removed, gains = [2 * energies[blocks, after].sum()], [], gain(blocks)
    for merge in range(count - 1):
        tied = np.flatnonzero(gains == gains.max())
        left = tied[ages[tied].argmin()]
        right = after[left]
        fit.append(fit[-1] + gains[left])
        removed.append(right)
        energies[left] = energies[:, left] = joined(left, right, slice(None))
        energies[left, left] = 0
        sizes[left], ages[left] = sizes[left] + sizes[right], count + merge
        after[left], before[after[right]] = after[right], left
        near = np.array([before[before[left]], before[left], left, after[left]])
        gains[near], gains[right] = gain(near), -np.inf
        checkpoint(merge / count)
    return np.array(fit), np.array(removed)
