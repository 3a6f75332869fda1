"""Results to text, and text or pictures to files that are never left half written."""

import csv
import io
import json
import os
import re
import shutil
import stat
import threading
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from shiftpoint.core.errors import InputError
from shiftpoint.core.result import plain
from shiftpoint.core.text import printable

REPLACING = threading.Lock()
"""Held while a temporary file exists. Take it before ending the process abruptly."""

_FORMULA_STARTS = ("=", "+", "-", "@")


def json_text(data: Mapping[str, Any]) -> str:
    return json.dumps(data, indent=2, allow_nan=False) + "\n"


def csv_text(table: Mapping[str, Sequence[Any]]) -> str:
    """Named columns as CSV, in which no text is a formula to a spreadsheet."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(map(_cell, table))
    writer.writerows(zip(*(map(_cell, column) for column in table.values()), strict=True))
    return buffer.getvalue()


def check_target(path: Path, *, keep: Sequence[Path] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the files to `keep`."""
    with _writing(path):
        if not _is_stream(path):
            _check_file(path, keep)


def _check_file(path: Path, keep: Sequence[Path]) -> None:
    target = path.resolve()
    for other in keep:
        if other.resolve() == target or (other.exists() and path.exists() and path.samefile(other)):
            raise InputError(f"writing {path} would overwrite {other}; choose another name")
    if target.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file in it")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}; create it first")
    if not all(os.access(each, os.W_OK) for each in (target, target.parent) if each.exists()):
        raise InputError(f"cannot write {path}: permission denied; choose another place")
    with suppress(FileNotFoundError):
        target.stat()  # `exists` hides that the system refuses a name


def write(path: Path, data: bytes) -> None:
    """Replace a file whole or not at all, keeping its permissions and any link to it."""
    with _writing(path):
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
        else:
            _replace(path.resolve(), data)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        pass  # the reader has seen enough
    except (OSError, RuntimeError) as error:  # the latter for a loop of links
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot write {path}: {reason}; choose another place") from None


def remove_leftovers(path: Path) -> None:
    """Delete what a killed process left of writing `path`, which no one may be writing now."""
    target = path.resolve()
    for leftover in target.parent.glob(_temporary_name(target, "*")):
        leftover.unlink(missing_ok=True)


def _temporary_name(target: Path, unique: str) -> str:
    return f".shiftpoint-{zlib.crc32(os.fsencode(target.name)):08x}-{unique}.tmp"


def _is_stream(path: Path) -> bool:
    """Whether the path is a device, a pipe or an open descriptor, which must not be replaced."""
    if re.fullmatch(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+", path.as_posix()):
        return True
    return path.exists() and stat.S_IFMT(path.stat().st_mode) not in (stat.S_IFREG, stat.S_IFDIR)


def _replace(target: Path, data: bytes) -> None:
    temporary = target.with_name(_temporary_name(target, os.urandom(8).hex()))
    with REPLACING:
        try:
            with temporary.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, temporary)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def _cell(value: object) -> object:
    cell = plain(value)
    if not isinstance(cell, str):
        return cell
    return "'" * cell.lstrip().startswith(_FORMULA_STARTS) + printable(cell)
