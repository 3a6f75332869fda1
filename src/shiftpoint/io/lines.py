"""Lines from a file or a pipe, as soon as they arrive."""

import codecs
import io
import os
import queue
import threading
from collections.abc import Iterator

from shiftpoint.core.errors import InputError
from shiftpoint.io.paths import as_path

CHUNK = 2**18
"""Bytes read at once, at the most. A pipe gives what it has."""

LONGEST_LINE = 2**20
"""Characters. The rest of a longer line is dropped, so that memory stays bounded."""

PATIENCE = 0.1
"""Seconds of silence after which the caller gets a turn."""

AHEAD = 1
"""Chunks that may wait to be parsed."""


def batches(path: str, encoding: str | None, stop: threading.Event) -> Iterator[list[str]]:
    """The whole lines that have come so far, or now and then none.

    Once `stop` is set, it ends with those that were already taken from the source.
    """
    try:
        "".encode(encoding or "utf-8")  # unlike the next line, it refuses codecs such as hex
        characters = codecs.getincrementaldecoder(encoding or "utf-8-sig")(errors="replace")
    except LookupError:
        raise InputError(f"there is no encoding {encoding!r}; try utf-16 or cp1252") from None
    decoder = io.IncrementalNewlineDecoder(characters, translate=True)
    chunks: queue.Queue[bytes | Exception] = queue.Queue(AHEAD)
    threading.Thread(target=_pump, args=(path, chunks, stop), daemon=True).start()
    partial, opening = "", True
    while True:
        try:
            chunk = chunks.get(timeout=PATIENCE)
        except queue.Empty:
            if stop.is_set():
                return
            yield []
            continue
        if isinstance(chunk, Exception):
            cause = getattr(chunk, "strerror", chunk)
            raise InputError(f"cannot read {path}: {cause}; check the path")
        try:
            content = partial + decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            raise InputError(f"cannot read {path}: {error}; check --encoding") from None
        if opening and ("\0" in content[:80] or content.startswith("PAR1")):
            raise InputError(
                f"{path} is not {encoding or 'UTF-8'} text; give --encoding, or export it as CSV"
            )
        *lines, partial = content.split("\n")
        partial, opening = partial[:LONGEST_LINE], False
        yield [*lines, partial] if partial and not chunk else lines
        if not chunk:
            return


def _pump(path: str, chunks: queue.Queue[bytes | Exception], stop: threading.Event) -> None:
    """A thread reads, because waiting on a pipe with a time limit is not portable."""
    try:
        with os.fdopen(os.dup(0), "rb", 0) if path == "-" else as_path(path).open("rb", 0) as file:
            while chunk := file.read(CHUNK):
                chunks.put(chunk)
                if stop.is_set():
                    return
        chunks.put(b"")
    except Exception as error:  # else the reader would wait for ever
        chunks.put(error)
