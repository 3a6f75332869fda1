"""Setting up a process that is all ours, before it imports anything heavy."""

import gc
import os
import signal
import threading
import time

COLLECT_AFTER = (100_000, 2, 2)
"""Thresholds for the collector of cycles. At Python's own it takes a fifth of the start."""

ORPHAN_SECONDS = 0.2
"""How often a worker process looks whether anyone still waits for it."""


def collect_seldom() -> None:
    gc.set_threshold(*COLLECT_AFTER)


def serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(ORPHAN_SECONDS)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
