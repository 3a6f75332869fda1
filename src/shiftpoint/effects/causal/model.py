"""A causal graph with a table of probabilities for each variable."""

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from typing import Any, Self

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_number
from shiftpoint.core.result import Settings
from shiftpoint.core.seeds import Seed, generator
from shiftpoint.effects.causal.answers import CausalEffect, Comparison, Distribution, comparisons
from shiftpoint.effects.causal.elimination import TooLarge
from shiftpoint.effects.causal.inference import Question, conditional
from shiftpoint.effects.causal.learning import learn
from shiftpoint.effects.causal.variables import State, Variable, define
from shiftpoint.io import formats

type Assignment = Mapping[str, Any] | None

DRAWS = 2000
"""Of the estimated tables. They place the end of an interval to 1.5% of its width."""

MOST_DRAWN = 20_000_000
"""Cells in all the draws of the tables, and in any product of them: about a second of work."""

MOST_STRATA = 10_000


class CausalModel:
    """Discrete variables, the arrows from each one's causes, and its probabilities given them.

    Its answers are causal only if the graph is right, with no common cause left out. The data
    cannot vouch for that. Inference is exact, and quick while the graph is sparse.

    Parameters
    ----------
    variables
        For each name, a mapping with its "states" (by default 0, 1, ...), its "parents" and its
        "table". A table is nested by the parents in their order, with the variable's own
        probabilities innermost; or it lists those rows one after another. A decision needs none.

    Examples
    --------
    >>> model = CausalModel({
    ...     "treatment": {"states": ["old", "new"]},
    ...     "sex": {"states": ["male", "female"], "table": [0.5, 0.5]},
    ...     "cure": {"states": ["no", "yes"], "parents": ["treatment", "sex"],
    ...              "table": [[0.5, 0.5], [0.5, 0.5], [0.0, 1.0], [0.9, 0.1]]},
    ... })
    >>> round(model.query("cure", do={"treatment": "new"})["yes"], 2)
    0.55
    """

    def __init__(self, variables: Mapping[str, Mapping[str, Any]]) -> None:
        self._variables: Mapping[str, Variable] = define(variables)
        self._notes: Sequence[str] = ()

    @classmethod
    def from_toml(
        cls, path: str | PathLike[str], data: object = None, *, pseudocount: float = 0.0
    ) -> Self:
        """Read a file with a section for each variable. With `data`, the graph is enough."""
        content = formats.decode(formats.load(path), None, [])
        try:
            definitions = tomllib.loads(content)
        except (ValueError, RecursionError) as error:  # also a number of thousands of digits
            raise InputError(f"{path} is not valid TOML: {error}; correct it there") from None
        if data is None:
            return cls(definitions)
        return cls.from_data(definitions, data, pseudocount=pseudocount)

    @classmethod
    def from_data(cls, graph: Mapping[str, Any], data: object, *, pseudocount: float = 0.0) -> Self:
        """Estimate the tables by counting the rows of a pandas or Polars frame.

        Parameters
        ----------
        graph
            For each column the list of its parents, or a mapping with "parents" and "states".
        pseudocount
            Cases to add to every cell. Without, a question that rests on a combination of parents
            that never occurs is refused.
        """
        model = cls.__new__(cls)
        extra = check_number("pseudocount", pseudocount, least=0)
        model._variables, model._notes = learn(graph, data, extra)
        return model

    @property
    def states(self) -> dict[str, tuple[State, ...]]:
        """Those of each variable, in the order of its table's last axis."""
        return {name: variable.states for name, variable in self._variables.items()}

    @property
    def parents(self) -> dict[str, tuple[str, ...]]:
        """The direct causes of each variable."""
        return {name: variable.parents for name, variable in self._variables.items()}

    @property
    def tables(self) -> dict[str, Floats]:
        """Copies, with an axis for each parent and then one for the variable."""
        pairs = ((name, variable.table) for name, variable in self._variables.items())
        return {name: table.copy() for name, table in pairs if table is not None}

    def __repr__(self) -> str:
        arrows = sum(map(len, self.parents.values()))
        size = f"{text.count(len(self._variables), 'variable')} and {text.count(arrows, 'arrow')}"
        return f"CausalModel with {size}: {text.listing(self._variables, 12)}"

    def query(
        self, target: str, *, do: Assignment = None, given: Assignment = None
    ) -> Distribution:
        """The distribution of `target` if we set the states in `do`, and then see those `given`."""
        question = self._question(target, do, given)
        return Distribution(
            target=self._variables[question.kept[-1]],
            probabilities=_answer(question),
            notes=tuple(self._notes),
            settings=Settings(do=self._named(question.do), given=self._named(question.given)),
        )

    def effect(
        self,
        target: str,
        *,
        do: Mapping[str, Any],
        against: Assignment = None,
        given: Assignment = None,
        by: str | Sequence[str] | None = None,
        rng: Seed = 0,
    ) -> CausalEffect:
        """What an action does to `target`, beside what mere observation would suggest.

        Parameters
        ----------
        do, against
            The action, and the baseline for the same variables. By default the baseline of each is
            its first other state.
        given
            Evidence, which holds after the action.
        by
            Variables for whose strata the effect is also given.
        rng
            Seeds the intervals of a model that was estimated from data.
        """
        action, random = self._question(target, do, given), generator(rng)
        baseline = action._replace(do=self._baseline(action.do, against))
        listed = [] if by is None else by if isinstance(by, list | tuple) else [by]
        strata = list(dict.fromkeys(self._variable(name).name for name in listed))
        _check_roles(action.kept, action.do, action.given, strata)
        if np.prod([float(len(self._variables[name].states)) for name in strata]) > MOST_STRATA:
            raise InputError(f"there are over {MOST_STRATA:,} strata; name fewer variables in by")
        outcome, notes = self._variables[action.kept[-1]], list(self._notes)
        rows: list[Comparison] = []
        for names in [[], strata] if strata else [[]]:
            pair = [each._replace(kept=[*names, outcome.name]) for each in (baseline, action)]
            rows += comparisons(
                outcome,
                [self._variables[name] for name in names],
                caused=[each.chances() if names else _answer(each) for each in pair],
                observed=[_observed(each) for each in pair],
                draws=_draws(pair, random, notes),
            )
        if moved := self._affected([*action.given, *strata], action):
            notes.append(
                f"the action can change {text.listing(moved)}, so the two sides of a comparison "
                "within it are not the same cases"
            )
        return CausalEffect(
            target=outcome.name,
            comparisons=tuple(rows),
            notes=tuple(dict.fromkeys(notes)),
            settings=Settings(
                do=self._named(action.do),
                against=self._named(baseline.do),
                given=self._named(action.given),
                by=strata,
            ),
        )

    def _variable(self, name: object) -> Variable:
        if str(name) not in self._variables:
            known = text.listing(self._variables, 12)
            raise InputError(f"the model has no variable {name!r:.60}; choose from {known}")
        return self._variables[str(name)]

    def _setting(self, option: str, assignment: object) -> dict[str, int]:
        if not isinstance(assignment, Mapping | None):
            raise InputError(f"{option} must map variables to states; got {assignment!r:.60}")
        pairs = (assignment or {}).items()
        return {str(name): self._variable(name).position(state) for name, state in pairs}

    def _named(self, setting: Mapping[str, int]) -> dict[str, State]:
        return {name: self._variables[name].states[k] for name, k in setting.items()}

    def _question(self, target: object, do: object, given: object) -> Question:
        kept = [self._variable(target).name]
        question = Question(
            self._variables, self._setting("do", do), self._setting("given", given), kept
        )
        _check_roles(kept, question.do, question.given)
        return question

    def _baseline(self, action: Mapping[str, int], against: object) -> dict[str, int]:
        chosen = self._setting("against", against)
        if not action:
            raise InputError("an effect needs an action; give one in do")
        if stray := [name for name in chosen if name not in action]:
            raise InputError(f"against names {stray[0]!r}, which do does not set; set it there too")
        others = {k: min(int(not v), len(self._variables[k].states) - 1) for k, v in action.items()}
        return others | chosen

    def _affected(self, names: Sequence[str], action: Question) -> list[str]:
        """Those of the variables that an action lies upstream of."""

        def upstream(kept: Sequence[str]) -> bool:
            ancestry = Question(self._variables, {}, {}, kept).relevant()
            return not action.do.keys().isdisjoint(ancestry)

        return [name for name in names if upstream([name])] if upstream(names) else []


