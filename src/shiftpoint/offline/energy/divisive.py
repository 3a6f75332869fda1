"""E-divisive: split where the distributions differ most, for as long as shuffles agree."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from itertools import islice, repeat
from typing import NamedTuple, get_args

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.errors import (
    InputError,
    check_choice,
    check_count,
    check_flags,
    check_probability,
    check_resamples,
)
from shiftpoint.core.memory import WANDERING
from shiftpoint.core.progress import Progress, checkpoint, portion, reporting
from shiftpoint.core.result import Settings, TooShort
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.core.series import as_series
from shiftpoint.offline.energy.allowance import Allowance
from shiftpoint.offline.energy.pieces import ROUNDING, Piece, greedy
from shiftpoint.offline.energy.result import Division, EnergySplit
from shiftpoint.offline.energy.sample import Sample, as_sample, check_exponent
from shiftpoint.offline.energy.scans import Scan, Search

LONG = 10_000
"""Beyond this many rows the exact search takes tens of seconds."""

MOST_ROWS = 2_000_000
"""For the searches by rank, whose shuffles then take an hour."""


class _Verdict(NamedTuple):
    piece: Piece
    accepted: bool = True
    pvalue: float | None = None
    shuffles: int = 0
    inflation: float = 1.0


def e_divisive(
    data: object,
    *,
    n_changes: int | None = None,
    min_size: int = 30,
    exponent: float = 1.0,
    alpha: float = 0.05,
    n_resamples: int = 199,
    search: Search = "exact",
    independent: bool = False,
    standardize: bool | None = None,
    times: object = None,
    rng: Seed = 0,
    executor: Executor | None = None,
    progress: Progress = None,
) -> Division:
    """Find changes of any kind in the distribution of one or many columns, with no model.

    This is the method of Matteson and James (2014). Memory is linear in the number of rows. Time is
    quadratic, or close to linear for one column with the searches "grid" and "end".

    Parameters
    ----------
    data, times, progress
        As for `detect`. A row with a missing cell is skipped.
    n_changes
        Make this many splits, and test nothing.
    min_size
        The fewest rows in a segment.
    exponent
        Of the distance, above 0 and up to 2. At 2 only the mean counts; 0.5 suits very heavy tails.
    alpha, n_resamples, rng
        The chance of any change in a stable series, and the number and seed of the shuffles.
    search
        Where the block after a split may end: anywhere ("exact"), at places 5% apart ("grid"), or
        only with its segment ("end"), which easily misses a change that later reverts.
    independent
        The textbook method, which allows for neither autocorrelation nor far values.
    standardize
        Give several columns the same spread. By default they get it unless `independent`.
    executor
        Runs the shuffles side by side. The answer does not depend on it.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=300)
    >>> result = e_divisive(noise * np.repeat([1, 4], 150))
    >>> result.indices, result[0].kind
    (array([152]), 'spread')
    """
    check_choice("search", search, get_args(Search.__value__))
    scan = Scan(search, check_count("min_size", min_size, least=2), check_exponent(exponent))
    alpha, count = check_probability("alpha", alpha), check_resamples(n_resamples)
    seed = int(generator(rng).integers(2**62))
    if n_changes is not None:
        n_changes = check_count("n_changes", n_changes)
    elif not _allowed(alpha, count):
        raise InputError(
            f"{count:,} shuffles can never reach alpha={alpha:g}; "
            f"raise n_resamples to at least {math.ceil(1 / alpha) - 1:,}"
        )
    check_flags(independent=independent)
    check_flags(
        standardize=(standardize := not independent if standardize is None else standardize)
    )
    if executor is not None and not hasattr(executor, "map"):
        raise InputError(f"executor must be one such as ThreadPoolExecutor(); got {executor!r:.60}")
    series = as_series(data, times)
    sample = as_sample(series, standardize=standardize, bound=not independent)
    notes = [*sample.notes, *_check_size(sample, scan)]
    whole = Piece(sample.columns, 0, len(sample.rows), scan)
    with reporting(progress):
        if n_changes is None:
            verdicts = list(_tested(whole, alpha, count, independent, seed, executor))
        else:
            verdicts = [_Verdict(piece) for piece, _ in islice(greedy(whole), n_changes)]
    if whole.divisible and len(verdicts) < (n_changes or 0):
        notes.append(f"after {text.count(len(verdicts), 'change')} no segment has room for another")
    if verdicts and verdicts[-1].inflation >= WANDERING and not verdicts[-1].accepted:
        notes.append(
            "the values wander, which hides all but large changes; "
            "leave out any column that trends, or use detect"
        )
    statistics = sample.restore(np.array([each.piece.best[0] for each in verdicts]), scan.exponent)
    splits = tuple(
        EnergySplit(sample.rows.item(verdict.piece.best[1]), statistic, *verdict[1:])
        for verdict, statistic in zip(verdicts, statistics.tolist(), strict=True)
    )
    aim = {"alpha": alpha, "n_resamples": count} if n_changes is None else {"n_changes": n_changes}
    return Division(
        series=series,
        indices=np.array(sorted(each.index for each in splits if each.accepted), dtype=np.int64),
        pvalue=splits[0].pvalue if splits else None,
        splits=splits,
        notes=tuple(notes),
        settings=Settings(
            **scan._asdict(), **aim, independent=bool(independent), standardize=bool(standardize)
        ),
    )


def _allowed(alpha: float, count: int) -> int:
    """A split fails once this many shuffles have reached its statistic."""
    return math.floor(alpha * (count + 1) * (1 + ROUNDING))


def _check_size(sample: Sample, scan: Scan) -> list[str]:
    """Refuse what would take too long, and give notes on what is short or slow."""
    width, n = sample.columns.shape
    by_rank = scan.by_rank(width)
    if scan.search == "grid" and not by_rank:
        raise InputError("search='grid' needs one column and exponent=1; use 'exact' or 'end'")
    if scan.search == "exact" or not by_rank:
        sample.check_pairs("search='grid', or detect" if by_rank else "detect")
    elif n > MOST_ROWS:
        raise InputError(f"e_divisive takes up to {MOST_ROWS:,} rows; got {n:,}. Use detect")
    if n < 2 * scan.min_size:
        needed = 2 * scan.min_size
        return [
            TooShort(f"too short to split: min_size={scan.min_size} needs {needed:,} observed rows")
        ]
    slow = by_rank and scan.search == "exact" and n > LONG
    return ["at this length search='grid' is much faster, and nearly as sensitive"] * slow


def _tested(
    whole: Piece, alpha: float, count: int, independent: bool, seed: int, executor: Executor | None
) -> Iterator[_Verdict]:
    """The verdict on each split in turn, up to and including the first that fails."""
    if not whole.divisible:
        return
    path = greedy(whole) if independent else list(greedy(whole))
    allowance = Allowance(whole, path, alpha) if isinstance(path, list) else None
    pieces, allowed = [whole], _allowed(alpha, count)
    for cuts, (piece, halves) in enumerate(path, start=1):
        statistic, factor = piece.best[0], 1.0
        if allowance:
            statistic, factor = allowance.discount(piece, cuts)
        # Halving a segment halves the work that is left.
        with portion(1 - 2.0 ** (1 - cuts), 1 - 2.0**-cuts):
            reached, done = _race(pieces, statistic, allowed, count, seed, executor)
        # Besag and Clifford's p-value holds for shuffles that stop when the verdict is settled.
        pvalue = max((1 + reached) / (count + 1), reached / done if reached == allowed else 0)
        yield _Verdict(piece, reached < allowed, min(pvalue, 1.0), done, factor)
        if reached == allowed:
            return
        pieces = [each for each in (*pieces, *halves) if each is not piece and each.divisible]


def _race(
    pieces: Sequence[Piece],
    statistic: float,
    allowed: int,
    count: int,
    seed: int,
    executor: Executor | None,
) -> tuple[int, int]:
    """How many shuffles reached the statistic, and how many it took to settle the verdict."""
    bar = statistic - ROUNDING * abs(statistic)
    reached = done = 0
    while reached < allowed and done < count:
        stop = min(done + allowed - reached, count)  # no fewer could settle it
        for piece in pieces:
            if numbers := range(len(piece.maxima), stop):
                with portion(done / count, done / count):
                    piece.maxima += _shuffles(piece, seed, numbers, executor)
        strongest = np.max([piece.maxima[done:stop] for piece in pieces], axis=0)
        reached, done = reached + int((strongest >= bar).sum()), stop
        checkpoint(done / count)
    return reached, done


def _shuffles(piece: Piece, seed: int, numbers: range, executor: Executor | None) -> list[float]:
    if executor is None:
        return piece.shuffles(seed, numbers)
    singles = (range(number, number + 1) for number in numbers)
    return [each for (each,) in executor.map(piece.shuffles, repeat(seed), singles)]
