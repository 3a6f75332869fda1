"""Streams: monitors that raise alarms at a stated false-alarm rate, and can be saved."""

lazy from shiftpoint.online.alarm import Alarm
lazy from shiftpoint.online.batch import SplitTest
lazy from shiftpoint.online.charts.chart import Chart
lazy from shiftpoint.online.charts.classical import Cusum, Ewma, Shiryaev, ShiryaevRoberts
lazy from shiftpoint.online.charts.focus_chart import Focus
lazy from shiftpoint.online.detector import Detector
lazy from shiftpoint.online.models import ChangePointModel
lazy from shiftpoint.online.monitor import Monitor
lazy from shiftpoint.online.storage import load
lazy from shiftpoint.online.streams import KeyedAlarm, Streams
lazy from shiftpoint.online.tuning import Tuning, tune

__all__ = [
    "Alarm",
    "ChangePointModel",
    "Chart",
    "Cusum",
    "Detector",
    "Ewma",
    "Focus",
    "KeyedAlarm",
    "Monitor",
    "Shiryaev",
    "ShiryaevRoberts",
    "SplitTest",
    "Streams",
    "Tuning",
    "load",
    "tune",
]
