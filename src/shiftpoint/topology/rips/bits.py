"""Sets of small numbers, as the bits of an array of 64-bit words."""

import numpy as np

from shiftpoint.core.arrays import Ints
from shiftpoint.core.jit import op

NONE = -1
"""In place of a member."""

EVERY = -1
"""A word with all its bits."""


def words_for(members: int) -> int:
    return (members + 63) >> 6


@op
def bit(member: int) -> int:
    """The member's bit within its word, which is number `member >> 6`."""
    return np.int64(1) << (member & 63)  # type: ignore[return-value]


@op
def lowest(word: int, place: int) -> int:
    """The least member in a word that is not 0 and has that place in its set."""
    # The lowest bit alone is a power of two, whose exponent a float holds ready.
    exponent = (np.float64(word & -word).view(np.int64) >> 52) & 0x7FF
    return 64 * place + int(exponent) - 1023


@op
def first(members: Ints) -> int:
    """The least member, or `NONE`."""
    for place in range(len(members)):
        if members[place]:
            return lowest(members[place], place)
    return NONE
