"""Figures at a journal's size."""

import re

import pytest
from PIL import Image

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.matplotlib_renderer import journal_style, render, save_figure
from syntrace.analysis.plots.page import Page


def line(title="The title", note=""):
    plot = Plot(title, note)
    axes = plot.axes("Time (ms)", "Fit")
    for at in range(3):
        axes.line(f"A condition with a long name, number {at}", [0, 1], [at, 1])
    return plot


def test_a_tiff_has_the_size_and_resolution_asked_for_and_no_alpha(tmp_path):
    page = Page(width_mm=50.8, height_mm=76.2, dpi=100)
    save_figure([line()], page, tmp_path / "a.tif", Progress())
    with Image.open(tmp_path / "a.tif") as image:
        assert (image.format, image.mode, image.info["dpi"]) == ("TIFF", "RGB", (100, 100))
        assert image.size == pytest.approx((200, 300), abs=1)


def test_the_marks_and_letters_stay_when_the_titles_go(tmp_path):
    plots, page = [line(note="simulated, stale"), line()], Page(titles=False, font_pt=11)
    save_figure(plots, page, tmp_path / "a.svg", Progress())
    svg = (tmp_path / "a.svg").read_text("utf-8")
    assert "The title" not in svg
    assert [svg.count(f">{text}<") for text in ("Simulated data", "(stale)", "A", "B")] == [1] * 4
    assert re.search(r"11px[^>]*>Time \(ms\)<", svg)


@pytest.mark.parametrize("page", [Page(width_mm=85), Page(font_pt=12)])
def test_titles_marks_legends_and_plots_stay_on_the_page_and_apart(page):
    plot = line("A long title that says a great deal about what was measured " * 2, "simulated")
    with journal_style(page):
        (figure := render(plot, plot, page=page)).draw_without_rendering()
        boxes = [part.get_tightbbox() for part in (*figure.texts, *figure.legends, *figure.axes)]
    assert len(boxes) == 10
    for at, box in enumerate(boxes):
        assert all(figure.bbox.contains(*corner) for corner in box.corners())
        assert not any(box.overlaps(other) for other in boxes[:at])


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (Page(width_mm=30, font_pt=24, per_row=2), "no room"),
        (Page(height_mm=20, width_mm=85), "no room"),
        (Page(width_mm=600, dpi=1200), "too many"),
    ],
)
def test_an_impossible_size_is_refused(tmp_path, page, said):
    with pytest.raises(InputError, match=said):
        save_figure([line(), line()], page, tmp_path / "a.png", Progress())
    assert not list(tmp_path.iterdir())
