"""An editor for text that a model will read. It marks the words that the model does not know."""

import re
from collections.abc import Callable, Iterator

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextDocument,
)
from PySide6.QtWidgets import QPlainTextEdit

from syntrace.gui import tints
from syntrace.gui.widgets import tooltip

ANY_WORD = re.compile(r"(?P<word>\S+)")
_PAUSE_MS = 600


class _Marker(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument, pattern: re.Pattern[str]) -> None:
        super().__init__(document)
        self.pattern = pattern
        self.knows: Callable[[str], bool] = lambda word: True

    def unknown(self, line: str) -> Iterator[re.Match[str]]:
        return (m for m in self.pattern.finditer(line) if m["word"] and not self.knows(m["word"]))

    def highlightBlock(self, text: str) -> None:
        mark = QTextCharFormat()
        mark.setBackground(QColor(tints.PROBLEM))
        mark.setFontUnderline(True)
        for match in self.unknown(text):
            start, stop = (len(text[:at].encode("utf-16-le")) // 2 for at in match.span("word"))
            self.setFormat(start, stop - start, mark)


class TextEditor(QPlainTextEdit):
    """`pattern` finds the words, as its group `word`; its other branches skip what is not one."""

    edited = Signal(str)  # after a pause in the typing, or on leaving

    def __init__(self, pattern: re.Pattern[str] = ANY_WORD, *, one_line: bool = False) -> None:
        super().__init__()
        self._marker = _Marker(self.document(), pattern)
        self._one_line, self._known_by, self._settled = one_line, object(), ""
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.commit)
        self.textChanged.connect(self._pause.start)
        self.setTabChangesFocus(True)
        self.setToolTip(tooltip("Words outside the model's vocabulary are marked in red."))
        if one_line:
            self.setLineWrapMode(self.LineWrapMode.NoWrap)
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setFixedHeight(self.fontMetrics().height() + 12)

    def show_text(self, text: str) -> None:
        """Leaves alone what is being typed, unless the text has changed elsewhere."""
        if text != self._settled:
            self._settled = text
            self.setPlainText(text)
            self._pause.stop()

    def mark_unknown(self, model: object, knows: Callable[[str], bool]) -> None:
        if model is not self._known_by:
            self._known_by, self._marker.knows = model, knows
            self._marker.rehighlight()

    def unknown_words(self) -> list[str]:
        lines = self.toPlainText().splitlines()
        return list(dict.fromkeys(m["word"] for line in lines for m in self._marker.unknown(line)))

    def commit(self) -> None:
        self._pause.stop()
        if (text := self.toPlainText()) != self._settled:
            self._settled = text
            self.edited.emit(text)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.commit()
        super().focusOutEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._one_line and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.commit()
        else:
            super().keyPressEvent(event)
