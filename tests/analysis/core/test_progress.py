import pytest

from syntrace.analysis.core.errors import Cancelled
from syntrace.analysis.core.progress import Progress


def test_parts_fill_their_slice_and_share_cancel():
    whole = Progress()
    part = whole.part(0.5, 1).part(0, 0.5)
    part.update(0.4, "Reading")
    assert (whole.fraction, whole.message) == (pytest.approx(0.6), "Reading")
    whole.cancel()
    with pytest.raises(Cancelled):
        part.update(0.5)


def test_time_left_leaves_out_the_set_up(monkeypatch):
    now = 0.0
    monkeypatch.setattr("time.monotonic", lambda: now)
    progress = Progress()
    now = 100.0
    progress.update(0.1)
    assert progress.seconds_left is None
    now = 110.0
    progress.update(0.2)
    assert progress.seconds_left == pytest.approx(80)
