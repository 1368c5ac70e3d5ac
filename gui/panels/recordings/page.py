"""What the steps of the guided import share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QHBoxLayout, QWidget

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.colours import nth_colour
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.recordings.choices import AMPLITUDE_UNITS
from syntrace.analysis.recordings.draft import Draft
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.gui.plot_commands import offer_commands
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, scrolling

T = TypeVar("T")

_TRACES = 12
_ASKING = "import question"


class DraftDialog(QDialog):
    """An import in the making, as the steps of the guide see it."""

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
        offer_commands(self.session, self.notice, chart)
        return chart

    def others(self) -> list[Recording]:
        """The study's recordings that this import does not replace."""
        paths = {file.path for file in self.draft.files}
        present = self.session.study.recordings
        return [each for each in present if paths.isdisjoint(run.path for run in each.all_runs)]


class Page(QWidget, Generic[T]):
    """After each change the guide runs `look` in the background, then `show_look`."""

    title = ""
    purpose = ""

    def __init__(self, guide: DraftDialog) -> None:
        super().__init__()
        self.guide = guide

    @property
    def draft(self) -> Draft:
        return self.guide.draft

    def choose(self, **choices: object) -> None:
        self.guide.update_draft(self.draft.choosing(**choices))

    def change(self, **fields: Any) -> None:
        """Of the draft itself, where `choose` is for those of its example."""
        self.guide.update_draft(replace(self.draft, **fields))

    def look(self) -> Callable[[Progress], T]:
        """Work for another thread, so it takes what it needs from the draft first."""
        raise NotImplementedError

    def show_look(self, look: T) -> str:
        """Returns what stands in the way of the next step, if anything."""
        raise NotImplementedError

    def lay_out(self, choices: QWidget, preview: QWidget) -> None:
        area = scrolling(choices)
        area.setFixedWidth(self.fontMetrics().averageCharWidth() * 30 + 250)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(area)
        layout.addWidget(preview, 1)


def draw_trial(chart: Chart, title: str, trial: np.ndarray, contents: Contents) -> None:
    """A dozen rows, spread over the head, so that swapped axes or wrong times show."""
    rows = np.unique(np.linspace(0, len(trial) - 1, _TRACES).astype(int))
    noun = "channels" if contents.sensors else "sources"
    title += f": {len(rows)} of {len(trial):,} {noun}"
    plot = Plot(title, "simulated" if contents.simulated else "")
    size = float(np.abs(trial[rows][np.isfinite(trial[rows])]).max(initial=0)) or 1.0
    power = int(np.floor(np.log10(size)))
    unit, per_unit = AMPLITUDE_UNITS.get(contents.channels, (f"× 1e{power}", 10.0**power))
    axes = plot.axes("Time (ms)", "Signal" if per_unit == 1 else f"Signal ({unit})")
    times = contents.start_ms + contents.step_ms * np.arange(trial.shape[1])
    for number, index in enumerate(rows):
        values = trial[index] / per_unit
        axes.line(f"row {index + 1}", times, values, nth_colour(number), width=1, listed=False)
    show_preview(chart, plot)


def show_preview(chart: Chart, plot: Plot) -> None:
    """One that is not for export."""
    chart.show_plot(plot)
    chart.show_nothing(False)
    chart.export_button.hide()
