"""The command's surroundings."""

import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&-"])
def test_a_closed_stream_loses_no_file(closed, tmp_path):
    line = f'"$0" -m shiftpoint simulate steps --output sales.csv {closed}'
    assert subprocess.run(["sh", "-c", line, sys.executable], cwd=tmp_path).returncode == 0
    assert len((tmp_path / "sales.csv").read_text().splitlines()) > 100
