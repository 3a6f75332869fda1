from .binary import binary_segmentation as binary_segmentation
from .default.detection import detect as detect
from .default.result import Detection as Detection
from .path import PathStep as PathStep
from .path import PenaltyPath as PenaltyPath
from .path import penalty_path as penalty_path
from .search import segment as segment
from .segmentation import Segmentation as Segmentation
