"""The `shiftpoint` command. Nothing heavy is imported until a subcommand runs."""

from typing import Annotated
lazy from importlib.metadata import version

import typer

from shiftpoint.cli.band import band
from shiftpoint.cli.causal import causal
from shiftpoint.cli.compare import compare
from shiftpoint.cli.detect import detect
from shiftpoint.cli.events import events
from shiftpoint.cli.impact import impact
from shiftpoint.cli.options import expand
from shiftpoint.cli.simulate import simulate
from shiftpoint.cli.tipping import tipping
from shiftpoint.cli.tune import tune
from shiftpoint.cli.watch import watch
from shiftpoint.cli.waves import waves

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None)
for command in (
    detect,
    waves,
    events,
    compare,
    watch,
    tune,
    impact,
    causal,
    band,
    tipping,
    simulate,
):
    app.command()(expand(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"shiftpoint {version('shiftpoint')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Tell whether, when and by how much a process changed.

    Exit status: 0 ran, 1 the gate tripped, 2 error, 130 interrupted, 143 terminated.
    """


def command_line() -> None:
    typer.main.get_command(app)(prog_name="shiftpoint")
