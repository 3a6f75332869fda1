"""Every public function and monitor: at three sizes, through each interface, on each shape."""

from functools import partial

import numpy as np

import shiftpoint
from benchmarks import inputs
from benchmarks.harness.clock import ENOUGH_SECONDS
from benchmarks.harness.markdown import figure, guarded, marked, table
from benchmarks.harness.settings import QUICK
from benchmarks.harness.timing import best_time, with_memory
from benchmarks.inputs import SHAPES
from benchmarks.jobs import function_jobs, monitor_jobs

BRIEF = ENOUGH_SECONDS / 8
"""There are some thousand cells, so each gets less time than a race does."""

SLACK = 2.0
"""Growth beyond the job's own, or a frame's time over an array's, that is marked."""

HEADER = ("tiny / usual size", "tiny", "usual", "10 x usual", "its MB", "pandas", "Polars", *SHAPES)


def functions():
    rows = (guarded(x.name, _row, x, whole(x.call)) for x in function_jobs())
    return table(("ms", *HEADER), rows)


def whole(call):
    """With what a result works out on first use."""

    def run(data):
        result = call(data)
        if isinstance(result, shiftpoint.Changes):
            list(result)
        return str(result) if hasattr(result, "notes") else result

    return run


def monitors():
    rows = (guarded(each.name, _monitor_row, each) for each in monitor_jobs())
    return table(("ms", *HEADER, "`update`, µs a value", "`save` and `load`"), rows)


def _monitor_row(each):
    def one_by_one(monitor):
        return [monitor.update(value) for value in stream]

    def round_trip():
        used.save("state")
        return shiftpoint.load("state")

    row = _row(each, lambda data: each.call().update_many(data))
    data = each.kind(_sizes(each)[1])
    stream, used = data.tolist() if data.ndim == 1 else list(data), each.call()
    used.update(stream[0])
    single = best_time(one_by_one, BRIEF, prepare=each.call).seconds / len(stream)
    used.update_many(data[1:])
    return *row, figure(1e6 * single), _cell(_seconds(round_trip))


def _row(each, call):
    def measure(n, shape="", convert=None):
        data = each.kind(n, shape)
        data = convert(each.kind, data) if convert else data
        return partial(call, each.given(data) if each.given else data)

    tiny, usual = _sizes(each)
    small, base = _seconds(measure(tiny)), _seconds(measure(usual))
    large, megabytes = with_memory(partial(_seconds, measure(10 * usual)))
    converters = () if each.given else (inputs.in_pandas, inputs.in_polars)
    frames = [_seconds(measure(usual, "", convert)) for convert in converters] or ["", ""]
    shapes = [_seconds(measure(usual, shape)) for shape in SHAPES if each.given is not len]
    if isinstance(base, str):
        raise RuntimeError(f"{each.name} {base} on its usual input")
    return (
        *(f"{tiny:,} / {usual:,}", _cell(small), _cell(base)),
        *(_cell(large, SLACK * 10**each.power * base), f"{megabytes:.0f}"),
        *(_cell(seconds, SLACK * base + 1e-3) for seconds in frames),
        *(_cell(seconds, 10 * base) for seconds in shapes),
    )


def _sizes(each):
    return each.sizes[0], each.sizes[0 if QUICK else 1]


def _seconds(call):
    try:
        return best_time(call, BRIEF).seconds
    except shiftpoint.InputError:
        return "refused"


def _cell(seconds, most=np.inf):
    return seconds if isinstance(seconds, str) else marked(figure(1e3 * seconds), seconds - most)
