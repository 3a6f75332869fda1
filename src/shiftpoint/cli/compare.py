"""`shiftpoint compare`: which series changed together, and which most."""

from enum import StrEnum
from functools import partial
from typing import Annotated, Any

import shiftpoint
from shiftpoint.cli import options
from shiftpoint.cli.options import Output, Reading, Source, Workers, choice, option
from shiftpoint.cli.process import say
lazy from shiftpoint.cli.analysis import analyse, read_series


class Finder(StrEnum):
    WAVES = "waves"
    DETECT = "detect"


class Linkage(StrEnum):
    COMPLETE = "complete"
    AVERAGE = "average"
    SINGLE = "single"


def compare(
    source: Source,
    *,
    cumulative: options.Cumulative = False,
    method: Annotated[
        Finder | None, choice(Finder, "What to compare; by default waves if --cumulative.")
    ] = None,
    groups: Annotated[int | None, option("N", "The number of groups.", min=1)] = None,
    linkage: Annotated[Linkage, choice(Linkage, "How groups are joined.")] = Linkage.COMPLETE,
    output: Output,
    workers: Workers,
    reading: Reading,
) -> None:
    """Group the series by when they changed, and rank them by how much. --plot draws the tree."""
    parts = read_series(source, reading, output)
    finder: Any
    if method == Finder.WAVES or (method is None and cumulative):
        say("comparing the onsets of waves; --method detect compares changes")
        finder = partial(shiftpoint.waves, cumulative=cumulative)
    else:
        say("comparing changes; --method waves compares the onsets of waves in counts")
        finder = partial(shiftpoint.detect, differences=cumulative)
    settings: dict[str, Any] = {"linkage": linkage.value, "n_groups": groups}
    analyse(parts, finder, workers, output, partial(shiftpoint.panel.tree, **settings))
