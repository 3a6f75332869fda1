"""Where randomness comes from."""

import numpy as np

from shiftpoint.core.errors import InputError

type Seed = int | np.random.Generator | np.random.SeedSequence | None
"""A seed or a generator. None draws fresh entropy; every default is a fixed seed."""


def generator(rng: Seed) -> np.random.Generator:
    """The generator that `rng` names."""
    try:
        return np.random.default_rng(rng)
    except TypeError, ValueError:
        raise InputError(
            f"rng must be a whole number of at least 0 or a NumPy generator; got {rng!r}"
        ) from None
