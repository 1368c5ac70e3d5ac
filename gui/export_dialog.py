"""The one dialog through which every figure is exported."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QHBoxLayout

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.page import Page
from syntrace.gui import dialogs
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.jobs import Job, Jobs
from syntrace.gui.page_form import PageForm
from syntrace.gui.page_preview import PagePreview
from syntrace.gui.widgets import (
    Dialog,
    Notice,
    button,
    column,
    combo,
    fill,
    ok_or_cancel,
    row,
    stack,
)

FORMATS = {
    "PDF": "PDF drawing (*.pdf)",
    "SVG": "SVG drawing (*.svg)",
    "PNG": "PNG picture (*.png)",
    "TIFF": "TIFF picture (*.tif *.tiff)",
}


def last_page() -> Page:
    """As the last plot was exported, but for the height, which suited only that one."""
    try:
        page = Page.model_validate_json(str(QSettings().value("export/page")))
    except ValidationError:
        return Page()
    return page.model_copy(update={"height_mm": None, "per_row": None})


class ExportDialog(Dialog):
    """It stays open until the file is written, so that a size which fails can be changed."""

    def __init__(
        self, jobs: Jobs, notice: Notice, plots: Sequence[Plot], name: str, page: Page
    ) -> None:
        """`notice` is of the panel that it is opened from."""
        super().__init__(notice.window(), "Export figure", 880, 580)
        self._jobs, self._outer_notice, self._plots = jobs, notice, plots
        self._name = " ".join(re.sub(r"[^\w(),-]+", " ", name).split())[:80] or "Figure"
        self._saving: Job | None = None
        self.form, self.preview = PageForm(page, len(plots)), PagePreview(jobs)
        self.form.edited.connect(self._draw)
        self.format, self.notice = combo(6), Notice()
        fill(self.format, list(FORMATS), str(QSettings().value("export/format")))
        self.ok_button = button("Save…", self._save)
        self.numbers = button("Save the numbers…", self._save_numbers, "As a table")
        self.controls = column(row("Format", self.format, None), self.form)
        side = column(self.controls, self.notice, None)
        side.setFixedWidth(self.form.sizeHint().width() + 30)
        both = QHBoxLayout()
        both.addWidget(side)
        both.addWidget(self.preview, 1)
        stack(self, both, row(self.numbers, None, ok_or_cancel(self.ok_button, self.reject)))
        self.numbers.setVisible(len(plots) == 1)
        self.finished.connect(self._stop)
        self._draw(page)

    def _draw(self, page: Page) -> None:
        self.notice.say("")
        self.preview.show_plots(self._plots, page)

    def _save(self) -> None:
        if editor := self.focusWidget():
            editor.clearFocus()  # a number that is still being typed counts
        plots, page, kind = self._plots, self.form.page, self.format.currentText()
        if not (path := dialogs.save_file(self, "Export", self._name, FORMATS[kind])):
            return
        QSettings().setValue("export/page", page.model_dump_json())
        QSettings().setValue("export/format", kind)

        def write(progress: Progress) -> Path:
            from syntrace.analysis.plots.matplotlib_renderer import save_figure

            save_figure(plots, page, path, progress)
            return path

        self._set_busy(True)
        self.notice.say("Saving…")
        self._saving = self._jobs.start(
            f"Exporting {path.name}", write, self._saved, self._failed, on_cancelled=self.reject
        )

    def _saved(self, path: Path) -> None:
        self._saving = None
        self.accept()
        self._outer_notice.flash(f"Saved {path}")

    def _failed(self, message: str) -> None:
        self._saving = None
        self._set_busy(False)
        self.notice.fail(message)

    def _set_busy(self, busy: bool) -> None:
        for part in (self.controls, self.ok_button, self.numbers):
            part.setEnabled(not busy)

    def _save_numbers(self) -> None:
        [plot] = self._plots

        def write(path: Path, _: Progress) -> None:
            if not (table := plot.table())[1]:
                raise InputError("This plot has no numbers, so no table was saved.")
            write_table(path, *table)

        if export(self._jobs, self._outer_notice, self._name, TABLES, write):
            self.accept()

    def _stop(self) -> None:
        self.preview.say("")
        if self._saving:
            self._saving.superseded = True
            self._saving.progress.cancel()
