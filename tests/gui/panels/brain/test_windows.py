"""Testing a window, comparing models and planning a regression, by mouse."""

import pandas as pd
from driving import WindowHands
from PySide6.QtWidgets import QApplication
from regression_making import trial_rows, write_epochs

from syntrace.analysis import api
from syntrace.analysis.study.rebuilding import rebuild
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.gui import dialogs


def opened(window, qtbot, study, folder):
    study.save()
    window.studies.open(folder / "study")
    (hands := WindowHands(window, qtbot)).settle()
    return hands, window.panels["Answer"].answer


def tick(hands, ticks, *entries):
    for entry in entries:
        hands.command(ticks, entry)
        ticks.menu().close()
        hands.settle()


def reproduced(hands, panel):
    """Its figure is made again for Add to figure, and its script is run."""
    plot, session = panel.chart.for_paper(), hands.session
    assert rebuild(Snapshot(session.folder, session.study), plot.reference).table() == plot.table()
    hands.command(panel.chart.export_button, "Copy as Python")
    hands.settle()
    exec(QApplication.clipboard().text(), script := {})
    return script["result"]


def test_a_window_on_the_scalp(window, qtbot, tmp_path, monkeypatch):
    study = api.Study(tmp_path / "study", create=True)
    write_epochs(path := tmp_path / "p-epo.fif", 0)
    study.add_recording("p", path, space="sensors")
    hands, answer = opened(window, qtbot, study, tmp_path)
    panel = hands.tab("Window")
    tick(hands, panel.form.predictors, "condition")
    assert not panel.test.isEnabled()
    tick(hands, panel.places, "Cz", "Pz")
    panel.start.setValue(70)
    hands.settle()
    hands.click(panel.test)
    hands.wait(lambda: answer.text().startswith("Yes: Violation − Control at Cz, Pz, 70 to 110 ms"))
    hands.settle()
    assert "over one participant's 40 trials" in answer.text() and not panel.test.isEnabled()
    assert reproduced(hands, panel)["answer"] == answer.text()
    monkeypatch.setattr(dialogs, "save_file", lambda *_: tmp_path / "means.csv")
    hands.click(panel.export)
    hands.settle()
    assert pd.read_csv(tmp_path / "means.csv")[["amplitude", "x"]].corr().min().min() < -0.9
    window.close()


def test_models_are_compared_and_a_study_is_planned_from_one(window, qtbot, tmp_path):
    study = api.Study(tmp_path / "study", create=True)
    rows = trial_rows(10).rename(columns={"x": "surprisal A", "pair": "surprisal B"})
    rows.to_csv(path := tmp_path / "trials.csv", index=False)
    study.add_trial_table(path, participant_column="subject", value_column="value", unit="µV")
    study.change(regression_power={"studies": 50, "most": 16})
    hands, answer = opened(window, qtbot, study, tmp_path)
    panel = hands.tab("Language models")
    tick(hands, panel.form.controls, "length")
    hands.click(panel.test)
    hands.wait(lambda: "surprisal A adds to surprisal B; no other" in answer.text())
    hands.settle()
    assert panel.table.model().rowCount() == 4
    assert reproduced(hands, panel)["answer"] == answer.text()
    panel = hands.tab("Plan a regression")
    hands.command(panel.take, "surprisal A alone")
    hands.settle()
    hands.click(panel.result.button)
    hands.wait(lambda: answer.text().startswith("Simulated power for a slope of -1."))
    hands.settle()
    assert "with 8 participants and 48 items" in answer.text()
    assert reproduced(hands, panel)["power"]["items"].unique().tolist() == [24, 48, 96]
    window.close()
