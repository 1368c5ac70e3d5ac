"""What the import and join dialogs share: the sheet, choices on the left, a live preview."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFormLayout,
    QScrollArea,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from syntrace.analysis.io.tables import Table, read_table
from syntrace.analysis.stimuli.editing import FIRST_USER_COLUMN
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.problems import Problems
from syntrace.analysis.stimuli.regions import region_words
from syntrace.gui.panels.common.rules import choice
from syntrace.gui.panels.stimuli.requests import compute
from syntrace.gui.panels.stimuli.sheet import make_compact
from syntrace.gui.row_table import PROBLEM_COLOURS, ROOT, Index, Role
from syntrace.gui.session import Session
from syntrace.gui.tab_order import order_tabs
from syntrace.gui.widgets import Notice, button, label, named, ok_or_cancel, row, tooltip

_READING, _PREVIEWING = "stimuli sheet", "stimuli preview"
_RAW_ROWS = 500


class Source(NamedTuple):
    """A table, and the file from which other sheets can be read, if it came from one."""

    table: Table
    path: Path | None = None
    sheets: Sequence[str] = ()
    id_column: str = ""  # if it is known already


@dataclass(frozen=True)
class Outcome:
    """What the present choices would do."""

    table: ItemTable | None = None  # the study's items afterwards; None if it cannot be done
    summary: str = ""
    warning: str = ""
    items: Sequence[Item] = ()  # those to preview
    columns: Sequence[tuple[str, int | str]] = ()  # a title with a cell's index or a role
    problems: Problems = field(default_factory=dict)


class PreviewModel(QAbstractTableModel):
    outcome = Outcome()

    def show(self, outcome: Outcome) -> None:
        self.beginResetModel()
        self.outcome = outcome
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.outcome.items)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.outcome.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return self.outcome.columns[section][0]
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        item, source = self.outcome.items[index.row()], self.outcome.columns[index.column()][1]
        if isinstance(source, str):
            text, problem = " ".join(item.words[at] for at in region_words(item, source)), None
        else:
            text, problem = item.cells[source], self.outcome.problems.get((index.row(), source))
        if role == Role.ToolTipRole:
            return tooltip(problem or text[:1000])
        if problem and role in PROBLEM_COLOURS:
            return PROBLEM_COLOURS[role]
        return text if role == Role.DisplayRole else None


class TableDialog(QDialog):
    """Subclasses implement `build_form` and `plan`. Once accepted, `outcome` holds the result."""

    def __init__(
        self, parent: QWidget, session: Session, source: Source, title: str, verb: str
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.resize(1200, 640)
        self.session, self.source, self.table = session, source, source.table
        self.outcome = Outcome()
        self._ready = False  # whether the form is complete and belongs to the chosen sheet

        self.sheet = named(choice(source.sheets), "Sheet")
        self.sheet.setMinimumContentsLength(26)
        self.sheet.setVisible(len(source.sheets) > 1)
        self.sheet.setCurrentText(self.table.sheet)
        self.sheet.currentIndexChanged.connect(lambda _: self._read(None))
        self.header = QCheckBox("The first row names the columns", self)
        self.header.setVisible(source.path is not None)
        self.header.clicked.connect(self._read)
        self._name = label(wrap=True)

        self._choices = QScrollArea(widgetResizable=True)
        self._choices.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._choices.setFrameShape(QScrollArea.Shape.NoFrame)
        self._choices.setFixedWidth(self.fontMetrics().averageCharWidth() * 30 + 270)
        self._preview_model = PreviewModel(self)
        self.preview = named(QTableView(), "Preview")
        self.preview.setTabKeyNavigation(False)
        self.preview.setModel(self._preview_model)
        make_compact(self.preview)
        self.summary, self.notice = label(wrap=True), Notice()

        self.ok_button = button(verb, self.accept)
        self.bottom = row(self.summary, ok_or_cancel(self.ok_button, self.reject))
        layout = QVBoxLayout(self)
        layout.addLayout(row(self._name, self.header, self.sheet))
        layout.addLayout(row(self._choices, self.preview), 1)
        layout.addWidget(self.notice)
        layout.addLayout(self.bottom)
        session.opened.connect(self.reject)

    def build_form(self, form: QFormLayout) -> None:
        raise NotImplementedError

    def plan(self) -> Callable[[], Outcome]:
        """Work that may run on another thread, so it reads the widgets first."""
        raise NotImplementedError

    def show_table(self, table: Table) -> None:
        self.table = table
        self._name.setText(f"{table.name}: {len(table.rows):,} rows")
        self.header.setChecked(table.has_header)
        page = QWidget()
        form = QFormLayout(page)
        form.setContentsMargins(0, 0, 6, 0)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._ready = False
        self.build_form(form)
        self._ready = True
        self._choices.setWidget(page)
        order_tabs(self)
        self._choices.setVisible(form.rowCount() > 0)
        self.update_preview()

    def update_preview(self, *_: object) -> None:
        if not self._ready:
            return
        self.ok_button.setEnabled(False)
        self.summary.setText("Working…")
        size = (len(self.table.rows) + len(self.session.items.items)) * len(self.table.columns)
        compute(self.session.jobs, _PREVIEWING, size, self.plan(), self._show_outcome, self._fail)

    def done(self, result: int) -> None:
        self.session.jobs.drop(_READING)
        self.session.jobs.drop(_PREVIEWING)
        super().done(result)

    def _read(self, header: bool | None) -> None:
        path, sheet = self.source.path, self.sheet.currentData()
        if path is None:
            return
        self.session.jobs.drop(_PREVIEWING)
        self.ok_button.setEnabled(False)
        self._ready = False
        self._choices.hide()
        self.session.jobs.start(
            f"Reading {path.name}",
            lambda _: read_table(path, sheet, header=header),
            self.show_table,
            self._fail_to_read,
            lane=_READING,
        )

    def _fail(self, message: str) -> None:
        """The file's own rows take the preview's place, since the message is about them."""
        items = [Item(values=tuple(cells)) for cells in self.table.rows[:_RAW_ROWS]]
        columns = [(name, i) for i, name in enumerate(self.table.columns, FIRST_USER_COLUMN)]
        self._show_outcome(Outcome(items=items, columns=columns))
        self.notice.fail(message)

    def _fail_to_read(self, message: str) -> None:
        self._name.setText("")
        self._show_outcome(Outcome())
        self.notice.fail(message)

    def _show_outcome(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self._preview_model.show(outcome)
        self.preview.resizeColumnsToContents()
        for column in range(len(outcome.columns)):
            self.preview.setColumnWidth(column, min(300, self.preview.columnWidth(column)))
        self.summary.setText(outcome.summary)
        self.notice.say(outcome.warning, "warning")
        self.ok_button.setEnabled(outcome.table is not None)
