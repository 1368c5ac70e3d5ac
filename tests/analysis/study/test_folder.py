import json
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import small_study

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import file_name
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.unsaved import keep_edits, kept_edits, load_edits


def with_sentence(text):
    return Study(items=ItemTable((Item("a", sentence=text),)), tested=(text,))


def test_a_moved_study_opens_whole(tmp_path):
    study = small_study(tmp_path / "étude 1", 1).edited(
        depth_measures=(DepthMeasure(kind="word", word="V1", layer=3),), mesh=tmp_path / "lh.white"
    )
    StudyFolder(tmp_path / "étude 1").save(study)
    assert StudyFolder(tmp_path / "étude 1" / "study.json").load() == study
    shutil.move(tmp_path / "étude 1", tmp_path / "moved")
    moved = StudyFolder(tmp_path / "moved").load()
    assert moved.recordings[0].path == tmp_path / "moved" / "p0"
    assert moved.edited(recordings=study.recordings) == study


@given(st.text(st.characters(exclude_categories=["Cs"])) | st.sampled_from(["NA", '="<unk>"']))
def test_any_text_survives_a_save(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("study")
    StudyFolder(path).save(with_sentence(text))
    assert StudyFolder(path).load() == with_sentence(text)


@pytest.mark.parametrize("failing_write", [1, 2])
def test_a_full_disk_leaves_the_old_study_whole(tmp_path, monkeypatch, failing_write):
    folder = StudyFolder(tmp_path)
    folder.save(with_sentence("old"))
    writes = iter(range(1, 9))

    def fsync(_):
        if next(writes) == failing_write:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InputError, match="No space left on device"):
        folder.save(with_sentence("new"))
    assert StudyFolder(tmp_path).load() == with_sentence("old")
    folder.save(with_sentence("new"))
    assert StudyFolder(tmp_path).load() == with_sentence("new")
    assert len(set(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"format": 3}, "has format 3, and this Syntrace reads up to 2"),
        ({"stimuli": "../../secrets.tsv"}, "does not name a stimuli file"),
        ({"searchlight": {"radius_mm": -1}}, "searchlight.radius_mm"),
        ({"model": "someone/else"}, "no probes for someone/else"),
    ],
)
def test_a_study_that_cannot_be_read_is_refused_untouched(tmp_path, change, fault):
    StudyFolder(tmp_path).save(Study())
    file = tmp_path / "study.json"
    file.write_text(text := json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(InputError, match=fault):
        StudyFolder(tmp_path).load()
    with pytest.raises(InputError, match="Open it again"):
        StudyFolder(tmp_path).save(Study())
    assert file.read_text() == text
    assert not [*tmp_path.glob(".*")]


def test_a_new_study_overwrites_nothing(tmp_path):
    (tmp_path / "thesis.docx").touch()
    with pytest.raises(InputError, match="not an empty folder"):
        StudyFolder(tmp_path).check_free()


@given(st.text("a./\\%2F:\n", min_size=1), st.text("a./\\%2F:\n", min_size=1))
def test_file_names_stay_in_their_folder_and_apart(one, other):
    assert not {"/", "\\"} & set(file_name(one))
    assert file_name(one) not in (".", "..")
    assert (file_name(one) == file_name(other)) == (one == other)


def test_file_names_are_none_that_windows_reserves():
    names = ["CON", "nul.tsv", "Com1 .x", "LPT²", "a.", "a ", "AUX-lh.stc", "control", "COM10"]
    escaped = ["%43ON", "%6Eul.tsv", "%43om1 .x", "%4CPT²", "a%2E", "a%20"]
    assert [*map(file_name, names)] == escaped + names[len(escaped) :]


def test_a_field_from_a_newer_release_is_not_called_damage(tmp_path):
    (tmp_path / "study.json").write_text('{"format": 1, "group": {"tails": 2}}')
    with pytest.raises(InputError, match=r"group\.tails.*If a newer Syntrace saved it, update"):
        StudyFolder(tmp_path).load()


def test_a_study_that_is_moved_while_open_gets_no_ghost_and_its_edits_follow_it(tmp_path):
    folder = StudyFolder(tmp_path / "old")
    folder.save(study := Study(description="before", maps=[folder.path / "inside-lh.stc"]))
    folder.path.rename(tmp_path / "new")
    with pytest.raises(InputError, match="has been moved"):
        run_study(folder, study, 1, Progress(), RunLog())
    assert not folder.path.exists()
    keep_edits(folder, study.edited(description="after"))
    moved, other = StudyFolder(tmp_path / "new"), StudyFolder(tmp_path / "other")
    other.save(Study())
    before = moved.load()
    [kept] = kept_edits(moved)
    assert load_edits(kept, moved, before) == (before.edited(description="after"), [])
    assert not kept_edits(other)
