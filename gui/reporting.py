"""Choosing a report's sections, writing it in the background, and offering to show it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.report.sections import CONTENTS, SECTIONS
from syntrace.gui import dialogs
from syntrace.gui.session import Session
from syntrace.gui.widgets import Dialog, button, label, ok_or_cancel, stack

if TYPE_CHECKING:
    from syntrace.analysis.report.page import Written

_TITLE = "Writing the report"
_UNTICKED = "unticked report sections"
_ALWAYS = (
    "A section with no results is skipped. Whatever you choose, the report counts all of the "
    "study's tests and corrects for them, and it names the sections that you left out."
)


def start_report(window: QWidget, session: Session) -> None:
    if any(job.title == _TITLE for job in session.jobs.active):
        dialogs.inform(window, "The report is still being written.")
    elif session.folder:
        ReportDialog(window, session).open()


class ReportDialog(Dialog):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window, "Write the report", 540, 380)
        self._window, self._session = window, session
        self.boxes = {name: QCheckBox(name) for name in SECTIONS}
        self.write = button("Write the report", self._write)
        form, unticked = QFormLayout(), str(QSettings().value(_UNTICKED, "")).split("|")
        form.setHorizontalSpacing(18)
        for name, box in self.boxes.items():
            box.setChecked(name not in unticked)
            box.toggled.connect(self._allow_writing)
            form.addRow(box, label(CONTENTS.get(name, "")))
        ask, buttons = label("Which sections should it have?"), ok_or_cancel(self.write, self.close)
        stack(self, ask, form, None, label(_ALWAYS, wrap=True), buttons, spacing=8)
        self._allow_writing()

    def _chosen(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    def _allow_writing(self) -> None:
        self.write.setEnabled(bool(self._chosen()))

    def _write(self) -> None:
        chosen = self._chosen()
        QSettings().setValue(_UNTICKED, "|".join(name for name in SECTIONS if name not in chosen))
        _write_report(self._window, self._session, chosen)
        self.accept()


def _write_report(window: QWidget, session: Session, chosen: list[str]) -> None:
    if not (folder := session.folder):
        return
    study = session.study

    def work(progress: Progress) -> "Written":
        from syntrace.analysis.report.page import write_report

        return write_report(folder, study, folder.path / "report", progress, chosen)

    def offer(written: "Written") -> None:
        wanted = dialogs.confirm(window, written.summary, "Open")
        if wanted and not QDesktopServices.openUrl(QUrl.fromLocalFile(written.page)):
            dialogs.show_error(
                window,
                f"No web browser could be started. Open {written.page} in one, or copy its "
                "folder to a computer that has one.",
            )

    session.jobs.start(_TITLE, work, offer)
