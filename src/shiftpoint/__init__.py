"""Whether, when and by how much a process changed."""

lazy from shiftpoint import (
    bands,
    bayes,
    effects,
    events,
    io,
    metrics,
    models,
    offline,
    online,
    panel,
    report,
    simulate,
    topology,
)
lazy from shiftpoint.bands import band
lazy from shiftpoint.core.change import Change, Effect, Segment
lazy from shiftpoint.core.changes import Changes
lazy from shiftpoint.core.errors import InputError
lazy from shiftpoint.effects import impact
lazy from shiftpoint.events import waves
lazy from shiftpoint.io import read
lazy from shiftpoint.offline import detect
lazy from shiftpoint.online import Alarm, Monitor, load
lazy from shiftpoint.panel import Panel, detect_many, gate
lazy from shiftpoint.report import to_html

__all__ = [
    "Alarm",
    "Change",
    "Changes",
    "Effect",
    "InputError",
    "Monitor",
    "Panel",
    "Segment",
    "band",
    "bands",
    "bayes",
    "detect",
    "detect_many",
    "effects",
    "events",
    "gate",
    "impact",
    "io",
    "load",
    "metrics",
    "models",
    "offline",
    "online",
    "panel",
    "read",
    "report",
    "simulate",
    "to_html",
    "topology",
    "waves",
]
