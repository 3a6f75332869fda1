"""Changes in stored series."""

lazy from shiftpoint.offline.binary import binary_segmentation
lazy from shiftpoint.offline.default.detection import detect
lazy from shiftpoint.offline.default.result import Detection
lazy from shiftpoint.offline.energy.agglomerative import e_agglomerative
lazy from shiftpoint.offline.energy.divisive import e_divisive
lazy from shiftpoint.offline.energy.result import Agglomeration, Division, EnergySplit
lazy from shiftpoint.offline.path import PathStep, PenaltyPath, penalty_path
lazy from shiftpoint.offline.search import segment
lazy from shiftpoint.offline.segmentation import Segmentation

__all__ = [
    "Agglomeration",
    "Detection",
    "Division",
    "EnergySplit",
    "PathStep",
    "PenaltyPath",
    "Segmentation",
    "binary_segmentation",
    "detect",
    "e_agglomerative",
    "e_divisive",
    "penalty_path",
    "segment",
]
