"""`shiftpoint simulate`: example data for the other commands."""

import json
from collections.abc import Callable
from datetime import date, datetime, timedelta
from enum import StrEnum
from functools import partial
from typing import Annotated, Any

import typer

import shiftpoint
from shiftpoint.cli.epidemic import Epidemic
from shiftpoint.cli.options import Destination, option
from shiftpoint.core.errors import InputError
lazy from shiftpoint.cli.results import deliver
lazy from shiftpoint.core.seeds import generator
lazy from shiftpoint.io.writing import check_target, csv_text
lazy from shiftpoint.simulate.oscillators import STATES

type Columns = dict[str, list[Any]]

MOST_DAYS = 2_000_000
"""So many days after the start still have a year of four digits."""

START = date(2024, 1, 1)


class DataFormat(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


def _steps(n: int, seed: int) -> Columns:
    sales = shiftpoint.simulate.steps(n, levels=[1200, 1500, 1350, 1000], sigma=60, rng=seed)
    return {"date": _days(n), "sales": sales.round(2).tolist()}


def _incidents(times: Any) -> Columns:
    opening = datetime(START.year, START.month, START.day)
    stamps = (opening + timedelta(days=each) for each in times.tolist())
    return {"time": [stamp.isoformat(timespec="seconds") for stamp in stamps]}


def _poisson(n: int, seed: int) -> Columns:
    return _incidents(shiftpoint.simulate.poisson_process([1, 3], n, rng=seed))


def _hawkes(n: int, seed: int) -> Columns:
    return _incidents(shiftpoint.simulate.hawkes([1, 3], n, decay=4, rng=seed))


def _waves(n: int, seed: int) -> Columns:
    timings = {"Ash": (0.2, 0.7), "Birch": (0.23, 0.72), "Cedar": (0.45,), "Elm": (0.5,)}
    draw = partial(shiftpoint.simulate.outbreaks, n, width=n / 25)
    return {"date": _days(n)} | {
        region: draw(
            peaks=[n * share for share in shares], rng=len(timings) * seed + number
        ).tolist()
        for number, (region, shares) in enumerate(timings.items())
    }


def _admissions(n: int, seed: int) -> Columns:
    rates = [0.1] * (5 * n // 12) + [0.2] * (n - 5 * n // 12)
    cases = _random(seed).binomial(100, rates).tolist()
    return {"week": list(range(1, n + 1)), "admissions": cases, "people": [100] * n}


def _ban(n: int, seed: int) -> Columns:
    people = [200_000 + 50 * day for day in range(n)]
    means = [count / 1000 * (0.8 if 3 * day >= 2 * n else 1) for day, count in enumerate(people)]
    cases = _random(seed).negative_binomial(100, [100 / (100 + mean) for mean in means])
    return {"date": _days(n), "cases": cases.tolist(), "people": people}


def _patients(n: int, seed: int) -> Columns:
    sexes, choices, cures = _random(seed).random((3, n))
    women = sexes < 0.5
    new = choices < 0.2 + 0.6 * women
    cured = cures < 0.5 + new * (0.5 - 0.9 * women)
    return {
        "sex": ["female" if each else "male" for each in women],
        "treatment": ["new" if each else "old" for each in new],
        "cure": ["yes" if each else "no" for each in cured],
    }


def _random(seed: int) -> Any:
    return generator(seed)


def _kuramoto(n: int, seed: int) -> Columns:
    rows = 10 * n
    coupling = [0.5] * (rows // 2) + [5.0] * (rows // 2)
    options: dict[str, Any] = {"channels": 20, "spread": 1.5, "sigma": 0.5, "noise": 0.2}
    return _channels(
        shiftpoint.simulate.kuramoto(rows, coupling=coupling, rng=seed, **options).signal
    )


def _kuramoto_runs(n: int, seed: int) -> Columns:
    data = shiftpoint.simulate.kuramoto_runs("ramp", runs=10, n=n, channels=20, rng=seed)
    return {
        "run": [run for run in range(1, 11) for _ in range(n)],
        **_channels(data.signal.reshape(-1, 20)),
        "state": [STATES[label] for label in data.labels.ravel().tolist()],
    }


def _channels(signal: Any) -> Columns:
    return {f"x{number}": each for number, each in enumerate(signal.T.round(4).tolist(), start=1)}


def _days(n: int) -> list[str]:
    return [(START + timedelta(days=day)).isoformat() for day in range(n)]


KINDS: dict[str, Callable[[int, int], Columns]] = {
    "steps": _steps,
    "waves": _waves,
    "poisson": _poisson,
    "hawkes": _hawkes,
    "sir": Epidemic().columns,
    "admissions": _admissions,
    "ban": _ban,
    "patients": _patients,
    "kuramoto": _kuramoto,
    "kuramoto-runs": _kuramoto_runs,
}


def simulate(
    kind: Annotated[str, typer.Argument(metavar="KIND", help=f"One of: {', '.join(KINDS)}.")],
    n: Annotated[int, option("DAYS", "The number of days.", min=10, max=MOST_DAYS)] = 365,
    seed: Annotated[int, option("NUMBER", "The same seed gives the same data.", min=0)] = 0,
    format: Annotated[
        DataFormat | None,
        option("|".join(DataFormat), "By default csv, or what the name of --output implies."),
    ] = None,
    output: Destination = None,
    *,
    epidemic: Epidemic,
) -> None:
    """Write example data.

    steps: daily sales whose level changes three times. waves: daily cases in four regions.
    poisson, hawkes: independent or clustered incidents whose rate triples halfway.
    sir: an ensemble of epidemics.
    admissions: N weeks in which a rate doubles. ban: daily cases that fall by a fifth after two
    thirds of the days. patients: N cases whose sex sways both their treatment and their cure.
    kuramoto: 20 oscillators, ten rows a day, whose coupling jumps halfway. kuramoto-runs: ten
    runs of them that drift into step, with the state of each row.
    """
    if kind not in KINDS:
        raise InputError(f"there is no kind {kind!r}; choose from {', '.join(KINDS)}")
    if output:
        check_target(output)
    if kind != "sir" and epidemic != Epidemic():
        raise InputError("--curves, --beta, --gamma and --initial are for the kind sir")
    columns = (epidemic.columns if kind == "sir" else KINDS[kind])(n, seed)
    if (format or (output and output.suffix.lower()[1:])) == DataFormat.JSONL:
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        deliver("".join(f"{json.dumps(row)}\n" for row in rows), output)
    else:
        deliver(csv_text(columns), output)
