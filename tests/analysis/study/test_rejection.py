"""Rejection by amplitude within a study."""

import pandas as pd
import pytest
from sensor_reading import CODES, volts, write_fif

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.reading import RecordingReader
from syntrace.analysis.report.page import write_report
from syntrace.analysis.study.status import study_status

READING = {
    "space": "sensors",
    "id_column": "event",
    "cut": {"start_ms": 0, "end_ms": 200, "baseline_ms": 0},
    "band": {"lowpass_hz": 30},
    "rejection": {"eeg": 150},
}


@pytest.fixture
def study(tmp_path):
    study = api.Study(tmp_path / "study", create=True)
    study.change(stimuli=pd.DataFrame({"id": CODES, "size": range(12)}), tested=["size"])
    (tmp_path / "data").mkdir()
    for name, blinks in (("a", 0), ("b", 3), ("c", 8)):
        data = volts(blinks)
        data[0, 110 : 110 + 100 * blinks : 100] = 1e-3
        study.add_recording(name, write_fif(tmp_path / f"data/{name}_raw.fif", data), **READING)
    study.save()
    return study


def states(tmp_path):
    folder = StudyFolder(tmp_path / "study")
    return [
        each.summary()[-1] for each in study_status(folder, folder.load(), Progress()).enrolments
    ]


def test_someone_who_is_left_with_few_items_is_known_before_the_run(study, tmp_path):
    assert states(tmp_path) == [
        "Ready",
        "Ready. 3 trials rejected, most at Fp1",
        "Left out: 4 items, where others have 9. 8 trials rejected, most at Fp1",
    ]


def test_another_limit_reads_nothing_but_other_signals_are_measured(study, tmp_path, monkeypatch):
    states(tmp_path)
    with monkeypatch.context() as patch:
        patch.delattr(RecordingReader, "swings")
        recordings = study.settings()["recordings"]
        study.change(recordings=[each | {"rejection": {"eeg": 5000}} for each in recordings])
        study.save()
        assert states(tmp_path) == ["Ready"] * 3
    (path := tmp_path / "data/a_raw.fif").unlink()
    data = volts()
    data[0, 110] = 1
    write_fif(path, data)
    assert states(tmp_path)[0] == "Ready. 1 trial rejected, most at Fp1"


def test_someone_who_is_prepared_otherwise_is_marked(study, tmp_path):
    first, *others = study.settings()["recordings"]
    study.change(recordings=[first | {"reference": ["T7"]}, *others])
    study.save()
    assert ["1 warning" in state for state in states(tmp_path)] == [True, False, False]


def test_the_methods_say_how_the_signals_were_prepared(study, tmp_path):
    study.run("rsa")
    (tmp_path / "data").rename(tmp_path / "away")  # and the results stay current meanwhile
    folder = StudyFolder(tmp_path / "study")
    page = write_report(folder, folder.load(), tmp_path / "report", Progress()).page.read_text()
    methods = page.partition('id="methods"')[2].partition("<h3>")[0]
    assert "low-pass filtered at 30 Hz" in methods
    assert "exceeded 150 µV from peak to peak in the epoch." in methods
    assert "rejected 12.5% of a recording&#39;s trials on average (range 0.0% to 25.0%)" in methods
