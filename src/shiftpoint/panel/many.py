"""Which of these series changed?"""

import inspect
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from shiftpoint.core.columns import Names
from shiftpoint.core.errors import InputError, check_flags
from shiftpoint.core.progress import Progress, portion, reporting
from shiftpoint.core.result import Settings
from shiftpoint.offline.default.detection import detect
from shiftpoint.panel.batches import Failure, Method, Outcomes, Work, failing_clearly, run_all
from shiftpoint.panel.result import Panel, series_name
from shiftpoint.panel.split import Split, split
from shiftpoint.panel.verdicts import Verdicts, allow_for_many
from shiftpoint.panel.workers import as_executor, cores, on_this_machine
lazy from shiftpoint.panel.parts import Folder, bundle


def detect_many(
    frame: Any,
    *,
    by: Names = None,
    value: Names = None,
    time: Any = None,
    joint: bool = False,
    method: Callable[..., Any] = detect,
    adjust: bool = True,
    executor: Executor | None = None,
    progress: Progress = None,
    **options: Any,
) -> Panel:
    """Analyse each series of a table on its own. A series that fails does not stop the rest.

    Parameters
    ----------
    frame
        A pandas or Polars frame: long, with a column for each series, or with a row for each and
        dates or years across. Also a mapping of series, an array with a column for each, or
        the path of a folder of Parquet parts, which the workers read.
    by, value, time
        The columns, one name or a list, that hold the groups, the numbers and the time. Each is
        found if left out, and `[]` means none. For a mapping or an array, `time` is the times.
    joint
        Take the value columns as one series with several columns.
    method
        Called with each validated `Series`, which every method of this package takes as its data.
    adjust
        Allow for the number of series, so that `alpha` is the expected share of false findings.
        If false, it is the chance of one in each stable series.
    executor
        Any `concurrent.futures.Executor` or a Dask client; by default every core. The answer does
        not depend on it. Other processes need a `method` that can be pickled.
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
    check_flags(joint=joint, adjust=adjust)
    if not callable(method):
        raise InputError(f"method must be a function, such as shiftpoint.detect; got {method!r}")
    if options:
        try:
            inspect.signature(method).bind_partial(None, **options)
        except TypeError as error:
            raise InputError(f"the method does not take these options: {error}") from None
    cut = partial(split, joint=joint, exposure=options.get("exposure"))
    parts: Split | Folder
    if isinstance(frame, str | PathLike) and (path := Path(frame).expanduser()).is_dir():
        columns = {"time": time, "by": by, "value": value}
        listed = {role: [name] if isinstance(name, str) else name for role, name in columns.items()}
        parts = Folder(path.resolve(), cut, listed)
    else:
        parts = cut(frame, time=time, by=by, value=value)
    bound = partial(method, **options)
    return analyse_parts(parts, bound, executor=executor, adjust=adjust, progress=progress)


def analyse_parts(
    parts: Split | Folder,
    method: Method,
    *,
    executor: Executor | None = None,
    jobs: int | None = None,
    adjust: bool = True,
    progress: Progress = None,
) -> Panel:
    """Run `method` on series that are already cut apart, or that the workers are to read."""
    executor = None if executor is None else as_executor(executor)
    work: Sequence[Work]
    with reporting(progress), ExitStack() as stack:
        if isinstance(parts, Split):
            work, roles, notes = parts.tasks, parts.roles, parts.notes
        else:
            with failing_clearly():
                readers = executor or stack.enter_context(ThreadPoolExecutor(jobs or cores()))
                work, roles, notes = bundle(parts, readers)
        size = sum(each.count for each in work), sum(each.size for each in work)
        workers = executor or stack.enter_context(on_this_machine(method, *size, jobs))
        run = partial(run_all, executor=workers, borrowed=executor is not None)
        found = run(method, work)
        outcomes = {key: outcome for each in found for key, outcome in each.items()}

        def again(strict: Method, keys: Set[Hashable]) -> Outcomes:
            pairs: Iterable[tuple[Work, Outcomes]] = zip(work, found, strict=True)
            chosen = [part for each, own in pairs for part in each.among(own.keys() & keys)]
            with portion(1.0, 1.0):
                repeated = run(strict, chosen)
            return {key: outcome for each in repeated for key, outcome in each.items()}

        verdicts = allow_for_many(outcomes, method, again) if adjust else Verdicts(outcomes)
    outcomes = verdicts.outcomes
    columns = {"time": roles.time, "by": roles.by, "value": roles.values} if roles else {}
    return Panel(
        _results={key: each for key, each in outcomes.items() if not isinstance(each, Failure)},
        errors={key: each.message for key, each in outcomes.items() if isinstance(each, Failure)},
        names={key: series_name(key) for key in outcomes},
        adjusted=verdicts.adjusted,
        withheld=verdicts.withheld,
        notes=(str(roles), *notes) if roles else notes,
        settings=Settings(**columns, adjust=adjust),
        _commits=parts.commits if isinstance(parts, Split) else None,
    )
