"""The article "Topological Change Point Detection" at its full size, with held-out runs.

    python examples/tipping_points.py [FOLDER] [RUNS]

200 runs of 50 oscillators give 195,000 labelled windows. It takes over a minute, most of
it to fit the classifiers of the validation. Pictures go to FOLDER.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib import pyplot

from shiftpoint import simulate, topology

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("folder", nargs="?", default=".", type=Path)
parser.add_argument("runs", nargs="?", default=200, type=int)
options = parser.parse_args()
options.folder.mkdir(parents=True, exist_ok=True)

data = simulate.kuramoto_runs("article", runs=options.runs)
fresh = simulate.kuramoto(coupling=1.1, rng=1)


def save(plot, name):
    figure = plot().figure
    figure.savefig(options.folder / f"{name}.png", dpi=150)
    pyplot.close(figure)


print("1. Scattered phases lie on a circle, which is one long loop. In step, it is gone.")
for name, window in (("scattered", fresh.signal[:25]), ("in-step", fresh.signal[-25:])):
    diagrams = topology.persistence(((1 - np.corrcoef(window.T)) / 2).round(12))
    print(f"   {name}: the longest loop lasts {np.diff(diagrams[1]).max(initial=0):.2f}")
    save(diagrams.plot, f"diagram-{name}")
    save(diagrams.plot_barcode, f"barcode-{name}")
save(topology.features(fresh.signal, columns="article").plot, "features")
save(topology.features(fresh.signal, columns="betti_1").plot, "betti")

print("2. The article's nine features predict the next row's state.")
predictor = topology.StatePredictor(columns="article").fit(data.signal, data.labels, progress=True)
print(predictor.validation)
save(predictor.validation.plot, "confusion")

print("3. A run that it has not seen.")
states = predictor.predict(fresh.signal, fresh.labels)
print(f"   the true state switches at {(np.flatnonzero(np.diff(fresh.labels)) + 1).tolist()}")
print(states)
save(states.plot, "states")

print("4. A real warning: the default features, 100 rows ahead.")
ahead = topology.StatePredictor(horizon=100, stride=8).fit(data.signal, data.labels, progress=True)
print(ahead.validation)
