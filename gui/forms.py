"""A form made from a Settings class: its titles, units, bounds and help."""

from collections.abc import Callable
from typing import Generic, Literal, TypeVar, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, Signal, SignalInstance
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QSizePolicy,
    QWidget,
)

from syntrace.analysis.core.settings import Settings
from syntrace.analysis.io.numerals import plain_numbers
from syntrace.gui.number_box import NumberBox
from syntrace.gui.widgets import Notice, label, row, tool_button, tooltip

S = TypeVar("S", bound=Settings)

_DECIMALS = 6


class SettingsForm(QWidget, Generic[S]):
    edited = Signal(Settings, str)  # the new settings, and the title of what changed

    def __init__(self, settings: S, *, in_line: bool = False) -> None:
        """Settings that are free text, names or a tick are left to a control of the panel's own."""
        super().__init__()
        self._line = row() if in_line else None
        self._settings = settings
        self.editors: dict[str, QComboBox | QDoubleSpinBox | QLineEdit] = {}
        self.notice = Notice()
        self._layout = QFormLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setVerticalSpacing(3)
        self._rare: list[QWidget] = []
        self.more = tool_button("More settings")
        self.more.setCheckable(True)
        self.more.setAutoRaise(True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.toggled.connect(self._unfold)
        for name, field in type(settings).model_fields.items():
            if field.annotation not in (str, bool, tuple[str, ...]):
                self._add(name, field)
        if self._line is not None:
            self._line.setSpacing(6)
            self._layout.addRow(self._line)
        self._layout.addRow(self.notice)
        self._unfold(False)
        self.show_settings(settings)

    def follow(self, changed: SignalInstance, current: Callable[[], S]) -> None:
        """Apart from a panel's refresh, which running jobs trigger while a number is half typed."""
        changed.connect(lambda: self.show_settings(current()))

    def show_settings(self, settings: S) -> None:
        self._settings = settings
        for name, editor in self.editors.items():
            value = getattr(settings, name)
            editor.blockSignals(True)
            if isinstance(editor, QComboBox):
                editor.setCurrentText(value)
            elif isinstance(editor, QLineEdit):
                editor.setText("" if value is None else f"{value:.10g}")
            elif editor.value() != value:
                editor.setValue(value)
            editor.blockSignals(False)
            if editor in self._rare and value != type(settings).model_fields[name].default:
                self.more.setChecked(True)  # never hide a departure from the default
        self.notice.say(" ".join(settings.warnings()), "warning")

    def reveal(self, name: str, shown: bool) -> None:
        self._layout.setRowVisible(self.editors[name], shown)

    def _add(self, name: str, field: FieldInfo) -> None:
        extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
        editor: QComboBox | QDoubleSpinBox | QLineEdit
        if get_origin(field.annotation) is Literal:
            editor = choice = _Choice()
            choice.addItems(get_args(field.annotation))
            choice.currentTextChanged.connect(lambda text: self._change(name, text))
        elif field.default is None:
            editor = line = QLineEdit(placeholderText=str(extra["blank"]))
            line.editingFinished.connect(lambda: self._change(name, _typed(line.text())))
        else:
            editor = _number_box(field, str(extra["unit"]))
            editor.valueChanged.connect(lambda value: self._change(name, value))
        unit = f" ({extra['unit']})" if isinstance(editor, QLineEdit) and extra["unit"] else ""
        title = label(f"{field.title}{unit}")
        for widget in (title, editor):
            widget.setToolTip(tooltip(str(field.description)))
        editor.setAccessibleName(str(field.title))
        self.editors[name] = editor
        if self._line is not None:
            editor.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            if isinstance(editor, QDoubleSpinBox):
                editor.setFixedWidth(72)
            self._line.addWidget(title)
            self._line.addWidget(editor)
            return
        if extra["rare"]:
            if not self._rare:
                self._layout.addRow(self.more)
            self._rare.append(editor)
        self._layout.addRow(title, editor)

    def _change(self, name: str, value: object) -> None:
        kind = type(self._settings)
        title = str(kind.model_fields[name].title)
        try:
            settings = kind.model_validate({**dict(self._settings), name: value})
        except ValidationError as error:
            self.show_settings(self._settings)
            why = error.errors()[0]["msg"].partition(", unable to parse")[0]
            self.notice.fail(f'{title} cannot be "{value}". {why}.')
            return
        changed = settings != self._settings  # a box reports again as it loses the focus
        self.show_settings(settings)
        if changed:
            self.edited.emit(settings, title)

    def _unfold(self, shown: bool) -> None:
        self.more.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)
        for editor in self._rare:
            self._layout.setRowVisible(editor, shown)


def _typed(text: str) -> float | str | None:
    """A number as in a table; None if it is blank, and the text itself if it is no number."""
    plain, faults = plain_numbers([text.strip()])
    return text if faults else float(plain[0]) if plain[0] else None


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a setting must not change it


def _number_box(field: FieldInfo, unit: str) -> NumberBox:
    box = NumberBox(0 if field.annotation is int else _DECIMALS)
    for bound in field.metadata:
        if hasattr(bound, "ge"):
            box.setMinimum(bound.ge)
        if hasattr(bound, "gt"):
            box.setMinimum(bound.gt + 10 ** -box.decimals())
        if hasattr(bound, "le"):
            box.setMaximum(bound.le)
    box.setSuffix(f" {unit}" if unit else "")
    return box
