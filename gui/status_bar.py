"""The status bar. It speaks of what is stale, running or failed, and opens on the whole list."""

import time

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMainWindow, QProgressBar, QStatusBar

from syntrace.analysis.core.wording import counted
from syntrace.analysis.study.moved_files import missing_files
from syntrace.analysis.study.task import Task, count_results
from syntrace.gui import icons
from syntrace.gui.flyout import Flyout
from syntrace.gui.jobs import Job
from syntrace.gui.panels.jobs import JobsPanel
from syntrace.gui.panels.study import StudyPanel
from syntrace.gui.session import Session
from syntrace.gui.tints import STATES
from syntrace.gui.widgets import heading, label, stack, tool_button

_DETAILS = QSize(440, 560)
_LONGEST_JOB = 520  # in pixels


class StatusBar(QStatusBar):
    def __init__(
        self, window: QMainWindow, session: Session, study: StudyPanel, jobs: JobsPanel
    ) -> None:
        super().__init__(window, sizeGripEnabled=False)
        self._session, self._study, self._jobs = session, study, jobs
        self._failed = ""  # the title of a job whose failure the user has yet to look at
        self.summary, self.cancel = tool_button(""), tool_button("Cancel")
        self.summary.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.summary.setIconSize(QSize(14, 14))
        self.summary.setAutoRaise(True)
        self.summary.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the View menu has its key
        self.summary.setToolTip("List the inputs, the results and the jobs")
        self.summary.clicked.connect(self.toggle_details)
        self.cancel.clicked.connect(self._cancel)
        self.running, self.saved = label(), label()
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedSize(120, 8)
        self.saved.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.summary)
        for part in (self.running, self.progress, self.cancel, self.saved):
            self.addPermanentWidget(part)

        self.details = Flyout(window, self.summary)
        study.visited.connect(self.details.hide)
        parts = stack(self.details, study, heading("Jobs"), jobs, margin=6, spacing=4)
        parts.setStretchFactor(study, 3)
        parts.setStretchFactor(jobs, 1)

        self._icons = {state: icons.dot(colour) for state, colour in STATES.items()}
        self._icons[""] = icons.drawn("list")
        session.opened.connect(self._forget)
        session.standing_changed.connect(self._show_summary)
        session.changed.connect(self._show_unsaved)
        session.jobs.ended.connect(self._note_end)
        jobs.refreshed.connect(self._show_job)
        self._forget()
        self.setFixedHeight(self.sizeHint().height())  # a job that starts must move nothing
        self._show_job()

    def toggle_details(self) -> None:
        if self.details.isVisible():
            self.details.hide()
            return
        self._failed = ""
        self._show_summary()
        self._study.setVisible(self._session.is_open)
        height = _DETAILS.height() if self._session.is_open else _DETAILS.height() // 3
        self.details.resize(_DETAILS.width(), min(height, self.y()))
        self.details.move(0, self.y() - self.details.height())
        self.details.open()
        self._study.entries.setFocus()

    def _forget(self) -> None:
        self._failed = ""
        self.saved.clear()
        self._show_summary()

    def _show_summary(self) -> None:
        said = self._troubles()
        text = " · ".join(text for text, _ in said)
        self.summary.setText(text or "Status")
        self.summary.setIcon(self._icons.get(said[0][1] if said else "", QIcon()))

    def _troubles(self) -> list[tuple[str, str]]:
        """Each with its state, the most pressing first."""
        said = [(f"{self._failed} failed", "failed")] if self._failed else []
        if not (standing := self._session.standing):
            return said
        if missing := len(missing_files(standing.study)):
            said.append((f"{counted(missing, 'file')} not found", "failed"))
        if faulty := sum(bool(each.at_fault) for each in standing.enrolments):
            said.append((f"{counted(faulty, 'recording')} to mend", "failed"))
        failures = self._session.failures
        results: dict[str, list[Task]] = {"failed": [], "cannot run": [], "stale": []}
        for task, status in standing.status.items():
            state = "failed" if status.state != "current" and task.key in failures else status.state
            if state in results:
                results[state].append(task)
        return said + [
            (f"{counted(count_results(own), 'result')} {state}", state)
            for state, own in results.items()
            if own
        ]

    @property
    def _job(self) -> Job | None:
        """The one to speak of: a long job before a slow request."""
        return min(self._jobs.rows, key=lambda job: job.lane is not None, default=None)

    def _show_job(self) -> None:
        job, rows = self._job, self._jobs.rows
        for part in (self.running, self.progress, self.cancel):
            part.setVisible(job is not None)
        if job:
            own, others = rows[job], len(rows) - 1
            text = ": ".join(filter(None, [job.title, own.detail.text()]))
            text += f" (and {others} more)" if others else ""
            room = min(_LONGEST_JOB, self.width() // 3)
            cut = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)
            self.running.setText(cut)
            self.progress.setMaximum(own.bar.maximum())
            self.progress.setValue(own.bar.value())
            self.cancel.setEnabled(own.cancel.isEnabled())

    def _cancel(self) -> None:
        if job := self._job:
            job.progress.cancel()

    def _show_unsaved(self) -> None:
        if not self._session.is_saved:
            self.saved.setText("Saving…")

    def _note_end(self, job: Job) -> None:
        if job.title == "Saving":
            if self._session.is_saved:
                self.saved.setText(f"Saved at {time.strftime('%H:%M:%S')}")
            elif job.outcome != "Done":
                self.saved.setText("Not saved")
        elif job.lane is None and (job.error or job.title == self._failed):
            self._failed = job.title if job.error else ""
            self._show_summary()
