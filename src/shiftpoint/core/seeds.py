"""Where randomness comes from."""

import numpy as np

from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import op

Seed = int | np.random.Generator | np.random.SeedSequence | None
"""A seed or a generator. None draws fresh entropy; every default is a fixed seed."""

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def generator(rng: Seed) -> np.random.Generator:
    """The generator that `rng` names."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng must be a whole number of at least 0 or a NumPy generator; got {rng!r}"
        ) from None


@op
def uniform_key(seed: int, index: int) -> float:
    """A number in (0, 1) that looks random, and depends on nothing but its two arguments.

    This is the mixing function of SplitMix64. It needs no state, so a stream can resume anywhere.
    """
    bits = (np.uint64(index) + np.uint64(1) + (np.uint64(seed) << np.uint64(40))) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _MIXERS[0]
    bits = (bits ^ (bits >> np.uint64(27))) * _MIXERS[1]
    return (float((bits ^ (bits >> np.uint64(31))) >> np.uint64(12)) + 0.5) / 2.0**52
