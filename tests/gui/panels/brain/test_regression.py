"""Asking a regression and a contrast by mouse."""

import pandas as pd
import pytest
from driving import WindowHands
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from regression_making import trial_rows, write_epochs

from syntrace.analysis import api
from syntrace.analysis.study.rebuilding import rebuild
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.gui import dialogs
from syntrace.gui.panels.brain.regression import DIFFERS, PREDICTS
from syntrace.gui.panels.brain.regression_form import Times


@pytest.fixture
def study(tmp_path):
    study = api.Study(tmp_path / "study", create=True)
    study.change(item_test={"shuffles": 200})
    return study


def ask(window, qtbot, study, folder, kind):
    study.save()
    window.studies.open(folder / "study")
    (hands := WindowHands(window, qtbot)).settle()
    hands.command(window.panels["Questions"].new, kind.asks)
    hands.settle()
    return hands, window.panels[kind.panel_title], window.panels["Answer"].answer


def tick(hands, ticks, entry):
    hands.command(ticks, entry)
    ticks.menu().close()
    hands.settle()


def test_a_regression_on_one_value_a_trial(window, qtbot, study, tmp_path, monkeypatch):
    rows = trial_rows()
    rows.assign(twin=2 * rows["x"]).to_csv(path := tmp_path / "trials.csv", index=False)
    study.add_trial_table(path, participant_column="subject", value_column="value", unit="µV")
    hands, panel, answer = ask(window, qtbot, study, tmp_path, PREDICTS)
    tick(hands, panel.form.predictors, "x")
    tick(hands, panel.form.controls, "twin")
    assert "exactly collinear" in panel.warning.text() and not panel.test.isEnabled()
    for entry in ("twin", "length"):
        tick(hands, panel.form.controls, entry)
    tick(hands, panel.form.groups, "group")
    hands.click(panel.test)
    hands.wait(lambda: answer.text().startswith("Yes: Slope of x is −1."))
    hands.settle()
    assert "µV per unit (95% CI" in answer.text() and "over 8 participants and 48" in answer.text()
    assert not window.workspaces.docks["Cortex"].isVisible()
    monkeypatch.setattr(dialogs, "save_file", lambda *_: tmp_path / "out.csv")
    hands.click(panel.export)
    hands.settle()
    saved = pd.read_csv(tmp_path / "out.csv").sort_values("amplitude")
    given = rows.sort_values("value")[["value", "x"]].to_numpy()
    assert saved[["amplitude", "x"]].to_numpy() == pytest.approx(given, abs=1e-5)
    assert saved["in_test"].all() and not hands.session.study.windows
    people, bins = panel.chart.for_paper().all_axes
    assert len(people.marks[0].y) == 8 and (bins.marks[1].y[1:] < bins.marks[1].y[:-1]).all()
    hands.select(panel.term, "x × (controls − patients) in group")
    hands.settle()
    fitted = panel.chart.for_paper().all_axes[1].marks[0]
    assert fitted.y == pytest.approx([-2, -1], abs=0.3)
    tick(hands, panel.form.groups, "group")
    hands.click(panel.test)
    hands.settle()
    assert [len(each.terms) for each in hands.session.study.regressions] == [1]
    rows.to_csv(path := tmp_path / "again.csv", index=False)
    hands.tab("Stimuli").import_path(path)
    dialog = hands.dialog()
    hands.wait(lambda: "looks like a table of trials" in dialog.notice.text())
    dialog.reject()
    window.close()


def test_a_contrast_on_the_scalp(window, qtbot, study, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    write_epochs(path := tmp_path / "p-epo.fif", 0)
    study.add_recording("p", path, space="sensors")
    hands, panel, answer = ask(window, qtbot, study, tmp_path, DIFFERS)
    assert panel.form.levels["condition"].chosen == ("Violation", "Control")
    hands.click(panel.test)
    hands.wait(lambda: answer.text().startswith("Yes: Violation − Control averages −"))
    hands.settle()
    assert "over one participant's 40 trials" in answer.text()
    hands.select(panel.place, "Cz")
    hands.settle()
    hands.click_plot(panel.chart, 20, 0)
    hands.settle()
    plot, session = panel.chart.for_paper(), hands.session
    assert plot.note == "one participant" and "Here at 20 ms: +" in panel.remark.text()
    assert plot.maps[0].overlay.low == -plot.maps[0].overlay.high
    again = rebuild(Snapshot(session.folder, session.study), plot.reference)
    assert again.table() == plot.table() and again.all_axes[0].heading == "Cz"
    hands.command(panel.chart.export_button, "Copy as Python")
    hands.settle()
    exec(QApplication.clipboard().text(), script := {})
    assert script["result"]["clusters"].query("significant")["sign"].tolist() == [-1, 1]
    hands.tab("Cluster figure")
    hands.settle()
    mass = window.panels["Cluster figure"].sums.overlay
    assert mass.low == -mass.high and min(mass.values[mass.marked]) < 0
    window.close()


def test_the_times_drop_down_from_their_button(qtbot):
    qtbot.addWidget(times := Times())
    times.offer(-100, 800)
    times.menu().show()
    assert all(each.isVisible() for each in (times.limited, times.covaried, *times.boxes))
    assert all(box.parent().rect().contains(box.geometry()) for box in times.boxes)
    times.menu().close()


def test_tab_and_enter_stay_among_the_times(qtbot):
    qtbot.addWidget(times := Times())
    times.offer(-100, 800)
    times.limited.setChecked(True)
    (menu := times.menu()).show()
    times.boxes[0].setFocus()
    times.boxes[0].selectAll()
    for text, key in (("300", Qt.Key.Key_Tab), ("500", Qt.Key.Key_Return)):
        qtbot.keyClicks(menu.focusWidget(), text)
        qtbot.keyClick(menu.focusWidget(), key)
    assert menu.isVisible() and [box.value() for box in times.boxes[:2]] == [300, 500]
    qtbot.keyClick(menu.focusWidget(), Qt.Key.Key_Escape)
    assert not menu.isVisible()
