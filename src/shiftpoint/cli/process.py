"""How the process speaks and ends: standard streams, exit statuses and Ctrl-C."""

import gc
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TextIO

from shiftpoint.core.errors import InputError
from shiftpoint.core.processes import collect_seldom
from shiftpoint.core.text import printable

TRIPPED = 1

ERROR = 2
"""Also for a fault of ours: Python's own status, 1, would pass for a tripped gate."""

STOPPING = threading.Event()
"""Set on Ctrl-C or SIGTERM."""

WAIT_FOR_COMMAND = threading.Event()
"""A command sets this once it heeds `STOPPING`, and has something to save before it ends."""

GRACE_SECONDS = 10.0
"""How long such a command gets. A second signal ends it at once."""

POLL_SECONDS = 0.05
"""A wait without an end is not woken by Ctrl-C on every system."""

_SHOW_CURSOR = "\x1b[?25h"


def run(command: Callable[[], object]) -> int:
    """Run the command, and return its exit status whatever happens.

    It runs on a thread, so that Ctrl-C is obeyed even while it compiles, parses or waits for input.
    """
    statuses: list[int] = []
    signals: list[int] = []
    collect_seldom()
    # After Ctrl-C this helper of worker processes would complain while it tidies up.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets the bytes that --output would, whatever the locale.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    worker = threading.Thread(target=lambda: statuses.append(_status(command)), daemon=True)
    worker.start()
    while worker.is_alive() and not signals:
        worker.join(POLL_SECONDS)
    if not signals:
        gc.freeze()  # else Python looks through every module's objects once more as it ends
        return statuses[0] if statuses else ERROR
    STOPPING.set()
    deadline = time.monotonic() + GRACE_SECONDS * WAIT_FOR_COMMAND.is_set()
    while worker.is_alive() and len(signals) == 1 and time.monotonic() < deadline:
        worker.join(POLL_SECONDS)
    return _abandon(128 + signals[0])  # the shell's convention: 130 for Ctrl-C


def say(message: str) -> None:
    """Write one line on standard error."""
    emit(sys.stderr, printable(message) + "\n")


def announce_compiling() -> None:
    say("compiling for this machine, on first use only; later runs start at once")


def emit(stream: TextIO, content: str) -> bool:
    """Write to a standard stream, and tell whether it is still read. `head` leaving is no error."""
    try:
        stream.write(content)
        stream.flush()
    except OSError as error:
        # Python flushes once more as it ends, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write the output: {error.strerror}") from None
        return False
    return True


def _status(command: Callable[[], object]) -> int:
    try:
        command()
    except SystemExit as ending:
        return int(ending.code or 0)
    except InputError as error:
        say(f"error: {error}")
    except MemoryError:
        say("error: out of memory; analyse a part with --select or --value")
    except BaseException as error:  # a panic in a Rust library is no Exception
        say(f"internal error, please report it: {type(error).__name__}: {error}")
    return ERROR


def _abandon(status: int) -> NoReturn:
    """End at once, without waiting for threads, but not in the middle of writing a file."""
    try:
        if replacing := getattr(sys.modules.get("shiftpoint.io.writing"), "REPLACING", None):
            replacing.acquire()
        os.write(2, f"{_SHOW_CURSOR}\n".encode() * os.isatty(2) + b"interrupted\n")
    finally:
        os._exit(status)
