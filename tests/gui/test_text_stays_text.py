"""What leaves the window by the clipboard or as a drawing."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QGraphicsTextItem, QLineEdit, QListWidget, QScrollArea

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.plots.matplotlib_renderer import save_plot
from syntrace.analysis.stimuli.pasting import read_block
from syntrace.gui.copying import copy_cells, guard_copied_cell
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import fill_table, read_only_table


@pytest.fixture
def copied(qtbot):
    def copied(widget):
        qtbot.addWidget(widget)
        widget.show()
        widget.activateWindow()
        widget.setFocus()
        qtbot.waitUntil(widget.hasFocus)
        QTest.keyClick(widget, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
        return QApplication.clipboard().text()

    QApplication.clipboard().dataChanged.connect(guard_copied_cell)
    yield copied
    QApplication.clipboard().dataChanged.disconnect(guard_copied_cell)


@pytest.mark.parametrize(("cell", "text"), [("=A1", "'=A1"), ("'=A1", "''=A1"), ("-0.5", "-0.5")])
def test_any_table_or_list_copies_a_formula_as_text(copied, cell, text):
    table, entries, field = read_only_table(["a"]), QListWidget(), QLineEdit(cell)
    fill_table(table, [[cell]])
    table.setCurrentCell(0, 0)
    entries.addItem(cell)
    entries.setCurrentRow(0)
    field.selectAll()
    assert [copied(table), copied(entries), copied(field)] == [text, text, cell]
    assert read_block(text) == [[cell]]


@pytest.mark.parametrize("rows", [[["=A1", "-1"]], [['"a" b']], [['a "b"']], [["a\t=A1"]]])
def test_copied_cells_are_pasted_the_same(rows):
    copy_cells(rows)
    assert not QApplication.clipboard().text().startswith("=")
    assert read_block(QApplication.clipboard().text()) == rows


def test_markup_is_text_in_a_drawing(qtbot, tmp_path):
    title, word, axis = "</title><script>a</script>", "<b>&amp;", "<i>x</i>"
    qtbot.addWidget(dock := QScrollArea())
    dock.setWidget(chart := Chart())
    chart.resize(600, 400)
    with qtbot.waitExposed(dock):
        dock.show()
    plot = Plot(title)
    plot.heat(np.eye(2), Side(axis, ["a", "b"]), Side("", [word, "c"]), "r", (0, 1))
    chart.show_plot(plot)
    QApplication.processEvents()
    labels = [item for item in chart.scene().items() if isinstance(item, QGraphicsTextItem)]
    assert axis in [label.toPlainText().strip() for label in labels]
    save_plot(chart.for_paper(), [tmp_path / "a.svg"], Progress())
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert not [node for node in root.iter() if node.tag.endswith(("}script", "}b", "}i"))]
    assert {title, word, axis} <= {text.strip() for text in root.itertext()}
