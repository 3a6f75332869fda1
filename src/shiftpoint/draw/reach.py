"""The range of numbers that Matplotlib can draw."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

FARTHEST = 1e305
"""Margins and ticks overflow beyond this, and some programs write 1.8e308 for "no value"."""


def drawable(values: ArrayLike) -> NDArray[np.float64]:
    """The values, with those that no axis reaches moved to its end. NaN stays."""
    return np.asarray(values, dtype=np.float64).clip(-FARTHEST, FARTHEST)
