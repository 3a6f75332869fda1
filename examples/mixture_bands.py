"""Gallagher and LeRoy's mixture of two epidemics, through three rankings to three bands.

    python examples/mixture_bands.py [FOLDER]

The picture goes to FOLDER. Its first three columns follow the article, "Understanding Prediction
Bands and Impact of Quantile/Ordering Functions", and the last is the calibrated default.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib import pyplot

from shiftpoint import bands
from shiftpoint.simulate import sir

LEVEL = 0.6
RANKINGS = ("pseudo_density", "distance_depth", "local_depth")


def mixture(n, seed):
    """70% of a slow epidemic, then 30% of a fast one."""
    fast = np.arange(n) >= 0.7 * n
    curves = sir(n, beta=np.where(fast, 0.15, 0.1), gamma=np.where(fast, 0.05, 0.03), rng=seed)
    return bands.as_ensemble(curves, names=["S", "I", "R"], groups=np.where(fast, "fast", "slow"))


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("folder", nargs="?", default=".", type=Path)
folder = parser.parse_args().folder
folder.mkdir(parents=True, exist_ok=True)

curves, fresh = mixture(100, seed=1), mixture(2000, seed=2)
is_fast, fresh_is_fast = (np.array(each.groups) == "fast" for each in (curves, fresh))
figure, grid = pyplot.subplots(
    3, 4, figsize=(18, 10), height_ratios=(2, 3, 4), layout="constrained"
)

print("ranking          band        fast curves kept   fresh curves inside: all  slow  fast")
for column, ranking in zip(grid.T, (*RANKINGS, "neighbour"), strict=True):
    method = "delta_ball" if ranking in RANKINGS else "conformal"
    ranked = bands.rank(curves, ranking)
    fitted = bands.path_band(curves, level=LEVEL, method=method, ranking=ranking)
    inside = fitted.contains(fresh)
    kept = f"{is_fast[fitted.kept].sum()} of {len(fitted.kept)}"
    shares = (inside.mean(), inside[~fresh_is_fast].mean(), inside[fresh_is_fast].mean())
    print(f"{ranking:<16} {method:<11} {kept:<37}", *(f"{share:5.0%}" for share in shares))
    ranked.plot(column[0])
    ranked.plot_paths(column[1]).set_title("", loc="left")
    title = f"{LEVEL:.0%} {method.replace('_', ' ')} band: holds {shares[0]:.0%} of fresh curves"
    fitted.plot(column[2]).set_title(title, loc="left", fontsize="medium")

figure.savefig(folder / "mixture-bands.png", dpi=80)
