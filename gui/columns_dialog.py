"""Asking which of a table's columns holds what, with the table in view."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtWidgets import QFormLayout, QWidget

from syntrace.analysis.io.tables import Table, column_key, read_table
from syntrace.gui import dialogs
from syntrace.gui.jobs import Jobs
from syntrace.gui.row_table import RowTable
from syntrace.gui.widgets import (
    Dialog,
    Notice,
    button,
    combo,
    fill,
    label,
    ok_or_cancel,
    stack,
    tooltip,
)

T = TypeVar("T")

NONE = "(none)"


class Field(NamedTuple):
    name: str
    title: str
    aliases: Sequence[str] = ()  # other headers that mean it
    instead: Sequence[str] = (NONE,)  # what can be chosen in place of a column


class ColumnsDialog(Dialog):
    def __init__(self, parent: QWidget, table: Table, about: str, fields: Sequence[Field]) -> None:
        super().__init__(parent, f"Import {table.name}", 640, 560)
        form, self.boxes = QFormLayout(), {field.name: combo(20) for field in fields}
        for field in fields:
            meant = {_plain(name) for name in (field.name, *field.aliases)}
            guess = next((column for column in table.columns if _plain(column) in meant), None)
            fill(self.boxes[field.name], [*field.instead, *table.columns], guess)
            form.addRow(field.title, self.boxes[field.name])
        preview = RowTable(table.columns)
        preview.show_rows(len(table.rows), table.rows.__getitem__)
        preview.setToolTip(tooltip(table.name))
        self.notice, self.ok_button = Notice(), button("Import", lambda: None)
        buttons = ok_or_cancel(self.ok_button, self.reject)
        layout = stack(self, label(about, wrap=True), form, preview, self.notice, buttons)
        layout.setStretchFactor(preview, 1)

    @property
    def chosen(self) -> dict[str, str]:
        return {n: box.currentText() for n, box in self.boxes.items() if box.currentText() != NONE}


def import_columns(
    jobs: Jobs,
    notice: Notice,
    about: str,
    fields: Sequence[Field],
    convert: Callable[[Table, Mapping[str, str]], T],
    use: Callable[[T, Path], object],
) -> None:
    """Choose a file and its columns. `convert` runs on a worker; a refusal can be mended."""
    if not (path := dialogs.open_file(notice.window(), "Import a table", dialogs.TABLE_FILES)):
        return

    def ask(table: Table) -> None:
        if not table.rows:
            notice.fail(f"{table.name} has a header and no rows. Choose another file.")
            return
        dialog, lane = ColumnsDialog(notice.window(), table, about, fields), f"import {id(table)}"

        def finish(converted: T) -> None:
            dialog.accept()
            use(converted, path)

        def start() -> None:
            chosen = dialog.chosen
            jobs.start(
                "Importing", lambda _: convert(table, chosen), finish, dialog.notice.fail, lane=lane
            )

        dialog.ok_button.clicked.connect(start)
        dialog.finished.connect(lambda: jobs.drop(lane))
        dialog.open()

    jobs.start(f"Reading {path.name}", lambda _: read_table(path), ask, notice.fail)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, column_key(name)))
