"""The loop of `watch`: read, update, save, and only then tell."""

import json
import sys
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from shiftpoint.cli import process
from shiftpoint.cli.monitors import Choice
from shiftpoint.cli.options import Format
from shiftpoint.cli.process import emit, say
from shiftpoint.core import text
from shiftpoint.core.errors import InputError
from shiftpoint.core.jit import when_compiling
from shiftpoint.io.lines import batches
from shiftpoint.io.options import ReadOptions
from shiftpoint.io.paths import as_path
from shiftpoint.io.records import Parser, Records
from shiftpoint.io.writing import check_target, csv_text, remove_leftovers
from shiftpoint.online.storage import exclusive, load
from shiftpoint.online.streams import KeyedAlarm, Streams
lazy from shiftpoint.report.markdown import literal

ALL_REPORTED, THEN_EVERY = 100, 1000
"""Of the malformed lines. A broken source must not flood the log."""

WARM_UP = 100
"""Values that make a monitor compile all its kernels."""


def run_watch(
    file: str,
    options: ReadOptions,
    choice: Choice,
    state: Path | None,
    interval: float,
    form: Format,
) -> None:
    state = state and as_path(state)
    if state:
        check_target(state, keep=[Path(file)])
    with exclusive(state) if state else nullcontext():
        if state:
            remove_leftovers(state)
        with when_compiling(process.announce_compiling):
            streams = (
                _resume(state, choice) if state and state.exists() else Streams(choice.detector())
            )
            Streams(streams.template).update_many(np.ones(WARM_UP))
        watcher = _Watcher(streams, options, state, form)
        process.WAIT_FOR_COMMAND.set()
        saved_at = time.monotonic()
        try:
            for lines in batches(file, options.get("encoding"), process.STOPPING):
                if not watcher.take(lines):
                    break
                if time.monotonic() > saved_at + interval:
                    watcher.save()
                    saved_at = time.monotonic()
            watcher.take([], ended=True)
        finally:
            watcher.save()
        watcher.conclude()


def _resume(state: Path, choice: Choice) -> Streams:
    saved = load(state)
    streams = saved if isinstance(saved, Streams) else Streams.continuing(saved)
    choice.check_resumes(streams.template, state)
    monitors = text.count(len(streams.detectors), "monitor")
    say(f"resumed {monitors} after {streams.seen:,} values")
    for sentence in streams.memo.pop("unconfirmed", ()):
        say(f"saved just before the stop, and perhaps not printed: {sentence}")
    return streams


class _Watcher:
    def __init__(
        self, streams: Streams, options: ReadOptions, state: Path | None, form: Format
    ) -> None:
        self._streams, self._state, self._form = streams, state, form
        self._parser = Parser(
            options, say, self._reject, cyclic=bool(streams.template.settings.get("period"))
        )
        self._counts: Counter[str] = Counter()
        self._unsaved, self._skipped_before = False, streams.skipped
        self._resumed = [] if options.get("by") else list(streams.detectors)

    def take(self, lines: list[str], *, ended: bool = False) -> bool:
        """Read lines and print their alarms. It tells whether anyone still reads those."""
        records, skipped = self._parser.parse(lines, ended=ended), self._streams.skipped
        if self._resumed and records.keys:
            self._check_keys(records.keys)
        values = np.array(records.values)
        refused, needed = self._streams.template.rejects(values)
        kept = np.flatnonzero(np.broadcast_to(np.logical_not(refused), values.shape))
        for row in np.flatnonzero(refused):
            self._reject(records.lines[row], f"the value is {values[row]:g}, and {needed}")
        keys = records.keys if len(kept) == len(values) else [records.keys[row] for row in kept]
        alarms = self._streams.update_many(
            values[kept], keys=keys, times=np.array(records.times)[kept]
        )
        self._unsaved |= len(kept) > 0
        self._counts["missing value"] += int(np.isnan(values).sum())
        if self._streams.skipped > skipped == self._skipped_before:
            say(
                "note: skipping rows that are no newer than those already read; "
                "--time none reads them all"
            )
        if not alarms:
            return True
        found = [self._fields(alarm, records, kept[alarm.row]) for alarm in alarms]
        sentences = list(map(_sentence, alarms, found, strict=False))
        output = self._formatted(found, sentences)
        self._counts["alarm"] += len(alarms)
        # Saved first, an alarm never comes twice. The memo holds it until it is surely printed.
        self._streams.memo["unconfirmed"] = sentences
        try:
            self.save()
        finally:
            heard = emit(sys.stdout, output)
        if heard:
            del self._streams.memo["unconfirmed"]
            self._unsaved = True
        return heard

    def save(self) -> None:
        if self._state and self._unsaved:
            self._streams.save(self._state)
        self._unsaved = False

    def conclude(self) -> None:
        if not (self._parser.has_data or process.STOPPING.is_set() or self._streams.seen):
            raise InputError("the input is empty, or holds no number; check where it comes from")
        self._counts["old row"] = self._streams.skipped - self._skipped_before
        parts = [text.count(count, noun) for noun, count in self._counts.items() if count]
        say(f"read {text.count(self._parser.lines_read, 'line')}: {', '.join(parts) or 'no alarm'}")

    def _check_keys(self, keys: list[str]) -> None:
        """Other columns than before the restart would leave the saved monitors idle, unnoticed."""
        if set(self._resumed).isdisjoint(keys):
            say(
                "note: the state was saved for other columns or groups, so these start afresh; "
                "give the same --value and --by to resume it"
            )
        self._resumed = []

    def _reject(self, line: int, fault: str) -> None:
        self._counts["malformed line"] += 1
        count = self._counts["malformed line"]
        if count <= ALL_REPORTED or count % THEN_EVERY == 0:
            say(f"skipped line {line}: {fault}" + f" ({count:,} so far)" * (count >= ALL_REPORTED))

    def _fields(self, alarm: KeyedAlarm, records: Records, row: int) -> dict[str, Any]:
        stamp, written = records.stamps[row], self._parser.clock.written_like
        fields = {
            name: value
            for name, value in alarm.to_dict().items()
            if name not in ("key", "row", "known_at", "from_zero")
        }
        return {
            "series": alarm.key,
            **fields,
            "time": written(alarm.time, stamp)
            if alarm.time is not None
            else stamp and str(stamp).strip(),
            "change_time": None if alarm.change_time is None else written(alarm.change_time, stamp),
            "line": records.lines[row],
        }

    def _formatted(self, found: list[dict[str, Any]], sentences: list[str]) -> str:
        if self._form == Format.JSON:
            return "".join(f"{json.dumps(fields)}\n" for fields in found)
        if self._form == Format.TABLE:
            return "".join(f"{sentence}\n" for sentence in sentences)
        if self._form == Format.MARKDOWN:
            return "".join(f"- {literal(sentence)}\n" for sentence in sentences)
        table = csv_text({name: [fields[name] for fields in found] for name in found[0]})
        return table.partition("\n")[2] if self._counts["alarm"] else table


def _sentence(alarm: KeyedAlarm, fields: dict[str, Any]) -> str:
    began, raised = (
        f"at index {index}" if when is None else f"at {when}"
        for index, when in (
            (alarm.change_index, fields["change_time"]),
            (alarm.index, fields["time"]),
        )
    )
    return text.printable(f"{alarm.key}: " * bool(alarm.key) + alarm.sentence(began, raised))
