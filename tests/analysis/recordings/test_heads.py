import mne
import numpy as np
import pytest
from format_making import WRITERS, made_for, read_with_mne

from syntrace.analysis.recordings.reading import RecordingReader
from syntrace.analysis.recordings.recording import Recording


@pytest.mark.parametrize(
    ("move", "told"),
    [
        (mne.transforms.translation(z=0.004), ""),
        (mne.transforms.translation(z=0.025), "b_raw.fif (25 mm)"),
        (mne.transforms.rotation(x=np.radians(10)), "b_raw.fif (24 mm)"),
    ],
)
def test_runs_whose_heads_lay_far_apart_are_named(tmp_path, move, told):
    raw = read_with_mne("ctf", WRITERS["ctf"](tmp_path, made_for("ctf")))
    raw.save(tmp_path / "a_raw.fif")
    raw.info["dev_head_t"]["trans"] = move @ raw.info["dev_head_t"]["trans"]
    raw.save(tmp_path / "b_raw.fif")
    first, second = (
        Recording(
            participant="p", path=tmp_path / f"{n}_raw.fif", space="sensors", id_column="event"
        )
        for n in "ab"
    )
    warnings = RecordingReader(first.changed(runs=[second])).contents().warnings
    assert len(warnings) == bool(told)
    assert told in " ".join(warnings)
