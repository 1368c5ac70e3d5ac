"""The table of words: it sorts, takes the user's own columns, and exports for R."""

import math
from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton

from syntrace.analysis.analyses.surprisal.long_table import Cell, LongTable, long_table
from syntrace.analysis.analyses.words.joining import JoinedWords, WordJoin, suggest_join
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.tables import Table, read_table, write_table
from syntrace.analysis.study.address import Address
from syntrace.gui import dialogs
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.surprisal.base import SurprisalPanel
from syntrace.gui.panels.surprisal.word_join_dialog import WordJoinDialog
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, menu_text, row

_FOR_R = "One row for each word, with its item's columns, its region and every measure"


class WordsPanel(SurprisalPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.add = button("Add your own columns…", self._add)
        self.remove = QPushButton("Remove a column")
        self.remove.setMenu(QMenu(self.remove))
        self.remove.menu().aboutToShow.connect(self._list_own)
        self.export = button("Export for R…", self._export, _FOR_R)
        self.script = self.script_button(lambda: Address("long table"))
        self.table = RowTable(())
        self.table.chosen.connect(self._select)
        header = self.table.horizontalHeader()
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.follow(header.sortIndicatorChanged)
        self.body.addLayout(row(self.add, self.remove, None, self.script, self.export))
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.remark)
        self._request = Request[LongTable](self, "Measuring the words")
        self._found: LongTable | None = None
        self._order: list[int] = []

    def draw(self) -> None:
        self._found = None
        if self.lacks_items("This table has a row for each word of your sentences."):
            return
        found = self._found = self.ask(self._request, None, long_table)
        self.remove.setEnabled(bool(self.session.study.own_words.columns))
        self.export.setEnabled(found is not None)
        self.script.setEnabled(found is not None)
        if found is None:
            self.table.show_rows(0, lambda _: ())
            return
        titles, header = list(found.columns), self.table.horizontalHeader()
        self.table.set_columns(titles)
        at, falling = (
            header.sortIndicatorSection(),
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        order = (
            found.order(titles[at], falling) if 0 <= at < len(titles) else list(range(len(found)))
        )
        self._order = order
        columns = [(own, _decimals(own)) for own in found.columns.values()]
        self.table.show_rows(
            len(order), lambda row: [_text(own[order[row]], decimals) for own, decimals in columns]
        )
        said = f"{counted(len(found), 'word')}. Click a heading to sort by it."
        self.remark.setText(" ".join([said, *(note[:200] for note in found.notes)]))

    def _select(self, at: int) -> None:
        if self._found:
            self.session.selection.item.set(str(self._found.columns["id"][self._order[at]]))

    def _export(self) -> None:
        if found := self._found:
            export(
                self.session.jobs,
                self.notice,
                "words",
                TABLES,
                lambda p, _: write_table(p, *found.for_r()),
            )

    def _add(self) -> None:
        items = self.session.items
        if path := dialogs.open_file(self, "Choose a table of words", dialogs.TABLE_FILES):

            def read(_: Progress) -> tuple[Table, WordJoin]:
                return (table := read_table(path)), suggest_join(items, table)

            self.session.jobs.start(f"Reading {path.name}", read, self._ask, self.notice.fail)

    def _ask(self, found: tuple[Table, WordJoin]) -> None:
        dialog = WordJoinDialog(self, self.session, *found)
        dialog.accepted.connect(lambda: self._take(dialog.outcome))
        dialog.open()

    def _take(self, joined: JoinedWords | None) -> None:
        assert joined
        changes = self.session.study.with_word_columns(own_words=joined.own_words)
        self.session.edit("Add columns of words", **changes)
        self.notice.flash(joined.report)

    def _list_own(self) -> None:
        (menu := self.remove.menu()).clear()
        for name in self.session.study.own_words.columns:
            menu.addAction(menu_text(name), partial(self._remove, name))

    def _remove(self, name: str) -> None:
        study = self.session.study
        self.session.edit(
            f"Remove {name}", **study.with_word_columns(own_words=study.own_words.without([name]))
        )


def _decimals(cells: Iterable[Cell]) -> int:
    return 3 if any(not isinstance(cell, str) and cell % 1 > 0 for cell in cells) else 0


def _text(cell: Cell, decimals: int) -> str:
    if isinstance(cell, str):
        return cell[:200]
    return "" if math.isnan(cell) else f"{cell:z.{decimals}f}"
