"""One question to a model: the joint chances of some variables, after actions and evidence."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from shiftpoint.core import text
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError
from shiftpoint.effects.causal.elimination import Factor, Scaled, marginal
from shiftpoint.effects.causal.variables import SLACK, Variable

type Variables = Mapping[str, Variable]
type Setting = Mapping[str, int]

BATCH = -1
"""The number of the axis along which a stack of tables is worked side by side."""


class Question(NamedTuple):
    """The states that are set, those that are seen afterwards, and the variables asked about."""

    variables: Variables
    do: Setting
    given: Setting
    kept: Sequence[str]

    def relevant(self) -> list[str]:
        """What is asked about or seen, and its ancestors by arrows that the actions leave."""
        found = dict.fromkeys([*self.kept, *self.given])
        pending = list(found)
        while pending:
            if (name := pending.pop()) not in self.do:
                fresh = [each for each in self.variables[name].parents if each not in found]
                found |= dict.fromkeys(fresh)
                pending += fresh
        return [name for name in found if name not in self.do]

    def tables(self) -> dict[str, Floats]:
        tables = {}
        for name in self.relevant():
            if (table := self.variables[name].table) is None:
                raise InputError(f"{name!r} is a decision with no table; set it with do")
            tables[name] = table
        return tables

    def chances(self) -> Floats:
        """The distribution of the last kept variable, given the others; NaN where they cannot be.

        It is NaN too where it rests on a row of an estimated table that no case ever showed.
        """
        tables = self.tables()
        known = self.joint(tables)
        if not (gaps := self.gaps(tables)):
            return conditional(known.table)
        # Whatever fills the empty rows adds to the total exactly where the answer needs them.
        filled = {name: table + ~table.any(axis=-1, keepdims=True) for name, table in gaps.items()}
        whole = self.joint(tables | filled)
        totals = whole.table.sum(axis=-1, keepdims=True)
        shares = known.table * math.exp(min(known.log_scale - whole.log_scale, -math.log(SLACK)))
        complete = shares.sum(axis=-1, keepdims=True) >= totals * (1 - SLACK)
        return np.where(complete, conditional(known.table), np.nan)

    def gaps(self, tables: Mapping[str, Floats]) -> dict[str, Floats]:
        """The estimated tables that have a row without cases."""
        estimated = (name for name in tables if self.variables[name].counts is not None)
        return {name: tables[name] for name in estimated if not tables[name].any(axis=-1).all()}

    def joint(self, tables: Mapping[str, Floats], **limits: int) -> Scaled:
        """`tables` may all have a further first axis, which the answer then has too."""
        numbers = {name: number for number, name in enumerate(tables)}
        certain = {name: 0 for name in tables if len(self.variables[name].states) == 1}
        fixed = {name: 0 for name in certain if name not in self.kept} | {**self.given, **self.do}
        factors: list[Factor] = []
        batch: tuple[int, ...] = ()
        for name, table in tables.items():
            axes = (*self.variables[name].parents, name)
            batch = (BATCH,) * (table.ndim - len(axes))
            free = (numbers[each] for each in axes if each not in fixed)
            part = table[(..., *(fixed.get(each, slice(None)) for each in axes))]
            factors.append(Factor((*batch, *free), part))
        return marginal(factors, [*batch, *(numbers[name] for name in self.kept)], **limits)

    def refusal(self) -> InputError:
        """Why `chances` has no answer."""
        for name, table in self.gaps(self.tables()).items():
            parents = [self.variables[each] for each in self.variables[name].parents]
            for row in np.argwhere(~table.any(axis=-1)).tolist():
                pairs = list(zip(parents, row, strict=True))
                if all({**self.given, **self.do}.get(each.name, k) == k for each, k in pairs):
                    return InputError(
                        f"the data have no case of {name!r} with "
                        f"{text.listing((each.phrase(k) for each, k in pairs), 12)}; add some, "
                        "ask about a stratum that has them, or assume some with pseudocount"
                    )
        after = f" after setting {self.phrase(self.do)}" * bool(self.do)
        return InputError(
            f"the evidence {self.phrase(self.given)} is impossible{after}: the model gives it the "
            "probability 0. Correct the evidence or the tables"
        )

    def phrase(self, setting: Setting) -> str:
        return text.listing((self.variables[name].phrase(k) for name, k in setting.items()), 12)


def conditional(joint: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(joint / joint.sum(axis=-1, keepdims=True))
