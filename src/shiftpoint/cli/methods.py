"""The options that choose a method for stored series."""

import inspect
from dataclasses import asdict, dataclass
from functools import partial
from operator import attrgetter
from typing import Annotated, Any

import shiftpoint
from shiftpoint.cli.options import (
    ALPHA,
    Exposure,
    MeanRunLength,
    check_options,
    flag,
    option,
    parse_exposure,
    parse_period,
)
from shiftpoint.core.errors import check_choice, check_probability

METHODS = {
    "default": "detect",
    "bayes": "bayes.posterior",
    "argp": "bayes.posterior",
    "e-divisive": "offline.e_divisive",
    "e-agglomerative": "offline.e_agglomerative",
    "single-change": "effects.single_change",
}
"""The library's function behind each name."""


@dataclass(frozen=True)
class Method:
    """Options are named as the function's keywords. None leaves one to the function."""

    method: Annotated[str, option("NAME", f"One of {', '.join(METHODS)}.")] = "default"
    period: Annotated[
        str | None, option("N|auto|none", "The length of the cycle, in time steps; auto.")
    ] = None
    alpha: Annotated[float | None, option("RATE", f"{ALPHA}; 0.05.")] = None
    independent: Annotated[
        bool | None, flag("--independent", "Assume noise without autocorrelation.")
    ] = None
    differences: Annotated[
        bool | None,
        flag(
            "--differences",
            "Analyse successive differences, as for running totals.",
            "--cumulative",
        ),
    ] = None
    mean_run_length: MeanRunLength = None
    min_size: Annotated[int | None, option("N", "The fewest values in a segment.")] = None
    n_changes: Annotated[int | None, option("N", "Find so many changes, and test nothing.")] = None
    n_resamples: Annotated[int | None, option("N", "The number of shuffles in a test.")] = None
    exponent: Annotated[float | None, option("POWER", "Of the energy distance; 1.")] = None
    search: Annotated[str | None, option("exact|grid|end", "For e-divisive; exact.")] = None
    block_size: Annotated[int | None, option("N", "Of e-agglomerative's first blocks.")] = None
    penalty: Annotated[float | None, option("PRICE", "Of each change.")] = None
    family: Annotated[
        str | None,
        option("binomial|poisson|normal", "For single-change; by default from the data."),
    ] = None
    exposure: Exposure = None
    side: Annotated[str | None, option("both|rise|fall", "The steps that count; both.")] = None

    def function(self) -> partial[Any]:
        """The method with its options, to be called with each series."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        name = check_choice("--method", given.pop("method").replace("_", "-"), METHODS)
        function = attrgetter(METHODS[name])(shiftpoint)
        check_options(name, given.keys() - inspect.signature(function).parameters.keys())
        if name == "argp":
            given["model"] = name
        if self.alpha is not None:
            check_probability("--alpha", self.alpha)
        if self.period is not None:
            given["period"] = parse_period(self.period)
        if self.exposure is not None:
            given["exposure"] = parse_exposure(self.exposure)
        return partial(function, **given)
