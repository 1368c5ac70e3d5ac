"""One box for errors that nothing else caught, on any thread, with a log to copy."""

import platform
import sys
import threading
import time
import traceback
from importlib.metadata import version

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from syntrace.analysis.core.errors import InputError
from syntrace.gui import dialogs
from syntrace.gui.widgets import button, label, row, stack

_QUIET_SECONDS = 30  # a fault in drawing comes back as soon as the box is closed
_LOG_LINES = 2000


class UnexpectedErrors(QDialog):
    _caught = Signal(str, str, str)  # where it was raised, its log, and an InputError's message

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._last_seen: dict[str, float] = {}
        self.setWindowTitle("Syntrace")
        self.log = QPlainTextEdit(readOnly=True, maximumBlockCount=_LOG_LINES)
        self.log.setAccessibleName("Log")
        self.log.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.copy = button("Copy the log", self._copy)
        self.dismiss = button("Close", self.accept)
        self.dismiss.setDefault(True)
        text = (
            "Something unexpected went wrong, and the last step may not have finished. You can go "
            "on working. If you report it, please include this log."
        )
        stack(self, label(text, wrap=True), self.log, row(self.copy, None, self.dismiss))
        self.resize(620, 300)
        # Queued, since it may come from a worker or from the middle of a paint.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def catch_all(self) -> None:
        sys.excepthook = lambda _, error, __: self._report(error)
        threading.excepthook = lambda caught: self._report(caught.exc_value or caught.exc_type())

    def _report(self, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        place = f"{type(error)} {[(frame.filename, frame.lineno) for frame in frames]}"
        message = str(error) if isinstance(error, InputError) else ""
        self._caught.emit(place + message, "".join(traceback.format_exception(error)), message)

    def _show(self, place: str, log: str, message: str) -> None:
        last, now = self._last_seen.get(place), time.monotonic()
        self._last_seen[place] = now
        if last is not None and now - last < _QUIET_SECONDS:
            return
        if message:
            dialogs.show_error(self._window, message)
            return
        if sys.stderr:
            sys.stderr.write(log)
        self.log.appendPlainText(log)
        self.open()

    def _copy(self) -> None:
        system = f"Syntrace {version('syntrace')} on {platform.platform()}"
        QApplication.clipboard().setText(f"{system}\n{self.log.toPlainText()}")