def _check_roles(*roles: Sequence[str] | Mapping[str, int]) -> None:
    seen: set[str] = set()
    for name in (*role for role in roles):
        if name in seen:
            raise InputError(f"{name!r} can be only one of target, do, given and by")
        seen.add(name)


def _answer(question: Question) -> Floats:
    chances = question.chances()
    if np.isnan(chances).any():
        raise question.refusal()
    return chances


def _observed(question: Question) -> Floats | None:
    """With the action merely seen. A decision without a table never is."""
    with suppress(InputError):
        return question._replace(do={}, given={**question.given, **question.do}).chances()
    return None


def _draws(
    pair: Sequence[Question], rng: np.random.Generator, notes: list[str]
) -> list[Floats] | None:
    """The answers under tables that are drawn from their posterior, if they were estimated."""
    variables = [pair[0].variables[name] for name in pair[0].relevant()]
    counts = {each.name: each.counts for each in variables if each.counts is not None}
    if not counts:
        return None
    if DRAWS * sum(each.size for each in counts.values()) <= MOST_DRAWN:
        # One case spread over each row keeps a cell without any from being impossible.
        tables = {
            name: conditional(rng.gamma(each + 1 / each.shape[-1], size=(DRAWS, *each.shape)))
            for name, each in counts.items()
        }
        with suppress(TooLarge):
            return [conditional(each.joint(tables, most=MOST_DRAWN).table) for each in pair]
    notes.append("the model is too large for intervals")
    return None
