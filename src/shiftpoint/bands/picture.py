"""Curves as paths in a picture: in a triangle if they are parts of a whole, else in a plane."""

from collections.abc import Callable

import numpy as np
lazy from matplotlib.axes import Axes

from shiftpoint.bands.input.curves import Ensemble
from shiftpoint.bands.simplex import TRIANGLE, embed, shares
from shiftpoint.core.arrays import Floats
lazy from shiftpoint.bands.paths.regions import Field
lazy from shiftpoint.draw import paths


def draw_paths(
    ax: Axes | None,
    ensemble: Ensemble,
    title: str,
    *,
    standing: Floats | None = None,
    band: tuple[str, str, Callable[[Floats], Field | None]] | None = None,
    observed: tuple[Floats, int | None] | None = None,
) -> Axes:
    """Colour the curves by their `standing` from 0 to 1, or else by their group.

    `band` is a name, an embedding and a region's `shadow`. `observed` is a curve and its exit.
    """
    values, names = ensemble.values, ensemble.names
    if len(names) == 1:
        clock = ensemble.clock
        plain = clock.values.dtype.kind in "if"
        times = np.broadcast_to(clock.values if plain else range(len(clock)), values.shape[:2])
        values = np.dstack((times, values))
        names = ((clock.name or "time") if plain else "index", *names)
    are_parts = len(names) > 2 and not ((values < 0).any() or (values.sum(axis=2) == 0).any())
    place: Callable[[Floats], Floats]
    if are_parts and not (band and band[1] == "none"):
        # The middle parts share the top corner.
        view = TRIANGLE[[0, *[1] * (len(names) - 2), 2]]
        names, place = (names[0], " + ".join(names[1:-1]), names[-1]), shares
    else:
        view, names, place = np.eye(len(names), 2), names[:2], np.asarray
    field = None
    if band:
        field = _field(view, *band[1:])
        title += "; the band has too many axes to draw" * (field is None)
    return paths.draw_paths(
        ax,
        place(values) @ view,
        names,
        title,
        triangle=TRIANGLE if len(names) == 3 else None,
        groups=ensemble.groups,
        standing=standing,
        band=(band[0], field) if band and field else None,
        observed=observed and (place(observed[0]) @ view, observed[1]),
    )


def _field(view: Floats, embedding: str, shadow: Callable[[Floats], Field | None]) -> Field | None:
    """The band in the picture, where `view` has the place of each variable's corner."""
    if embedding == "none":
        return shadow(view)
    corners = embed(np.eye(len(view)), embedding)
    affine = np.linalg.solve(np.column_stack((corners, np.ones(len(view)))), view).astype(float)
    field = shadow(affine[:-1])
    return field and (lambda points: field(points - affine[-1]))
