import pickle
import subprocess
import sys

from every_mark import LEGEND, every_mark

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.matplotlib_renderer import save_plot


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
