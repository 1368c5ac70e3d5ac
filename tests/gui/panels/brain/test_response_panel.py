"""Asking for a response function by mouse."""

import re

import numpy as np
import pandas as pd
import pytest
from driving import WindowHands
from PySide6.QtWidgets import QApplication
from response_making import story_study

from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.study.rebuilding import rebuild
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.gui.panels.brain.encoding import ENCODES
from syntrace.gui.panels.brain.response import RESPONDS


def test_a_response_function_on_the_scalp(window, qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    story_study(tmp_path).save()
    window.studies.open(tmp_path / "study")
    (hands := WindowHands(window, qtbot)).settle()
    hands.tool("Recordings")
    assert window.asking.kind is RESPONDS
    hands.click(window.recordings.ask)
    hands.settle()
    panel, answer = window.panels["Response function"], window.panels["Answer"].answer
    assert panel.add_surprisal.isVisible() and panel.controls.ticked == ["Length", "Frequency"]
    for ticks in (panel.predictors, panel.controls):
        assert "Onset" not in [action.text() for action in ticks.menu().actions()]
    for entry in ("Length", "Frequency"):
        hands.command(panel.controls, entry)
        panel.controls.menu().close()
    for entry in ("x", "copy"):
        hands.command(panel.predictors, entry)
        panel.predictors.menu().close()
    hands.settle()
    hands.click(panel.test)
    hands.wait(lambda: answer.text().startswith("x adds"))
    assert window.panels["Answer"].question.text().startswith("Which of x and copy improve")
    assert re.search(r"peaks at 200 ms \(−[12]\.\d+ µV per unit\)", answer.text())
    assert "6 participants and 11 segments" in answer.text()
    hands.settle()
    hands.select(panel.kernel, "word onset")
    hands.select(panel.place, "Cz")
    hands.settle()
    hands.click_plot(panel.chart, 100, 0)
    hands.settle()
    assert panel.remark.text().startswith("Here at 100 ms: +")
    plot, session = panel.chart.for_paper(), hands.session
    again = rebuild(Snapshot(session.folder, session.study), plot.reference)
    assert again.table() == plot.table()
    assert again.all_axes[0].heading == "Kernel of word onset at Cz"
    columns, rows = plot.table()
    table = pd.DataFrame(rows, columns=columns).set_index(["quantity", "predictor", "place"])
    at_cz = table.sort_index().loc["kernel", "word onset", "Cz"].set_index("lag_ms")
    assert at_cz["value"][100] == pytest.approx(np.sin(100 / 64), abs=0.2) and len(at_cz) > 9
    assert [*table.query("in_significant_cluster == 'yes'").index] == [
        ("gain", "x", "Cz"),
        ("gain", "x", "Pz"),
    ]
    hands.command(panel.chart.export_button, "Copy as Python")
    hands.settle()
    exec(QApplication.clipboard().text(), script := {})
    assert script["result"]["clusters"]["significant"].sum() == 1
    hands.menu("Close study")
    listed, at_first = window.panels["Questions"], []

    def read_list():  # as it opens, since the check may end at any time after that
        listed.refresh()
        at_first.append(listed.entries.item(1).text())

    session.opened.connect(read_list)
    window.studies.open(tmp_path / "study")
    hands.settle()
    session.opened.disconnect(read_list)
    assert at_first[0].endswith(": not checked yet")
    hands.select(panel.kernel, "copy")
    hands.wait(lambda: answer.text().startswith("Gain from copy: no cluster is significant"))

    story = [each.changed(epoch="story") for each in session.study.recordings]
    trials = story[0].changed(story=None, starts=(), epoch="MV")
    session.edit("Add trials beside the story", recordings=(trials, *story))
    [gain, _] = session.study.gains_of(*session.study.responses)
    assert (gain.name, gain.heading) == ("Gain from x (story)", "Story: Gain from x")
    hands.settle()
    hands.command(window.panels["Questions"].new, ENCODES.asks)
    hands.settle()
    hands.select(window.panels[ENCODES.panel_title].epoch, "story")
    hands.settle()
    assert window.panels[ENCODES.panel_title].form.controls.ticked

    session.edit("Remove the question", responses=())
    panel.lags.end.setValue(200)
    hands.menu("Close study")
    window.studies.open(tmp_path / "study")
    hands.settle()
    hands.command(window.panels["Questions"].new, RESPONDS.asks)
    hands.settle()
    assert (panel.predictors.ticked, panel.controls.ticked) == ([], ["Length", "Frequency"])
    assert panel.lags.chosen.end_ms == 800
    lstm = WordModel(lstm=True)  # which needs no download
    monkeypatch.setattr("syntrace.gui.panels.brain.response.WordModel", lambda: lstm)
    hands.click(panel.add_surprisal)
    hands.wait(lambda: panel.test.isEnabled())
    assert panel.predictors.ticked == [lstm.surprisal_column]
    window.close()
