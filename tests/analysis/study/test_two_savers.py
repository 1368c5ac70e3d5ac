"""Saves at the same moment, savers that die, and edits that were refused."""

import errno
import os
import signal
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study import save_lock
from syntrace.analysis.study.merging import merged
from syntrace.analysis.study.unsaved import kept_edits, load_edits

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="needs fork"),
    pytest.mark.filterwarnings("ignore:This process .* is multi-threaded"),  # children only save
]
ITEMS = ItemTable(tuple(Item(name, sentence="A dog.") for name in "abcd"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """On a drive without locks."""

    def refuse(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    for name in ("flock", "lockf"):
        monkeypatch.setattr(f"fcntl.{name}", refuse)
    monkeypatch.setenv("SYNTRACE_PREFERENCES", str(tmp_path / "user" / "preferences.json"))
    (folder := StudyFolder(tmp_path / "study")).save(Study(items=ITEMS))
    return folder


def forked(work):
    if not (child := os.fork()):
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return child


def test_racing_processes_lose_no_edit(folder):
    def add(name):
        while True:
            study = (own := StudyFolder(folder.path)).load()
            items = ItemTable((*study.items.items, Item(name, sentence="A cat.")))
            with suppress(InputError):
                return own.save(study.edited(items=items))

    names = [[f"{who}{number}" for number in range(8)] for who in "wxyz"]
    children = [forked(lambda own=own: [*map(add, own)]) for own in names]
    assert [os.waitpid(child, 0)[1] for child in children] == [0] * 4
    ids = [item.id for item in folder.load().items.items]
    assert sorted(ids) == [*"abcd", *(name for own in names for name in own)]
    assert len([*folder.path.iterdir()]) == 2


@pytest.mark.parametrize("left", ["here", "on another computer", "on NFS", "empty"])
def test_a_killed_saver_does_not_block_the_study(folder, monkeypatch, left):
    def die():
        with save_lock.turn_to_save(folder.path):
            os.kill(os.getpid(), signal.SIGKILL)

    monkeypatch.setattr(save_lock, "_LEASE_SECONDS", 0.2)
    monkeypatch.setattr(save_lock, "_WAIT_SECONDS", 0.4)
    os.waitpid(forked(die), 0)
    lock = folder.path / save_lock.LOCK_FILE
    text = lock.read_text()
    assert os.uname().nodename in text
    if left == "on another computer":
        lock.write_text(text.replace(os.uname().nodename, "elsewhere"))
    elif left == "on NFS":
        monkeypatch.setattr("filelock._soft._exclusive._recovery.exchange_names", lambda *_: False)
    elif left == "empty":
        lock.write_text("")
    folder.save(study := folder.load().edited(description="After"))
    assert StudyFolder(folder.path).load() == study
    assert not lock.exists()


def test_a_saver_that_slept_through_its_turn_overwrites_nothing(folder, monkeypatch):
    other, fsync = StudyFolder(folder.path), os.fsync
    theirs = other.load().edited(description="Theirs")

    def sleep(descriptor):
        monkeypatch.setattr(os, "fsync", fsync)
        (folder.path / save_lock.LOCK_FILE).unlink()
        other.save(theirs)

    mine = folder.load().edited(items=ItemTable(ITEMS.items[1:]))
    monkeypatch.setattr(os, "fsync", sleep)
    with pytest.raises(InputError, match="saved by another"):
        folder.save(mine)
    assert StudyFolder(folder.path).load() == theirs


def test_a_scripts_refused_edits_are_kept_and_join_the_others(folder):
    one, other = api.Study(folder.path), api.Study(folder.path)
    one.change(searchlight={"radius_mm": 25}, tested=["a"])
    other.change(description="Mine", tested=["b"])
    one.save()
    with pytest.raises(InputError, match=r"saved by another window.*kept on this computer"):
        other.save()
    now = folder.load()
    [kept] = kept_edits(folder)
    both, replaced = load_edits(kept, folder, now)
    assert (both.description, both.searchlight.radius_mm) == ("Mine", 25)
    assert (both.tested, replaced) == (("a", "b"), [])


def test_the_loser_in_a_synchronised_folder_keeps_its_stimuli(folder):
    file = folder.path / "study.json"
    (loser := folder.path / "study (conflicted copy).json").write_bytes(file.read_bytes())
    folder.save(Study(items=ItemTable(ITEMS.items[1:])))
    loser.replace(file)
    assert StudyFolder(folder.path).load().items == ITEMS


edits = st.dictionaries(st.sampled_from("abcd"), st.sampled_from(["A cat.", "A hen."]))


@given(edits, edits)
def test_merging_keeps_each_sides_sentences_and_names_the_clashes(ours, theirs):
    def study(sentences):
        items = (replace(i, sentence=sentences.get(i.id, i.sentence)) for i in ITEMS.items)
        return Study(items=ItemTable(tuple(items)))

    both, clashes = merged(study({}), study(ours), study(theirs))
    assert both == study(theirs | ours)
    assert clashes == [f"item {n}" for n in sorted(ours) if theirs.get(n, ours[n]) != ours[n]]
