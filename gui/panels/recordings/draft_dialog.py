"""An import in the making, as the steps of the guide see it."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QWidget

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.draft import Draft
from syntrace.analysis.recordings.recording import Recording
from syntrace.gui.exporting import export_plot
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice

T = TypeVar("T")

_ASKING = "import question"


class DraftDialog(QDialog):
    drafted = Signal()

    def __init__(self, parent: QWidget, session: Session, draft: Draft) -> None:
        super().__init__(parent)
        self.session, self.draft, self.notice = session, draft, Notice()
        self.finished.connect(lambda: session.jobs.drop(_ASKING))

    def update_draft(self, draft: Draft) -> None:
        self.draft = draft
        self.drafted.emit()

    def ask(self, title: str, work: Callable[[Progress], T], then: Callable[[T], object]) -> None:
        """For a question that needs a look at the files first."""
        self.session.jobs.start(title, work, then, self.notice.fail, lane=_ASKING)

    def exportable(self, chart: Chart) -> Chart:
        chart.export_wanted.connect(
            lambda: export_plot(self.session.jobs, self.notice, chart.for_paper(), chart.title)
        )
        return chart

    def others(self) -> list[Recording]:
        """The study's recordings that this import does not replace."""
        paths = {file.path for file in self.draft.files}
        return [
            each
            for each in self.session.study.recordings
            if not any(run.path in paths for run in (each, *each.runs))
        ]
