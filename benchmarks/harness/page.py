"""The page of figures: prose, and between pairs of comments the tables that a run replaces."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path

from benchmarks.harness.markdown import table
from benchmarks.harness.races import worst
from benchmarks.harness.settings import ROOT

PAGE = ROOT / "docs" / "figures.md"

QUICK_MARK = "**A quick run: these figures only show the layout.**"

_REGION = re.compile(r"^<!-- table: (\S+) -->\n.*?^<!-- end -->$", re.M | re.S)
_LIBRARIES = "shiftpoint", "numpy", "numba", "scipy", "polars", "pandas", "scikit-learn"


def names(text):
    return _REGION.findall(text)


def replaced(text, name, content):
    def fill(match):
        new = f"<!-- table: {name} -->\n\n{content}\n\n<!-- end -->"
        return new if match[1] == name else match[0]

    return _REGION.sub(fill, text)


def updated(text, name, content):
    """The page with one new table, and with the two that follow from any run."""
    text = replaced(replaced(text, name, content), "machine", machine())
    text = replaced(text, "worst", "")
    warning = f"\n\nSome tables below are marked: {QUICK_MARK}" * (QUICK_MARK in text)
    return replaced(text, "worst", worst(text) + warning)


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    cores = len(os.sched_getaffinity(0))
    processor = f"{cores} cores of {model[1] if model else platform.machine()}, {memory:.0f} GB"
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in _LIBRARIES)
    software = f"{platform.system()}, Python {platform.python_version()}, {versions}"
    return table(("machine", "software"), [(processor, software)])
