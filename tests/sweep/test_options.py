"""Nonsense in each option of everything public."""

import math

import numpy as np
import pytest

from shiftpoint.core.result import Result
from tests.sweep.calls import OTHERS
from tests.sweep.contract import attempt, check_shown, every, over, refused
from tests.sweep.subjects import SUBJECTS

NONSENSE = {
    "nan": math.nan,
    "text": "nonsense",
    "object": object(),
    "nested": [[None, "x"], 1],
    "negative": -3,
}
DOUBTFUL = {
    "none": None,
    "zero": 0,
    "true": True,
    "fraction": 2.5,
    "tiny": 1e-300,
    "huge": 10**12,
    "vast": 1e300,
    "beyond-floats": 10**400,
    "inf": math.inf,
    "empty": [],
    "array": np.array([1.0, 2.0]),
}

SIGNED = """
    a b baseline coupling end frequencies h initial logistic_hazard_a logistic_hazard_b
    logistic_hazard_h m mean new start t_min threshold time x
"""
ALLOWED = {
    "negative": SIGNED.split(),
    "nan": ["x", "time"],
    "text": ["names", "path", "sheet", "trusted"],
}
"""The options for which some of that is no nonsense."""

ANYTHING = {"key", "keys", "title"}


@over(OTHERS)
def test_ordinary_options_are_accepted(subject):
    result = attempt(subject, None)
    assert not refused(result), result
    if isinstance(result, Result):
        check_shown(result)


def _options():
    """Each once, but for a family of counts, which reads them in another way."""
    seen = set()
    for subject in SUBJECTS:
        for option in subject.parameters:
            if (key := (subject.target, option, "family" in subject.options)) not in seen:
                seen.add(key)
                yield pytest.param(subject, option, id=f"{subject}-{option}")


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path_factory, monkeypatch):
    """Some nonsense names a file."""
    monkeypatch.chdir(tmp_path_factory.getbasetemp())


@pytest.mark.parametrize(("subject", "option"), list(_options()))
@every(NONSENSE | DOUBTFUL)
def test_an_option_is_refused_or_gives_a_whole_result(subject, option, case):
    result = attempt(subject, subject.data, **{option: (NONSENSE | DOUBTFUL)[case]})
    if case in NONSENSE and option not in ANYTHING and option not in ALLOWED.get(case, ()):
        assert refused(result), "accepted"
