import pickle
import subprocess
import sys

import numpy as np
from every_mark import LEGEND, every_mark

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.plots.matplotlib_renderer import journal_style, render, save_plot


def test_a_pickled_plot_is_saved_in_each_format_without_its_selection(tmp_path):
    paths = [tmp_path / f"plot.{kind}" for kind in ("png", "svg", "pdf")]
    save_plot(pickle.loads(pickle.dumps(every_mark())), paths, Progress())
    assert [path.read_bytes()[:4] for path in paths] == [b"\x89PNG", b"<?xm", b"%PDF"]
    svg = paths[1].read_text("utf-8")
    assert [name for name in LEGEND if f">{name}<" not in svg] == ["Chosen"]
    assert "Simulated data" in svg


def test_the_table_holds_the_series_and_no_guides():
    plot = Plot("Title", "simulated")
    axes = plot.axes("Word", "Depth", words=["a", "b"], sideways=True)
    axes.points("Mean", [1], [2], errors=([1], [3]))
    axes.ring("Chosen", [1], [2])
    axes.segments([(0, 0), (1, 1)])
    assert plot.table() == (
        ["series", "position", "Word", "Depth", "interval_low", "interval_high", "note"],
        [["Mean", 2, "b", 2, 1, 3, "simulated"]],
    )


def test_describing_needs_no_renderer():
    code = "import sys, syntrace.analysis.plots.description; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "PySide6"} & set(loaded)


def laid_out(plot):
    with journal_style():
        (figure := render(plot)).draw_without_rendering()
    return figure.axes[0]


def test_no_symbol_hides_a_dash_in_the_legend():
    axes = (plot := Plot()).axes("x", "y")
    for dash, name in enumerate(("SS", "SP")):
        axes.line(name, [0, 1], [0, 1], dash=dash, symbol="o")
    assert [(key.dash, key.symbol) for key in plot.legend().values()] == [(0, "o"), (1, None)]


def test_a_label_clears_the_point_that_it_hangs_from():
    axes = (plot := Plot()).axes("x", "y")
    axes.points("", [0], [0], size=9)
    axes.text("p = 1", 0, 0, (0.5, -0.2))
    sheet = laid_out(plot)
    assert sheet.texts[0].get_window_extent().y1 < sheet.lines[0].get_window_extent().y0


def test_short_numbers_are_written_in_narrow_cells():
    sides = (Side("", list(map(str, range(count)))) for count in (25, 12))
    (plot := Plot()).heat(np.full((12, 25), 12), *sides, "Words", (0, 12), numbers=".0f")
    assert len(laid_out(plot).texts) == 12 * 25


def test_a_square_map_has_a_colour_bar_of_the_usual_width():
    (plot := Plot()).rdm(np.arange(4.0).reshape(2, 2), ["a", "b"], ["A", "B"], "Distance", "Items")
    sheet = laid_out(plot)
    assert sheet.child_axes[0].get_window_extent().width / sheet.figure.dpi > 0.08


def test_a_heat_map_keeps_tiny_limits_and_widens_equal_ones():
    def levels(limits):
        sides = Side("", ["a", "b"]), Side("", ["c", "d"])
        return Plot().heat(np.zeros((2, 2)), *sides, "Amplitude", limits).levels

    assert levels((-5e-12, 5e-12)) == (-5e-12, 5e-12)
    for value in (0, 3e-12, -7):
        low, high = levels((value, value))
        assert low == value < high
