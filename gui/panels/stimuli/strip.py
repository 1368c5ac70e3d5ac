"""The selected sentence, word by word, with a menu of roles on each word."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QItemSelectionModel, QObject, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QMenu, QVBoxLayout, QWidget

from syntrace.analysis.stimuli import editing
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.regions import CRITICAL, region_words
from syntrace.analysis.stimuli.roles import ROLE_MEANINGS, STANDARD_ROLES, role_name, spans
from syntrace.gui import tints
from syntrace.gui.dialogs import ask_name
from syntrace.gui.panels.stimuli.model import ItemModel
from syntrace.gui.widgets import label, menu_text, row, tooltip

THIS_ITEM, ITEMS_LIKE_IT, SELECTED_ITEMS = range(3)

_GAP, _MOST_LINES, _MOST_WORDS = 2, 3, 1000


class WordList(QListWidget):
    """Words that wrap like text, each above its roles. It is as tall as its lines."""

    chosen = Signal(object)  # the indices of one word, or of a span

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Words and their roles")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSpacing(_GAP)
        self.setSelectionMode(QListWidget.SelectionMode.ContiguousSelection)
        self._anchor = -1  # where a span starts
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_item(self, item: Item) -> None:
        current, metrics = self.currentRow(), self.fontMetrics()
        regions = spans(item.roles)
        self.clear()
        for index, word in enumerate(item.words[:_MOST_WORDS]):
            roles = ", ".join(name for name, words in regions.items() if index in words)
            entry = QListWidgetItem(f"{word}\n{roles or '·'}")
            width = max(metrics.horizontalAdvance(word), metrics.horizontalAdvance(roles))
            entry.setSizeHint(QSize(width + 18, self._line_height()))
            entry.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            entry.setBackground(QColor(tints.CHOSEN if roles else tints.PLAIN))
            entry.setToolTip(tooltip(f"Word {index + 1}. Drag or shift-click for a span."))
            self.addItem(entry)
        self.setCurrentRow(current, QItemSelectionModel.SelectionFlag.NoUpdate)
        self._fit_height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return) and self.currentRow() >= 0:
            self.chosen.emit(self.span())
        else:
            super().keyPressEvent(event)

    # Qt would select a rectangle, which is no span once the words wrap.
    def mousePressEvent(self, event: QMouseEvent) -> None:
        extending = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if not (extending and 0 <= self._anchor < self.count()):
            self._anchor = self.indexAt(event.position().toPoint()).row()
            self.clearSelection()
        self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self.indexAt(event.position().toPoint()).row()
        if event.buttons() and min(at, self._anchor) >= 0:
            self.extend_to(at)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.selectedIndexes():
            self.chosen.emit(self.span())

    def extend_to(self, word: int) -> None:
        self.setCurrentRow(word, QItemSelectionModel.SelectionFlag.NoUpdate)
        first, last = sorted((word, self._anchor if self._anchor >= 0 else word))
        for index in range(self.count()):
            self.item(index).setSelected(first <= index <= last)

    def span(self) -> range:
        rows = [self.currentRow(), *(index.row() for index in self.selectedIndexes())]
        return range(min(rows), max(rows) + 1)

    def _line_height(self) -> int:
        return 2 * self.fontMetrics().lineSpacing() + 8

    def _fit_height(self) -> None:
        self.doItemsLayout()
        lines = len({self.visualItemRect(self.item(i)).top() for i in range(self.count())})
        lines = max(1, min(lines, _MOST_LINES))
        self.setFixedHeight(lines * (self._line_height() + 2 * _GAP) + 2 * _GAP)


class RoleStrip(QWidget):
    def __init__(self, model: ItemModel, selected_rows: Callable[[], list[int]]) -> None:
        super().__init__()
        self._model, self._selected_rows = model, selected_rows
        self._row: int | None = None
        self._alike: tuple[ItemTable, set[int]] = (ItemTable(), set())
        self.caption = label(wrap=True)
        self.scope = QComboBox()
        self.scope.addItems(["this item", "all items like it", "the selected rows"])
        self.scope.setMinimumContentsLength(20)
        self.scope.setToolTip(
            tooltip(
                "Items are alike if they have the same roles at the same positions. "
                "The word at the same position changes in each."
            )
        )
        self.words = WordList()
        self.words.chosen.connect(self._offer_roles)
        self.menu = QMenu(self)
        self._aside = QMenu("Standard roles", self)
        # A shift-click that closes the menu must reach its word.
        self.menu.installEventFilter(self)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(row(self.caption, "Change", self.scope))
        layout.addWidget(self.words)

    def show_row(self, table_row: int | None) -> None:
        self._row = table_row
        self.menu.close()
        item = Item() if table_row is None else self._model.table.items[table_row]
        self.words.show_item(item)
        self.scope.setEnabled(bool(item.words))
        like = "all items like it"
        if table_row is None:
            self.caption.setText("Select an item to see its words and their roles.")
        elif not item.words:
            self.caption.setText("This item has no sentence, so it has no roles.")
        else:
            problem = self._model.problems.get((table_row, editing.SENTENCE))
            self.caption.setText(
                problem or f"{item.id[:40]}: click a word, or drag over several, to mark it."
            )
            if (number := len(self._rows_like(table_row))) > 1:
                like = f"all {number:,} items like it"
        self.scope.setItemText(ITEMS_LIKE_IT, like)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            place = self.words.viewport().mapFromGlobal(event.globalPosition().toPoint())
            shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            outside = not self.menu.rect().contains(event.position().toPoint())
            if shifted and outside and self.words.indexAt(place).isValid():
                self.words.extend_to(self.words.indexAt(place).row())
                self._offer_roles(self.words.span())
                return True
        return super().eventFilter(watched, event)

    def _rows_like(self, table_row: int) -> set[int]:
        """Remembered, or every step down a long table would search all of it."""
        table, rows = self._alike
        if table is not self._model.table or table_row not in rows:
            self._alike = self._model.table, set(editing.rows_like(self._model.table, table_row))
        return self._alike[1]

    def _offer_roles(self, words: range) -> None:
        if self._row is None:
            return
        table, word = self._model.table, words.start
        item, edit = table.items[self._row], self._model.edit
        rows = {self._row}
        if self.scope.currentIndex() == ITEMS_LIKE_IT:
            rows = self._rows_like(self._row)
        elif self.scope.currentIndex() == SELECTED_ITEMS:
            rows |= set(self._selected_rows())
        held = [name for name, own in spans(item.roles).items() if set(words) <= set(own)]

        def give(name: str) -> None:
            # The last words of sentences that differ in length are at different positions.
            index = -1 if name == "END" and word == len(item.words) - 1 else word

            def change(table: ItemTable) -> ItemTable:
                role = role_name(name, (CRITICAL, *table.role_names))
                return editing.set_role(table, rows, index, role, len(words))

            edit("Change role", change)

        def take(names: list[str]) -> None:
            edit("Remove role", editing.remove_roles, rows, names)

        self.menu.clear()
        names = [CRITICAL, *(name for name in table.role_names if name not in STANDARD_ROLES)]
        # A standard role is one word. They stay out of the way of a study that has none.
        standard = "V1" in table.role_names or "MV" in table.role_names
        names += [*STANDARD_ROLES] if len(words) == 1 else []
        self._aside.clear()
        for name in dict.fromkeys(names):
            meaning = f" ({ROLE_MEANINGS[name]})" if name in ROLE_MEANINGS else ""
            # For many items a ticked role is spread to the rest, not taken away.
            exact = region_words(item, name) == words
            act = partial(take, [name]) if exact and len(rows) == 1 else partial(give, name)
            menu = self.menu if standard or name not in STANDARD_ROLES else self._aside
            action = menu.addAction(menu_text(name) + meaning, act)
            action.setCheckable(True)
            action.setChecked(exact)
        if not self._aside.isEmpty():
            self.menu.addMenu(self._aside)
        self.menu.addSeparator()
        self.menu.addAction("New role…", lambda: ask_name(self, "New role", give))
        self.menu.addAction("No role", lambda: take(held)).setEnabled(bool(held))
        corner = self.words.visualItemRect(self.words.item(words[-1])).bottomLeft()
        self.menu.popup(self.words.viewport().mapToGlobal(corner))
