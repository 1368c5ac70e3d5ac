"""Small pieces that every panel uses. All of them show text as text, never as markup."""

import html
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Literal, TypeVar

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QActionEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QGraphicsView,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
    QWidgetAction,
)

from syntrace.gui import tints

W = TypeVar("W", bound=QWidget)
Part = QWidget | QLayout | None
Level = Literal["info", "warning", "error"]

_FLASH_MS = 6000
_NOTICE_COLOURS = {"info": tints.INFO, "warning": tints.WARNING, "error": tints.PROBLEM}


def label(text: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    if wrap:  # or one long word, such as a path, would widen the whole dock
        widget.setMinimumWidth(1)
    return widget


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so make it so, escaped. It then wraps, too."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def menu_text(text: str) -> str:
    """For menus, buttons and tabs, where "&" would mark a shortcut."""
    return text.replace("&", "&&")


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt would pass Enter on to the dialog, so that on Cancel it would press Save.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class Lagging(QWidget):
    """It redraws a moment after a change."""

    def catch_up(self) -> bool:
        """Redraw now if it can be seen, and say whether it was behind."""
        raise NotImplementedError


def caught_up(widget: QWidget) -> bool:
    """A click can overtake the redrawing that would have disabled or hidden its button.

    This redraws first, and says whether the click still counts.
    """
    owner = widget.parentWidget()
    while owner and not isinstance(owner, Lagging):
        owner = owner.parentWidget()
    lagged = isinstance(owner, Lagging) and owner.catch_up()
    return not lagged or (widget.isEnabled() and not widget.visibleRegion().isEmpty())


def on_click_of(widget: QAbstractButton, act: Callable[[], object]) -> None:
    def clicked() -> None:
        if caught_up(widget):
            act()

    widget.clicked.connect(clicked)


def button(text: str, on_click: Callable[[], object], tip: str = "") -> QPushButton:
    widget = _Button(text)
    widget.setToolTip(tooltip(tip))
    widget.setAutoDefault(False)
    on_click_of(widget, on_click)
    return widget


class Dialog(QDialog):
    """It is deleted when it is closed."""

    def __init__(self, parent: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(width, height)


def ok_or_cancel(ok: QPushButton, cancel: Callable[[], object]) -> QDialogButtonBox:
    """In the order that the desktop has them. Enter presses `ok`."""
    box = QDialogButtonBox()
    box.addButton(ok, QDialogButtonBox.ButtonRole.AcceptRole)
    box.addButton(button("Cancel", cancel), QDialogButtonBox.ButtonRole.RejectRole)
    ok.setDefault(True)
    return box


def named(widget: W, name: str) -> W:
    """For screen readers, where no label stands beside it."""
    widget.setAccessibleName(name)
    return widget


def tool_button(text: str, parent: QWidget | None = None) -> QToolButton:
    widget = QToolButton(parent)
    widget.setText(text)
    return widget


def slider(name: str, low: int = 0) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setAccessibleName(name)
    widget.setRange(low, low)
    widget.setPageStep(1)
    return widget


def scrolling(inner: QWidget) -> QScrollArea:
    """For a column of controls that may be taller than its dock."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(inner)
    return area


def row(*parts: QWidget | str | None) -> QHBoxLayout:
    """Widgets side by side; text becomes a label, and None a gap that stretches."""
    layout = QHBoxLayout()
    for part in parts:
        if part is None:
            layout.addStretch()
        else:
            widget = label(part) if isinstance(part, str) else part
            layout.addWidget(widget, int(_takes_room(widget)))
    for title, control in pairwise(parts):
        if isinstance(title, str) and isinstance(control, QWidget) and _is_nameless(control):
            control.setAccessibleName(title)
    return layout


def stack(
    owner: QWidget, *parts: Part, margin: int | None = None, spacing: int = -1
) -> QVBoxLayout:
    """Lay the owner out with widgets and rows one above another; None is a gap that stretches."""
    layout = QVBoxLayout(owner)
    layout.setSpacing(spacing)
    if margin is not None:
        layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def column(*parts: Part) -> QWidget:
    """A stack as one widget, with no margin."""
    stack(widget := QWidget(), *parts, margin=0, spacing=4)
    return widget


class _DropDown(QMenu):
    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # a menu would not make room for a notice
            self.actionEvent(QActionEvent(QEvent.Type.ActionChanged.value, self.actions()[0]))
        return super().event(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return QWidget.focusNextPrevChild(self, forward)  # a menu would take Tab for an arrow

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter takes a number, and leaves in sight what is said about it."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)


def drop_down(opener: QPushButton, controls: QWidget) -> None:
    action = QWidgetAction(opener)
    action.setDefaultWidget(controls)  # first, since a menu asks for it only as the action is added
    opener.setMenu(menu := _DropDown(opener))
    menu.addAction(action)


def _is_nameless(widget: QWidget) -> bool:
    return not (widget.accessibleName() or isinstance(widget, QAbstractButton | QLabel))


def _takes_room(widget: QWidget) -> bool:
    """Figures side by side share the width equally, and wrapped text takes what is left."""
    return isinstance(widget, QGraphicsView) or (isinstance(widget, QLabel) and widget.wordWrap())


class Notice(QLabel):
    """A coloured line that says what happened where it happened. Hidden while it is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._level: Level = "info"
        self.hide()

    def say(self, text: str, level: Level = "info") -> None:
        self._level, colour = level, _NOTICE_COLOURS[level]
        self.setStyleSheet(
            f"QLabel {{ background: {colour}; padding: 4px 6px; border-radius: 3px; }}"
        )
        self.setText(text)
        self.setVisible(bool(text))

    def fail(self, text: str) -> None:
        self.say(text, "error")

    def forget_failure(self) -> None:
        if self._level == "error":
            self.say("")

    def flash(self, text: str) -> None:
        """Good news, which soon gives its room back."""
        self.say(text)
        QTimer.singleShot(_FLASH_MS, self, lambda: self.say("") if self.text() == text else None)


def combo(characters: int = 8) -> QComboBox:
    """A list that does not widen its dock to fit its longest entry."""
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(characters)
    return box


def fill(box: QComboBox, entries: Sequence[str], current: str | None) -> None:
    """Replace the entries only if they differ, since that closes an open list."""
    if [box.itemText(index) for index in range(box.count())] != list(entries):
        box.clear()
        box.addItems(entries)
        box.view().setMinimumWidth(min(500, box.view().sizeHintForColumn(0) + 24))
    if current in entries:
        box.setCurrentIndex(entries.index(current))


def menu_button(text: str, entries: Mapping[str, Callable[[], object]]) -> QPushButton:
    widget = QPushButton(text)
    menu = QMenu(widget)
    for title, action in entries.items():
        menu.addAction(title).triggered.connect(lambda _=False, action=action: action())
    widget.setMenu(menu)
    return widget


def style_table(table: QTableView, columns: Sequence[str], padding: int) -> None:
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setAccessibleName(f"Table: {', '.join(columns)}")
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + padding)
    table.horizontalHeader().setStretchLastSection(True)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)


def read_only_table(columns: Sequence[str]) -> QTableWidget:
    table = QTableWidget(0, len(columns))
    table.setHorizontalHeaderLabels(columns)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    style_table(table, columns, padding=8)
    return table


def fill_table(table: QTableWidget, rows: Sequence[Sequence[str]]) -> None:
    table.setRowCount(len(rows))
    for number, cells in enumerate(rows):
        for column, text in enumerate(cells):
            cell = QTableWidgetItem(text)
            cell.setToolTip(tooltip(text))
            table.setItem(number, column, cell)
    for column in range(table.columnCount() - 1):
        table.resizeColumnToContents(column)


def heading(text: str, growth: float = 1) -> QLabel:
    widget = label(text)
    font = widget.font()
    font.setBold(True)
    font.setPointSizeF(growth * font.pointSizeF())
    widget.setFont(font)
    return widget
