import pytest

from shiftpoint.core.progress import WORK_PER_CHUNK, checkpoint, chunks, portion, reporting, resume


def test_nested_portions_share_the_bar_and_it_never_runs_backwards():
    shares = []
    with reporting(shares.append), portion(0.5, 1.0):
        with portion(0.0, 0.5):
            checkpoint(0.5)
        checkpoint(0.0)
    assert shares == [0.625, 0.625, 1.0]


def test_chunks_cover_the_range():
    shares = []
    with reporting(shares.append):
        assert list(chunks(10, WORK_PER_CHUNK / 4)) == [(0, 4), (4, 8), (8, 10)]
    assert shares[:3] == pytest.approx([0.4, 0.8, 1.0])


def test_resume_goes_on_from_where_the_work_stopped():
    starts = []
    resume(lambda position, budget: starts.append(position) or position + 3, 10, start=2)
    assert starts == [2, 5, 8]


def test_an_interrupted_call_leaves_no_listener_behind():
    shares = []
    with pytest.raises(KeyboardInterrupt), reporting(shares.append):
        raise KeyboardInterrupt
    checkpoint(0.5)
    assert shares == []
