"""Many series through one method, in batches on any executor."""

import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol, Self

from shiftpoint.core.errors import InputError
from shiftpoint.core.progress import Report, checkpoint, portion, reporting
from shiftpoint.core.series import Series

type Method = Callable[[Series], Any]
type Outcomes = dict[Hashable, Any]

BATCHES = 256
"""Enough to keep many workers evenly busy, and few enough that sending them costs little."""

LEAST_SENT = 5000
"""Values in a batch for another process. They take several times as long as their journey."""

FEW_SERIES = 100
"""Up to this many results keep what their method worked out, which makes plots quicker."""

POLL_SECONDS = 0.1
"""How often the bar moves. A wait without an end could also outlast Ctrl-C."""


class Work(Protocol):
    """One series, or several that a worker has to read."""

    @property
    def size(self) -> int:
        """The number of values."""

    @property
    def count(self) -> int:
        """The number of series."""

    def run(self, analyse: Callable[[Callable[[], Series]], Any]) -> Outcomes:
        """Each key's outcome, given a function that validates and analyses a series."""

    def among(self, keys: Collection[Hashable]) -> Iterable[Self]:
        """The work for these of its keys alone."""

    def apart(self) -> Sequence[Self] | Hashable:
        """Its parts as a list, or its key if it is one series."""


class Failure(NamedTuple):
    """Why a series has no result. It is text because not every exception can be pickled."""

    message: str


class _Stopped(BaseException):
    """Unwinds a worker thread, past the handler that keeps one series' fault from the rest."""


@dataclass(eq=False)
class _Batch:
    """Consecutive work from the position `start`, and the share of it that is done."""

    start: int
    work: Sequence[Work]
    share: float = 0.0

    @property
    def weight(self) -> int:
        return sum(each.size + 1 for each in self.work)


def describe(error: BaseException) -> str:
    """An exception in one line. Only an `InputError` speaks for itself."""
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


@contextmanager
def failing_clearly() -> Iterator[None]:
    """Turn a fault of the workers themselves into an error with a remedy."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"the workers failed ({describe(error):.300}); check that they still run, with enough "
            "memory, this version of shiftpoint and the same files, and that any function of "
            "your own is in a module that they can import"
        ) from error


def run_all(
    method: Method, work: Sequence[Work], executor: Executor, *, borrowed: bool
) -> list[Outcomes]:
    """For each piece of work, the result or `Failure` of each of its keys.

    A `borrowed` executor lives on, so what is left of the work after a fault is cancelled.
    """
    # Only threads can call back; other workers show their progress by finishing a batch.
    local = isinstance(executor, ThreadPoolExecutor)
    compact = not local or sum(each.count for each in work) > FEW_SERIES
    batches = list(_batches(work, 0 if local else LEAST_SENT))
    weights, stopping = [batch.weight for batch in batches], threading.Event()
    outcomes: list[Outcomes] = [{} for _ in work]

    def report(batch: _Batch, share: float) -> None:
        if stopping.is_set():
            raise _Stopped
        batch.share = share

    with ExitStack() as cleanup:
        cleanup.callback(stopping.set)
        pending: dict[Future[list[Outcomes]], _Batch] = {}
        cleanup.callback(lambda: [future.cancel() for future in pending if borrowed])
        for batch in batches:
            callback = partial(report, batch) if local else None
            with failing_clearly():
                pending[executor.submit(_run_batch, method, batch.work, compact, callback)] = batch
        while pending:
            wait(pending, POLL_SECONDS, FIRST_EXCEPTION)
            for future in [each for each in pending if each.done()]:
                batch = pending.pop(future)
                found = _collect(future, method, batch.work, executor)
                outcomes[batch.start : batch.start + len(found)], batch.share = found, 1.0
            done = sum(weight * each.share for each, weight in zip(batches, weights, strict=True))
            checkpoint(done / sum(weights))
    return outcomes


def _collect(
    future: Future[list[Outcomes]], method: Method, work: Sequence[Work], executor: Executor
) -> list[Outcomes]:
    """A batch's outcomes. If it killed the workers that tried it, the culprit is sought."""
    with failing_clearly():
        # Dask raises this, and goes on. Any other executor is broken once a worker dies.
        if type(future.exception()).__name__ != "KilledWorker":
            return future.result()
    if len(work) == 1:
        parts = work[0].apart()
        if not isinstance(parts, list):
            return [{parts: Failure("it ended every worker that tried it; check their logs")}]
        return [{key: it for each in _halved(method, parts, executor) for key, it in each.items()}]
    return _halved(method, work, executor)


def _halved(method: Method, work: Sequence[Work], executor: Executor) -> list[Outcomes]:
    """One half after the other, so that the culprit takes no innocent half down with it."""
    halves = work[: len(work) // 2], work[len(work) // 2 :]
    return [
        outcomes
        for half in filter(None, halves)
        for outcomes in _collect(
            executor.submit(_run_batch, method, half, True, None), method, half, executor
        )
    ]


def _batches(work: Sequence[Work], least: int) -> Iterator[_Batch]:
    enough = max(sum(each.size + 1 for each in work) / BATCHES, least)
    start = held = 0
    for stop, each in enumerate(work, start=1):
        held += each.size + 1
        if held >= enough or stop == len(work):
            yield _Batch(start, work[start:stop])
            start, held = stop, 0


def _run_batch(
    method: Method, work: Sequence[Work], compact: bool, report: Report | None
) -> list[Outcomes]:
    total, begun = sum(each.count for each in work), 0

    def analyse(validated: Callable[[], Series]) -> Any:
        nonlocal begun
        begun += 1
        with portion((begun - 1) / total, begun / total):
            checkpoint(0.0)
            try:
                result = method(validated())
                return result._compact() if compact and hasattr(result, "_compact") else result
            except Exception as error:
                return Failure(describe(error))

    with reporting(report):
        return [each.run(analyse) for each in work]
