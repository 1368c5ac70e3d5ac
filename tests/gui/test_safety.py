"""At the window: failed saves, second writers, damage, moving, clearing and unexpected errors."""

import os
import shutil
import sys
import threading

import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox
from saved_studies import brain_only, full_disk, run, unpacked

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.study import unsaved
from syntrace.gui import dialogs
from syntrace.gui.unexpected import UnexpectedErrors


@pytest.fixture
def press(hands):
    """`press(text)` answers the next box that has that button. It returns what the boxes said."""
    wanted, said, timer = [], [], QTimer(interval=5)

    def answer():
        if wanted and isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            for button in box.buttons():
                if wanted and button.text().replace("&", "") == wanted[0]:
                    wanted.pop(0)
                    said.append(box.text())
                    button.click()

    timer.timeout.connect(answer)
    timer.start()
    yield lambda text: (wanted.append(text), said)[1]
    timer.stop()
    assert not wanted


def boxes(hands):
    return [box for box in hands.root.findChildren(QMessageBox) if box.isVisible()]


def open_study(hands, choose, path):
    choose(path)
    hands.menu("Open a study…")
    hands.settle()


def finished(path):
    folder = unpacked(path)
    folder.save(study := brain_only(folder.load()))
    run(folder, study)
    return folder, study


def refuse_saves(monkeypatch, folder):
    def refuse(_):
        raise InputError("study.json could not be written (Read-only file system).")

    monkeypatch.setattr(folder, "save", refuse)


def test_edits_that_could_not_be_saved_are_offered_back(hands, choose, press, monkeypatch):
    session, path = hands.session, hands.session.folder.path
    refuse_saves(monkeypatch, session.folder)
    session.edit("Describe", description="first")
    box = hands.dialog(QMessageBox)
    assert "kept on this computer" in box.text()
    box.accept()
    session.edit("Describe", description="second")
    hands.settle()
    assert not boxes(hands)  # said once
    assert "(not saved)" in hands.root.windowTitle()
    press("Leave the study")
    hands.menu("Close study")
    for answer, description in (("Later", ""), ("Restore", "second")):
        said = press(answer)
        open_study(hands, choose, path)
        assert "could not be saved" in said[-1]
        assert session.study.description == StudyFolder(path).load().description == description
        assert "(not saved)" not in hands.root.windowTitle()
    assert not unsaved.kept_edits(session.folder)
    hands.tool("Undo")
    assert StudyFolder(path).load().description == ""


def test_a_study_that_is_moved_while_open_says_so_once(hands):
    path = hands.session.folder.path
    for _ in range(2):  # and again, if it comes back and goes once more
        away = path.rename(path.with_name("away"))
        hands.session.check_status()
        box = hands.dialog(QMessageBox)
        assert "has been moved" in box.text()
        box.accept()
        hands.session.check_status()  # as on coming back from the message
        hands.settle()
        assert not boxes(hands)
        away.rename(path)
        hands.session.check_status()
        hands.settle()


def test_an_edit_to_a_moved_study_gets_one_box(hands):
    path = hands.session.folder.path
    path.rename(moved := path.with_name("moved"))
    hands.session.edit("Describe", description="late")
    hands.settle()
    [box] = boxes(hands)
    assert "has been moved" in box.text()
    assert "kept on this computer" in box.text()
    box.accept()
    moved.rename(path)


def test_saving_takes_in_the_cell_that_is_being_typed(hands):
    hands.tool("Stimuli")
    sheet = hands.root.panels["Stimuli"].sheet
    hands.root.activateWindow()
    hands.wait(hands.root.isActiveWindow)
    hands.click_row(sheet, 0, 1)
    QTest.keyClicks(sheet, "a")
    QTest.keyClicks(QApplication.focusWidget(), "1")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    hands.settle()
    assert StudyFolder(hands.session.folder.path).load().items.items[0].id == "a1"
    assert sheet.hasFocus()


def test_a_run_is_seen_to_end_even_if_the_study_can_no_longer_be_checked(hands, choose, tmp_path):
    folder, _ = finished(tmp_path / "whole")
    open_study(hands, choose, folder.path)
    run_button = hands.tab("Analysis").run
    folder.path.rename(tmp_path / "away")
    hands.session.run()
    hands.root.panels["Analysis"].refresh()
    assert run_button.text() == "Running…"
    hands.dialog(QMessageBox).accept()
    hands.settle()
    assert run_button.text() == "Run"


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
def test_with_no_room_anywhere_the_study_is_left_only_by_choice(hands, press):
    with full_disk(100):
        hands.session.edit("Describe", description="precious")
        box = hands.dialog(QMessageBox)
        assert "kept" not in box.text()
        box.accept()
        said = press("Cancel")
        hands.menu("Close study")
    assert "Discard the edits" in said[0]
    hands.menu("Save now")
    hands.settle()
    assert StudyFolder(hands.session.folder.path).load().description == "precious"


def test_what_another_writer_saves_is_taken_in_or_else_neither_is_lost(hands, choose, press):
    session, other = hands.session, StudyFolder(hands.session.folder.path)
    other.save(other.load().edited(description="theirs"))
    session.check_status()  # as on coming back to the window
    hands.settle()
    assert session.study.description == "theirs"
    assert session.history.undoText() == "Changes made elsewhere"
    other.save(other.load().edited(description="theirs again"))
    session.edit("Describe", description="mine")
    box = hands.dialog(QMessageBox)
    assert "saved by another window" in box.text()
    box.accept()
    assert unsaved.kept_edits(other)[0].load().description == "mine"
    press("Leave the study")
    press("Discard")
    open_study(hands, choose, other.path)
    assert session.study.description == "theirs again"
    assert not unsaved.kept_edits(other)


