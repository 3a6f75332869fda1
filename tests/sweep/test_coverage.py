"""Nothing public escapes the sweep."""

import inspect

import shiftpoint
from shiftpoint.core.result import Result
from tests.sweep.subjects import SUBJECTS

RECORDS = """
    Alarm Change Effect InputError Segment bands.Ensemble bands.Exit bayes.Forecast
    effects.Comparison effects.Placebo effects.TrendFit events.Forecast events.RateChange
    events.Regime events.Wave io.ReadOptions io.Table offline.EnergySplit offline.PathStep
    online.KeyedAlarm simulate.Oscillators topology.Diagrams topology.Score topology.StateAlarm
    topology.TippingAlarm
"""
"""Like results, these are made by the library and not by its users."""

BASES = "models.BayesianModel models.CostModel models.op online.Chart online.Detector"
"""Swept through what is built on them."""


def public(module, prefix=""):
    for name in module.__all__:
        member = getattr(module, name)
        if inspect.ismodule(member):
            yield from public(member, f"{name}.")
        elif callable(member):
            yield prefix + name, member


def test_every_public_callable_is_in_a_table():
    members = dict(public(shiftpoint))
    covered = {subject.target for subject in SUBJECTS}
    covered |= {members[name] for name in (RECORDS + BASES).split()}
    assert not [
        name
        for name, member in members.items()
        if member not in covered and not (inspect.isclass(member) and issubclass(member, Result))
    ]
