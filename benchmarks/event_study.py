"""The study of two changes in rate: how often does each method find exactly two?

The rate is 1, 3 and 1 times a scale in three equal parts of (0, 150]. To add a method, add a
function from events to the times of its changes to `METHODS`.
"""

from functools import partial
from io import BytesIO
from itertools import product

import numpy as np
from matplotlib.figure import Figure

from benchmarks.event_signals import process
from benchmarks.harness.markdown import precision, table
from benchmarks.harness.settings import OUTPUT, scaled
from benchmarks.harness.workers import on_every_core
from benchmarks.signals import SEED
from shiftpoint import events
from shiftpoint.draw import canvas
from shiftpoint.draw.tree import PALETTE
from shiftpoint.io.writing import write
from shiftpoint.offline import e_divisive
from shiftpoint.online import ChangePointModel

END, BREAKS = 150, (50, 100)
SIZES = (125, 250, 500, 1000, 2000)
PROCESSES = {"Poisson": 0.0, "Hawkes 0.5": 0.5}
STRIP_SIZE, STRIP_RUNS = 500, 25


def detected(**options):
    return lambda train: [change.time for change in events.detect(train, **options)]


def on_gaps(find):
    """A method for series, given the waiting times. Gap k starts where a change at k does."""

    def method(train):
        clock = np.append(0, train.clock)
        return clock[find(np.diff(clock))].tolist()

    return method


def divisive(gaps):
    # The shortest regime holds 25 events. So few shuffles still give an exact test at 5%.
    return e_divisive(gaps, min_size=10, n_resamples=39).indices


def exponential(gaps):
    # One false alarm in 20 runs, as the other methods have.
    model = ChangePointModel("exponential_adjusted", arl0=20 * len(gaps))
    return [alarm.change_index for alarm in model.update_many(gaps)]


METHODS = {
    "default": detected(),
    "dispersion=1": detected(dispersion=1),
    "sequential": detected(method="sequential"),
    "E-divisive": on_gaps(divisive),
    "exponential model": on_gaps(exponential),
}


def trial(method, branching, size, runs):
    """The times of the changes in each run. Every method sees the same events."""
    rng, scale = np.random.default_rng([SEED, size]), size / 250
    rates = scale * np.array([1, 3, 1])
    return [method(process(rng, rates, END, branching, decay=2 * scale)) for _ in range(runs)]


def share_right(found):
    return np.mean([len(times) == len(BREAKS) for times in found])


def draw(strip, curve, title, results):
    for lane, ((name, by_size), colour) in enumerate(zip(results.items(), PALETTE, strict=False)):
        for run, times in enumerate(by_size[STRIP_SIZE][:STRIP_RUNS]):
            height = 0.35 - 0.7 * run / STRIP_RUNS - lane
            strip.plot(times, np.full(len(times), height), ".", color=colour, ms=2.5)
        shares = [100 * share_right(by_size[size]) for size in SIZES]
        curve.plot(SIZES, shares, "o-", color=colour, ms=4, label=name)
    strip.vlines(BREAKS, 0, 1, "k", "dashed", transform=strip.get_xaxis_transform(), lw=0.7)
    strip.set(xlim=(0, END), yticks=-np.arange(len(results)), yticklabels=list(results))
    canvas.finish(
        canvas.axes(strip), f"{title}: {STRIP_RUNS} runs of {STRIP_SIZE} events", "time", ""
    )
    curve.set(xscale="log", xticks=SIZES, xticklabels=list(map(str, SIZES)), ylim=(-3, 103))
    curve.minorticks_off()
    canvas.finish(canvas.axes(curve), title, "events", "exactly two changes, %")


def main(picture, runs, spread=lambda calls: [call() for call in calls]):
    """Draw the picture, and return the table's rows. `spread` may share out the calls."""
    cases = list(product(PROCESSES.values(), METHODS.values(), SIZES))
    found = iter(spread([partial(trial, method, x, size, runs) for x, method, size in cases]))
    figure, rows = Figure(figsize=(10, 7), layout="constrained"), []
    for axes, title in zip(figure.subplots(2, 2), PROCESSES, strict=True):
        results = {name: {size: next(found) for size in SIZES} for name in METHODS}
        rows += [
            (f"{title}, {name}", *(f"{100 * share_right(each):.0f}" for each in by_size.values()))
            for name, by_size in results.items()
        ]
        draw(*axes, title, results)
    figure.savefig(image := BytesIO(), dpi=130)
    write(picture, image.getvalue())
    return rows


def study():
    rows = main(OUTPUT / "event-study.png", runs := scaled(100), on_every_core)
    header = "% with exactly two changes", *(f"{size:,} events" for size in SIZES)
    return table(header, rows, precision(runs, 0.9))
