"""A study whose data lie beside its folder, copied or moved with them or without."""

import json
import os
import runpy
import shutil

import pytest
from making import small_study
from saved_studies import run

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.scripting.script import write_script
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.analysis.study.unsaved import keep_edits, kept_edits, load_edits

NAMES = ("a-lh.stc", "b-lh.stc")
either_format = pytest.mark.parametrize("version", [1, None])


def project(place, version=None, data="data"):
    (place / "data").mkdir(parents=True)
    for name in NAMES:
        (place / "data" / name).touch()
    StudyFolder(place / "study").save(Study(maps=[place / data / name for name in NAMES]))
    if version:
        stored = json.loads((file := place / "study" / "study.json").read_bytes())
        del stored["folder"]
        file.write_text(json.dumps(stored | {"format": version}))
    return place


def read_from(study):
    return {path.parent.resolve() for path in StudyFolder(study).load().maps}


@either_format
@pytest.mark.parametrize("where", ["copy é", "far/away/copy", "lab/backup"])
def test_a_copy_reads_its_own_data_and_the_original_its_own(tmp_path, version, where):
    copy = shutil.copytree(lab := project(tmp_path / "lab", version), tmp_path / "draft")
    (tmp_path / where).parent.mkdir(parents=True, exist_ok=True)
    copy = copy.rename(tmp_path / where)
    (copy / "data" / NAMES[0]).unlink()  # which must then be missing, and not the original's
    assert read_from((copy / "study").rename(copy / "renamed")) == {copy / "data"}
    assert read_from(lab / "study") == {lab / "data"}


@either_format
@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_study_that_travels_alone_finds_its_data_where_they_were(tmp_path, version, carry):
    lab = project(tmp_path / "lab", version)
    (tmp_path / "desk" / "data").mkdir(parents=True)
    (tmp_path / "desk" / "data" / "other.stc").touch()
    folder = StudyFolder(carry(lab / "study", tmp_path / "desk" / "study"))
    assert read_from(folder.path) == {lab / "data"}
    folder.save(folder.load())
    assert read_from(folder.path) == {lab / "data"}


@pytest.mark.skipif(os.name != "posix", reason="needs links")
@pytest.mark.parametrize("data", ["study/../data", "../link/data"])
def test_paths_that_go_round_about(tmp_path, data):
    (tmp_path / "link").symlink_to(tmp_path / "lab")
    lab = project(tmp_path / "lab", data=data)
    assert read_from(shutil.copytree(lab, tmp_path / "copy") / "study") == {tmp_path / "copy/data"}
    (tmp_path / "desk").mkdir()
    assert read_from((lab / "study").rename(tmp_path / "desk" / "study")) == {lab / "data"}


def test_a_copy_from_windows_reads_its_own_data(tmp_path):
    lab = project(tmp_path / "lab")
    file = lab / "study" / "study.json"
    file.write_text(file.read_text().replace(lab.as_posix(), "D:/work/lab"))
    assert read_from(lab / "study") == {lab / "data"}


def test_a_study_with_nothing_outside_does_not_name_its_place(tmp_path):
    StudyFolder(tmp_path).save(Study(maps=[tmp_path / NAMES[0]]))
    assert tmp_path.name not in (tmp_path / "study.json").read_text()


def test_kept_edits_follow_a_study_that_moves_with_its_data(tmp_path):
    folder = StudyFolder(project(tmp_path / "lab") / "study")
    keep_edits(folder, folder.load().edited(maps=[tmp_path / "lab" / "data" / NAMES[1]]))
    now = (moved := StudyFolder((tmp_path / "lab").rename(tmp_path / "new") / "study")).load()
    [kept] = kept_edits(moved)
    assert load_edits(kept, moved, now)[0].maps == (tmp_path / "new" / "data" / NAMES[1],)


def test_a_copys_results_follow_its_own_recordings_and_its_scripts_run(tmp_path):
    study = small_study(tmp_path / "lab" / "data", 2)
    (folder := StudyFolder(tmp_path / "lab" / "study")).save(study)
    run(folder, study)
    copy = StudyFolder(shutil.copytree(tmp_path / "lab", tmp_path / "copy") / "study")
    assert set(api.Study(copy.path).status()["state"]) == {"current"}
    address = Address("rsa", measure=study.tested[0], participant="p0")
    (script := tmp_path / "script.py").write_text(
        write_script(Snapshot(copy, copy.load()), address)
    )
    assert str(tmp_path / "lab") not in script.read_text()
    assert runpy.run_path(str(script))["result"]
    shutil.copytree(tmp_path / "lab/data/p1", tmp_path / "copy/data/p0", dirs_exist_ok=True)
    assert {"current"} != set(api.Study(copy.path).status()["state"])
    assert set(api.Study(folder.path).status()["state"]) == {"current"}
