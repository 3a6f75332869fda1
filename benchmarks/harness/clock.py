"""The rule by which every call is timed. The peers' older Pythons import it too."""

import multiprocessing
import os
import sys
import time
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

from benchmarks.harness.settings import QUICK

ENOUGH_SECONDS = 0.01 if QUICK else 0.2
"""A call is repeated for this long, and the fastest counts."""

LONG_SECONDS = 1.0
"""Anything shorter runs at least twice, since a first run also loads kernels."""


class Timing(NamedTuple):
    """With no answer, the call was stopped after those seconds."""

    seconds: float
    answer: Any = None


def best_time(call, enough=ENOUGH_SECONDS, *, prepare=None, when_compiling=nullcontext):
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
    before = children_seconds()
    child.start()
    sender.close()  # so that a child that fails ends the wait, with EOFError
    try:
        timing = receiver.recv() if receiver.poll(patience) else None
    finally:
        child.kill()
        child.join()
    return timing or Timing(children_seconds() - before)


def children_seconds():
    times = os.times()
    return times.children_user + times.children_system
