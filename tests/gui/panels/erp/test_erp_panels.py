"""From recordings to ERPs, by mouse."""

import numpy as np
import pytest
from driving import LEFT
from erp_making import erp_people
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from syntrace.analysis.analyses.erp.live import erp_figure
from syntrace.analysis.analyses.erp.state import ErpChoices
from syntrace.analysis.study.snapshot import Snapshot


def drag(chart, start, end):
    view = chart.views[0].item.vb
    first, last = (chart.mapFromScene(view.mapViewToScene(QPointF(x, 0))) for x in (start, end))
    QTest.mousePress(chart.viewport(), LEFT, pos=first)
    QTest.mouseMove(chart.viewport(), last)
    QTest.mouseRelease(chart.viewport(), LEFT, pos=last)


def test_erps_appear_unasked_and_follow_the_mouse(hands, exported, tmp_path):
    (recordings, epochs), session = erp_people(tmp_path, 3), hands.session
    session.edit("Add recordings", recordings=recordings, excluded=("p2",))
    table = hands.tab("Recordings")
    hands.click_row(table.table, 2, 1)
    hands.settle()
    assert table.own_erp.chart.title == "Averages by kind: p2"
    every = table.own_erp.chart.plot.all_axes[1].marks[0]
    cz = every.y[np.array(every.labels) == "Cz"]
    assert cz == pytest.approx(1e6 * epochs[2].average().get_data("Cz")[0], abs=1e-5)

    hands.click(table.see)
    panel = hands.tab("Waveforms")
    assert panel.answer.text().startswith("odd − even at Cz, 300 to 500 ms: −")
    drag(panel.chart, 410, 190)
    hands.settle()
    assert session.study.erp.period_ms == pytest.approx((190, 410), abs=2)
    box = panel.chart.map_items[0].sceneBoundingRect()
    front = panel.chart.mapFromScene(box.center() - QPointF(40, 90))
    QTest.mouseClick(panel.chart.viewport(), LEFT, Qt.KeyboardModifier.ShiftModifier, front)
    hands.settle()
    assert session.study.erp.channels == ("Cz", "Fz")
    hands.select(panel.one, "even")
    hands.click(panel.negative_up)
    hands.settle()
    assert panel.answer.text().startswith("even − odd at the mean of Cz, Fz")
    assert panel.chart.views[0].item.vb.yInverted()

    drawn = panel.chart.plot.all_axes[1].marks[0].y
    hands.command(panel.chart.export_button, "Copy as Python")
    hands.settle()
    exec(QApplication.clipboard().text(), names := {})
    assert names["result"]["waves"].query("wave == 'even − odd'")["mean"].tolist() == [*drawn]
    hands.add_to_figure(panel.chart.export_button)
    options = session.study.figures[0].panels[0].plot.options
    snapshot, choices = Snapshot(session.folder, session.study), ErpChoices(**options["choices"])
    assert erp_figure(snapshot, view="waves", choices=choices).table() == panel.chart.plot.table()

    renamed = session.study.figures[0].with_measure_renamed("kind", "parity")
    following = {"by": "parity", "sort_by": "parity"}
    assert renamed.panels[0].plot.options["choices"] == options["choices"] | following

    for first, second in (("odd", "even"), ("even", "odd")):
        hands.select(hands.tab("Waveforms").one, first)
        hands.settle()
        hands.click(panel.test)
        hands.settle()
        contrast = hands.root.panels["Contrast"]
        assert contrast.isVisible() and contrast.form.model("").levels == {"kind": (first, second)}

    hands.select(hands.tab("Waveforms").by, "cloze")
    hands.settle()
    hands.click(panel.test)
    hands.settle()
    assert hands.root.panels["Regression"].form.tested == ["cloze"]
    assert len(hands.tab("Butterfly").chart.views) == 4
    maps = hands.tab("Maps over time").chart
    assert len(maps.map_items) == 12 and sum(m.overlay.has_bar for m in maps.plot.maps) == 1
    trials = hands.tab("Single trials")
    assert exported(trials.chart.export_button)["cloze"].is_monotonic_increasing
    assert hands.root.width() == 1366
