"""The part that each column of a long table or a hubverse file plays."""

import re
from dataclasses import dataclass

import numpy as np
lazy import narwhals as nw

from shiftpoint.core.columns import Names, content, find_roles, named, time_columns, time_word
from shiftpoint.core.errors import InputError
from shiftpoint.core.native import codes
from shiftpoint.core.text import count, listing
from shiftpoint.core.times import as_date
lazy from shiftpoint.core.columns import Frame

HUB_CURVE = ("model_id", "output_type_id", "run_grouping", "stochastic_run")
"""Together these name a curve. Hubs fill in either the second or the last two."""

HUB_TIME = ("target_end_date", "horizon")
"""Dates come first, since those are what observations carry."""

_CURVE_NAME = re.compile(
    r"(?i)(curve|sim|simulation|run|sample|trajectory|traj|rep|replicate|replication|member|draw"
    r"|path|realization|realisation|iteration|iter|seed|id)[\W_]*(id|no|nr|num|number|index)?\W*"
)
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_VARIABLE_NAME = re.compile(r"(?i)variable|compartment")


@dataclass(frozen=True)
class Layout:
    """The names of the columns in each part. With no `curve`, each of `values` is a curve."""

    curve: list[str]
    time: list[str]
    variable: list[str]
    values: list[str]
    by: list[str]
    is_hub: bool = False

    def __str__(self) -> str:
        parts = {"curves": self.curve or self.values, "time": self.time, "groups": self.by}
        parts |= {"variables": self.variable, "values": self.values if self.curve else []}
        return "; ".join(f"{part}: {listing(names)}" for part, names in parts.items() if names)


def find_layout(
    frame: Frame, *, curve: Names, time: Names, variable: Names, value: Names, by: Names
) -> tuple[Frame, Layout, list[str]]:
    """The rows that hold curves, the part of each column, and notes. None is left to be found."""
    if not len(frame):
        raise InputError("the table is empty; give at least one row")
    lower = {name: name.casefold().replace(" ", "_") for name in frame.columns}
    if is_hub := "output_type" in lower.values():
        frame = frame.rename(lower) if len({*lower.values()}) == len(lower) else frame
    if time is None and value is None and (long := _lengthened(frame)) is not None:
        frame, (time, value) = long, long.columns[-2:]
    ids, clock, axis, values, groups = (
        named(frame.columns, option) for option in (curve, time, variable, value, by)
    )
    given = ids + clock + axis + values + groups
    if twice := [name for name in given if given.count(name) > 1]:
        raise InputError(f"the column {twice[0]!r} is given two parts; choose one")
    free = [name for name in frame.columns if name not in given]
    notes: list[str] = []
    if is_hub:
        frame = _samples(frame, notes)
        ids = ids or [name for name in HUB_CURVE if name in free]
        clock = clock or [name for name in HUB_TIME if name in free and frame[name].count()][:1]
        values = values or named(frame.columns, "value")
    if variable is None:
        axis = [name for name in free if _VARIABLE_NAME.fullmatch(name)][:1]
    if curve is None and not is_hub:
        repeating = (name for name in free if frame[name].n_unique() < len(frame))
        ids = [name for name in repeating if is_curve_name(name)][:1]
    if time is None:
        clock = clock or find_time(frame, ids + axis + values + groups)
    if not clock and (time is None or is_hub):
        raise InputError(
            f"found no time among {listing(frame.columns)}; name it with --time (times= in "
            "Python), give --time none if the rows are in order, or --layout wide if each row is "
            "a curve under a header of times"
        )
    if curve is None and not ids and clock:
        ids = _telling_apart(frame, clock + axis + groups, values)
    if not values:
        values = find_roles(frame, time=[], by=ids + axis + groups + clock).values
    if axis and (len(values) > 1 or not ids):
        raise InputError(
            f"{listing(axis)} names the variables, which needs a column of curve ids and one of "
            "values; name them with --curve and --value (curve= and value= in Python)"
        )
    return frame, Layout(ids, clock, axis, values, groups, is_hub), notes


def is_curve_name(name: str) -> bool:
    return bool(_CURVE_NAME.fullmatch(name))


def find_time(frame: Frame, taken: list[str]) -> list[str]:
    """As for a series, but short or shuffled curves do not cast doubt on a name such as "t"."""
    by_name = [name for name in frame.columns if name not in taken and time_word(name)]
    return time_columns(frame, taken, has_value=True) or by_name[:1]


def _lengthened(frame: Frame) -> Frame | None:
    """The long form of a table with a row for each curve, under a header of dates or numbers."""
    heads = [name for name in frame.columns if as_date(name) or _NUMBER.fullmatch(name)]
    labels = frame.drop(heads).columns if len(heads) < len(frame.columns) else []
    # Beside a column of times, the numbers in the header are those of the curves.
    clocks = [name for name in labels if content(frame[name]) != "text" and not is_curve_name(name)]
    if len(heads) <= len(labels) or (clocks and find_time(frame.select(clocks), [])):
        return None
    if not all(content(frame[name]) == "numbers" for name in heads):
        raise InputError("a table with times across its header needs numbers under each of them")
    curve, time, value = (name + "'" * (name in labels) for name in ("curve", "time", "value"))
    if not any(map(is_curve_name, labels)):
        frame, labels = frame.with_row_index(curve), [curve, *labels]
    wide = frame.with_columns(nw.col(heads).cast(nw.Float64))
    long = wide.unpivot(heads, index=labels, variable_name=time, value_name=value)
    return long if any(map(as_date, heads)) else long.with_columns(nw.col(time).cast(nw.Float64))


def _samples(frame: Frame, notes: list[str]) -> Frame:
    kinds = frame["output_type"].cast(nw.String).fill_null("").str.to_lowercase()
    samples = frame.filter(kinds == "sample")
    if not len(samples):
        raise InputError(
            f"the file holds only the output types {listing(kinds.unique(maintain_order=True))}, "
            "which are not curves; a band needs rows whose output_type is sample"
        )
    if len(samples) < len(frame):
        notes.append(f"left out {count(len(frame) - len(samples), 'row')} of other output types")
    return samples


def _telling_apart(frame: Frame, place: list[str], values: list[str]) -> list[str]:
    """Where times repeat, the column of labels or whole numbers that makes each row unique."""
    if (most := np.bincount(codes(frame, place)).max()) == 1:
        return []
    others = [name for name in frame.columns if name not in place + values]
    labels = [
        name for name in others if content(frame[name]) == "text" or frame[name].dtype.is_integer()
    ]
    # A count may tell the rows apart too, but an id needs no more values than a time has rows.
    for name in labels:
        if frame[name].n_unique() == most and codes(frame, [*place, name]).max() + 1 == len(frame):
            return [name]
    raise InputError(
        f"times repeat, and no one column of {listing(others)} tells the curves apart; "
        "name the columns that do with --curve (curve= in Python)"
    )
