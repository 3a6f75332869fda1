"""Rates in plain words."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from shiftpoint.core import text
from shiftpoint.core.change import Change
from shiftpoint.events.rates import Forecast, Stretch, ratio_interval
from shiftpoint.events.timeline import Events

DAYS = {"a second": 1 / 86_400, "a minute": 1 / 1440, "an hour": 1 / 24, "a day": 1, "a week": 7}
YEAR = 365.25

SMALLEST_PVALUE = 0.001
"""The tail of the test was simulated no further."""


class Scale(NamedTuple):
    """The length of time that rates are told in, in the unit of the clock."""

    words: str
    length: float = 1.0


def scale(events: Events) -> Scale:
    """For dates, the shortest usual length of time that holds an event on average."""
    if events.axis.sampled or not events.marks.are_dates:
        return Scale(f"a {events.axis.unit}" if events.axis.unit else "per unit of time")
    shortest = max(events.length / max(len(events), 1), events.resolution)
    fitting = (Scale(words, days) for words, days in DAYS.items() if days >= shortest)
    return next(fitting, Scale("a year", YEAR))


def pvalue(value: float) -> str:
    return text.pvalue(value, smallest=SMALLEST_PVALUE)


def headline(change: Change, when: str, scale: Scale, *, alarm: bool) -> str:
    """Such as "fell in 1890 from about 3.2 to 0.91 a year (-72%)"."""
    percent = "" if change.ratio is None or math.isnan(change.ratio) else text.percent(change.ratio)
    before, after = (
        text.number(scale.length * rate, beside=scale.length * change.difference)
        for rate in (change.before, change.after)
    )
    if math.isnan(change.after):
        return f"alarm of a {change.direction} {when}, after about {before} {scale.words}"
    rates = f"from about {before} to {after} {scale.words}{percent and f' ({percent})'}"
    if alarm:
        return f"alarm of a {change.direction} {when}; the rate went {rates}"
    return f"{'rose' if change.direction == 'rise' else 'fell'} {when} {rates}"


def certainty(change: Change, before: Stretch, after: Stretch, span: Sequence[str]) -> str:
    """Such as "p < 0.001; 95% intervals: place 1886.8 to 1899.6, ratio 0.21 to 0.39"."""
    chance = pvalue(change.pvalue or 0.0)
    if not span:
        return f"{chance}, adjusted for false discoveries"
    ratios = ratio_interval(before, after)
    low, high = (text.number(end, beside=min(end, ratios[1] - ratios[0])) for end in ratios)
    ratio = f"over {low}" if math.isinf(ratios[1]) else f"{low} to {high}"
    return f"{chance}; 95% intervals: place {' to '.join(span)}, ratio {ratio}"


def steady(stretch: Stretch, scale: Scale) -> str:
    low, high = (scale.length * end for end in stretch.rate_interval())
    rate, least, most = (
        text.number(each, beside=high - low) for each in (scale.length * stretch.rate, low, high)
    )
    return f"about {rate} {scale.words} (95% interval {least} to {most})"


def clustering(dispersion: float, poisson_changes: int | None, changes: int) -> str:
    words = f"dispersion: {text.number(dispersion, beside=dispersion)} (independent events have 1)"
    if poisson_changes is None or poisson_changes == changes:
        return words
    return f"{words}; taken as independent, they show {text.count(poisson_changes, 'change')}"


def outlook(forecast: Forecast, events: Events) -> str:
    unit = f" {events.axis.unit}{'s' * (forecast.horizon != 1)}" if events.axis.unit else ""
    low, high = math.floor(forecast.interval[0]), math.ceil(forecast.interval[1])
    return (
        f"forecast for the next {forecast.horizon:g}{unit}: {text.number(forecast.estimate)} "
        f"events (95% interval {low:,} to {high:,}); "
        f"from the whole history, {text.number(forecast.whole_history)}"
    )
