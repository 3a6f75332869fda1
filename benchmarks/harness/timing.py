"""CPU time and peak memory, of a call and of a command. Memory is read as Linux gives it."""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import clock
from benchmarks.harness.clock import children_seconds
from benchmarks.harness.settings import ONE_THREAD
from shiftpoint.core.jit import when_compiling

SHIFTPOINT = (sys.executable, "-m", "shiftpoint")

best_time = partial(clock.best_time, when_compiling=when_compiling)


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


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
    before, start, peaks = children_seconds(), time.perf_counter(), {}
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
    return Usage(time.perf_counter() - start, children_seconds() - before, sum(peaks.values()))
