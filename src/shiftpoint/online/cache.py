"""Results of seeded simulations, kept in the user's cache folder."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress

import platformdirs

from shiftpoint.core.errors import InputError
from shiftpoint.io.writing import write

type Table = list[list[float]]

VERSION = 1
"""It rises when a simulation changes, so that older results are passed over."""

_in_memory: dict[str, Table] = {}


def remembered(key: str, simulate: Callable[[], Table]) -> Table:
    """The table for `key`. A cache that cannot be read or written only costs time."""
    if key not in _in_memory:
        name = hashlib.sha256(f"{VERSION} {key}".encode()).hexdigest()[:24]
        path = platformdirs.user_cache_path("shiftpoint") / f"{name}.json"
        try:
            _in_memory[key] = json.loads(path.read_bytes())
        except OSError, ValueError:
            _in_memory[key] = simulate()
            with suppress(OSError, InputError):
                path.parent.mkdir(parents=True, exist_ok=True)
                write(path, json.dumps(_in_memory[key]).encode())
    return _in_memory[key]
