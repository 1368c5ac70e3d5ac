"""Results never stay current once their recordings have changed, however quietly."""

import json
import os
import shutil

import pytest
from lab_making import write_rows
from making import command, refusal
from people_making import IDS, eeg, epochs_of, people, saved, study_of

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings import scans
from syntrace.analysis.study.status import study_status


@pytest.fixture
def study(tmp_path):
    first, *rest = people(tmp_path / "drive", 3)
    log = write_rows(tmp_path / "drive/log.tsv", ["id"], *([name] for name in IDS))
    for file in (tmp_path / "drive").iterdir():
        os.utime(file, (1e9, 1e9))
    StudyFolder(tmp_path / "study").save(study_of([first.changed(log=log), *rest]))
    assert command("run", tmp_path / "study") == 0
    return tmp_path / "study"


def standing(study):
    folder = StudyFolder(study)
    return study_status(folder, folder.load(), Progress())


def outstanding(study):
    return {
        t.participant: s.state for t, s in standing(study).status.items() if s.state != "current"
    }


def test_files_of_one_size_and_time_that_swap_names_make_results_stale(study, tmp_path):
    one, other = (tmp_path / f"drive/s{n}-epo.fif" for n in (2, 3))
    assert one.stat().st_size == other.stat().st_size
    aside = one.rename(tmp_path / "aside")
    other.rename(one)
    aside.rename(other)
    assert outstanding(study) == dict.fromkeys(["s2", "s3", ""], "stale")


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps no time of change")
def test_a_file_overwritten_with_its_old_time_makes_results_stale(study, tmp_path):
    os.utime(saved(tmp_path, "s2", epochs_of(eeg(77))).path, (1e9, 1e9))
    shutil.copy2(tmp_path / "s2-epo.fif", tmp_path / "drive")
    assert outstanding(study) == dict.fromkeys(["s2", ""], "stale")


@pytest.mark.parametrize("name", ["s1-epo.fif", "log.tsv"])
def test_an_unreadable_replacement_is_an_error_that_names_it(study, tmp_path, capsys, name):
    file = tmp_path / "drive" / name
    before = file.read_bytes()
    file.write_bytes(bytes(range(256)))
    assert name in refusal(capsys, "run", study)
    assert outstanding(study) == dict.fromkeys(["s1", ""], "cannot run")
    file.write_bytes(before)
    assert outstanding(study) == {}


def test_results_stay_current_while_the_drive_is_away(study, tmp_path):
    (tmp_path / "drive").rename(tmp_path / "away")
    assert outstanding(study) == {}
    assert command("run", study) == 0


@pytest.mark.parametrize("written_by", ["0.1.0", "another release"])
def test_what_an_earlier_release_read_is_read_again(study, monkeypatch, written_by):
    for file in (study / "cache").glob("scan-*"):
        scan = json.loads(file.read_bytes())
        scan["contents"]["start_ms"] = 500
        if written_by == "0.1.0":
            del scan["signature"]
        file.write_text(json.dumps(scan))
    if written_by != "0.1.0":
        assert standing(study).enrolments[0].participant.contents.start_ms == 500
        monkeypatch.setattr(scans, "_RELEASE", "99")
    assert {round(each.participant.contents.start_ms) for each in standing(study).enrolments} == {
        -100
    }
    assert outstanding(study) == {}
