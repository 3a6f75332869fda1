"""The peers that cannot share our environment: how to install, find and run them."""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np

from benchmarks.harness.settings import PEERS, ROOT, Absent

APART = {
    "apache-otava": ["apache-otava==0.8.0"],
    "giotto-tda": ["giotto-tda==0.6.2"],
    "signal-processing-algorithms": ["signal-processing-algorithms==2.1.6", "numpy<2"],
}
"""Each pins versions of NumPy or SciPy that the others cannot use."""

SCRIPTS = ROOT / "benchmarks" / "peer_scripts"
INPUT = Path("input.f64")


def install():
    """A peer that does not install costs its table, and nothing else."""
    for name, requirements in APART.items():
        folder = PEERS / name
        if (folder / ".installed").exists():
            continue
        pip = [folder / "bin" / "python", "-m", "pip", "install", "--quiet", *requirements]
        try:
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            subprocess.run(pip, check=True)
            (folder / ".installed").touch()
        except subprocess.CalledProcessError:
            print(f"{name} did not install, so its table will be kept", file=sys.stderr)


def program(peer, name="python"):
    if not (PEERS / peer / ".installed").exists():
        raise Absent(f"{peer} is not installed; run python -m benchmarks --install")
    return PEERS / peer / "bin" / name


def rscript(package):
    """The program, and the package's name with its version."""
    if found := shutil.which(os.environ.get("RSCRIPT", "Rscript")):
        ask = [found, "-e", f"cat(format(packageVersion('{package}')))"]
        if version := subprocess.run(ask, capture_output=True, text=True).stdout:
            return found, f"R {package} {version}"
    raise Absent(f"set RSCRIPT to an Rscript that has the package {package}")


def named(package):
    """A peer with its version."""
    if package in APART:
        return APART[package][0].replace("==", " ")
    return f"{package} {metadata.version(package)}"


def ask(interpreter, script, data, *arguments):
    """Run a script on an array. It prints its seconds, and then its answer, as numbers."""
    np.asarray(data, dtype=float).tofile(INPUT)
    words = [interpreter, SCRIPTS / script, INPUT, len(data), *arguments]
    printed = subprocess.check_output(list(map(str, words)), text=True)
    seconds, *answer = map(float, printed.split())
    return seconds, np.array(answer)
