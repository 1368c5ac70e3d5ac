"""Small pieces that every panel uses. All of them show text as text, never as markup."""

import html
from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QWidget

Level = Literal["info", "warning", "error"]

_NOTICE_COLOURS: dict[Level, str] = {"info": "#e7f0fa", "warning": "#fff3d1", "error": "#fde3e1"}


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


def button(text: str, on_click: Callable[[], object], tip: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setToolTip(tooltip(tip))
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: on_click())
    return widget


def row(*parts: QWidget | str | None) -> QHBoxLayout:
    """Widgets side by side; text becomes a label, and None a gap that stretches."""
    layout = QHBoxLayout()
    for part in parts:
        if part is None:
            layout.addStretch()
        else:
            layout.addWidget(label(part) if isinstance(part, str) else part)
    return layout


class Notice(QLabel):
    """A coloured line that says what happened where it happened. Hidden while it is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(self, text: str, level: Level = "info") -> None:
        self.setStyleSheet(
            f"QLabel {{ background: {_NOTICE_COLOURS[level]}; color: #1c1c1c;"
            " padding: 4px 6px; border-radius: 3px; }"
        )
        self.setText(text)
        self.setVisible(bool(text))

    def fail(self, text: str) -> None:
        self.say(text, "error")
