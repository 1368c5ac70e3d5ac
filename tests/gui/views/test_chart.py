import numpy as np
import pyqtgraph as pg
import pytest
from every_mark import LEGEND, every_mark
from matplotlib.colors import to_hex
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QScrollArea
from seeing import heights

from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.matplotlib_renderer import journal_style, render
from syntrace.gui.views.chart import Chart


@pytest.fixture
def chart(qtbot):
    qtbot.addWidget(dock := QScrollArea())  # pyqtgraph's own `close` crashes
    dock.setWidget(chart := Chart())
    chart.resize(1000, 720)
    dock.show()
    for _ in range(2):  # the second time with reused items
        chart.show_plot(every_mark())
    qtbot.wait(50)
    yield chart


def test_the_window_and_the_paper_agree(chart):
    with journal_style():
        figure = render(chart.for_paper())
    assert list(chart.legend.keys) == LEGEND
    on_paper = {text.get_text() for text in figure.legends[0].get_texts()}
    assert on_paper == set(LEGEND) - {"Chosen"}
    assert list(chart.plot.legend(on_paper=True)) == [n for n in LEGEND if n in on_paper]
    for view, sheet in zip(chart.views, figure.axes, strict=False):
        item = view.item
        assert item.vb.yInverted() == sheet.yaxis_inverted()
        for side, axis in (("bottom", sheet.xaxis), ("left", sheet.yaxis)):
            assert item.getAxis(side).labelText == axis.get_label_text()
            if words := [word for word in item.getAxis(side).words if word]:
                assert words == [text.get_text() for text in axis.get_ticklabels()]
        curves = [own for own in item.items if isinstance(own, pg.PlotCurveItem)]
        lines = [
            line
            for line in sheet.lines
            if line.get_linewidth() and line.get_transform() is sheet.transData
        ]
        selected = sum(m.screen_only and m.style.width == 2 for m in view.axes.drawn)
        assert len(curves) == len(lines) + selected
        for curve, line in zip(curves, lines, strict=False):
            np.testing.assert_array_equal(curve.getData(), line.get_data())
            assert curve.opts["pen"].color().name() == to_hex(line.get_color())
        dots = [own for own in item.items if isinstance(own, pg.ScatterPlotItem)]
        marked = [line for line in sheet.lines if line.get_marker() != "None"]
        for own, line in zip(dots, marked, strict=False):
            np.testing.assert_array_equal(own.getData(), line.get_data())
            assert own.opts["brush"].color().name() == to_hex(line.get_color())


def test_marks_and_cells_are_read_out_and_picked(chart):
    def at(view, x, y):
        return chart.views[view].item.vb.mapViewToScene(QPointF(x, y))

    picks = []
    chart.picked.connect(picks.append)
    chart.cell_picked.connect(lambda *cell: picks.append(cell))
    chart.click(at(0, 1, 3))
    chart.click(at(4, 3, 1))
    assert picks == ["b", (1, 3)]
    assert chart.hover(at(1, 3, 1)) == "Bars, two: 3"
    assert chart.hover(at(4, 3, 1)) == "Region: lower\nTime (ms): 3\nρ: -1"
    assert heights(chart, "Bars", 1) == [1, 3, 2, 4]
    assert at(0, 3, 0).x() == pytest.approx(at(4, 3, 0).x(), abs=1.5)


def shown(chart, qtbot, plot, width=680, height=300):
    chart.resize(width, height)
    chart.show_plot(plot)
    qtbot.wait(50)
    return chart.views[0].item


def test_the_window_and_the_paper_have_one_range_that_holds_the_rules(chart, qtbot):
    axes = (plot := Plot()).axes("Time", "t")
    axes.line("t", [0, 1], [0.4, 0.8])
    axes.rule("Threshold", y=3)
    low, high = shown(chart, qtbot, plot).viewRange()[1]
    assert low < 0.4 < 3 < high
    assert render(plot).axes[0].get_ylim() == pytest.approx((low, high))


def test_empty_axes_do_not_keep_the_range_of_the_last_plot(chart, qtbot):
    (full := Plot()).axes("Time", "t").line("t", [0, 1], [40, 80])
    (empty := Plot()).axes("Time", "t")
    shown(chart, qtbot, full)
    assert shown(chart, qtbot, empty).viewRange()[1][1] < 40


def test_the_name_of_a_short_axis_stays_below_the_title(chart, qtbot):
    (plot := Plot("Title")).axes("Time", "Partial Spearman ρ").line("Mean", [0, 1], [0, 1])
    name = shown(chart, qtbot, plot, height=125).getAxis("left").label
    assert name.document().firstBlock().layout().lineCount() > 1
    assert name.sceneBoundingRect().top() >= 14


def test_the_names_of_short_stacked_axes_do_not_overlap(chart, qtbot):
    plot = Plot()
    for row, name in enumerate(["Slope (nAm per unit)", "Fitted response (nAm)"]):
        axes = plot.axes("Time", name, at=(row, 0))
        axes.line("Mean", [0, 1], [0, 1])
        axes.in_stack(bottom=bool(row))
    shown(chart, qtbot, plot, height=300)
    upper, lower = (view.item.getAxis("left").label.sceneBoundingRect() for view in chart.views)
    assert upper.bottom() - 4 <= lower.top() + 4  # each has a margin


def test_words_too_close_to_slant_stand_upright(chart, qtbot):
    (plot := Plot()).axes("Word", "Cell", words=["stimulates"] * 12)
    slanted = shown(chart, qtbot, plot, width=500).getAxis("bottom").height()
    assert shown(chart, qtbot, plot, width=200).getAxis("bottom").height() > slanted + 10
