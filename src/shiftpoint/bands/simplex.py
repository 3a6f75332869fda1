"""Counts or shares of a whole, as points of a triangle or of its kin in more dimensions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shiftpoint.bands.input.curves import finite_numbers
from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_count

TRIANGLE = np.array([[0.0, 0.0], [0.5, 3**0.5 / 2], [1.0, 0.0]])
"""The corners: the first part at the bottom left, the second on top, the third bottom right."""

MOST_PARTS = 10_000
"""The corners of so many take 0.8 GB."""


def ternary_xy(parts: Any) -> Floats:
    """Rows of three parts, such as S, I and R, as points of a triangle whose side is 1.

    Examples
    --------
    >>> ternary_xy([[10, 0, 0], [5, 0, 5]]).tolist()
    [[0.0, 0.0], [0.5, 0.0]]
    """
    return _place(shares(parts), TRIANGLE)


def unit_radius(parts: Any) -> Floats:
    """Rows of p parts as points of a regular simplex, whose corners are 1 from the origin.

    Examples
    --------
    >>> unit_radius([7, 0, 0, 0]).tolist()
    [1.0, 0.0, 0.0]
    """
    whole = shares(parts)
    return _place(whole, simplex_corners(whole.shape[-1]))


def simplex_corners(p: int) -> Floats:
    """The p corners of the simplex of `unit_radius`, each a row of p - 1 coordinates.

    Examples
    --------
    >>> simplex_corners(3).round(2).tolist()
    [[1.0, 0.0], [-0.5, 0.87], [-0.5, -0.87]]
    """
    later = np.arange(check_count("the number of parts", p, least=3, most=MOST_PARTS) - 1, 0, -1)
    heights = np.sqrt(p * later / ((p - 1) * (later + 1)))
    return np.eye(p, p - 1) * heights - np.tri(p, p - 1, -1) * heights / later


def nearest_on_simplex(points: Any) -> Floats:
    """For each row, the nearest one that has no negative entry and sums to 1.

    Examples
    --------
    >>> nearest_on_simplex([0.75, 0.75, -1.0]).tolist()
    [0.5, 0.5, 0.0]
    """
    rows = np.atleast_1d(finite_numbers(points, "points"))
    largest = np.sort(rows)[..., ::-1].cumsum(axis=-1)
    shift = ((largest - 1) / np.arange(1, rows.shape[-1] + 1)).max(axis=-1, keepdims=True)
    return np.asarray(np.maximum(rows - shift, 0))


def embed(values: Floats, embedding: str) -> Floats:
    """Rows of values as points, by the name of one of `EMBEDDINGS`."""
    return EMBEDDINGS[embedding](values)


def shares(parts: Any) -> Floats:
    """Each row over its sum. A row with a missing part is missing."""
    rows = np.atleast_1d(finite_numbers(parts, "parts"))
    totals = rows.sum(axis=-1, keepdims=True)
    if (faults := (rows < 0) | (totals == 0)).any():
        place = np.argwhere(faults)[0, :-1].tolist()
        raise InputError(
            f"the row at {place}, {rows[tuple(place)].tolist()}, has a negative part or none, so "
            "it is no point of a simplex; for a path band on other data give the embedding none"
        )
    return np.asarray(rows / totals)


def _place(whole: Floats, corners: Floats) -> Floats:
    if whole.shape[-1] != len(corners):
        raise InputError(f"a triangle has 3 parts; got {whole.shape[-1]}")
    # A matrix product may round equal rows differently, and repeated points must stay equal.
    return np.asarray(sum(whole[..., [part]] * corner for part, corner in enumerate(corners)))


EMBEDDINGS: dict[str, Callable[[Floats], Floats]] = {
    "ternary_xy": ternary_xy,
    "unit_radius": unit_radius,
    "none": np.asarray,
}
