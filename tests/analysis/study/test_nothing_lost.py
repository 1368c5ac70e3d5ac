"""Kills, full disks, second writers and damage."""

import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from making import command
from saved_studies import brain_only, contents, full_disk, run, unpacked

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.rsa.step import Fit
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group import Group
from syntrace.analysis.io.files import draft_in
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study import save_lock
from syntrace.analysis.study.old_results import old_results
from syntrace.analysis.study.status import study_status

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and resource limits")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = unpacked(tmp_path_factory.mktemp("finished"))
    folder.save(study := brain_only(folder.load()))
    shutil.rmtree(folder.path / "results")
    run(folder, study)
    return folder.path


@pytest.fixture
def folder(finished, tmp_path):
    return StudyFolder(shutil.copytree(finished, tmp_path / "study"))


def key_of(folder, step):
    return next(key for key, record in folder.results.records().items() if record.slot[0] == step)


def wider(study):
    return study.edited(searchlight=study.searchlight.model_copy(update={"radius_mm": 25}))


def with_item(study, name):
    return study.edited(items=ItemTable((*study.items.items, Item(name, sentence="A dog."))))


@posix
def test_a_killed_process_leaves_all_finished_work():
    script = Path(__file__).parents[2] / "killing.py"
    command = [sys.executable, "-P", script, "5", "cortex", "volume"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.startswith("Survived 5 kills"), done.stderr


@posix
@pytest.mark.parametrize("room", [0, 200, 5000])  # the last has room for the stimuli
def test_a_save_that_runs_out_of_room_changes_nothing(folder, room):
    study, before = folder.load(), contents(folder.path)
    edited = study.edited(items=ItemTable(study.items.items[1:], study.items.user_columns))
    with pytest.raises(InputError, match="Free some space"), full_disk(room):
        folder.save(edited)
    assert contents(folder.path) == before
    folder.save(edited)
    assert StudyFolder(folder.path).load() == edited


@posix
def test_a_run_that_runs_out_of_room_keeps_what_fitted_and_resumes(folder):
    study, before = folder.load(), set(folder.results.records())
    study = study.edited(word_measures=[*study.word_measures, {"source": "control", "role": "SN"}])
    with pytest.raises(InputError, match="Free some space"), full_disk(5000):
        run(folder, wider(study))
    stored = {path.name for path in (folder.path / "results").iterdir()}
    assert stored == set(folder.results.records()) > before
    assert len(run(StudyFolder(folder.path), wider(study))) == 4


def test_only_abandoned_drafts_are_cleaned(folder):
    old, live, mine = draft_in(folder.path, ".tsv"), draft_in(folder.path), folder.path / ".notes"
    for file in (old, live, mine):
        file.touch()
    (result := draft_in(folder.path / "results")).mkdir()
    for path in (old, mine, result):
        os.utime(path, (0, 0))
    folder.load()
    assert [path.exists() for path in (old, result, live, mine)] == [False, False, True, True]


def test_a_users_file_that_looks_like_a_part_is_kept(folder):
    (mine := folder.path / "stimuli-202401011200.tsv").write_text("id\n1\n")
    folder.save(folder.load().edited(items=ItemTable()))
    assert mine.exists()


def test_the_second_of_two_writers_is_refused_until_it_has_loaded_again(folder):
    other = StudyFolder(folder.path)
    study, _ = folder.load(), other.load()
    other.save(study.edited(description="Theirs"))
    assert len(run(folder, wider(study))) == 4  # results can be added all the same
    with pytest.raises(InputError, match="saved by another window or command"):
        folder.save(wider(study))
    folder.save(wider(folder.load()))
    assert other.load() == wider(study).edited(description="Theirs")
    assert run(other, wider(study)) == []


def test_racing_writers_lose_no_edit_and_a_reader_never_fails(tmp_path):
    StudyFolder(tmp_path).save(Study())

    def add(name):
        while True:
            study = (folder := StudyFolder(tmp_path)).load()
            with suppress(InputError):
                return folder.save(with_item(study, name))

    names = [f"item{number}" for number in range(24)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, names))
    assert sorted(item.id for item in StudyFolder(tmp_path).load().items.items) == sorted(names)


