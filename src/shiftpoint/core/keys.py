"""Random keys for the values of a stream."""

import numpy as np

from shiftpoint.core.jit import op

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@op
def uniform_key(seed: int, index: int) -> float:
    """A number in (0, 1) that looks random, and depends on nothing but its two arguments.

    This is the mixing function of SplitMix64. It needs no state, so a stream can resume anywhere.
    """
    bits = (np.uint64(index) + np.uint64(1) + (np.uint64(seed) << np.uint64(40))) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _MIXERS[0]
    bits = (bits ^ (bits >> np.uint64(27))) * _MIXERS[1]
    return (float((bits ^ (bits >> np.uint64(31))) >> np.uint64(12)) + 0.5) / 2.0**52
