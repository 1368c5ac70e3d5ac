"""Asking where to export, writing in the background, and saying so in the panel."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.plots.description import Plot
from syntrace.gui import dialogs
from syntrace.gui.jobs import Jobs
from syntrace.gui.views.figure import Figure, Rows
from syntrace.gui.widgets import Notice

TABLES = "Tab-separated table (*.tsv);;CSV (*.csv);;Excel workbook (*.xlsx)"
PNG = "PNG picture (*.png)"
_SVG = "SVG drawing (*.svg)"


def export(
    jobs: Jobs, notice: Notice, name: str, filters: str, write: Callable[[Path, Progress], object]
) -> None:
    """`write` runs on a worker, so it must hold its data and touch no widget."""
    if path := dialogs.save_file(notice.window(), "Export", name, filters):
        write_in_background(jobs, notice, path, lambda progress: write(path, progress))


def export_table(jobs: Jobs, notice: Notice, name: str, columns: Sequence[str], rows: Rows) -> None:
    export(jobs, notice, name, TABLES, lambda path, _: write_table(path, columns, rows))


def write_in_background(
    jobs: Jobs, notice: Notice, path: Path, write: Callable[[Progress], object]
) -> None:
    jobs.start(
        f"Exporting {path.name}", write, lambda _: notice.flash(f"Saved {path}"), notice.fail
    )


def _save_picture(plot: Plot, path: Path, progress: Progress) -> None:
    from syntrace.analysis.plots.matplotlib_renderer import save_plot

    save_plot(plot, [path], progress)


def export_description(jobs: Jobs, notice: Notice, plot: Plot, name: str) -> None:
    """A plot that no chart shows, as a picture or as its numbers."""

    def write(path: Path, progress: Progress) -> None:
        if path.suffix.lower() in (".png", ".svg", ".pdf"):
            _save_picture(plot, path, progress)
        else:
            write_table(path, *plot.table())

    export(jobs, notice, name, f"{_SVG};;PDF drawing (*.pdf);;{TABLES}", write)


def export_plot(jobs: Jobs, notice: Notice, plot: Figure, name: str) -> None:
    described = plot.for_paper()
    drawings = f"{_SVG};;PDF drawing (*.pdf)" if described else _SVG
    filters = f"{PNG};;{drawings};;{TABLES}"
    name = " ".join(re.sub(r"[^\w(),-]+", " ", name).split())[:80]
    if not (path := dialogs.save_file(plot, "Export the plot or its numbers", name, filters)):
        return
    if described and path.suffix.lower() in (".png", ".svg", ".pdf"):
        write_in_background(jobs, notice, path, partial(_save_picture, described, path))
        return
    if path.suffix.lower() not in (".png", ".svg"):
        columns, rows = plot.table()
        write_in_background(jobs, notice, path, lambda _: write_table(path, columns, rows))
        return
    try:
        plot.save_picture(path)
    except InputError as error:
        notice.fail(str(error))
    else:
        notice.flash(f"Saved {path}")
