"""Many series through one method, in batches on any executor."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import Report, checkpoint, portion, reporting
from shiftpoint.core.series import Series
from shiftpoint.panel.split import Task

Method = Callable[[Series], Any]

BATCHES = 256
"""Enough to keep many workers evenly busy, and few enough that sending them costs little."""

POLL_SECONDS = 0.1
"""How often the bar moves. A wait without an end could also outlast Ctrl-C."""


class Failure(NamedTuple):
    """Why a series has no result. It is text because not every exception can be pickled."""

    message: str


class _Stopped(BaseException):
    """Unwinds a worker thread, past the handler that keeps one series' fault from the rest."""


def describe(error: BaseException) -> str:
    """An exception in one line. Only an `InputError` speaks for itself."""
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def threads(count: int | None = None) -> ThreadPoolExecutor:
    """A pool of `count` threads, or of one for each core that the process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(count or usable, thread_name_prefix="shiftpoint")


def run_all(method: Method, tasks: Sequence[Task], executor: Executor | None) -> list[Any]:
    """Each task's result or `Failure`, in the order of the tasks."""
    batches = list(_batches(tasks))
    weights = [sum(task.size + 1 for task in batch) for batch in batches]
    shares = [0.0] * len(batches)
    stopping = threading.Event()

    def report(number: int, share: float) -> None:
        if stopping.is_set():
            raise _Stopped
        shares[number] = share

    with ExitStack() as cleanup:
        if executor is None:
            executor = threads()
            cleanup.callback(executor.shutdown, wait=False)
        cleanup.callback(stopping.set)
        # Only threads can call back; other workers show their progress by finishing a batch.
        local = isinstance(executor, ThreadPoolExecutor)
        futures = []
        for number, batch in enumerate(batches):
            callback = partial(report, number) if local else None
            futures.append(executor.submit(_run_batch, method, batch, callback))
            cleanup.callback(futures[-1].cancel)
        while (state := wait(futures, POLL_SECONDS, FIRST_EXCEPTION)).not_done:
            for future in state.done:
                future.result()  # a broken executor ends the work at once
            parts = zip(futures, shares, weights, strict=True)
            done = sum(weight * (future.done() or share) for future, share, weight in parts)
            checkpoint(done / sum(weights))
        return [outcome for future in futures for outcome in future.result()]


def _batches(tasks: Sequence[Task]) -> Iterator[Sequence[Task]]:
    size = -(-len(tasks) // BATCHES)
    return (tasks[start : start + size] for start in range(0, len(tasks), size))


def _run_batch(method: Method, batch: Sequence[Task], report: Report | None) -> list[Any]:
    outcomes = []
    with reporting(report):
        for number, task in enumerate(batch):
            with portion(number / len(batch), (number + 1) / len(batch)):
                checkpoint(0.0)
                try:
                    outcomes.append(method(task.series()))
                except Exception as error:
                    outcomes.append(Failure(describe(error)))
    return outcomes
