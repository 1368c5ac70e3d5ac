"""Use an installed Syntrace as a person would. Run it with that installation's Python:

python -I installer/smoke.py PICTURES [--example]
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from syntrace import resources
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.study.status import study_status
from syntrace.gui.app import start_application
from syntrace.gui.doctor_dialog import DoctorDialog
from syntrace.gui.manual import Manual
from syntrace.gui.window import Window

_PATIENCE_S = 3600
_errors: list[BaseException] = []


def note_error(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Qt goes on after an error in a slot."""
    _errors.append(error)
    sys.__excepthook__(kind, error, trace)


def require(condition: object, claim: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


def wait(done: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while time.monotonic() < deadline:
        loop = QEventLoop()
        QTimer.singleShot(300, loop.quit)
        loop.exec()
        if done():
            return
    sys.exit("FAILED: the window is still busy.")


def use_help(window: Window, pictures: Path) -> None:
    window.commands.named["Manual"].trigger()
    [manual] = window.findChildren(Manual)
    require(manual.contents.count() and manual.page.toPlainText(), "the manual opens")
    manual.close()
    window.commands.named["Check installation"].trigger()
    [doctor] = window.findChildren(DoctorDialog)
    wait(lambda: not window.session.jobs.active)
    doctor.copy.click()
    print(QApplication.clipboard().text())
    doctor.grab().save(str(pictures / "doctor.png"))
    require(doctor.summary.text() == "Found no problems.", "the check finds no problems")
    doctor.close()


def run_example(window: Window) -> None:
    session = window.session
    window.start.example.click()
    wait(lambda: not session.jobs.active)
    if not (folder := session.folder):
        sys.exit(f"FAILED: the example did not open. {window.start.notice.text()}")
    standing = study_status(folder, session.study, Progress())
    require(standing.status and not standing.to_run, "the example has run to its end")
    results = [load_effect(folder.results, standing, *effect) for effect in session.study.effects]
    found = any(each.group and len(each.group.significant) for each in results)
    require(found, "it has significant clusters")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder for screenshots")
    parser.add_argument("--example", action="store_true", help="run the example study too")
    options = parser.parse_args()
    options.pictures.mkdir(parents=True, exist_ok=True)
    require(resources.FOLDER.is_relative_to(sys.prefix), f"Syntrace runs from {sys.prefix}")
    sys.excepthook = note_error
    application = start_application()
    window = Window()
    window.show_on_screen()
    try:
        wait(window.windowHandle().isExposed)
        require(application.windowIcon().pixmap(32).width(), "the window opens, with its icon")
        use_help(window, options.pictures)
        if options.example:
            run_example(window)
    finally:
        window.grab().save(str(options.pictures / "window.png"))
        window.close()
    require(not _errors, "nothing was raised")


if __name__ == "__main__":
    main()
