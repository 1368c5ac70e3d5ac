"""Asking where to export, writing in the background, and saying so in the panel."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.study.report_parts import Rows
from syntrace.gui import dialogs
from syntrace.gui.jobs import Jobs
from syntrace.gui.widgets import Notice

TABLES = "Tab-separated table (*.tsv);;CSV (*.csv);;Excel workbook (*.xlsx)"
PNG = "PNG picture (*.png)"


def export(
    jobs: Jobs, notice: Notice, name: str, filters: str, write: Callable[[Path, Progress], object]
) -> bool:
    """Whether a file was chosen. `write` runs on a worker, so it must touch no widget."""
    if path := dialogs.save_file(notice.window(), "Export", name, filters):

        def tell(written: object) -> None:  # a format may need its own ending
            notice.flash(f"Saved {written if isinstance(written, Path) else path}")

        jobs.start(f"Exporting {path.name}", partial(write, path), tell, notice.fail)
    return path is not None


def export_table(jobs: Jobs, notice: Notice, name: str, columns: Sequence[str], rows: Rows) -> None:
    export(jobs, notice, name, TABLES, lambda path, _: write_table(path, columns, rows))
