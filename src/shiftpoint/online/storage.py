"""Saved state: a zip of NumPy arrays with a JSON header. Nothing in it is code."""

import importlib
import io
import json
import zipfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
lazy from filelock import FileLock, Timeout

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_list, check_path, check_texts
from shiftpoint.io.paths import as_path
from shiftpoint.io.writing import check_target, write

FORMAT, FORMAT_VERSION = "shiftpoint state", 2
"""The version rises with any change to a class's arrays or header, and older ones are migrated."""

KINDS = {
    **dict.fromkeys(("Monitor", "ChangePointModel", "Streams", "Focus"), "shiftpoint.online"),
    **dict.fromkeys(("Cusum", "Ewma", "ShiryaevRoberts", "Shiryaev"), "shiftpoint.online"),
    "Bocpd": "shiftpoint.bayes",
    "BandMonitor": "shiftpoint.bands",
    **dict.fromkeys(("StatePredictor", "StateMonitor", "TippingMonitor"), "shiftpoint.topology"),
}
"""The package of each class that can be saved. A file can name no other."""

MOST_BYTES = 2**32
"""Unpacked. Ten thousand monitors take a tenth of this."""

type Location = str | PathLike[str]

_held: set[Path] = set()


class Storable(ABC):
    """Something that `save` writes and `load` restores. Pickling uses the same plain data."""

    _file: tuple[Path | None, tuple[int, int] | None] = None, None

    @abstractmethod
    def _state(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        """JSON data, and named arrays."""

    @classmethod
    @abstractmethod
    def _from_state(cls, header: Mapping[str, Any], arrays: dict[str, Floats]) -> Self:
        """The reverse. It raises ValueError, KeyError or TypeError for what is not sound."""

    @property
    def _model(self) -> Any:
        """The user's own classifier, if this holds one."""
        return None

    def _adopt(self, model: Any, trusted: Sequence[str]) -> None:
        """Take what the caller of `load` supplied."""
        if model is not None:
            raise InputError(f"this {type(self).__name__} holds no classifier; leave model= out")

    def save(self, path: Location) -> None:
        """Replace the file whole or not at all. `shiftpoint.load` restores it.

        It is an error if another process holds the file, or has replaced it since this object
        loaded or saved it.
        """
        target = as_path(check_path("path", path))
        check_target(target)
        content = _encode(self)
        with exclusive(target):
            used, stamp = self._file
            if used == target.resolve() and _stamp(target) not in (stamp, None):
                raise InputError(
                    f"{path} was replaced by another monitor since this one used it; "
                    "load it again, or save under another name"
                )
            write(target, content)
            self._file = target.resolve(), _stamp(target)

    def __reduce__(self) -> tuple[Any, ...]:
        return _decode, (_encode(self), "the pickle", self._model)


def load(path: Location, *, model: Any = None, trusted: Sequence[str] = ()) -> Any:
    """Restore a saved monitor or predictor, which goes on as if it had never stopped.

    Parameters
    ----------
    model
        For one that holds a classifier of your own: that classifier, fitted, or its predictor.
    trusted
        For a predictor saved with such a classifier: the further types that skops may build.

    Raises
    ------
    InputError
        If the file is absent, damaged or from a newer version. It is left as it is.

    Examples
    --------
    >>> import tempfile, shiftpoint
    >>> monitor = shiftpoint.Monitor()
    >>> monitor.update_many([3, 1, 4])
    []
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     monitor.save(f"{folder}/monitor.state")
    ...     load(f"{folder}/monitor.state").seen
    3
    """
    source, trusted = as_path(check_path("path", path)), check_list("trusted", trusted)
    for name in trusted:
        check_texts(trusted=name)
    try:
        stamp = _stamp(source)
        if source.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is too large to be a saved state; check the path")
        content = source.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    restored = _decode(content, str(path), model, trusted)
    restored._file = source.resolve(), stamp
    return restored


def are_counts(*arrays: Any) -> bool:
    """Whether saved numbers are all whole, from 0 up to what a float counts exactly."""
    return all(((each >= 0) & (each < 2**53) & (each == np.floor(each))).all() for each in arrays)


def kind_named(name: str) -> Any:
    return getattr(importlib.import_module(KINDS[name]), name)


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Keep other processes from saving to `path`. The system frees the lock of one that dies."""
    target = path.resolve()
    if target in _held:
        yield
        return
    guard = target.with_name(f".{target.name}.lock")
    try:
        lock = FileLock(guard, blocking=False, thread_local=False).acquire()
    except Timeout:
        raise InputError(
            f"another process is using {path}; stop it, or give this one a state of its own"
        ) from None
    except OSError as error:
        raise InputError(f"cannot lock {path}: {error.strerror}; choose another place") from None
    with lock:
        _held.add(target)
        try:
            yield
        finally:
            _held.discard(target)
            with suppress(OSError):
                guard.unlink()


def _stamp(path: Path) -> tuple[int, int] | None:
    """What tells one version of a file from the next, since each is a new file."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns
    return None


def _encode(stored: Storable) -> bytes:
    content, arrays = stored._state()
    kind = next(each.__name__ for each in type(stored).__mro__ if each.__name__ in KINDS)
    header = {"format": FORMAT, "version": FORMAT_VERSION, "kind": kind, "content": content}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("header.json", json.dumps(header))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)
    return buffer.getvalue()


def _decode(content: bytes, name: str, model: Any = None, trusted: Sequence[str] = ()) -> Any:
    restored = _unpack(content, name)
    restored._adopt(model, trusted)
    return restored


def _migrated(header: dict[str, Any]) -> dict[str, Any]:
    """The header's content as the current version has it."""
    unknown: dict[str, Any] = {"previous": {}, "strays": None}
    lacks_strays = header["version"] == 1 and header["kind"] == "Streams"
    return {**header["content"], **(unknown if lacks_strays else {})}


def _unpack(content: bytes, name: str) -> Any:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if (
                sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES
                or archive.testzip()
            ):
                raise ValueError("a checksum is wrong")
            header = json.loads(archive.read("header.json"))
            newer = header["format"] == FORMAT and header["version"] > FORMAT_VERSION
            if not newer:
                arrays = {
                    entry.removesuffix(".npy"): np.array(
                        np.load(archive.open(entry), allow_pickle=False), np.float64, order="C"
                    )
                    for entry in archive.namelist()
                    if entry.endswith(".npy")
                }
                return kind_named(header["kind"])._from_state(_migrated(header), arrays)
    except MemoryError:
        raise
    except Exception:  # damage shows as any of a dozen errors, from zip to JSON to the arrays
        raise InputError(
            f"{name} is damaged, or is not a saved state, and was left as it is; "
            "restore a copy, or move it away to start afresh"
        ) from None
    raise InputError(
        f"{name} has the format version {header['version']}, from a newer shiftpoint than this "
        f"one, which reads up to {FORMAT_VERSION}; upgrade. It was left as it is"
    )
