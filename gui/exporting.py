"""Asking where to export, writing in the background, and saying so in the panel."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.gui import dialogs
from syntrace.gui.jobs import Jobs
from syntrace.gui.views.figure import Figure, Rows
from syntrace.gui.widgets import Notice

TABLES = "Tab-separated table (*.tsv);;CSV (*.csv);;Excel workbook (*.xlsx)"
PNG = "PNG picture (*.png)"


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


def export_plot(jobs: Jobs, notice: Notice, plot: Figure, name: str) -> None:
    filters = f"{PNG};;SVG drawing (*.svg);;{TABLES}"
    name = " ".join(re.sub(r"[^\w(),-]+", " ", name).split())[:80]
    if not (path := dialogs.save_file(plot, "Export the plot or its numbers", name, filters)):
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
