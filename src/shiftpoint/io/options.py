"""What a user can say about a file, in place of the reader's guesses."""

from collections.abc import Sequence
from typing import Literal, TypedDict

type Layout = Literal["long", "wide"]


class ReadOptions(TypedDict, total=False):
    """The keywords of `read`, which documents them. None leaves the choice to the reader."""

    time: str | Sequence[str] | None
    by: str | Sequence[str] | None
    value: str | Sequence[str] | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    date_format: str | None
    header: int | None
    sheet: str | None
    layout: Layout | None
