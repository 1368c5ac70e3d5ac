import pytest
from cluster_making import Cluster, closed_port
from making import small_study
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from syntrace.analysis.machine.preferences import Preferences, read_preferences
from syntrace.gui.settings_dialog import SettingsDialog


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_PREFERENCES", str(file := tmp_path / "preferences.json"))
    return file


def opened(hands):
    hands.menu("Settings…")
    return hands.dialog(SettingsDialog)


def test_choices_are_checked_and_saved_even_over_a_damaged_file(hands, choose, file, tmp_path):
    file.write_text("{")
    assert hands.session.threads >= 1
    dialog = opened(hands)
    assert "preferences.json cannot be read" in dialog.notice.text()
    hands.click(dialog.use_gpu)
    QTest.keyClick(dialog.threads, Qt.Key.Key_Up)
    hands.enter(dialog.lines["models_folder"], tmp_path / "absent")
    assert "is not a folder" in dialog.notice.text()
    choose(tmp_path)
    hands.click(dialog.browse["models_folder"])
    hands.click(dialog.ok_button)
    saved = Preferences(threads=1, use_gpu=False, models_folder=str(tmp_path))
    assert (read_preferences(), hands.session.threads) == (saved, 1)
    dialog = opened(hands)
    assert (dialog.threads.value(), dialog.use_gpu.isChecked()) == (1, False)
    hands.click(dialog.use_gpu)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert read_preferences() == saved


def test_a_cluster_is_tested_in_the_background_and_then_takes_the_run(hands, tmp_path):
    dialog, session = opened(hands), hands.session
    QTest.mouseClick(dialog.use_cluster, Qt.MouseButton.LeftButton, pos=QPoint(8, 8))
    hands.enter(line := dialog.lines["scheduler"], "head")
    assert "is not a scheduler's address" in dialog.notice.text()
    line.setText(f"127.0.0.1:{closed_port()}")
    hands.click(dialog.test_button)
    assert dialog.notice.text() == "Connecting…"
    with Cluster(tmp_path) as cluster:
        line.setText(cluster.address)  # which drops the first test
        hands.click(dialog.test_button)
        hands.settle()
        assert f"{cluster.address} has no workers" in dialog.notice.text()
        hands.click(dialog.ok_button)
        session.edit("Fill", **dict(vars(small_study(tmp_path, participants=1))))
        hands.tool("Run")
    [why] = session.failures.values()
    assert f"{cluster.address} has no workers" in why
