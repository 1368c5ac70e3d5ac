"""Starting the application, and the process-wide precautions that Qt with threads needs."""

import gc
import os
import sys
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from syntrace import resources
from syntrace.analysis.core.errors import InputError
from syntrace.gui.copying import guard_copied_cell
from syntrace.gui.look import follow_theme
from syntrace.gui.unexpected import UnexpectedErrors


def open_window(study: Path | None) -> int:
    if study and not study.exists():
        raise InputError(f"{study} is neither a study nor a command. See `syntrace --help`.")
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise InputError(
            "There is no display to open the window on. `syntrace --help` lists the commands "
            "that need none."
        )
    application = start_application()
    from syntrace.gui.window import Window

    window = Window()
    UnexpectedErrors(window).catch_all()
    window.show_on_screen()
    if study:
        window.studies.open(study)
    return application.exec()


def start_application() -> QApplication:
    application = QApplication(["Syntrace"])
    application.setOrganizationName("Syntrace")
    application.setApplicationName("Syntrace")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(resources.FOLDER / "icon.svg")))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    follow_theme(application)
    # Drawing takes and drops the interpreter's lock many times; a busy worker must yield it soon.
    sys.setswitchinterval(0.0005)
    application.clipboard().dataChanged.connect(guard_copied_cell)
    _Collector(application)
    return application


class _Collector(QTimer):
    """Collects garbage on the GUI thread only: a Qt object destroyed on a worker crashes."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=500)
        gc.disable()
        self._modules = 0
        self.timeout.connect(self._collect)
        self.start()

    def _collect(self) -> None:
        if len(sys.modules) > self._modules + 20:
            # What torch and its like bring in stays for good, and would slow every later pass.
            self._modules = len(sys.modules)
            gc.freeze()
        due = [
            count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)
        ]
        if due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)
