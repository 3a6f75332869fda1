"""CPU time and peak memory, of a call and of a command. Memory is read as Linux gives it."""

import ctypes
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness.settings import ONE_THREAD, QUICK
from shiftpoint.core.jit import when_compiling

ENOUGH_SECONDS = 0.01 if QUICK else 0.2
"""A call is repeated for this long, and the fastest counts."""

LONG_SECONDS = 1.0
"""Anything shorter runs at least twice, since a first run also loads kernels."""

SHIFTPOINT = (sys.executable, "-m", "shiftpoint")


class Timing(NamedTuple):
    """With no answer, the call was stopped after those seconds."""

    seconds: float
    answer: Any = None


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def best_time(call, enough=ENOUGH_SECONDS, *, prepare=None):
    """The least CPU time of `call()`, or of `call(prepare())` without that of `prepare`."""
    seconds, compiled, modules, began = [], [], len(sys.modules), time.process_time()
    with when_compiling(partial(compiled.append, True)):
        while time.process_time() - began < (enough if len(seconds) > 1 else LONG_SECONDS):
            arguments = [prepare()] if prepare else []
            start = time.process_time()
            answer = call(*arguments)
            seconds.append(time.process_time() - start)
            if len(seconds) == 1 and (compiled or len(sys.modules) > modules):
                began = time.process_time()  # however long it was, that run was a warm-up
    return Timing(min(seconds), answer)


def stopped_after(patience, measure):
    """The `Timing` that `measure` gives in a child process, if it does so in time."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(measure()))
    before = _children_seconds()
    child.start()
    sender.close()  # so that a child that fails ends the wait, with EOFError
    try:
        timing = receiver.recv() if receiver.poll(patience) else None
    finally:
        child.kill()
        child.join()
    return timing or Timing(_children_seconds() - before)


def _children_seconds():
    times = os.times()
    return times.children_user + times.children_system


def with_memory(call):
    """What `call` returns, and the megabytes that it added to the process at its peak."""
    with suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)  # else memory that was freed earlier hides the need
    Path("/proc/self/clear_refs").write_text("5")  # resets this process's peak
    before = _peak("self")
    return call(), _peak("self") - before


def _peak(process):
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024


def run(*words, statuses=(0,), **settings):
    """Run a command as an installed user would. Memory is the sum of its processes' peaks."""
    import psutil

    dropped = {"PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", *ONE_THREAD}
    environment = {key: os.environ[key] for key in os.environ.keys() - dropped} | settings
    before, start, peaks = _children_seconds(), time.perf_counter(), {}
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen(
            list(map(str, words)), env=environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        family, polls = [process], 0
        while process.poll() is None:
            with suppress(psutil.Error, OSError, TypeError):  # one of them has just ended
                if (polls := polls + 1) % 25 == 0:  # a search of every process, so seldom
                    family = [process, *process.children(recursive=True)]
                peaks |= {each.pid: _peak(each.pid) for each in family}
            time.sleep(0.01)
        if process.returncode not in statuses:
            errors.seek(0)
            raise RuntimeError(f"{words} ended with {process.returncode}: {errors.read()[-500:]}")
    return Usage(time.perf_counter() - start, _children_seconds() - before, sum(peaks.values()))
