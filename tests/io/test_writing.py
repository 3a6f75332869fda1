import csv
import os
import stat
from datetime import date

import pytest

from shiftpoint import InputError
from shiftpoint.io.writing import check_target, csv_text, write

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and modes")


def test_text_is_no_formula_and_numbers_stay_numbers():
    table = {"=name": ["=1+1", "@a", "-x", "a,\x1b"], "x": [-1.5, None, float("nan"), date.max]}
    assert list(csv.reader(csv_text(table).splitlines())) == [
        ["'=name", "x"],
        *(["'=1+1", "-1.5"], ["'@a", ""], ["'-x", ""], ["a,\\x1b", "9999-12-31"]),
    ]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "out").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        write(path, b"new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@posix
def test_permissions_and_links_survive(tmp_path):
    (path := tmp_path / "out").write_text("old")
    path.chmod(0o640)
    (link := tmp_path / "link").symlink_to(path)
    write(link, b"new")
    assert link.is_symlink()
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o640)


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write(pipe, b"new")
    assert os.read(reader, 9) == b"new"
    os.close(reader)


@posix
def test_bad_targets_are_refused(tmp_path):
    (source := tmp_path / "in.csv").touch()
    (tmp_path / "alias").hardlink_to(source)
    for name, words in [("alias", "overwrite"), ("absent/out", "no folder"), (".", "is a folder")]:
        with pytest.raises(InputError, match=words):
            check_target(tmp_path / name, keep=[source])


def test_a_name_that_the_system_refuses_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="cannot write"):
        check_target(tmp_path / ("x" * 300))