def test_a_save_that_lands_just_after_the_switch_of_windows_is_taken_in(hands):
    hands.root.activateWindow()
    hands.wait(hands.root.isActiveWindow)
    hands.settle()
    other = StudyFolder(hands.session.folder.path)
    QApplication.sendEvent(hands.root, QEvent(QEvent.Type.ActivationChange))
    for job in hands.session.jobs.active:
        job.future.result()
    other.save(other.load().edited(description="late"))
    hands.wait(lambda: hands.session.study.description == "late")


def test_a_panel_takes_no_click_until_it_is_first_drawn(hands):
    panel = hands.root.panels["Correlations"]
    assert not panel.measure.isEnabled()
    hands.tool("BERT")
    hands.tab("Correlations")
    hands.wait(panel.measure.isEnabled)


@pytest.mark.parametrize("control", ["button", "row"])
def test_a_click_that_overtakes_a_redraw_is_dropped(hands, choose, tmp_path, control):
    folder, _ = finished(tmp_path / "finished")
    open_study(hands, choose, folder.path)
    hands.tool("Brain")
    panel = hands.tab("Clusters")
    assert panel.export.isVisible()
    hands.session.results.follow(None, None)  # as when its result goes
    panel.export.click() if control == "button" else panel.table.cellClicked.emit(0, 0)
    assert hands.session.selection.cluster.value is None
    hands.wait(lambda: not panel.export.isVisible())


def test_a_study_that_is_no_longer_there_says_so(hands, tmp_path):
    hands.root.studies.open(tmp_path / "renamed")
    box = hands.dialog(QMessageBox)
    assert "moved or renamed" in box.text()
    box.accept()


def test_a_damaged_result_is_recomputed_and_old_ones_are_cleared(hands, choose, press, tmp_path):
    folder, study = finished(tmp_path / "finished")
    key = next(key for key, record in folder.results.records().items() if record.slot[0] == "rsa")
    (folder.path / "results" / key / "arrays.npz").write_bytes(b"PK")
    open_study(hands, choose, folder.path)
    assert any("the stored result was damaged" in line for line in hands.study_lines())
    hands.tool("Run")
    assert hands.session.log.done == [key]

    def size():
        return sum(file.stat().st_size for file in folder.path.glob("results/*/*"))

    before, said = size(), press("Clear")
    hands.menu("Clear old results…")
    hands.settle()
    assert f"frees {(before - size()) / 1000:.1f} kB of {before / 1000:.1f} kB" in said[0]
    # Tests that were run and then removed stay, since the report counts them.
    removed = [
        r.slot[0]
        for r in folder.results.records().values()
        if r.slot[0] in ("comparison", "lesion")
    ]
    assert sorted(removed) == [*["comparison"] * 4, "lesion"]
    assert len(folder.results.records()) == 5 + len(removed)
    assert run(folder, study) == []
    hands.menu("Clear old results…")
    assert "No result is old" in hands.dialog(QMessageBox).text()


def test_a_moved_study_is_relinked_with_its_results_current(hands, choose, tmp_path):
    folder, study = finished(tmp_path / "here")
    away = shutil.move(folder.path / "recordings", tmp_path / "old drive")
    outside = [each.changed(path=away / each.path.name) for each in study.recordings]
    folder.save(study.edited(recordings=outside))
    away.rename(tmp_path / "new drive é")
    open_study(hands, choose, folder.path.rename(tmp_path / "there"))
    panel = hands.tab("Recordings")
    choose(tmp_path / "new drive é")
    hands.click(panel.relink)
    hands.settle()
    assert not panel.relink.isVisible()
    assert {status.state for status in hands.session.standing.status.values()} == {"current"}


def test_a_missing_mesh_is_named_in_the_study_dock_and_relinked(hands, choose, press, tmp_path):
    (tmp_path / "mesh.fif").touch()
    hands.session.edit("Change mesh", mesh=tmp_path / "old drive" / "mesh.fif")
    hands.settle()
    said = press("Choose the folder…")
    choose(tmp_path)
    line = "Mesh: not found (click to relink)"
    hands.click_row(hands.root.panels["Study"].entries, hands.study_lines().index(line))
    hands.settle()
    assert f"Mesh: {tmp_path / 'old drive' / 'mesh.fif'}" in said[0]
    assert hands.session.study.mesh == tmp_path / "mesh.fif"
    assert line not in hands.study_lines()


@pytest.mark.qt_no_exception_capture
def test_unexpected_errors_from_anywhere_share_one_box(hands, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    (box := UnexpectedErrors(hands.root)).catch_all()

    def fail_often():
        for _ in range(20):
            QTimer.singleShot(0, lambda: {}["at the window"])
        hands.settle()

    fail_often()
    hands.session.jobs.start("Failing", lambda _: {}["in a job"])
    (thread := threading.Thread(target=lambda: {}["on a thread"])).start()
    thread.join()
    hands.settle()
    assert not boxes(hands)
    hands.click(box.copy)
    log = QApplication.clipboard().text()
    for place in ("at the window", "in a job", "on a thread"):
        assert log.count(f"KeyError: '{place}'") == 1
    hands.click(box.dismiss)
    fail_often()
    assert not box.isVisible()
    hands.session.edit("Describe", description="alive")
    hands.settle()
    assert "alive" in hands.study_lines()


def test_a_suffix_that_is_added_to_a_name_replaces_no_file_unasked(hands, choose, press, tmp_path):
    (taken := tmp_path / "p 0.05.tsv").touch()
    for answer, expected in (("Cancel", None), ("Replace", taken)):
        choose(tmp_path / "p 0.05")
        press(answer)
        assert dialogs.save_file(hands.root, "Export", "p", "Table (*.tsv)") == expected
