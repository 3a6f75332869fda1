"""Tipping points in many channels: how they move together, seen through persistent homology."""

lazy from shiftpoint.topology.detection import Tipping, detect
lazy from shiftpoint.topology.diagrams import Diagrams, persistence
lazy from shiftpoint.topology.extraction import Features, features
lazy from shiftpoint.topology.monitor import TippingAlarm, TippingMonitor
lazy from shiftpoint.topology.states.monitor import StateMonitor
lazy from shiftpoint.topology.states.predictor import StatePredictor
lazy from shiftpoint.topology.states.result import States
lazy from shiftpoint.topology.states.runs import labelled_windows
lazy from shiftpoint.topology.states.switches import StateAlarm
lazy from shiftpoint.topology.states.validation import Score, Validation
lazy from shiftpoint.topology.transformer import WindowFeatures

__all__ = [
    "Diagrams",
    "Features",
    "Score",
    "StateAlarm",
    "StateMonitor",
    "StatePredictor",
    "States",
    "Tipping",
    "TippingAlarm",
    "TippingMonitor",
    "Validation",
    "WindowFeatures",
    "detect",
    "features",
    "labelled_windows",
    "persistence",
]
