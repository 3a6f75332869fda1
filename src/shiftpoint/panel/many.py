"""Which of these series changed?"""

import inspect
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any

from shiftpoint.core.columns import Names
from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import Progress, reporting
from shiftpoint.core.result import Settings
from shiftpoint.offline.default.detection import detect
from shiftpoint.panel.batches import Failure, Method, run_all
from shiftpoint.panel.result import Panel, series_name
from shiftpoint.panel.split import Split, split


def detect_many(
    frame: Any,
    *,
    by: Names = None,
    value: Names = None,
    time: Any = None,
    joint: bool = False,
    method: Callable[..., Any] = detect,
    executor: Executor | None = None,
    progress: Progress = None,
    **options: Any,
) -> Panel:
    """Analyse each series of a table on its own. A series that fails does not stop the rest.

    Parameters
    ----------
    frame
        A pandas or Polars frame: long, with a column for each series, or with a row for each and
        dates or years across. Also a mapping of series, or an array with a column for each.
    by, value, time
        The columns, one name or a list, that hold the groups, the numbers and the time. Each is
        found if left out, and `[]` means none. For a mapping or an array, `time` is the times.
    joint
        Take the value columns as one series with several columns.
    method
        Called with each validated `Series`, which every method of this package takes as its data.
    executor
        Any `concurrent.futures.Executor`; by default a thread for each core. The answer does not
        depend on it. Other processes need a `method` that can be pickled.
    progress
        True shows a bar; a function is called with the share done.
    **options
        Passed on to `method`, such as `alpha`.

    Returns
    -------
    Panel
        A mapping from key to result. The key is made of the cells of `by`, then the value column's
        name if there are several or no groups; it is a tuple if it has more than one part.

    Examples
    --------
    >>> import polars as pl
    >>> sales = [10.0] * 30 + [15.0] * 30 + [7.0] * 60
    >>> panel = detect_many(pl.DataFrame({"store": ["A"] * 60 + ["B"] * 60, "sales": sales}))
    >>> {store: changes.indices.tolist() for store, changes in panel.items()}
    {'A': [30], 'B': []}
    """
    if not callable(method):
        raise InputError(f"method must be a function, such as shiftpoint.detect; got {method!r}")
    if options:
        try:
            inspect.signature(method).bind_partial(None, **options)
        except TypeError as error:
            raise InputError(f"the method does not take these options: {error}") from None
    parts = split(frame, time=time, by=by, value=value, joint=joint)
    return analyse_parts(parts, partial(method, **options), executor=executor, progress=progress)


def analyse_parts(
    parts: Split, method: Method, *, executor: Executor | None, progress: Progress
) -> Panel:
    """Run `method` on series that are already cut apart."""
    with reporting(progress):
        outcomes = run_all(method, parts.tasks, executor)
    keyed = dict(zip((task.key for task in parts.tasks), outcomes, strict=True))
    roles = parts.roles
    return Panel(
        _results={key: each for key, each in keyed.items() if not isinstance(each, Failure)},
        errors={key: each.message for key, each in keyed.items() if isinstance(each, Failure)},
        names={key: series_name(key) for key in keyed},
        notes=(str(roles), *parts.notes) if roles else parts.notes,
        settings=Settings(time=roles.time, by=roles.by, value=roles.values)
        if roles
        else Settings(),
    )
