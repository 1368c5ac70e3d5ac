"""A list of effects."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox

_FRAME_AND_ARROW = 30


class EffectList(QComboBox):
    """Where a name is too long it cuts the measure, and keeps the epoch in view."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self.setAccessibleName("Effect")

    def paintEvent(self, event: QPaintEvent) -> None:
        option, metrics = QStyleOptionComboBox(), self.fontMetrics()
        self.initStyleOption(option)
        box, room = QStyle.ComplexControl.CC_ComboBox, self.width() - _FRAME_AND_ARROW
        if metrics.horizontalAdvance(name := self.currentText()) > room:
            measure, epoch = self.currentData() or (name, "")
            tail = f" ({epoch})" if epoch else ""
            room -= metrics.horizontalAdvance(tail)
            option.currentText = shortened(measure, metrics, room) + tail
        with QPainter(self) as painter:
            self.style().drawComplexControl(box, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)


def shortened(name: str, metrics: QFontMetrics, room: int) -> str:
    """A comparison keeps its middle, without which it would read as one of its measures."""
    if not (found := re.fullmatch(r"(.+?)( > | beyond )(.+)", name)):
        return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)
    half = (room - metrics.horizontalAdvance(found[2])) // 2
    sides = (
        metrics.elidedText(side, Qt.TextElideMode.ElideRight, half) for side in found.group(1, 3)
    )
    return found[2].join(sides)
