"""The options that make a command fail on a regression."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import shiftpoint
from shiftpoint.cli.options import option
from shiftpoint.core.errors import InputError
lazy from shiftpoint.panel.rules import parse_direction, parse_least


@dataclass(frozen=True)
class Gating:
    """Named as the keywords of `gate`."""

    fail_on: Annotated[
        list[str] | None,
        option("[SERIES=]rise|fall|any|none", "Exit with 1 on a change this way; repeatable."),
    ] = None
    min_effect: Annotated[
        list[str] | None,
        option("[SERIES=]SIZE", "The least change that fails, such as 0.5 or 5%; repeatable."),
    ] = None
    since: Annotated[
        str | None, option("TIME|COMMIT|last:N", "Fail only on changes from there on.")
    ] = None

    def judge(self) -> Callable[[Any], Any] | None:
        """The gate with its options, which are checked as far as they can be without the data."""
        if not self.fail_on:
            if self.min_effect or self.since is not None:
                raise InputError("--min-effect and --since belong to the gate; add --fail-on")
            return None
        return partial(
            shiftpoint.gate,
            fail_on=_by_pattern(self.fail_on, parse_direction),
            min_effect=_by_pattern(self.min_effect or [], parse_least) or 0,
            since=self.since,
        )


def _by_pattern(settings: list[str], check: Callable[[object], object]) -> dict[str, str]:
    rules: dict[str, str] = {}
    for setting in settings:
        pattern, _, rule = setting.rpartition("=")
        check(rule)
        if rules.setdefault(pattern or "*", rule) != rule:
            raise InputError(
                f"{pattern or 'every series'} got both {rules[pattern or '*']} and {rule}; "
                "give one, or name a series as in latency=rise"
            )
    return rules
