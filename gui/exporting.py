"""Asking where to export, writing in the background, and saying so in the panel."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.report_parts import Rows
from syntrace.gui import dialogs
from syntrace.gui.jobs import Jobs
from syntrace.gui.widgets import Notice

TABLES = "Tab-separated table (*.tsv);;CSV (*.csv);;Excel workbook (*.xlsx)"
PNG = "PNG picture (*.png)"
DRAWINGS = "SVG drawing (*.svg);;PDF drawing (*.pdf)"
_ALL = f"{PNG};;{DRAWINGS}"


def export(
    jobs: Jobs, notice: Notice, name: str, filters: str, write: Callable[[Path, Progress], object]
) -> None:
    """`write` runs on a worker, so it must hold its data and touch no widget."""
    if path := dialogs.save_file(notice.window(), "Export", name, filters):
        work, saved = partial(write, path), f"Saved {path}"
        jobs.start(f"Exporting {path.name}", work, lambda _: notice.flash(saved), notice.fail)


def export_table(jobs: Jobs, notice: Notice, name: str, columns: Sequence[str], rows: Rows) -> None:
    export(jobs, notice, name, TABLES, lambda path, _: write_table(path, columns, rows))


def export_plot(jobs: Jobs, notice: Notice, plot: Plot, name: str, pictures: str = _ALL) -> None:
    """As a picture for a paper, or as its numbers."""

    def write(path: Path, progress: Progress) -> None:
        if path.suffix.lower() in (".png", ".svg", ".pdf"):
            from syntrace.analysis.plots.matplotlib_renderer import save_plot

            save_plot(plot, [path], progress)
        elif (table := plot.table())[1]:
            write_table(path, *table)
        else:
            raise InputError("This plot has no numbers, so no table was saved.")

    name = " ".join(re.sub(r"[^\w(),-]+", " ", name).split())[:80]
    export(jobs, notice, name, f"{pictures};;{TABLES}", write)
