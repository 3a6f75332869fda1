"""What a causal model answers: a distribution, or the comparison of two actions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.core.result import Result, plain, split_intervals
from shiftpoint.effects.causal.variables import State, Variable
lazy from shiftpoint.draw.effects import draw_chances

MEAN = "mean"

ROUNDING = 1e-12
"""Figures that differ by less than this share are equal."""

MOST_BARS = 40
"""As many as fit on a page."""

CAVEAT = "  causal if the graph is right, with no common cause left out"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Distribution(Result, Mapping[State, float]):
    """A mapping from each state of the target to its probability, as in `probabilities`."""

    target: Variable
    probabilities: Floats

    def __getitem__(self, state: State) -> float:
        try:
            return self.probabilities.item(self.target.position(state))
        except InputError as error:
            raise KeyError(str(error)) from None

    def __iter__(self) -> Iterator[State]:
        return iter(self.target.states)

    def __len__(self) -> int:
        return len(self.probabilities)

    @property
    def mean(self) -> float | None:
        """Of a target whose states are numbers."""
        numbers = self.target.numbers
        return None if numbers is None else float(numbers @ self.probabilities)

    def lines(self) -> Iterator[str]:
        yield self._verdict()
        for state, probability in zip(self, self.probabilities.tolist(), strict=True):
            yield f"  {_measure(self.target.name, state)} is {text.number(probability)}"
        if self.mean is not None:
            yield f"  {_measure(self.target.name, None)} is {text.number(self.mean)}"
        yield CAVEAT if self.settings["do"] else "  this describes what is seen, and is no effect"

    def table(self) -> Mapping[str, Sequence[Any]]:
        return {"state": [str(each) for each in self], "probability": self.probabilities.tolist()}

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw a bar for each state, or for the 40 likeliest."""
        shown = np.sort(np.argsort(-self.probabilities, kind="stable")[:MOST_BARS])
        return draw_chances(
            ax,
            cases=[str(self.target.states[position]) for position in shown],
            chances=self.probabilities[shown].tolist(),
            value_name=f"probability of each state of {self.target.name}",
            title=self._verdict(),
        )

    def _verdict(self) -> str:
        action = f" if we set {_phrase(self.settings['do'])}" * bool(self.settings["do"])
        return f"probabilities{action}{_evidence(self.settings)}"

    def _findings(self) -> Mapping[str, Any]:
        found = {"states": self.target.states, "probabilities": self.probabilities}
        return {"target": self.target.name, **found, "mean": self.mean}


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The probability of one state, or the target's mean, under the action and the baseline.

    A figure is None where the model has none, as in a stratum that cannot occur.

    Attributes
    ----------
    stratum, state
        The stratum is empty for the whole population, and the state None for the mean.
    difference_interval
        95%, for tables that were estimated from data.
    observed_action, observed_baseline
        The same figures among those who are merely seen in these states. They describe.
    """

    stratum: Mapping[str, State]
    state: State | None
    action: float | None
    baseline: float | None
    difference: float | None
    difference_interval: tuple[float, float] | None
    ratio: float | None
    observed_action: float | None
    observed_baseline: float | None


def comparisons(
    target: Variable,
    strata: Sequence[Variable],
    *,
    caused: Sequence[Floats],
    observed: Sequence[Floats | None],
    draws: Sequence[Floats] | None,
) -> Iterator[Comparison]:
    """From pairs of distributions, the baseline's first, which have an axis for each stratum."""
    numbers = target.numbers
    states = [*target.states, *[None] * (numbers is not None)]

    def measures(chances: Floats | None) -> Floats:
        chances = np.full_like(caused[0], np.nan) if chances is None else chances
        return chances if numbers is None else np.append(chances, chances @ numbers[:, None], -1)

    figures = np.array([measures(each) for each in (*caused, *observed)])
    baselines, actions = figures[:2]
    # Where the action does not reach the target, only rounding parts the two.
    gaps = np.where(np.isclose(actions, baselines, rtol=ROUNDING, atol=0), 0, actions - baselines)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(actions / baselines >= 0, actions / baselines, np.nan)
    spread = measures(draws[1]) - measures(draws[0]) if draws else np.full_like([gaps], np.nan)
    low, high = np.quantile(spread, [0.025, 0.975], axis=0)
    table = np.array([*figures, gaps, ratios, low, high])
    for cell in np.ndindex(gaps.shape):
        baseline, action, seen_baseline, seen_action, gap, ratio, *ends = plain(table[(..., *cell)])
        yield Comparison(
            stratum={each.name: each.states[k] for each, k in zip(strata, cell, strict=False)},
            state=states[cell[-1]],
            action=action,
            baseline=baseline,
            difference=gap,
            difference_interval=(ends[0], ends[1]) if draws and gap is not None else None,
            ratio=ratio,
            observed_action=seen_action,
            observed_baseline=seen_baseline,
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CausalEffect(Result):
    """An action against a baseline.

    Attributes
    ----------
    comparisons
        For the whole population and then each stratum: one for each state of the target, and one
        for its mean if the states are numbers.
    """

    target: str
    comparisons: tuple[Comparison, ...]

    @property
    def overall(self) -> Comparison:
        """The headline: the target's mean, or else the probability of its last state."""
        return self._headlines[0]

    @property
    def strata(self) -> dict[Any, Comparison]:
        """The same in each stratum, by its state, or by a tuple of them for several variables."""
        keys = (tuple(each.stratum.values()) for each in self._headlines[1:])
        named = (key if len(key) > 1 else key[0] for key in keys)
        return dict(zip(named, self._headlines[1:], strict=True))

    def lines(self) -> Iterator[str]:
        yield self._verdict()
        # Two states mirror each other, and a mean sums up any number of them.
        every = self.overall.state is not None and len(self.comparisons) > 2 * len(self._headlines)
        for each in self.comparisons if every else self._headlines:
            where = f"where {_phrase(each.stratum)}: " * bool(each.stratum)
            yield f"  {where}{_measure(self.target, each.state)} {_figures(each)}"
            if (seen := (each.observed_action, each.observed_baseline)) != (None, None):
                yield f"    merely observed: {_against(*seen)}"
        yield CAVEAT

    def table(self) -> Mapping[str, Sequence[Any]]:
        rows = self.comparisons
        columns = {name: [getattr(each, name) for each in rows] for name in vars(rows[0])}
        columns["stratum"] = [_phrase(each.stratum) or "all" for each in rows]
        columns["state"] = [MEAN if each.state is None else str(each.state) for each in rows]
        return split_intervals(columns)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the headline under the baseline and the action, overall and in the first strata."""
        shown = [each for each in self._headlines if each.difference is not None][: MOST_BARS // 2]
        sides = _phrase(self.settings["against"]), _phrase(self.settings["do"])
        return draw_chances(
            ax,
            cases=[f"{_phrase(e.stratum) or 'all'}: set {side}" for e in shown for side in sides],
            chances=[value or 0.0 for each in shown for value in (each.baseline, each.action)],
            observed=[v for each in shown for v in (each.observed_baseline, each.observed_action)],
            value_name=_measure(self.target, self.overall.state),
            title=self._verdict(),
        )

    @property
    def _headlines(self) -> list[Comparison]:
        count = sum(not each.stratum for each in self.comparisons)
        return list(self.comparisons[count - 1 :: count])

    def _verdict(self) -> str:
        action, baseline = _phrase(self.settings["do"]), _phrase(self.settings["against"])
        return f"setting {action} against {baseline}{_evidence(self.settings)}"

    def _findings(self) -> Mapping[str, Any]:
        return {"target": self.target, "overall": self.overall, "comparisons": self.comparisons}


def _measure(name: str, state: State | None) -> str:
    return text.printable(f"{MEAN} {name}" if state is None else f"P({name}={state})")


def _phrase(assignment: Mapping[str, State]) -> str:
    return text.listing((f"{name}={state}" for name, state in assignment.items()), 12)


def _evidence(settings: Mapping[str, Any]) -> str:
    return f", given {_phrase(settings['given'])}" * bool(settings["given"])


def _against(first: float | None, second: float | None) -> str:
    """To the third digit of the larger, or finer if they are close."""
    one, other = first or 0.0, second or 0.0
    beside = min(abs(one - other) or np.inf, max(abs(one), abs(other)) / 10)
    return " against ".join(
        "unknown" if each is None else text.number(each, beside=beside) for each in (first, second)
    )


def _figures(each: Comparison) -> str:
    if each.difference is None:
        return "is unknown: the stratum cannot occur, or the data lack cases"
    size = "+" * (each.difference > 0) + text.number(each.difference, beside=each.difference)
    if ends := each.difference_interval:
        low, high = (text.number(end, beside=ends[1] - ends[0]) for end in ends)
        size += f", 95% interval {low} to {high}"
    ratio = "" if each.ratio is None else f"; ratio {text.number(each.ratio)}"
    return f"is {_against(each.action, each.baseline)} ({size}{ratio})"
