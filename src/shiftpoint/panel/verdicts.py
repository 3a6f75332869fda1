"""Allowing for the number of series. Among 500 stable ones, some look changed by chance."""

import inspect
import math
from collections.abc import Callable, Hashable, Mapping, Set, Sized
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from shiftpoint.core.fdr import adjusted_pvalues
from shiftpoint.core.result import Result
from shiftpoint.panel.batches import Failure, Method, Outcomes

RESAMPLES_PER_ALPHA = 4
"""A test by resampling needs so many over alpha, or its p-value could never be small enough."""

MOST_RESAMPLES = 200_000
"""Enough for a panel of 100,000 series in which a few hundred pass alone."""


@dataclass(frozen=True)
class Verdicts:
    """Each series' outcome, and the fields of `Panel` that tell how it was adjusted."""

    outcomes: Outcomes
    adjusted: Mapping[Hashable, float] = field(default_factory=dict)
    withheld: Mapping[Hashable, Any] = field(default_factory=dict)


def alpha_of(result: Any) -> float | None:
    """The p-value that a result's findings had to pass, if they had to."""
    settings = result.settings if isinstance(result, Result) and isinstance(result, Sized) else {}
    alpha: float | None = 1 - settings["level"] if "level" in settings else settings.get("alpha")
    return alpha


def tested(outcomes: Mapping[Hashable, Any]) -> dict[Hashable, float]:
    """The p-value of each series that has one to pass, or else its probability of no change."""
    chances = {
        key: 1 - result.probability
        if hasattr(result, "probability")
        else getattr(result, "pvalue", None)
        for key, result in outcomes.items()
        if alpha_of(result)
    }
    return {key: chance for key, chance in chances.items() if chance is not None}


def allow_for_many(
    outcomes: Outcomes, method: Method, again: Callable[[Method, Set[Hashable]], Outcomes]
) -> Verdicts:
    """Test the series that pass only on their own `again`, at the alpha that the panel leaves.

    So each result stays whole, and says by itself what the panel says of it.
    """
    own, options = tested(outcomes), _options(method)
    if len(own) < 2 or not {"alpha", "level"} & options:
        return Verdicts(outcomes)
    first, pvalues = outcomes[next(iter(own))], np.array(list(own.values()))
    settings, alpha = first.settings, alpha_of(first) or 0.0
    adjusted = adjusted_pvalues(pvalues, alpha, spare=1)
    by_key = dict(zip(own, adjusted.tolist(), strict=True))
    doubtful = {key for key in own if len(outcomes[key]) and by_key[key] > alpha}
    if not doubtful:
        return Verdicts(outcomes, by_key)
    # The least of the p-values at which they would just have passed.
    strict = min(alpha * own[key] / by_key[key] for key in doubtful)
    stricter = {"alpha": strict} if "alpha" in options else {"level": 1 - strict}
    if "n_resamples" in options and settings.get("n_resamples"):
        needed = min(math.ceil(RESAMPLES_PER_ALPHA / strict), MOST_RESAMPLES)
        stricter["n_resamples"] = max(needed, settings["n_resamples"])
    repeated = again(partial(method, **stricter), doubtful)
    final = outcomes | repeated
    pvalues = np.array([tested({key: final[key]}).get(key, own[key]) for key in own])
    by_key = dict(zip(own, adjusted_pvalues(pvalues, alpha, spare=1).tolist(), strict=True))
    withheld = {
        key: outcomes[key]
        for key, result in repeated.items()
        if not isinstance(result, Failure) and not len(result)
    }
    return Verdicts(final, by_key, withheld)


def _options(method: Method) -> Set[str]:
    try:
        return inspect.signature(method).parameters.keys()
    except ValueError:  # a built-in function
        return set()
