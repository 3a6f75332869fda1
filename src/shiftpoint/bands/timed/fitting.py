"""Where will a new curve run?"""

from typing import Any, Unpack

import numpy as np

from shiftpoint.bands.conformal import check_enough, check_level
from shiftpoint.bands.input.entry import as_ensemble
from shiftpoint.bands.ranking.result import RankOptions, rank
from shiftpoint.bands.timed.cells import Cells, fit_cells
from shiftpoint.bands.timed.gaps import as_if_complete
from shiftpoint.bands.timed.result import TimeBand
from shiftpoint.core import text
from shiftpoint.core.errors import InputError, check_choice, check_texts
from shiftpoint.core.progress import Progress, reporting
from shiftpoint.core.result import Settings

METHODS = ("conformal", "envelope", "pointwise")


def band(
    curves: Any,
    *,
    level: float = 0.9,
    times: Any = None,
    window: tuple[Any, Any] | None = None,
    method: str = "conformal",
    ranking: str | None = None,
    progress: Progress = None,
    **options: Unpack[RankOptions],
) -> TimeBand:
    """The band in which a whole new curve stays, with the chance `level`.

    At each time it holds the values that have a crowd of the ensemble's curves nearby, so it
    divides where the ensemble does. It assumes that a new curve is drawn as those were. The time
    grows as n log n in the number of curves.

    Parameters
    ----------
    curves
        An array of shape (curves, times) or (curves, times, variables), a long table, the samples
        of a hubverse file, or the result of `bands.as_ensemble`.
    times
        For an array the time of each position, and for a table the name of its time column.
    window
        The first and last time to judge, chosen before looking at the observed curve.
    method
        "envelope" spans the central curves of a `ranking`, and "pointwise" two quantiles at each
        time. They are the usual recipes, and hold fewer curves than `level` says.
    ranking, **options
        For the envelope, as in `bands.rank`. By default it is the modified band depth.

    Raises
    ------
    InputError
        If there are fewer than level / (1 - level) curves.

    Examples
    --------
    >>> from shiftpoint.simulate import sir
    >>> fitted = band(sir(1000))
    >>> fitted.contains(sir(1, rng=1)[0]), fitted.contains(sir(1, beta=0.15)[0])
    (True, False)
    """
    level, method = check_level(level), check_choice("method", method, METHODS)
    check_texts(ranking=ranking)
    if method != "envelope" and (ranking or options):
        raise InputError(
            f"the method {method} has no option {min(options, default='ranking')!r}; rankings are "
            "for the envelope and for path bands"
        )
    ensemble = as_ensemble(curves, times=times)
    if missing := int(np.isnan(ensemble.on_grid("a band in time")).sum()):
        ensemble = ensemble.noting(f"skipped {text.count(missing, 'missing value')}")
    ensemble = ensemble if window is None else ensemble.within(window)
    check_enough(level if method == "conformal" else 0.5, len(ensemble))
    values, scores = ensemble.values.reshape(len(ensemble), -1), None
    settings: dict[str, Any] = {"level": level, "method": method, "window": window}
    with reporting(progress):
        if method == "conformal":
            cells, scores = fit_cells(ensemble.values)
            scores = as_if_complete(scores, cells, values) if missing else scores
        elif method == "envelope":
            ranked = rank(ensemble, ranking or "modified_band_depth", **options)
            kept = values[ranked.central(level)]
            cells = Cells.between(np.fmin.reduce(kept), np.fmax.reduce(kept))
            settings |= ranked.settings
        else:
            seen, ends = ~np.isnan(values).all(axis=0), np.full((2, values.shape[1]), np.nan)
            ends[:, seen] = np.nanquantile(values[:, seen], [(1 - level) / 2, (1 + level) / 2], 0)
            cells = Cells.between(*ends)
    if not cells.crowds.any():
        raise InputError("no two curves have a value at the same time; put them on one grid")
    return TimeBand(
        ensemble=ensemble,
        level=level,
        scores=scores,
        cells=cells,
        notes=ensemble.notes,
        settings=Settings(**settings),
    )
