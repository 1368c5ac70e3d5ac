"""Running jobs with their progress, time left and Cancel, and how the last few ended."""

import time

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QScrollArea, QWidget

from syntrace.analysis.core.wording import duration
from syntrace.gui.jobs import Job, Jobs
from syntrace.gui.widgets import Notice, button, label, row, stack

_QUICK_SECONDS = 0.7  # a request that ends sooner is not worth a row
_REMEMBERED = 3


class JobRow(QWidget):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        self.bar, self.detail = QProgressBar(), label(wrap=True)
        self.cancel = button("Cancel", job.progress.cancel)
        self.cancel.setFixedWidth(self.fontMetrics().horizontalAdvance("Cancel") + 18)
        self.cancel.setAccessibleName(f"Cancel: {job.title}")
        self.bar.setMinimumWidth(60)
        parts = label(job.title, wrap=True), row(self.bar, self.cancel), self.detail
        stack(self, *parts, spacing=2).setContentsMargins(0, 0, 0, 4)

    def refresh(self) -> None:
        progress = self.job.progress
        self.bar.setMaximum(100 if 0 < progress.fraction < 1 else 0)
        self.bar.setValue(int(100 * progress.fraction))
        self.cancel.setEnabled(not progress.cancelled)
        left = progress.seconds_left
        parts = [progress.message, f"about {duration(left)} left" if left else ""]
        self.detail.setText("Stopping…" if progress.cancelled else ", ".join(filter(None, parts)))


class JobsPanel(QScrollArea):
    """Not a Panel, since it also works while no study is open."""

    refreshed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.rows: dict[Job, JobRow] = {}
        self.outcomes: list[Notice] = []
        self._idle = label("Nothing is running.")
        inner = QWidget()
        self._column = stack(inner, self._idle, None, margin=4, spacing=3)
        self.setWidget(inner)
        self.setWidgetResizable(True)
        self.setAccessibleName("Jobs")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        jobs.changed.connect(self._refresh)
        jobs.ended.connect(self._remember)
        jobs.ended.connect(self._refresh)  # now, since its result may open a box and wait

    def forget(self) -> None:
        while self.outcomes:
            self.outcomes.pop().deleteLater()

    def _refresh(self) -> None:
        now = time.monotonic()
        listed = [
            job
            for job in self._jobs.active
            if not job.superseded and (job.lane is None or now - job.started > _QUICK_SECONDS)
        ]
        for job in self.rows.keys() - set(listed):
            self.rows[job].hide()
            self.rows.pop(job).deleteLater()
        for job in listed:
            if job not in self.rows:
                self.rows[job] = JobRow(job)
                self._column.insertWidget(len(self.rows) - 1, self.rows[job])
            self.rows[job].refresh()
        self._idle.setVisible(not listed)
        self.refreshed.emit()

    def _remember(self, job: Job) -> None:
        if job.lane is not None:
            return
        outcome = Notice()
        self._column.insertWidget(self._column.indexOf(self._idle) + 1, outcome)
        if job.error:
            outcome.fail(f"{job.title} failed. {job.error}")
        else:
            took = duration(time.monotonic() - job.started).replace(" ", "\N{NO-BREAK SPACE}")
            outcome.say(f"{job.title}: {job.outcome.lower()} after {took}.")
        self.outcomes.append(outcome)
        if len(self.outcomes) > _REMEMBERED:
            self.outcomes.pop(0).deleteLater()
