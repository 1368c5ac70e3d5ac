"""Stored stimuli, agreement items and trees that are no longer as they were saved."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import refusal
from saved_studies import contents, unpacked

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.items import Item, ItemTable

every_part = pytest.mark.parametrize("part", ["stimuli", "agreement", "trees"])


def first_lines(content):
    return b"".join(content.splitlines(keepends=True)[:6])


@every_part
@pytest.mark.parametrize(
    "damage",
    [first_lines, lambda c: c[:-7], lambda c: b"", lambda c: c.replace(b"he ", b"h\xe9 ", 1)],
)
def test_a_damaged_file_is_named_and_left_alone(tmp_path, capsys, part, damage):
    unpacked(tmp_path)
    [file] = tmp_path.glob(f"{part}-*")
    file.write_bytes(damage(file.read_bytes()))
    before = contents(tmp_path)
    assert f"{file} is damaged" in refusal(capsys, "run", tmp_path)
    assert contents(tmp_path) == before


@every_part
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_other_line_ends_are_no_damage(tmp_path, part, mark):
    study = (folder := unpacked(tmp_path)).load()
    [file] = tmp_path.glob(f"{part}-*")
    file.write_bytes(mark + file.read_bytes().replace(b"\n", b"\r\n"))
    assert folder.load() == study
    folder.save(Study())
    assert not file.exists()


@given(st.text('ab"\t\n', min_size=1), st.data())
def test_no_cut_goes_unseen_and_line_ends_in_cells_survive_git(tmp_path_factory, text, data):
    folder = StudyFolder(tmp_path_factory.mktemp("study"))
    folder.save(study := Study(items=ItemTable((Item("a", sentence=text), Item("b")))))
    [file] = folder.path.glob("stimuli-*")
    file.write_bytes(whole := file.read_bytes().replace(b"\n", b"\r\n"))
    assert folder.load() == study
    file.write_bytes(whole[: data.draw(st.integers(0, len(whole) - 3))])
    with pytest.raises(InputError, match="is damaged"):
        folder.load()


@pytest.mark.parametrize(("rows", "more"), [(5, b""), (5, b"s5\t\xc3"), (0, b"id\tse")])
def test_the_remedy_opens_what_is_left_and_keeps_the_file(tmp_path, rows, more):
    whole = (folder := unpacked(tmp_path)).load()
    [file] = tmp_path.glob("stimuli-*")
    file.write_bytes(left := (first_lines(file.read_bytes()) if rows else b"") + more)
    with pytest.raises(InputError) as refused:
        folder.load()
    accepted = file.rename(tmp_path / re.search(r"rename it to (.+)\.$", str(refused.value))[1])
    folder.save(study := folder.load())
    assert study.items.items == whole.items.items[:rows]
    assert study.edited(items=whole.items) == whole
    assert StudyFolder(tmp_path).load() == study
    assert accepted.read_bytes() == left


def test_a_save_mends_a_file_that_was_damaged_while_the_study_was_open(tmp_path):
    study = (folder := unpacked(tmp_path)).load()
    [file] = tmp_path.glob("stimuli-*")
    file.write_text("typed in")
    folder.save(study)
    assert StudyFolder(tmp_path).load() == study
    assert b"typed in" in contents(tmp_path).values()
