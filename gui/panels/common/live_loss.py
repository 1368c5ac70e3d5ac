"""A training job's button, its status and its loss curve as it runs."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QTimer

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.description import Plot
from syntrace.gui.jobs import Job
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, label

T = TypeVar("T")

_MOST_POINTS = 400
_IDLE = "A stopped run goes on from where it was, given the same files and settings."


class LiveLoss:
    def __init__(
        self, panel: Panel, title: str, axes: tuple[str, str], train: Callable[[], None]
    ) -> None:
        self._panel, self._title, self._axes = panel, title, axes
        self.chart = panel.exportable(Chart())
        self.chart.placeholder = "The loss is drawn here during training."
        self.button = button("Train", lambda: self.job.progress.cancel() if self.job else train())
        self.status = label(_IDLE, wrap=True)
        self.job: Job | None = None
        self._stopped: object = None
        self._points: list[tuple[int, float]] = []
        self._timer = QTimer(panel, interval=500)
        self._timer.timeout.connect(panel.outdate)
        panel.session.opened.connect(self._forget)

    def hear(self, step: int, loss: float) -> None:
        """Any thread may call it."""
        while self._points and self._points[-1][0] >= step:  # resumed from a checkpoint
            self._points.pop()
        self._points.append((step, loss))

    def start(self, run: object, work: Callable[[Progress], T], use: Callable[[T], str]) -> None:
        """`run` stands for the files and settings. `use` returns what to tell the user."""

        def stopped() -> None:
            self._stopped = run
            self._end("Stopped. Resume goes on from the last checkpoint.")

        def failed(message: str) -> None:
            self._panel.notice.fail(message)
            self._end(_IDLE)

        self._points, self._stopped = self._points if run == self._stopped else [], None
        self._panel.notice.say("")
        self.status.setText("Training. The status bar shows the time left.")
        self.job = self._panel.session.jobs.start(
            self._title, work, lambda made: self._end(use(made)), failed, on_cancelled=stopped
        )
        self._timer.start()
        self._panel.outdate()

    def refresh(self, run: object) -> None:
        """`run` is None while there is nothing to train on."""
        resumes = run is not None and run == self._stopped
        self.button.setText("Cancel" if self.job else "Resume" if resumes else "Train")
        self.button.setEnabled(bool(self.job) or run is not None)
        points = np.array(self._points[:]).reshape(-1, 2)
        self.chart.show_nothing(not len(points))
        if len(points):
            runs = np.array_split(points, min(len(points), _MOST_POINTS))
            plot = Plot("Training loss")
            axes = plot.axes(*self._axes, counted=True)
            axes.line("Loss", *np.transpose([run.mean(axis=0) for run in runs]), listed=False)
            self.chart.show_plot(plot)

    def _end(self, status: str) -> None:
        self.job = None
        self._timer.stop()
        self.status.setText(status)
        self._panel.outdate()

    def _forget(self) -> None:
        self._points, self._stopped = [], None
        self._end(_IDLE)
