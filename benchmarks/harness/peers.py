"""Peers in another process, and those that need another Python: how to install and run them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness.clock import Timing
from benchmarks.harness.settings import PEERS, ROOT, Absent


class Apart(NamedTuple):
    """`python` is the newest that this version supports, or for which it has wheels."""

    version: str
    python: str
    besides: tuple[str, ...] = ()


APART = {
    "apache-otava": Apart("0.8.0", "python3.14"),
    "changepoint": Apart("0.4.0", "python3.14"),
    "fastcpd": Apart("1.3.1", "python3.14"),
    "giotto-tda": Apart("0.6.2", "python3.12"),
    "ruptures": Apart("1.1.10", "python3.13"),
    "scikit-fda": Apart("0.10.1", "python3.14", ("multimethod<2.1",)),  # else it fails to import
    "signal-processing-algorithms": Apart("2.1.6", "python3.11"),
    "skchange": Apart("0.18.0", "python3.14", ("skchange[numba]",)),  # else it is not compiled
}


def install():
    """A peer that does not install costs its tables, and nothing else."""
    for peer in APART:
        try:
            _install(peer)
        except (Absent, subprocess.CalledProcessError) as error:
            print(f"{peer} did not install, so its tables will be kept: {error}", file=sys.stderr)


def _install(peer):
    version, python, besides = APART[peer]
    if (folder := _folder(peer)).joinpath(".installed").exists():
        return
    # A version manager's shim is on the PATH even while it has no Python to start.
    if not shutil.which(python) or subprocess.run([python, "-V"], capture_output=True).returncode:
        raise Absent(f"it needs {python} on the PATH")
    subprocess.run([python, "-m", "venv", folder], check=True)
    pip = folder / "bin" / "python", "-E", "-m", "pip", "install", "--quiet"
    subprocess.run([*pip, f"{peer}=={version}", *besides], check=True)
    (folder / ".installed").touch()


def _folder(peer):
    """Its name holds the versions, so that no old environment passes for a new one."""
    return PEERS / f"{peer}-{APART[peer].version}-{APART[peer].python}"


def program(peer, name="python"):
    if not (_folder(peer) / ".installed").exists():
        remedy = f"with {APART[peer].python} on the PATH, run python -m benchmarks --install"
        raise Absent(f"{peer} is not installed; {remedy}")
    return _folder(peer) / "bin" / name


def named(peer):
    """A peer with its version. A table that starts with this fails early if the peer is absent."""
    if peer not in APART:
        return f"{peer} {metadata.version(peer)}"
    program(peer)
    return f"{peer} {APART[peer].version}"


def ask(peer, function, data, patience=None, **options):
    """The `Timing` of a function in the peer's module of `peer_scripts`, on the peer's Python."""
    return ask_each(peer, function, [data], patience, **options)[0]


def ask_each(peer, function, arrays, patience=None, **options):
    """As `ask`, for several arrays at the cost of one start."""
    python = program(peer) if peer in APART else sys.executable
    request = {"peer": peer, "function": function, "patience": patience, "options": options}
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "arrays.npz"), *arrays)
        words = python, "-E", "-m", "benchmarks.peer_scripts", folder, json.dumps(request)
        subprocess.run(words, cwd=ROOT, check=True)
        return [Timing(*each) for each in json.loads(Path(folder, "timings.json").read_text())]


def rscript(package):
    """The program, and the package's name with its version."""
    if found := shutil.which(os.environ.get("RSCRIPT", "Rscript")):
        ask = [found, "-e", f"cat(format(packageVersion('{package}')))"]
        if version := subprocess.run(ask, capture_output=True, text=True).stdout:
            return found, f"R {package} {version}"
    raise Absent(f"set RSCRIPT to an Rscript that has the package {package}")


def ask_r(rscript, package, expression, data):
    """The `Timing` of an expression in `x`."""
    with tempfile.NamedTemporaryFile() as file:
        np.asarray(data, dtype=float).tofile(file.name)
        script = ROOT / "benchmarks" / "peer_scripts" / "race.R"
        words = rscript, script, file.name, str(len(data)), package, expression
        seconds, *answer = map(float, subprocess.check_output(words, text=True).split())
    return Timing(seconds, answer)
