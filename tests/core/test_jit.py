"""The disk cache of kernels, in a copy of the package that the test may edit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import shiftpoint

STEP = """
from shiftpoint.core.jit import op

@op
def step(x):
    return x + {}
"""

LOOP = """
from shiftpoint.core.jit import generic, kernel, op
from shiftpoint.step import step

@op
def double(x):
    return 2 * x

@kernel
def plain(x):
    return step(x)

@generic
def twice(function):
    def run(x):
        return function(function(x))
    return run
"""

MAIN = """
from shiftpoint.core.jit import when_compiling
from shiftpoint.loop import double, plain, step, twice

with when_compiling(lambda: print("compiling", end=" ")):
    print(plain(10), twice(step)(10), twice(double)(10))
"""


@pytest.fixture
def package(tmp_path):
    source, copy = Path(shiftpoint.__file__).parent, tmp_path / "shiftpoint"
    (copy / "core").mkdir(parents=True)
    for name in ("core/__init__.py", "core/jit.py"):
        shutil.copy(source / name, copy / name)
    for name, content in {"__init__": "", "step": STEP.format(1), "loop": LOOP}.items():
        (copy / f"{name}.py").write_text(content)
    return copy


def run(package):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    command = [sys.executable, "-B", "-c", MAIN]
    return subprocess.check_output(command, cwd=package.parent, env=environment, text=True).strip()


def test_kernels_compile_once_and_again_when_an_op_in_another_file_changes(package):
    assert run(package) == "compiling 11 12 40"
    assert run(package) == "11 12 40"
    (package / "step.py").write_text(STEP.format(5))
    assert run(package) == "compiling 15 20 40"


def test_importing_the_package_loads_nothing_heavy():
    code = "import shiftpoint, sys; print({'numpy', 'numba', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_results_can_be_written_without_the_compiler():
    code = (
        "import shiftpoint.cli.results, shiftpoint.panel.result, sys; print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
