"""How the process speaks and ends: standard streams, exit statuses and Ctrl-C."""

import io
import os
import sys
import threading
from collections.abc import Callable
from typing import NoReturn, TextIO

from shiftpoint.core.errors import InputError
from shiftpoint.core.text import printable

ERROR = 2
"""Also for a fault of ours: Python's own status, 1, would pass for a tripped gate."""

INTERRUPTED = 130

POLL_SECONDS = 0.05
"""A wait without an end is not woken by Ctrl-C on every system."""

_SHOW_CURSOR = "\x1b[?25h"


def run(command: Callable[[], object]) -> int:
    """Run the command, and return its exit status whatever happens.

    It runs on a thread, so that Ctrl-C is obeyed even while it compiles, parses or waits for input.
    """
    statuses: list[int] = []
    worker = threading.Thread(target=lambda: statuses.append(_status(command)), daemon=True)
    try:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # A pipe gets the bytes that --output would, whatever the locale.
                encoding = stream.encoding if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        worker.start()
        while worker.is_alive():
            worker.join(POLL_SECONDS)
    except KeyboardInterrupt:
        _abandon()
    return statuses[0] if statuses else ERROR


def say(message: str) -> None:
    """Write one line on standard error."""
    emit(sys.stderr, printable(message) + "\n")


def emit(stream: TextIO, content: str) -> None:
    """Write to a standard stream. A reader that has seen enough, such as `head`, is no error."""
    try:
        stream.write(content)
        stream.flush()
    except OSError as error:
        # Python flushes once more as it ends, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write the output: {error.strerror}") from None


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


def _abandon() -> NoReturn:
    """End at once, without waiting for threads, but not in the middle of writing a file."""
    try:
        if replacing := getattr(sys.modules.get("shiftpoint.io.writing"), "REPLACING", None):
            replacing.acquire()
        os.write(2, f"{_SHOW_CURSOR}\n".encode() * os.isatty(2) + b"interrupted\n")
    finally:
        os._exit(INTERRUPTED)
