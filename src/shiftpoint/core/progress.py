"""Long work in short chunks, so that Ctrl-C is obeyed and progress can be shown.

A public function opens `reporting(progress)`. The code below it loops with `chunks` or `resume`
and divides the bar with `portion`, without passing anything down.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

lazy from rich.console import Console
lazy from rich.progress import Progress as Bar

from shiftpoint.core.errors import InputError

type Report = Callable[[float], None]
type Progress = Report | bool | None
"""True shows a bar; a function is called with the share done, and may raise to stop the work."""

WORK_PER_CHUNK = 10_000_000
"""Steps of a few nanoseconds between returns to Python, which makes a chunk about 50 ms."""

QUIET_SECONDS = 1.0
"""Work that ends sooner shows no bar, which would only flicker."""


class _Stretch(NamedTuple):
    """The part of the whole bar that the running code fills."""

    report: Report
    start: float
    width: float


_current: ContextVar[_Stretch | None] = ContextVar("progress", default=None)


@contextmanager
def reporting(progress: Progress) -> Iterator[None]:
    """Send the progress of the enclosed work to `progress`, or if None to the caller's."""
    if progress is None or progress is False:
        yield
        return
    if progress is not True and not callable(progress):
        raise InputError(f"progress must be True or a function of the share done; got {progress!r}")
    with ExitStack() as stack:
        report = _never_backwards(_bar(stack) if progress is True else progress)
        stack.callback(_current.reset, _current.set(_Stretch(report, 0.0, 1.0)))
        yield
        report(1.0)


class portion:
    """Let the enclosed work fill the current stretch of the bar from `start` to `stop`.

    A class, since a generator would take as long as the work that it often encloses.
    """

    def __init__(self, start: float, stop: float) -> None:
        outer = _current.get()
        self._stretch = outer and _Stretch(
            outer.report, outer.start + start * outer.width, (stop - start) * outer.width
        )

    def __enter__(self) -> None:
        self._token = _current.set(self._stretch)

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)


def checkpoint(share: float) -> None:
    """Report that `share` of the current stretch is done."""
    if stretch := _current.get():
        stretch.report(stretch.start + share * stretch.width)


def chunks(total: int, work_per_item: float = 1.0) -> Iterator[tuple[int, int]]:
    """Cut `range(total)` into (start, stop) pieces, where the work of an item is known."""
    size = max(int(WORK_PER_CHUNK / max(work_per_item, 1.0)), 1)
    for start in range(0, total, size):
        stop = min(start + size, total)
        yield start, stop
        checkpoint(stop / total)


def resume(advance: Callable[[int, int], int], total: int, *, start: int = 0) -> None:
    """Call `advance(position, budget)` until it reaches `total`, where the work is not known ahead.

    `advance` stops once it has spent its budget of steps, and returns the position to go on from.
    """
    while start < total:
        start = advance(start, WORK_PER_CHUNK)
        checkpoint(min(start / total, 1.0))


def _never_backwards(report: Report) -> Report:
    furthest = 0.0

    def forwards(share: float) -> None:
        nonlocal furthest
        furthest = min(max(furthest, share), 1.0)
        report(furthest)

    return forwards


def _bar(stack: ExitStack) -> Report:
    """A bar on standard error that appears once the work proves long, and ends with `stack`."""
    console = Console(stderr=True)
    bar = Bar(console=console, transient=True, redirect_stdout=False)
    task = bar.add_task("working", total=1.0)
    show_at = time.monotonic() + QUIET_SECONDS

    def report(share: float) -> None:
        bar.update(task, completed=share)
        if console.is_interactive and not bar.live.is_started and time.monotonic() > show_at:
            stack.enter_context(bar)

    return report
