"""A public callable with ordinary arguments, and what it promises of awkward ones."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from operator import attrgetter

import numpy as np

import shiftpoint
from shiftpoint import bayes, offline
from tests.sweep.samples import (
    CHANGE,
    STEP,
)

UNITS = {"offset", "scale"}
TEXTBOOK = {"gaps", "flat", "steps"}
DEFAULT = UNITS | TEXTBOOK | {"outlier", "ties"}


def function(target, data, options):
    return target(**options) if data is None else target(data, **options)


def monitor(target, data, options):
    return target(**options).update_many(data)


def cost(target, data, options):
    return offline.segment(data, target(**options), n_changes=1)


def prior(target, data, options):
    return bayes.posterior(data, target(**options))


def method_of(owner, *, fresh=False):
    """Call a method on what `owner` makes."""
    owner = owner if fresh else cache(owner)
    return lambda target, data, options: function(partial(target, owner()), data, options)


@dataclass(frozen=True)
class Subject:
    """A public callable, named as users import it, and a word if it stands here twice.

    `data` is its first argument, and `answer` takes from a result the numbers to compare, which
    are `truth` if that is known. `promises` names the kinds of awkward data under which the answer
    has to be right. Under the others, a whole result or a refusal will do.
    """

    name: str
    data: object = None
    options: dict = field(default_factory=dict)
    answer: Callable = np.asarray
    truth: object = None
    promises: set = field(default_factory=set)
    via: Callable = function
    forwards: tuple = ()

    def __call__(self, data, /, **options):
        return self.via(self.target, data, self.options | options)

    def __str__(self):
        return self.name.replace(" ", ":")

    @property
    def target(self):
        return attrgetter(self.name.split()[0])(shiftpoint)

    @property
    def parameters(self):
        """The default of each option, with those that it `forwards` to another callable."""
        own = list(inspect.signature(self.target).parameters.values())
        own = [each for each in own if each.name != "self"]
        is_first = self.data is not None and self.via not in (monitor, cost, prior)
        named = {
            each.name: each.default for each in own[is_first:] if each.kind != each.VAR_KEYWORD
        }
        return dict.fromkeys(self.forwards) | named


def indices(result):
    return result.indices.tolist()


def first_alarm(alarms):
    return [alarm.change_index for alarm in alarms[:1]]


def shares(values):
    """Numbers without their unit."""
    values = np.asarray(values, dtype=float)
    return values / (np.abs(values).max(initial=0) or 1)


def finder(name, promises, data=STEP, answer=indices, via=function, forwards=(), **options):
    return Subject(name, data, options, answer, [CHANGE], promises, via, forwards)


def watcher(name, promises, data=STEP, forwards=(), **options):
    return finder(name, promises, data, first_alarm, monitor, forwards, **options)
