"""Finding the best segmentation, and keeping only the changes that pass the test."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from shiftpoint.core.arrays import Floats, Ints
from shiftpoint.core.progress import portion
from shiftpoint.offline.default.backgrounds import WHITE_LEVEL, WHITE_LINE, Background
from shiftpoint.offline.default.column import Column
from shiftpoint.offline.default.model import Fit, Model
from shiftpoint.offline.default.partition import partition
from shiftpoint.offline.default.places import most_probable

type Noises = Sequence[tuple[Background, float]]
"""Each column's background and variance."""

CRITICAL_RATE = 0.05
CRITICAL_BASE, CRITICAL_SCALE, CRITICAL_CAP = 0.4, 45.0, 7.5
"""Simulated: the hardest backgrounds reach a margin of min(0.4 + 45 / sqrt(n), 7.5) that often."""

WORTHWHILE = 1.0
"""Searching again stops once it gains less margin than this."""

ALIKE = 0.1
"""Searches under variances that differ by less than this share find nearly the same changes."""

MANY = 32
"""More changes take so many rounds to prune that it pays to drop hopeless backgrounds first."""

HALF_MEMORY = Background(memory=1.0, phi=0.5)
"""Without a search under this background, steps in correlated noise are often missed."""


class Decision(NamedTuple):
    """The changes that passed, a p-value for each, and one for the series."""

    fit: Fit
    pvalues: Floats
    pvalue: float


class _Search(NamedTuple):
    """What a search assumed, and the changes that it found."""

    columns: list[Column]
    noises: Noises
    expected: int
    found: Ints

    def settles(self, columns: Sequence[Column], noises: Noises, expected: int) -> bool:
        """Whether another would find the same. Dearer changes cannot make one change fewer."""
        priced_alike = expected == self.expected or (len(self.found) == expected == 1)
        return (
            priced_alike
            and list(columns) == self.columns
            and all(
                new == old and math.isclose(variance, before, rel_tol=ALIKE)
                for (new, variance), (old, before) in zip(noises, self.noises, strict=True)
            )
        )


def decide(model: Model, alpha: float) -> Decision:
    """Search, then drop the weakest changes until every one passes at `alpha`."""
    n = len(model)
    with portion(0.0, 0.8):
        fit = best_fit(model)
    with portion(0.8, 0.8):
        if len(fit.changes) > MANY and pvalues(fit.margins, n).max() > alpha:
            fit = model.fit(_prune(fit.narrowed(), alpha)[0].changes)
        fit, margin = _prune(fit, alpha)
    pvalue = float(pvalues(np.array(margin), n))
    if pvalue > alpha:
        return Decision(Fit(model, fit.bounds[[0, -1]], model.unchanged), np.empty(0), pvalue)
    return Decision(fit, pvalues(fit.margins, n), pvalue)


def _prune(fit: Fit, alpha: float) -> tuple[Fit, float]:
    """The changes that pass and the series' margin, or else the last to fail and its margin."""
    margin = fit.margin
    while (failing := pvalues(fit.margins, len(fit.model)) > alpha).any():
        # Of two neighbours that stand in for each other, only the weaker goes.
        margins, padded = fit.margins, np.concatenate(([np.inf], fit.margins, [np.inf]))
        kept = fit.changes[~(failing & (margins < padded[:-2]) & (margins <= padded[2:]))]
        if not len(kept):
            return fit, fit.margin
        fit = fit.model.fit(kept)
        margin = max(margin, fit.margin)
    return fit, margin


def pvalues(margins: Floats, n: int) -> Floats:
    """Inversely proportional to the Bayes factor, with the one constant found by simulation."""
    critical = min(CRITICAL_BASE + CRITICAL_SCALE / math.sqrt(n), CRITICAL_CAP)
    return np.exp(np.minimum(math.log(CRITICAL_RATE) + (critical - margins) / 2, 0.0))


def best_fit(model: Model) -> Fit:
    """The best segmentation with a change that the searches find.

    A poor search can only cost power, because the score without changes is exact.
    """
    tried: set[bytes] = set()
    searches: list[_Search] = []

    def best_of(known: Fit | None, changes: Ints) -> Fit:
        if known is not None and changes.tobytes() in tried:
            return known
        tried.add(changes.tobytes())
        fit = model.fit(changes)
        return fit if known is None or fit.margin > known.margin else known

    def search(columns: Sequence[Column], noises: Noises, expected: int, overlap: float) -> Ints:
        for earlier in searches:
            if earlier.settles(columns, noises, expected):
                return earlier.found
        found = partition(columns, noises, expected, overlap)
        searches.append(_Search(list(columns), noises, expected, found))
        return found

    best = None
    openings = list(_openings(model))
    for step, (noises, expected) in enumerate(openings):
        with portion(step / (len(openings) + 1), (step + 1) / (len(openings) + 1)):
            best = best_of(best, search(model.columns, noises, expected, model.overlap))
    assert best is not None
    while True:
        margin, columns = best.margin, [each.column for each in best.taking_part]
        noises = [each.best() for each in best.taking_part]
        with portion(0.9, 0.9):
            best = best_of(best, search(columns, noises, len(best.changes), best.overlap))
            if any(background.line for background, _ in noises):
                best = best_of(best, most_probable(best))
        if best.margin <= margin + WORTHWHILE:
            return best


def _openings(model: Model) -> Iterator[tuple[Noises, int]]:
    """Guesses at each column's noise and at the number of changes, to start searches from."""
    rivals = model.rivals
    many = math.isqrt(len(model))
    for white in (WHITE_LEVEL, WHITE_LINE):
        if white in rivals.rows:
            yield [(white, column.variance or column.roughness) for column in model.columns], many
    for among in (slice(0, rivals.levels), slice(rivals.levels, None)):
        if rivals.rows[among]:
            yield [each.best(among) for each in model.unchanged], 1
    if HALF_MEMORY in rivals.rows:
        # Such noise has shocks of 1 + phi times the roughness.
        yield [(HALF_MEMORY, (1 + HALF_MEMORY.phi) * each.roughness) for each in model.columns], 1
