"""Asking for an encoding model and for its lesion by mouse."""

import numpy as np
import pytest
from driving import WindowHands
from encoding_making import SENTENCES, study_of
from PySide6.QtWidgets import QApplication

from syntrace.analysis.analyses.encoding.plots import loss_plot
from syntrace.analysis.study.rebuilding import rebuild
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.gui.panels.brain.encoding import ENCODES, WHERE
from syntrace.gui.panels.brain.encoding_lesion import NEEDS_UNITS


def test_an_encoding_model_and_its_lesion(window, qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    is_verb = [word in ("saw", "met") for text in SENTENCES.values() for word in text.split()]
    study_of(tmp_path, np.array(is_verb, float)[:, None], people=2).save()
    window.studies.open(tmp_path / "study")
    (hands := WindowHands(window, qtbot)).settle()
    session, answer = hands.session, window.panels["Answer"].answer

    def ask(kind):
        hands.command(window.panels["Questions"].new, kind.asks)
        hands.settle()
        panel = window.panels[kind.panel_title]
        hands.select(panel.form.model, "LSTM")
        (menu := panel.form.options.menu()).show()
        for name, value in (("components", 6), ("folds", 3)):
            assert panel.form.settings.editors[name].isVisible()
            panel.form.settings.editors[name].setValue(value)
        height = menu.height()
        panel.form.settings.notice.fail("It cannot be so.")
        hands.wait(lambda: menu.height() > height)
        menu.close()
        hands.settle()
        assert panel.form.controls.ticked == ["Length", "Frequency", "Position"]
        hands.command(panel.form.controls, "Frequency")
        panel.form.controls.menu().close()
        hands.settle()
        return panel

    def drawn(panel):
        plot = panel.chart.for_paper()
        again = rebuild(Snapshot(session.folder, session.study), plot.reference)
        assert str(again.table()) == str(plot.table())
        return plot

    panel = ask(ENCODES)
    assert panel.warning.text().startswith("It takes about")
    hands.click(panel.test)
    hands.settle()
    assert "over 2 participants and 24 sets" in answer.text()
    trained, untrained, added, whole = drawn(panel).all_axes
    tested, other = session.results.loaded.group.chosen
    assert (tested != other).any() and added.heading.endswith(" (untrained: its best)")
    assert (trained.heading, untrained.heading) == ("Trained", "Untrained")
    assert trained.values[:, 2:].min() > 0.2 > trained.values[:, :2].max()
    assert whole.marks[0].name == "Controls alone ± SEM" and not panel.test.isEnabled()
    before = panel.view.geometry()
    hands.select(panel.view, WHERE)
    hands.settle()
    assert panel.place.isVisible() and panel.view.geometry() == before
    hands.select(panel.place, "Pz")
    hands.settle()
    hands.click_plot(panel.chart, 60, 0)
    hands.settle()
    assert panel.remark.text().startswith("Here at 60 ms: +0.") and drawn(panel).maps
    hands.command(panel.chart.export_button, "Copy as Python")
    hands.settle()
    exec(QApplication.clipboard().text(), script := {})
    means = script["result"]["layers"].query("network == 'trained'").groupby(["layer", "time_ms"])
    assert means["partial_r"].mean().tolist() == pytest.approx(trained.values[::-1].ravel())

    lenient = session.study.group.model_copy(update={"vertex_p": 0.5})
    session.edit("Let a small loss form a cluster", group=lenient)
    hands.settle()
    panel = ask(NEEDS_UNITS)
    qtbot.keyClicks(panel.units, "L1H1")
    hands.settle()
    assert 'Units has "L1H1"' in panel.warning.text()
    panel.units.clear()
    panel.random.setValue(2)
    qtbot.keyClicks(panel.units, "1-30")
    hands.settle()
    assert "With 2 random lesions no loss can reach p < 0.05." in panel.warning.text()
    hands.click(panel.test)
    hands.settle()
    assert "with 2 of them none can" in panel.remark.text()
    lost = drawn(panel).maps[0].overlay
    assert lost.title.startswith("Prediction lost: not significant (cluster ")
    assert np.isfinite(lost.values).any()
    loss = session.results.loaded.group
    monkeypatch.setattr(type(loss), "leading", [])
    [axes] = (plot := loss_plot(session.results.loaded, panel.chosen)).all_axes
    assert not plot.maps
    assert axes.marks[0].y.max() == loss.intact.max() > axes.marks[1].y.min()

    session.edit("Remove the questions", encodings=(), encoding_lesions=())
    hands.menu("Close study")
    window.studies.open(tmp_path / "study")
    hands.settle()
    hands.command(window.panels["Questions"].new, NEEDS_UNITS.asks)
    hands.settle()
    assert (panel.units.text(), panel.random.value(), panel.form.values["folds"]) == ("", 100, 5)
    window.close()
