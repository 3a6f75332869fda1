"""A monitor for each key, on rows that have times."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from shiftpoint.core.arrays import Floats
from shiftpoint.core.errors import InputError, check_list
from shiftpoint.core.series import as_values
from shiftpoint.online.alarm import Alarm
from shiftpoint.online.clock import PREVIOUS, RING, TIED_VALUE, TIES, strays_in, unread_rows
from shiftpoint.online.detector import Detector
from shiftpoint.online.monitor import Monitor
from shiftpoint.online.storage import Storable, kind_named

MOST_KEYS = 20_000
"""About 1.5 GB of monitors. More keys than this are usually ids, and no series."""

RECALL = 1024
"""Rows whose time is kept, to say when a change began."""

BOUNDS = "window", "max_hypotheses"
"""The settings in which None lets a detector grow."""


@dataclass(frozen=True, kw_only=True)
class KeyedAlarm(Alarm):
    """An alarm with its key, its row in the call, and its times if they are known."""

    key: str
    row: int
    time: float | None
    change_time: float | None


class Streams(Storable):
    """A fresh copy of a detector for each key, which never reads a row twice.

    A row that is older than its key's last is skipped, so a log can be fed again after a restart.
    Rows with equal times are all read, unless they repeat those that came just before the restart.
    So are rows that go on from where the times leapt far ahead, since those were then wrong.

    Attributes
    ----------
    detectors
        By key.
    skipped
        The number of rows skipped as old.
    memo
        JSON data of the caller's, which is saved with the state.

    Examples
    --------
    >>> streams = Streams()
    >>> streams.update_many([5, 7, 6], keys=["a", "b", "a"], times=[10, 10, 9])
    []
    >>> streams.detectors["a"].seen, streams.skipped
    (1, 1)
    """

    def __init__(self, detector: Detector | None = None) -> None:
        if not isinstance(detector, Detector | None):
            raise InputError(f"detector must be a monitor, such as Monitor(); got {detector!r:.60}")
        self.template = (Monitor() if detector is None else detector).fresh()
        if self.template._width is not None:
            raise InputError("a monitor for each key takes one value at a time, and not rows")
        if any(self.template.settings.get(bound, 0) is None for bound in BOUNDS):
            raise InputError(
                "a monitor for each key needs a window, or max_hypotheses, to bound it"
            )
        self.detectors: dict[str, Detector] = {}
        self.skipped = 0
        self.memo: dict[str, Any] = {}
        self._clocks: dict[str, Floats] = {}
        self._cursors: dict[str, Floats] = {}
        self._strays: dict[str, Floats] = {}

    @classmethod
    def continuing(cls, detector: Detector) -> Self:
        """With the detector itself as that of the key ""."""
        streams = cls(detector)
        streams._add("", detector)
        return streams

    @property
    def seen(self) -> int:
        return sum(each.seen for each in self.detectors.values())

    def update(self, x: object, *, key: str = "", time: float | None = None) -> KeyedAlarm | None:
        """Read one row."""
        alarms = self.update_many([x], keys=[key], times=None if time is None else [time])
        return alarms[0] if alarms else None

    def update_many(
        self, xs: object, *, keys: Sequence[str] | None = None, times: object = None
    ) -> list[KeyedAlarm]:
        """Read rows, and return their alarms in order. If any value is refused, none is read.

        `times` are numbers, such as seconds since 1970, and NaN where a row has none.
        """
        values, keys = as_values(xs), None if keys is None else check_list("keys", keys)
        stamps = np.full(len(values), np.nan) if times is None else as_values(times)
        if len(stamps) != len(values) or (keys is not None and len(keys) != len(values)):
            raise InputError("give one key and one time for each value")
        self.template.check(values)
        groups: dict[str, Any] = {"": range(len(values))} if keys is None and len(values) else {}
        for row, key in enumerate(() if keys is None else keys):
            groups.setdefault(str(key), []).append(row)
        if len(self.detectors) + sum(key not in self.detectors for key in groups) > MOST_KEYS:
            raise InputError(f"there are over {MOST_KEYS:,} keys; group by a column with fewer")
        alarms = [
            alarm
            for key, rows in groups.items()
            for alarm in self._read(key, np.array(rows), values, stamps)
        ]
        return sorted(alarms, key=lambda alarm: alarm.row)

    def _add(self, key: str, detector: Detector) -> None:
        self.detectors[key], self._clocks[key] = detector, np.full(RING + RECALL, np.nan)
        self._cursors[key], self._strays[key] = np.array([np.nan, 0, 0]), np.empty(0)

    def _read(self, key: str, rows: Any, values: Floats, stamps: Floats) -> list[KeyedAlarm]:
        if key not in self.detectors:
            self._add(key, self.template.fresh())
        detector, clock = self.detectors[key], self._clocks[key]
        ring, first = clock[RING:], detector.seen
        unread, self._strays[key] = unread_rows(
            clock, first, self._cursors[key], self._strays[key], values[rows], stamps[rows]
        )
        new = rows[unread]
        self.skipped += len(rows) - len(new)
        times = stamps[new]

        def time(index: int) -> float | None:
            found = times[index - first] if index >= first else ring[index % RECALL]
            return None if math.isnan(found) or index < first - RECALL else float(found)

        alarms = [
            KeyedAlarm(
                **asdict(alarm),
                key=key,
                row=int(new[alarm.known_at - first]),
                time=time(alarm.index),
                change_time=time(alarm.change_index),
            )
            for alarm in detector.update_many(values[new])
        ]
        if len(new):
            tied = np.flatnonzero(np.logical_and.accumulate(times[::-1] == times[-1])[::-1])
            if len(tied) == len(times) and times[-1] == ring[(first - 1) % RECALL]:
                clock[TIES] += len(tied)
            elif len(tied):
                clock[TIES], clock[TIED_VALUE] = len(tied), values[new[tied[0]]]
            ring[np.arange(first, detector.seen)[-RECALL:] % RECALL] = times[-RECALL:]
        return alarms

    def _state(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        settings, blank = self.template._state()
        states = [each._state()[1] for each in self.detectors.values()]
        previous = {key: cursor.item(PREVIOUS) for key, cursor in self._cursors.items()}
        header = {
            "kind": type(self.template).__name__,
            "settings": settings,
            "keys": list(self.detectors),
            "skipped": self.skipped,
            "memo": self.memo,
            "previous": {key: time for key, time in previous.items() if not math.isnan(time)},
            "strays": {key: times.tolist() for key, times in self._strays.items() if len(times)},
        }
        arrays = {name: np.array([state[name] for state in states]) for name in blank}
        return header, {**arrays, "clocks": np.array(list(self._clocks.values()))}

    @classmethod
    def _from_state(cls, header: Mapping[str, Any], arrays: dict[str, Floats]) -> Self:
        kind, settings = kind_named(header["kind"]), header["settings"]
        streams, clocks = cls(kind(**settings)), arrays.pop("clocks")
        streams.skipped, streams.memo = int(header["skipped"]), dict(header["memo"])
        if np.isinf(clocks[..., RING:]).any():
            raise ValueError("a time is infinite")
        for number, key in enumerate(map(str, header["keys"])):
            own = {name: stack[number] for name, stack in arrays.items()}
            streams.detectors[key] = detector = kind._from_state(settings, own)
            streams._clocks[key] = clock = clocks[number].reshape(RING + RECALL)
            # After a restart even the first row may be an old one.
            last = clock[RING + (detector.seen - 1) % RECALL]
            previous = float(header["previous"].get(key, last))
            streams._cursors[key] = np.array([previous, clock[TIES], 0])
            streams._strays[key] = (
                strays_in(clock[RING:], detector.seen)
                if header["strays"] is None
                else np.unique(np.array(header["strays"].get(key, ()), np.float64))
            )
        return streams
