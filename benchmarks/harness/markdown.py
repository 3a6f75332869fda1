"""Markdown tables, and the rules that mark a miss."""

import math
import traceback

ALPHA, LEVEL = 0.05, 0.95

CHANCE = 2
"""Standard errors by which a simulated figure may be off without being called a miss."""


def table(header, rows, note=""):
    filled = ([*row, *[""] * (len(header) - len(row))] for row in rows)
    lines = [_line(header), "|---" * len(header) + "|", *map(_line, filled)]
    return "\n".join(lines) + f"\n\n{note}" * bool(note)


def _line(cells):
    return "| " + " | ".join(map(str, cells)) + " |"


def guarded(name, make, *arguments):
    """A named row. One that fails says so, and does not take a long table down with it."""
    try:
        return name, *make(*arguments)
    except Exception as error:
        error.add_note(f"The row {name} FAILED.")
        traceback.print_exc()
        return name, "**failed**"


def rows_under(header, text):
    """The cells of every table in `text` that has this header."""
    for block in text.split(_line(header) + "\n")[1:]:
        for line in block.split("\n\n")[0].splitlines()[1:]:
            yield [cell.strip() for cell in line.split("|")[1:-1]]


def figure(value):
    """Two significant digits, or all those before the point."""
    if not math.isfinite(value):
        return "none"
    digits = 1 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{max(digits, 0)}f}"


def marked(text, shortfall, error=0.0):
    """Bold if it falls short by more than chance explains, and in italics if by less."""
    if shortfall > CHANCE * error + 1e-9:
        return f"**{text}**"
    return f"*{text}*" if shortfall > 1e-9 else text


def percent(share):
    return "none" if math.isnan(share) else f"{100 * share:.1f}"


def standard_error(share, runs):
    return math.sqrt(share * (1 - share) / max(runs, 1))


def false_rate(share, runs, stated=ALPHA):
    return marked(percent(share), share - stated, standard_error(stated, runs))


def covered(share, runs, stated=LEVEL):
    return marked(percent(share), stated - share, standard_error(stated, runs))


def precision(runs, stated=ALPHA):
    points = 100 * standard_error(stated, runs)
    return f"{runs:,} runs a cell, so a standard error of {points:.1f} points at {stated:.0%}."
