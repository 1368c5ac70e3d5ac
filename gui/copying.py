"""Cells on the clipboard, where a spreadsheet may be the next to read them."""

from collections.abc import Sequence

from PySide6.QtWidgets import QAbstractItemView, QApplication

from syntrace.analysis.io.formulas import guard
from syntrace.analysis.io.tables import exported_line


def copy_cells(rows: Sequence[Sequence[str]]) -> None:
    QApplication.clipboard().setText(_text(rows))


def guard_copied_cell() -> None:
    """For the clipboard's `dataChanged`: every table and list of Qt copies its cell as it is."""
    view, clipboard = QApplication.focusWidget(), QApplication.clipboard()
    cell = view.currentIndex().data() if isinstance(view, QAbstractItemView) else None
    if cell and cell == clipboard.text() != _text([[cell]]):
        copy_cells([[cell]])


def _text(rows: Sequence[Sequence[str]]) -> str:
    text = "".join(map(exported_line, rows))
    if len(rows) > 1 or len(rows[0]) > 1:
        return text
    # One cell may be bound for a line of text, so it has no line end and no needless quotes.
    (cell,) = rows[0]
    bare = guard(cell)
    return text if bare.startswith('"') or {*bare} & {*"\t\r\n"} else bare
