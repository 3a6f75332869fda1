"""The names of files as users type them."""

import os
from pathlib import Path


def as_path(name: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. `Path.expanduser` would fail on a file named ~draft.csv."""
    return Path(os.path.expanduser(name))  # noqa: PTH111
