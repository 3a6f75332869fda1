"""Two real outbreaks, each checked against the band of an ensemble."""

import shiftpoint
from benchmarks.harness.markdown import table
from benchmarks.harness.settings import public_data, scaled
from shiftpoint import bands, simulate

HAGELLOCH = {"beta": 0.3633, "gamma": 0.1263, "initial": (187, 1, 0), "steps": 95}


def checks():
    hub, measles = public_data("rsv-hub-ensemble"), public_data("hagelloch/sir.csv")
    samples, seen = (shiftpoint.read(hub / f"{name}.csv") for name in ("samples", "observed"))
    groups = {"both models": samples}
    groups |= {
        name: part for (name,), part in samples.partition_by("model_id", as_dict=True).items()
    }
    rows = []
    for name, part in groups.items():
        scenarios = dict(sorted(bands.ensembles(part, by="scenario_id").items()))
        found = [shiftpoint.band(each).check(seen) for each in scenarios.values()]
        rows.append((name, *(f"{each.pvalue:.3f}; {_first_week(each)}" for each in found)))
    header = "RSV: p-value; first week outside the 90% band", *(f"scenario {x}" for x in scenarios)
    return table(header, rows, _hagelloch(shiftpoint.read(measles)))


def _first_week(check):
    return check.exits[0].time if check.exits else "never"


def _hagelloch(frame):
    counts, ensembles = frame.select("S", "I", "R").to_numpy(), scaled(20)
    found = [
        shiftpoint.band(simulate.sir(1000, rng=seed, **HAGELLOCH)).check(counts)
        for seed in range(ensembles)
    ]
    days = " or ".join(sorted({str(each.first_exit) for each in found}))
    pvalues = [each.pvalue for each in found]
    return (
        f"In {ensembles} simulated ensembles, Hagelloch leaves the 90% band on day {days}, "
        f"with p from {min(pvalues):.3f} to {max(pvalues):.3f}."
    )
