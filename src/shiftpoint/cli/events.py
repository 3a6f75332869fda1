"""`shiftpoint events`: changes in the rate of events, or of a series' exceedances."""

from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Any

import shiftpoint
from shiftpoint.cli import options
from shiftpoint.cli.options import Output, Reading, Source, Workers, choice, option
from shiftpoint.core.errors import InputError, check_positive, check_probability
lazy from shiftpoint.cli.analysis import analyse, read_events, read_series


class Method(StrEnum):
    LIKELIHOOD = "likelihood"
    SEQUENTIAL = "sequential"


class Statistic(StrEnum):
    R = "R"
    L = "L"
    Z = "Z"
    Z_B = "Z_B"


def events(
    source: Source,
    *,
    start: Annotated[str | None, option("TIME", "Since when events were recorded.")] = None,
    end: Annotated[str | None, option("TIME", "Until when; by default the last one.")] = None,
    above: Annotated[
        str | None, option("VALUE|P%|median", "Take a series' values above this as the events.")
    ] = None,
    between: Annotated[
        tuple[str, str] | None,
        option("LOW HIGH", "Or its values inside this band, such as 25% 75%."),
    ] = None,
    cumulative: options.Cumulative = False,
    forecast: Annotated[
        float | None, option("LENGTH", "Forecast the count for so many days, steps or units.")
    ] = None,
    method: Annotated[
        Method, choice(Method, "Sequential assumes Poisson events; likelihood does not.")
    ] = Method.LIKELIHOOD,
    alpha: options.Alpha = 0.05,
    dispersion: Annotated[
        float | None, option("RATIO", "A count's variance over its mean, if known; 1 is Poisson.")
    ] = None,
    statistic: Annotated[Statistic, choice(Statistic, "For --method sequential.")] = Statistic.R,
    output: Output,
    workers: Workers,
    reading: Reading,
) -> None:
    """Find changes in the rate of events. Each row is one event, unless --above or --between."""
    settings: dict[str, Any] = {
        "start": _time(start),
        "end": _time(end),
        "method": method.value,
        "alpha": check_probability("--alpha", alpha),
        "dispersion": None if dispersion is None else check_positive("--dispersion", dispersion),
        "statistic": statistic.value,
        "horizon": None if forecast is None else check_positive("--forecast", forecast),
    }
    first = None
    if rule := _rule(above, between):
        parts = read_series(source, reading, output)
    elif cumulative:
        raise InputError("--cumulative is for a series of totals, which needs --above or --between")
    else:
        parts, last = read_events(source, reading, output)
        # A group was being watched before its events began, and after they stopped.
        known = parts.roles and parts.roles.times
        first = known[int(known.values.argmin())] if known and start is None else None
        settings["end"] = last if end is None else settings["end"]

    def find(series: Any) -> Any:
        times = (
            shiftpoint.events.exceedances(series, cumulative=cumulative, **rule)
            if rule
            else series.times
        )
        late = first is not None and times[0] != first
        own: dict[str, Any] = {**settings, "start": first} if late else settings
        return shiftpoint.events.detect(times, **own)

    analyse(parts, find, workers, output)


def _time(text: str | None) -> int | float | str | None:
    for number in (int, float) if text else ():
        with suppress(ValueError):
            return number(text or "")
    return text


def _rule(above: str | None, between: tuple[str, str] | None) -> dict[str, Any]:
    """The keyword of `exceedances` that the options stand for, if any."""
    if above and between:
        raise InputError("give --above or --between, not both")
    bounds = ["50%" if each.lower() == "median" else each for each in between or [above or ""]]
    if not (above or between):
        return {}
    shares = all(each.endswith("%") for each in bounds)
    try:
        numbers = [float(each[:-1]) / 100 if shares else float(each) for each in bounds]
    except ValueError:
        raise InputError(
            f"give numbers, or else percentiles such as 90%; got {' '.join(bounds)!r}"
        ) from None
    if shares and not all(0 < share < 1 for share in numbers):
        raise InputError(f"a percentile must be between 0% and 100%; got {' '.join(bounds)}")
    name = "quantile" if shares else "band" if between else "threshold"
    return {name: tuple(numbers) if between else numbers[0]}
