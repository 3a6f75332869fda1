import subprocess
import sys

import pytest


@pytest.fixture
def run(tmp_path):
    """Run the command in a fresh folder."""

    def command(line, stdin="", **settings):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        words = [sys.executable, "-m", "shiftpoint", *line.split()]
        done = subprocess.run(words, input=stdin, cwd=tmp_path, **pipes | settings)
        assert "Traceback" not in done.stderr
        return done

    return command
