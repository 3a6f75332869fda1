"""`shiftpoint causal`: the effect of an action in a causal model."""

from dataclasses import asdict
from typing import Annotated

import typer

import shiftpoint
from shiftpoint.cli.options import Output, Reading, option
from shiftpoint.cli.process import say
from shiftpoint.core.errors import InputError
lazy from shiftpoint.cli.results import check_output, report_notes, write_result
lazy from shiftpoint.io.reading import ONLY_TEXT, read_table
lazy from shiftpoint.panel.result import Panel

PAIR = "VARIABLE=STATE"


def causal(
    file: Annotated[str, typer.Argument(metavar="MODEL.toml", help="A section for each variable.")],
    *,
    target: Annotated[str, option("VARIABLE", "The outcome.", "--target")],
    do: Annotated[list[str] | None, option(PAIR, "The action; repeatable.")] = None,
    against: Annotated[
        list[str] | None, option(PAIR, "The baseline; by default the first other state.")
    ] = None,
    given: Annotated[list[str] | None, option(PAIR, "Evidence; repeatable.")] = None,
    by: Annotated[
        list[str] | None, option("VARIABLE", "Also give the effect in its strata; repeatable.")
    ] = None,
    data: Annotated[
        str | None, option("FILE", "Estimate the tables from this file, with a row for each case.")
    ] = None,
    pseudocount: Annotated[float, option("CASES", "Add these to every cell.", min=0)] = 0.0,
    output: Output,
    reading: Reading,
) -> None:
    """Work out what an action would do, from a causal graph with tables of probabilities.

    Without --do, it gives the distribution of the target.
    """
    check_output(output, file, data)
    action, baseline = _pairs("--do", do), _pairs("--against", against)
    evidence, frame = _pairs("--given", given), None
    if (by or against) and not do:
        raise InputError("--by and --against are for an effect, which needs --do")
    if data:
        table = read_table(data, time=[], **asdict(reading))
        frame = table.frame
        say(f"read {table.summary}")
        for note in table.notes:
            if note != ONLY_TEXT or frame.width == 1:  # states are usually text
                say(f"note: {note}")
    model = shiftpoint.effects.CausalModel.from_toml(file, frame, pseudocount=pseudocount)
    result = (
        model.effect(target, do=action, against=baseline, given=evidence, by=by)
        if action
        else model.query(target, given=evidence)
    )
    panel = Panel(_results={target: result}, errors={}, names={target: target})
    report_notes(panel)
    write_result(panel, output)


def _pairs(name: str, texts: list[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in texts or ():
        variable, equals, state = (part.strip() for part in text.partition("="))
        if not equals or variable in pairs:
            raise InputError(f"{name} needs {PAIR}, once for each variable; got {text!r}")
        pairs[variable] = state
    return pairs
