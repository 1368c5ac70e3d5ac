"""Lines of choices that the user adds and removes in the import and join dialogs."""

from collections.abc import Callable, Iterable
from itertools import islice

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QCompleter, QSpinBox, QVBoxLayout, QWidget

from syntrace.analysis.io.tables import Table
from syntrace.analysis.stimuli.filters import TESTS, RowFilter
from syntrace.gui.tab_order import order_tabs
from syntrace.gui.widgets import button, combo, named, row, tool_button

_MOST_VALUES = 200


def choice(options: Iterable[str], current: str = "", *, none: str = "") -> QComboBox:
    """Read it with `currentData`, which is "" for the `none` entry."""
    box = combo(6)
    if none:
        box.addItem(none, "")
    for option in options:
        box.addItem(option, option)
    box.setCurrentIndex(max(0, box.findData(current)))
    box.view().setTextElideMode(Qt.TextElideMode.ElideRight)
    box.view().setMinimumWidth(min(400, box.view().sizeHintForColumn(0) + 30))
    return box


class Rule(QWidget):
    changed = Signal()

    def __init__(self, *parts: tuple[QWidget | str, int]) -> None:
        """Each part with its share of the width."""
        super().__init__()
        self.boxes = [part for part, _ in parts if isinstance(part, QComboBox)]
        self.remove_button = named(tool_button("×"), "Remove this line")
        self.remove_button.setToolTip("Remove this line")
        layout = row(*(part for part, _ in parts), self.remove_button)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        for index, (part, share) in enumerate(parts):
            layout.setStretch(index, share)
            if isinstance(part, QComboBox):
                part.currentTextChanged.connect(lambda _: self.changed.emit())
            elif isinstance(part, QSpinBox):
                part.valueChanged.connect(lambda _: self.changed.emit())

    def texts(self) -> list[str]:
        return [box.currentText() for box in self.boxes]


class RuleList(QWidget):
    changed = Signal()

    def __init__(self, add_text: str, make: Callable[[], Rule]) -> None:
        super().__init__()
        self.rules: list[Rule] = []
        self.add_button = button(add_text, lambda: self.add(make()))
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(3)
        self._layout.addLayout(row(self.add_button, None))

    def add(self, rule: Rule) -> None:
        self._layout.insertWidget(len(self.rules), rule)
        self.rules.append(rule)
        order_tabs(self.window())
        rule.changed.connect(self.changed)
        rule.remove_button.clicked.connect(lambda: self._remove(rule))
        self.changed.emit()

    def _remove(self, rule: Rule) -> None:
        self.rules.remove(rule)
        rule.hide()
        rule.deleteLater()
        self.changed.emit()


class FilterList(RuleList):
    def __init__(self, table: Table) -> None:
        super().__init__("Add a filter", lambda: _filter_rule(table))

    def filters(self) -> tuple[RowFilter, ...]:
        return tuple(RowFilter(*rule.texts()) for rule in self.rules)


def _filter_rule(table: Table) -> Rule:
    condition = table.find("condition")
    column = choice(table.columns, table.columns[condition or 0])
    value = choice(())
    value.setEditable(True)
    value.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    value.setCompleter(QCompleter(value))  # empty, or typing "1" would give "10"

    def offer_values() -> None:
        value.clear()
        value.addItems(list(islice(dict.fromkeys(table.texts(column.currentText())), _MOST_VALUES)))

    offer_values()
    column.currentIndexChanged.connect(lambda _: offer_values())
    return Rule(
        (named(column, "Column"), 3), (named(choice(TESTS), "Test"), 2), (named(value, "Value"), 3)
    )
