"""Where the series of a panel run: on threads, in processes, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

lazy from loky import ProcessPoolExecutor

from shiftpoint.core.errors import InputError
from shiftpoint.core.processes import serve
from shiftpoint.offline.default.detection import detect

SERIES_PER_PROCESS = 750
"""So many take the quickest methods about as long as a process needs to start."""

DETECT_PER_SERIES, DETECT_PER_VALUE = 2.5, 0.008
"""What `detect` takes, counted in such series."""

SHORT = 5000
"""In a series of fewer values most of the time goes to Python, which threads cannot share."""

PATIENCE = 6.0
"""Seconds to wait for a scheduler, and again for its first worker."""

DESERTED_SECONDS = 60.0
"""How long a cluster may have no worker. One that died is usually back within seconds."""


def cores() -> int:
    """How many the process may use."""
    return os.process_cpu_count() or 1


@contextmanager
def on_this_machine(method: Any, series: int, values: int, jobs: int | None) -> Iterator[Executor]:
    """The quickest executor for so many series of so many values in all, on `jobs` cores."""
    count, ours = jobs or cores(), _is_ours(method)
    short, work = values < SHORT * series, float(series)
    if short and getattr(method, "func", method) is detect:
        work = DETECT_PER_SERIES * series + DETECT_PER_VALUE * values
    if ours and (repaid := min(count, int(work / SERIES_PER_PROCESS))) > 1:
        with processes(repaid) as pool:
            yield pool
        return
    alone = ours and jobs is None and short
    threads = ThreadPoolExecutor(1 if alone else count, thread_name_prefix="shiftpoint")
    try:
        yield threads
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    """Fresh processes, which end with the block, or with this one."""
    single = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    pool = ProcessPoolExecutor(count, initializer=serve, initargs=(os.getpid(),), env=single)
    try:
        with _deaf_to_ctrl_c():
            pool.submit(int)  # starts the processes, which inherit the deafness
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The workers of the Dask scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask; install shiftpoint with [cluster]") from None
    try:
        connect: Any = Client
        client = connect(address, timeout=PATIENCE, set_as_default=False)
    except OSError, ValueError:
        raise InputError(
            f"no Dask scheduler answers at {address}; check the address, such as "
            "tcp://host:8786, or start one with `dask scheduler`"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError(
                f"the scheduler at {address} has no worker; start one with `dask worker {address}`"
            ) from None
        done = threading.Event()
        threading.Thread(target=_close_when_deserted, args=(client, done), daemon=True).start()
        try:
            yield as_executor(client)
        finally:
            done.set()


def as_executor(executor: Any) -> Executor:
    """An executor, also from a Dask client."""
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    if not isinstance(executor, Executor):
        raise InputError(
            f"executor must be a concurrent.futures.Executor or a Dask client; got {executor!r:.60}"
        )
    return executor


def _is_ours(method: Any) -> bool:
    """Whether the method is one of this package with plain options, so that it can run anywhere."""
    options = getattr(method, "keywords", {}).values()
    module = getattr(getattr(method, "func", method), "__module__", None) or ""
    plain = all(isinstance(option, str | float | int | None) for option in options)
    return plain and module.startswith("shiftpoint.") and not module.startswith("shiftpoint.cli")


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    mask = getattr(signal, "pthread_sigmask", None)  # Windows has none
    before = mask and mask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        if mask:
            mask(signal.SIG_SETMASK, before)


def _close_when_deserted(client: Any, done: threading.Event) -> None:
    """Dask would wait for ever for another worker. Closing the client fails what is pending."""
    last_seen = time.monotonic()
    with suppress(Exception):  # a scheduler that is gone fails it too
        while not done.wait(1.0):
            if client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() > last_seen + DESERTED_SECONDS:
                client.close()
