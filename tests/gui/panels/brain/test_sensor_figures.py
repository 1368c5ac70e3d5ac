"""The figures of a study of sensors, in the whole window."""

import numpy as np
import pandas as pd
import pytest
from brain_making import LEFT_SENSORS, sensor_study
from driving import LEFT, WindowHands, coloured, pixels
from PIL import Image
from pointing import position_of
from PySide6.QtTest import QTest

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.gui.panels.brain.frames import FramesDialog


def test_sensor_data_go_through_the_same_figures_on_a_scalp(
    window, qtbot, choose, tmp_path, monkeypatch
):
    monkeypatch.setenv("SYNTRACE_NO_OPENGL", "1")
    hands, folder = WindowHands(window, qtbot), StudyFolder(tmp_path / "eeg")
    folder.save(sensor_study(tmp_path))
    choose(folder.path)
    hands.click(window.start.open)
    hands.settle()
    analysis, cortex = hands.tab("Analysis"), window.cortex
    assert analysis.spacing.text() == "For these recordings the radius is 70 mm."
    hands.enter(analysis.searchlight.editors["radius_mm"], "12,5")
    hands.settle()
    assert hands.session.study.searchlight.radius_mm == 12.5
    assert "most patches hold only one" in analysis.spacing.text()
    hands.enter(analysis.searchlight.editors["radius_mm"], 60)
    hands.tab("Recordings")
    hands.tool("Run")
    assert not cortex.visibleRegion().isEmpty()
    scalp, space = cortex.view, window.session.results.shown.space
    assert coloured(pixels(scalp)[:, :-90]).any()
    assert cortex.angle.isHidden()
    assert hands.tab("Clusters").table.item(0, 10).text() in LEFT_SENSORS
    sensor = space.channels.index(LEFT_SENSORS[0])
    hands.settle()
    QTest.mouseMove(scalp, position_of(scalp, sensor))
    hands.settle()
    QTest.mouseClick(scalp, LEFT, pos=position_of(scalp, sensor))
    assert window.session.selection.vertex.value == sensor
    assert LEFT_SENSORS[0] in scalp.toolTip()
    choose(tmp_path / "scalp.tsv")
    hands.export(cortex.export, ".tsv")
    hands.settle()
    numbers = pd.read_csv(tmp_path / "scalp.tsv", sep="\t")
    assert numbers["channel"].tolist() == list(space.channels)
    assert ((numbers["marked"] == "yes") == numbers["t"].notna()).all()
    ringed = pixels(scalp)
    choose(tmp_path / "ringed.png")
    hands.export(cortex.export, ".png")
    hands.settle()
    scalp.set_patch(None, [])
    assert (pixels(scalp) != ringed).any()
    choose(tmp_path / "plain.png")
    hands.export(cortex.export, ".png")
    hands.settle()
    assert (tmp_path / "ringed.png").read_bytes() == (tmp_path / "plain.png").read_bytes()
    scalp.set_overlay(Overlay(np.arange(space.count), np.zeros(space.count), -2, 10, "t"))
    assert coloured(pixels(scalp)[:, :-90]).mean() < 0.01  # zero is white, whatever the limits

    chart = hands.tab("Cluster figure").chart
    choose(tmp_path / "figure.tsv")
    hands.export(chart.export_button, ".tsv")
    hands.settle()
    table = pd.read_csv(tmp_path / "figure.tsv", sep="\t")
    lit = set(table[table["quantity"] == "sensor t-mass"]["of"])
    assert set(LEFT_SENSORS) <= lit
    assert not {"T8", "P8", "F8"} & lit
    heat, *_, curve = (view.item.vb.sceneBoundingRect() for view in chart.views)
    assert (heat.left(), heat.right()) == pytest.approx((curve.left(), curve.right()), abs=1)

    hands.command(cortex.export, "Strip of frames…")
    choose(tmp_path / "strip.png")
    hands.accept(hands.dialog(FramesDialog))
    hands.settle()
    with Image.open(tmp_path / "strip.png") as strip:
        assert coloured(np.array(strip, int)[:, :-170]).any()
    window.close()
