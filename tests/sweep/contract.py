"""What any call owes its caller: a whole result or a plain refusal, soon."""

import inspect
import json
import signal
import traceback
from contextlib import contextmanager
from functools import wraps

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock

import shiftpoint
from shiftpoint.core.result import Result

PATIENCE = 5
"""CPU seconds, apart from compiling. The calls here take milliseconds."""

REFUSED = "refused"
SOURCE = shiftpoint.__path__[0]


@contextmanager
def no_hang():
    ticks = []

    def tick(*_):
        if not global_compiler_lock.is_locked():
            ticks.append(None)
        if len(ticks) > PATIENCE:
            pytest.fail("the call hangs")

    if not hasattr(signal, "setitimer"):
        yield
        return
    previous = signal.signal(signal.SIGVTALRM, tick)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def every(cases):
    """Run a test with each `case` in turn, and report all that fail. It is quicker than a mark."""

    def decorate(test):
        @wraps(test)
        def run(**arguments):
            faults = []
            for case in cases:
                try:
                    test(**arguments, case=case)
                except (Exception, pytest.fail.Exception) as error:
                    frames = traceback.extract_tb(error.__traceback__)
                    own = [each for each in frames if each.filename.startswith(SOURCE)]
                    place = f"{own[-1].filename[len(SOURCE) :]}:{own[-1].lineno}" if own else ""
                    faults.append(f"{case}: {error!r:.300} {place}")
            if faults:
                pytest.fail("\n".join(faults), pytrace=False)

        *kept, _ = inspect.signature(test).parameters.values()
        run.__signature__ = inspect.Signature(kept)
        return run

    return decorate


def over(subjects):
    return pytest.mark.parametrize("subject", list(subjects), ids=str)


def attempt(subject, data, /, **options):
    """The result, which is checked to be whole, or the `InputError`. Warnings are errors here."""
    with no_hang():
        try:
            result = subject(data, **options)
        except shiftpoint.InputError as error:
            return error
        check_whole(result)
    return result


def refused(outcome):
    return isinstance(outcome, shiftpoint.InputError)


def answer(subject, outcome):
    return REFUSED if refused(outcome) else subject.answer(outcome)


def assert_same(subject, outcome, reference):
    found, expected = answer(subject, outcome), answer(subject, reference)
    if refused(outcome) or refused(reference):
        assert found is expected, f"{outcome!r:.200} against {reference!r:.200}"
        return
    same = np.shape(found) == np.shape(expected) and np.allclose(
        found, expected, rtol=1e-4, atol=1e-6, equal_nan=True
    )
    assert same, f"{found!r:.100} in place of {expected!r:.100}"


def check_whole(result):
    """It prints, and a `Result` also has notes, settings, strict JSON and a frame."""
    printed = str(result)
    assert printed
    if isinstance(result, list):
        assert all(map(str, result))
    if not isinstance(result, Result):
        return
    assert "nan" not in printed.split(), printed
    assert all(isinstance(note, str) for note in result.notes)
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert data["notes"] == list(result.notes)
    assert data["settings"].keys() == result.settings.keys()
    assert result.to_frame().columns == list(result.table())
    if isinstance(result, shiftpoint.Changes):
        assert (np.diff([0, *result.indices]) > 0).all()
        assert result.pvalue is None or 0 <= result.pvalue <= 1


def check_shown(result):
    """It shows in a notebook, as a pandas frame, in Markdown and on a page, which has its plot."""
    with no_hang():
        assert result._repr_html_()
        assert len(result.to_frame("pandas")) == len(result.to_frame())
        assert shiftpoint.report.to_markdown(result)
        page = shiftpoint.to_html(result)
        assert "data:image/png" in page
    assert not plt.get_fignums()
