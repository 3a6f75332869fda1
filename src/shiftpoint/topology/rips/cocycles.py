"""The living classes of one dimension, each as a cocycle: a value of 0 or 1 on every simplex.

They are stored by simplex. A simplex has a *label*, the set of the classes that are 1 on it, and
labels add by exclusive or. Most simplices have the empty label or that of a neighbour, so each
holds only the number of a label, and a change to that label reaches all that share it.

The rule that everything keeps: around the faces of any simplex present, the labels add up to empty.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shiftpoint.core.arrays import Ints
from shiftpoint.core.jit import bare_op
from shiftpoint.topology.rips.bits import NONE, bit, lowest

EMPTY = 0
"""The number of the empty label."""

# The counters: classes alive, the last label in use, and the words of a label in use.
LIVING, LAST_LABEL, WORDS = range(3)


class Cocycles(NamedTuple):
    """A class lives in a slot, which is its place in the labels."""

    label_of: NDArray[np.uint32]
    """By simplex."""
    labels: Ints
    """Shape (words, labels), so that a search for one class reads one stretch of memory."""
    bar_of: Ints
    """By slot: the number of the class's bar, which is higher for a younger one, or `NONE`."""
    counters: Ints


@bare_op
def forget(classes: Cocycles) -> None:
    """Start again with no class."""
    label_of, labels, bar_of, counters = classes
    if counters[LAST_LABEL]:
        label_of.fill(EMPTY)
    for word in range(counters[WORDS]):
        labels[word, : counters[LAST_LABEL] + 2].fill(0)
    bar_of.fill(NONE)
    counters.fill(0)


@bare_op
def has_room(classes: Cocycles, more: int) -> bool:
    """Whether so many new classes and labels fit, beside the spare label that `settle` works in."""
    counters = classes.counters
    slots, labels = len(classes.bar_of), classes.labels.shape[1]
    return bool((counters[LIVING] + more <= slots) & (counters[LAST_LABEL] + more + 1 < labels))


@bare_op
def create(classes: Cocycles, bar: int) -> int:
    """Give birth to a class, and return the label that holds it alone."""
    _, labels, bar_of, counters = classes
    slot = 0
    while bar_of[slot] != NONE:
        slot += 1
    bar_of[slot] = bar
    counters[LIVING] += 1
    counters[WORDS] = max(counters[WORDS], (slot >> 6) + 1)
    counters[LAST_LABEL] += 1
    label: int = counters[LAST_LABEL]
    for word in range(counters[WORDS]):
        labels[word, label] = bit(slot) if word == slot >> 6 else 0
    return label


@bare_op
def total(classes: Cocycles, one: int, two: int, three: int) -> int:
    """The sum of three labels. It is a new label only if it is not empty or one of them."""
    _, labels, _, counters = classes
    spare: int = counters[LAST_LABEL] + 1
    occupied = not_one = not_two = not_three = 0
    for word in range(counters[WORDS]):
        x, y, z = labels[word, one], labels[word, two], labels[word, three]
        labels[word, spare] = x ^ y ^ z
        occupied |= x ^ y ^ z
        not_one |= y ^ z
        not_two |= x ^ z
        not_three |= x ^ y
    label = spare
    label = label if not_three else three
    label = label if not_two else two
    label = label if not_one else one
    label = label if occupied else EMPTY
    counters[LAST_LABEL] += label == spare
    return label


@bare_op
def breaks_rule(classes: Cocycles, one: int, two: int, three: int, four: int) -> bool:
    """Whether the labels of a new simplex's faces add up to anything. If so, call `settle`."""
    _, labels, _, counters = classes
    spare, occupied = counters[LAST_LABEL] + 1, 0
    for word in range(counters[WORDS]):
        odd = labels[word, one] ^ labels[word, two] ^ labels[word, three] ^ labels[word, four]
        labels[word, spare] = odd
        occupied |= odd
    return occupied != 0


@bare_op
def settle(classes: Cocycles) -> int:
    """Let the youngest of the classes that break the rule die, and return its bar.

    Adding it to each of the others mends them, and leaves their births as they were.
    """
    _, labels, bar_of, counters = classes
    spare, words = counters[LAST_LABEL] + 1, counters[WORDS]
    youngest, bar = NONE, NONE
    for word in range(words):
        rest = labels[word, spare]
        while rest:
            slot = lowest(rest, word)
            rest ^= bit(slot)
            if bar_of[slot] > bar:
                youngest, bar = slot, bar_of[slot]
    for label in range(spare):
        if labels[youngest >> 6, label] & bit(youngest):
            for word in range(words):
                labels[word, label] ^= labels[word, spare]
    bar_of[youngest] = NONE
    counters[LIVING] -= 1
    return bar