def test_a_held_lock_stops_a_save_but_not_reading(folder, monkeypatch):
    monkeypatch.setattr(save_lock, "_WAIT_SECONDS", 0)
    with save_lock.turn_to_save(folder.path):
        study = folder.load()
        with pytest.raises(InputError, match="Another window or command is saving"):
            folder.save(wider(study))
    folder.save(wider(study))


@posix
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS])
def test_a_drive_without_locks_still_saves(folder, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", refuse)
    folder.save(study := wider(folder.load()))
    assert StudyFolder(folder.path).load() == study


def test_a_study_that_is_moved_while_open_is_not_made_anew(folder, tmp_path):
    study = folder.load()
    folder.path.rename(tmp_path / "moved")
    with pytest.raises(InputError, match="has been moved"):
        folder.save(study)
    assert not folder.path.exists()


def test_two_runs_may_store_the_same_result(folder):
    task = next(t for t in study_status(folder, folder.load(), Progress()).status if t.participant)
    before = contents(folder.path / "results")
    StudyFolder(folder.path).results.write(task, folder.results.read(task.key, Fit))
    assert contents(folder.path / "results") == before


def flip_a_bit(place):
    content = bytearray((place / "arrays.npz").read_bytes())
    content[len(content) // 2] ^= 1
    (place / "arrays.npz").write_bytes(content)


def change_a_number(place):
    stored = json.loads((place / "result.json").read_bytes())
    stored["values"]["start_ms"] += 1
    (place / "result.json").write_text(json.dumps(stored))


def swap_the_arrays(place):
    others = (file for file in place.parent.glob("*/arrays.npz") if file.parent != place)
    shutil.copy(max(others, key=lambda file: file.stat().st_size), place)


@pytest.mark.parametrize(
    "damage",
    [flip_a_bit, change_a_number, swap_the_arrays, lambda place: (place / "arrays.npz").unlink()],
)
def test_run_alone_names_and_recomputes_a_damaged_result(folder, capsys, damage):
    key = key_of(folder, "rsa")
    sound = folder.results.read(key, Fit)
    damage(folder.path / "results" / key)
    status = study_status(folder, folder.load(), Progress()).status
    reasons = {task.key: each.reason for task, each in status.items() if each.state != "current"}
    assert reasons == {key: "the stored result was damaged"}
    assert command("run", folder.path) == 0
    said = capsys.readouterr().err
    assert f"The result {key} (rsa, size, simulated-0) was damaged" in said
    assert "Computed 1 result." in said
    assert folder.results.read(key, Fit).values.tobytes() == sound.values.tobytes()


def test_reading_a_result_as_another_kind_leaves_it_alone(folder):
    key, before = key_of(folder, "rsa"), contents(folder.path / "results")
    with pytest.raises(InputError, match="not of the kind Group"):
        folder.results.read(key, Group)
    assert contents(folder.path / "results") == before
    assert run(folder, folder.load()) == []


def test_old_results_are_those_that_nothing_shows_or_counts(folder):
    def old(study):
        return set(old_results(folder.results, study_status(folder, study, Progress())))

    study, first = folder.load(), set(folder.results.records())
    assert old(study) == old(wider(study)) == set()  # stale ones are still shown
    second = set(run(folder, wider(study)))
    assert old(study) == second
    assert old(wider(study)) == first - {key_of(folder, "word measure")}
    assert len(old(study.edited(tested=()))) == 7  # the report counts the last group test
    shutil.rmtree(folder.path / "recordings")
    shutil.rmtree(folder.path / "cache")
    folder = StudyFolder(folder.path)
    assert old(study) == set()


def test_a_path_saved_on_windows_keeps_its_parts(folder):
    stored = json.loads((file := folder.path / "study.json").read_bytes())
    file.write_text(json.dumps(stored | {"mesh": "D:/lab/lh.white"}))
    folder.save(study := folder.load())
    assert study.mesh.parts[-2:] == ("lab", "lh.white")
    assert json.loads(file.read_bytes())["mesh"] == "D:/lab/lh.white"
