"""Lists that cut long names so that no two look alike."""

import re
from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStyleOptionViewItem,
    QTreeWidget,
)

_FRAME_AND_ARROW = 30
_CELL_MARGINS = 8
_LINKS = (">", "beyond")  # without which a comparison would read as one of its measures
_WORD = re.compile(r"\(\S+ epoch\)|\S+")


class NameList(QComboBox):
    def __init__(self, name: str, characters: int = 12) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setAccessibleName(name)

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        names, room = [*map(self.itemText, range(self.count()))], self.width() - _FRAME_AND_ARROW
        option.currentText = shortened(self.currentText(), names, self.fontMetrics(), room)
        with QPainter(self) as painter:
            self.style().drawComplexControl(
                QStyle.ComplexControl.CC_ComboBox, option, painter, self
            )
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)


class NameCells(QStyledItemDelegate):
    """For the first column of a tree."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree = tree

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        tree, room = self._tree, self._tree.columnWidth(0) - _CELL_MARGINS
        if (
            not index.parent().isValid()
            and tree.fontMetrics().horizontalAdvance(option.text) > room
        ):
            names = [index.siblingAtRow(at).data() for at in range(tree.topLevelItemCount())]
            option.text = shortened(option.text, names, tree.fontMetrics(), room)


def shortened(name: str, names: Sequence[str], metrics: QFontMetrics, room: int) -> str:
    """Leave out the words that it shares with most of `names`, while it fits none of the others.

    If that is not enough, it begins with its place in the list.
    """
    if metrics.horizontalAdvance(name) <= room:
        return name
    words, others = _WORD.findall(name), [other for other in names if other != name]
    shared = Counter(word for other in others for word in set(_WORD.findall(other)))
    starts = [0, *(at + 1 for at, word in enumerate(words) if word in _LINKS)]

    def worth(at: int) -> tuple[bool, int, int]:
        into_side = at - max(start for start in starts if start <= at)
        return not into_side or words[at].endswith(" epoch)"), -shared[words[at]], -into_side

    kept = words
    for at in sorted((at for at, word in enumerate(words) if word not in _LINKS), key=worth):
        fewer = [*kept[:at], "…", *kept[at + 1 :]]
        pattern = ".*".join(map(re.escape, _joined(fewer).split("…")))
        if set(fewer) != {"…"} and not any(re.fullmatch(pattern, other) for other in others):
            kept = fewer
            if metrics.horizontalAdvance(text := _joined(kept)) <= room:
                return text
    place = f"{names.index(name) + 1}: " if others and name in names else ""
    room -= metrics.horizontalAdvance(place)
    return place + metrics.elidedText(_joined(kept), Qt.TextElideMode.ElideRight, room)


def _joined(words: Sequence[str]) -> str:
    return re.sub("…( …)+", "…", " ".join(words))
