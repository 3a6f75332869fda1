"""Other processes: simulations on every core, and a timing with the machine to itself."""

import multiprocessing
import operator
import os
import tempfile
from contextlib import chdir, suppress

from loky import get_reusable_executor

from benchmarks.harness.markdown import table


def on_every_core(calls):
    """The results, in order. Each call seeds itself, so the number of workers alters none."""
    return list(_pool().map(operator.call, calls))


def _pool():
    return get_reusable_executor(timeout=None)


def stop_workers():
    _pool().shutdown(kill_workers=True)


def simulated(header, rows, note=""):
    """A table in which a cell may be a call, which gives one cell or a list of them."""
    rows = [list(row) for row in rows]
    done = iter(on_every_core([cell for row in rows for cell in row if callable(cell)]))

    def filled(cell):
        value = next(done) if callable(cell) else cell
        return value if isinstance(value, list) else [value]

    return table(header, ([each for cell in row for each in filled(cell)] for row in rows), note)


def alone(call):
    """The result of a call in a fresh process and an empty folder. Its errors are raised here."""
    import psutil

    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder:
        child = context.Process(target=_answer, args=(call, folder, sender))
        child.start()
        sender.close()  # so that a child that dies ends the wait, with EOFError
        try:
            answer = receiver.recv()
        finally:
            with suppress(psutil.Error):
                for process in psutil.Process(child.pid).children(recursive=True):
                    process.kill()
            child.kill()
            child.join()
    if isinstance(answer, Exception):
        raise answer
    return answer


def _answer(call, folder, sender):
    import traceback

    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # some peers print from C
    try:
        with chdir(folder):
            sender.send(call())
    except Exception as error:
        error.add_note(traceback.format_exc())
        sender.send(error)
