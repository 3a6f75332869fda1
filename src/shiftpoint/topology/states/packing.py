"""A user's own classifier to a file and back, through skops and never as a pickle."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from skops.io import dumps, get_untrusted_types, loads

from shiftpoint.core.errors import InputError
from shiftpoint.topology.states.classifier import Forest, score

REMEDY = "give the fitted classifier, or its predictor, as model= of shiftpoint.load"


def pack(classifier: Any) -> Any:
    """The classifier as an array of bytes."""
    try:
        return np.frombuffer(dumps(classifier), dtype=np.uint8)
    except Exception as error:  # a foreign object can fail in any way
        raise InputError(
            f"skops cannot store this {type(classifier).__name__} ({error}); use another model, or "
            "store predictor.classifier by its own library's means"
        ) from None


def unpack(packed: bytes | None, trusted: Sequence[str]) -> Any:
    """The reverse. Only the types that skops or the caller trusts are built."""
    if packed is None:
        raise InputError(f"this state was saved without its classifier; {REMEDY}")
    try:
        if not (doubtful := sorted(set(get_untrusted_types(data=packed)) - set(trusted))):
            return loads(packed, trusted=list(trusted))
    except Exception as error:
        raise InputError(f"skops cannot restore the classifier ({error}); {REMEDY}") from None
    raise InputError(
        "the classifier holds types that are not safe in a stranger's file; if you trust the file, "
        f"call shiftpoint.load with trusted={doubtful!r}"
    )


def check_fit(classifier: Any, columns: int, states: int) -> Any:
    """Return the classifier, if it scores so many states from so many features."""
    try:
        if isinstance(classifier, Forest) and not classifier.fits(columns, states):
            raise ValueError("its trees are for others")
        score(classifier, np.zeros((1, columns)), states)
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(
            f"the model does not tell {states} states from {columns} features ({error}); {REMEDY}"
        ) from None
    return classifier
