"""Writing the open study's report in the background, and offering to show it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from syntrace.analysis.core.progress import Progress
from syntrace.gui import dialogs
from syntrace.gui.session import Session

if TYPE_CHECKING:
    from syntrace.analysis.report.page import Written

_TITLE = "Writing the report"


def start_report(window: QWidget, session: Session) -> None:
    folder, study = session.folder, session.study
    if not folder or any(job.title == _TITLE for job in session.jobs.active):
        return

    def work(progress: Progress) -> "Written":
        from syntrace.analysis.report.page import write_report

        return write_report(folder, study, folder.path / "report", progress)

    def offer(written: "Written") -> None:
        wanted = dialogs.confirm(window, written.summary, "Open")
        if wanted and not QDesktopServices.openUrl(QUrl.fromLocalFile(written.page)):
            dialogs.show_error(
                window,
                f"No web browser could be started. Open {written.page} in one, or copy its "
                "folder to a computer that has one.",
            )

    session.jobs.start(_TITLE, work, offer)
