"""The box in which a setting's number is typed."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox, QSizePolicy, QToolTip

from syntrace.analysis.io.numerals import plain_numbers, to_floats

_NO_LIMIT = 1e12
_PART_OF_A_NUMBER = re.compile(r"[-−+\d.,eE\s]*")


class NumberBox(QDoubleSpinBox):
    """Shows no trailing zeros, steps in proportion, and reports a number once it is typed out."""

    def __init__(self, decimals: int) -> None:
        super().__init__()
        self.setDecimals(decimals)
        self.setRange(-_NO_LIMIT, _NO_LIMIT)
        self.setKeyboardTracking(False)
        self.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(80)

    def textFromValue(self, value: float) -> str:
        text = f"{value:.{self.decimals()}f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
        return text.replace(".", self._decimal_mark())

    def valueFromText(self, text: str) -> float:
        """As in a table, or NaN. Qt would read "0,05" as 5 and "1e-3" as 13."""
        mark = self._decimal_mark()
        if not self.decimals():  # in a whole number, either one marks thousands
            mark = "," if "." in text else "."
        return to_floats(plain_numbers([text.removesuffix(self.suffix())], mark)[0])[0]

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if not _PART_OF_A_NUMBER.fullmatch(text.removesuffix(self.suffix())):
            return QValidator.State.Invalid, text, position
        value = self.valueFromText(text)
        fits = self.minimum() <= value <= self.maximum() and (self.decimals() or value.is_integer())
        state = QValidator.State.Acceptable if fits else QValidator.State.Intermediate
        return state, text, position

    def fixup(self, text: str) -> str:
        """Say why the old number is back. Qt would drop the commas, and so make another."""
        low, high = self.minimum(), self.maximum()
        wanted = "a number" if self.decimals() else "a whole number"
        if low > -_NO_LIMIT:
            wanted += f" from {self.textFromValue(low)}"
        if high < _NO_LIMIT:
            wanted += f" up to {self.textFromValue(high)}"
        QToolTip.showText(
            self.mapToGlobal(self.rect().bottomLeft()), f"Not changed. Type {wanted}."
        )
        return text

    def _decimal_mark(self) -> str:
        return "," if self.locale().decimalPoint() == "," else "."

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()  # scrolling past a setting must not change it
