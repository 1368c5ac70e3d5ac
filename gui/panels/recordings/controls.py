"""The controls of the guided import. Each reports only what the user did."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QVBoxLayout,
    QWidget,
)

from syntrace.gui import dialogs
from syntrace.gui.row_table import RowTable
from syntrace.gui.widgets import button, combo, label, named, row, tool_button, tooltip

W = TypeVar("W", bound=QWidget)
OnChoice = Callable[[Any], object]
_MOST_NAMES = 4


class Form(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 6, 0)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, title: str, widget: W, tip: str = "") -> W:
        if tip:
            widget.setToolTip(tooltip(tip))
        if title:
            widget.setAccessibleName(title)
            self.rows.addRow(label(title), widget)
        else:
            self.rows.addRow(widget)
        return widget

    def rename(self, widget: QWidget, title: str) -> None:
        widget.setAccessibleName(title)
        if isinstance(shown := self.rows.labelForField(widget), QLabel):
            shown.setText(title if len(title) <= 30 else f"{title[:12]}…{title[-17:]}")

    def reveal(self, shown: object, *widgets: QWidget) -> None:
        for widget in widgets:
            self.rows.setRowVisible(widget, bool(shown))


class FileField(QWidget):
    """With no filters it chooses a folder. It reports a path, or None."""

    def __init__(
        self, title: str, filters: str | None, on_choice: OnChoice, absent: str = "None"
    ) -> None:
        super().__init__()
        self._title, self._filters, self._report, self._absent = title, filters, on_choice, absent
        self._name = label()  # if it could wrap, its row would take height from the others
        self._name.setMinimumWidth(1)
        self.button = button("Choose…", self._choose)
        self.clear = named(tool_button("×"), f"Do without: {title}")
        self.clear.setToolTip("Do without it")
        self.clear.clicked.connect(lambda: on_choice(None))
        self.setLayout(layout := row(self._name, self.button, self.clear))
        layout.setContentsMargins(0, 0, 0, 0)
        self.show_path(None)

    def show_path(self, path: Path | None) -> None:
        name = path.name if path else self._absent
        self._name.setText(name if len(name) <= 30 else f"{name[:12]}…{name[-17:]}")
        self._name.setToolTip(tooltip(str(path or "")))
        self.clear.setEnabled(path is not None)

    def _choose(self) -> None:
        if self._filters is None:
            path = dialogs.open_folder(self, self._title)
        else:
            path = dialogs.open_file(self, self._title, self._filters)
        if path:
            self._report(path)


def chooser(on_choice: OnChoice) -> QComboBox:
    """Reports the chosen entry's value, and only when the user chose it."""
    box = combo(10)
    box.activated.connect(lambda _: on_choice(box.currentData()))
    return box


def offer(
    box: QComboBox, options: Mapping[Any, str] | Sequence[str], current: object, blank: str = ""
) -> None:
    """`options` maps values to their texts. Nothing is selected if `current` is not one.

    `blank` is the text of a first entry, whose value is "".
    """
    texts = options if isinstance(options, Mapping) else {name: name for name in options}
    texts = {"": blank, **texts} if blank else texts
    if [(box.itemData(n), box.itemText(n)) for n in range(box.count())] != list(texts.items()):
        box.clear()
        for value, text in texts.items():
            box.addItem(text, value)
        box.view().setMinimumWidth(min(500, box.view().sizeHintForColumn(0) + 24))
    box.setPlaceholderText("Choose…")
    box.setCurrentIndex(list(texts).index(current) if current in texts else -1)


def tick_box(text: str, on_click: Callable[[bool], object]) -> QCheckBox:
    box = QCheckBox(text)
    box.clicked.connect(lambda: on_click(box.isChecked()))
    return box


class Several(QWidget):
    """A box for each of a few names, such as the columns of an id. It reports a tuple."""

    def __init__(self, title: str, on_choice: OnChoice, more: str, none: str = "") -> None:
        """`more` invites a further name. With `none`, the first box can be left so."""
        super().__init__()
        self._on_choice, self._more, self._none = on_choice, more, none
        self.boxes = [named(chooser(lambda _: self._report()), title) for _ in range(_MOST_NAMES)]
        stack(self, *self.boxes).setSpacing(2)

    def show_names(self, names: Sequence[str], chosen: Sequence[str]) -> None:
        known = bool(chosen) and chosen[0] in names and len(names) > 1
        for number, box in enumerate(self.boxes):
            options = [name for name in names if name not in chosen[:number]]
            current = chosen[number] if number < len(chosen) else ""
            offer(box, options, current, self._more if number else self._none)
            box.setVisible(number == 0 or (known and number <= len(chosen)))

    def _report(self) -> None:
        names = [box.currentData() for box in self.boxes if not box.isHidden()]
        self._on_choice(tuple(dict.fromkeys(filter(None, names))) if names[0] else ())


class TickList(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._texts: Mapping[str, str] = {}

    def show_values(self, texts: Mapping[str, str], ticked: Collection[str]) -> None:
        """`texts` has an entry for each value."""
        with QSignalBlocker(self):
            if [*texts.items()] != [*self._texts.items()]:  # or it would scroll back at every tick
                self._texts = texts
                self.clear()
                self.addItems([*texts.values()])
            for number, value in enumerate(texts):
                state = Qt.CheckState.Checked if value in ticked else Qt.CheckState.Unchecked
                self.item(number).setCheckState(state)

    def ticked(self) -> tuple[str, ...]:
        on = Qt.CheckState.Checked
        return tuple(
            value for n, value in enumerate(self._texts) if self.item(n).checkState() == on
        )


def stack(owner: QWidget, *parts: QWidget | QHBoxLayout) -> QVBoxLayout:
    """Lays them out in `owner`, one above another and with no margin."""
    layout = QVBoxLayout(owner)
    layout.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout


def with_columns(old: RowTable, columns: Sequence[str]) -> RowTable:
    """A new table in the place of the old one."""
    parent, new = old.parentWidget(), RowTable(columns)
    layout = parent.layout() if parent else None
    assert layout is not None
    layout.replaceWidget(old, new)
    old.hide()
    old.deleteLater()
    return new
