"""A plot of ERPs that computes itself, in which channels and a period are chosen by mouse."""

from typing import ClassVar, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from syntrace.analysis.analyses.erp.live import PLOTS, View, lacking
from syntrace.analysis.analyses.erp.request import ErpRequest, erp_request
from syntrace.analysis.analyses.erp.single_trials import SortedTrials, find_trials, trials_plot
from syntrace.analysis.analyses.erp.state import ErpChoices
from syntrace.analysis.analyses.erp.waves import Waves, find_waves
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.views import TIME
from syntrace.analysis.plots.colours import SKY
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.axes_view import AxesView
from syntrace.gui.views.chart import Chart, in_view

_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class Seen(NamedTuple):
    request: ErpRequest | None = None
    found: Waves | SortedTrials | None = None
    plot: Plot | None = None
    why_not: str = ""


class PeriodChart(Chart):
    dragged = Signal(float, float)  # across a time axis, from the earlier time to the later

    def __init__(self) -> None:
        super().__init__()
        self._press: tuple[AxesView, QPoint] | None = None
        self._band = pg.LinearRegionItem(brush=SKY + "50", pen=pg.mkPen(None), movable=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, self._press = event.position().toPoint(), None
        for view in self.views if event.button() == Qt.MouseButton.LeftButton else ():
            if view.axes.x_name == TIME and in_view(view.item, self.mapToScene(at)) is not None:
                self._press = view, at
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press and (span := self._span(event)):
            self._band.setRegion(span)
            if not self._band.scene():
                self._press[0].item.addItem(self._band, ignoreBounds=True)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        span = self._span(event)
        if self._press:
            self._press[0].item.removeItem(self._band)
        self._press = None
        super().mouseReleaseEvent(event)
        if span:
            self.dragged.emit(*span)

    def _span(self, event: QMouseEvent) -> list[float]:
        if not self._press:
            return []
        (view, start), end = self._press, event.position().toPoint()
        if abs(end.x() - start.x()) < QApplication.startDragDistance():
            return []
        return sorted(view.item.vb.mapSceneToView(self.mapToScene(at)).x() for at in (start, end))


class ErpView(Panel):
    """Subclasses lay out `chart`, and call `look` when they refresh."""

    view: ClassVar[View]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart = self.exportable(PeriodChart())
        self.scriptable(self._address, self.chart)
        self.chart.dragged.connect(lambda start, end: self.choose_period(round(start), round(end)))
        self.chart.vertex_picked.connect(self._pick_on_map)
        self.chart.clicked.connect(self._pick_line)
        self.seen = Seen()
        self._request = Request[Seen](self, "Averaging the trials", self.chart)
        session.opened.connect(self.forget)
        self.follow(session.changed, session.standing_changed)

    def look(self, choices: ErpChoices, *, computing: bool = True) -> Seen | None:
        """None until it is drawn. Without `computing`, no model is run for a predictor."""
        session, view = self.session, self.view
        folder, standing, threads = session.folder, session.standing, session.threads
        study = session.study.model_copy(update={"erp": ErpChoices()})
        # The choices alone change no recording, so they need not wait for the study's check.
        if not (folder and standing) or standing.study.edited(erp=study.erp) != study:
            self._request.hold()
            return None
        running = session.run_job is not None

        def work(progress: Progress) -> Seen:
            plan, request = Plan(study, standing.enrolments, folder.results), None
            try:
                request = erp_request(plan, choices, sorting=view == "trials", lenient=True)
                steps = dict.fromkeys(task.step.name for task in lacking(plan, request))
                if steps and not computing:
                    request = erp_request(plan, choices.changed(by=""), lenient=True)
                elif steps and running:
                    return Seen(request, why_not="This is drawn when the run has ended.")
                for step in steps if computing else ():
                    run_study(folder, study, threads, progress.part(0, 0.5), RunLog(), step)
                if view == "trials":
                    trials = find_trials(plan, request, progress)
                    return Seen(request, trials, trials_plot(trials))
                plot = PLOTS[view](waves := find_waves(request, progress))
            except InputError as error:
                return Seen(request, why_not=str(error))
            for each in plot.maps[:1]:
                scene_of(each.space).warm_up(each.overlay)
            return Seen(request, waves, plot)

        files = [(each.digest, each.problem) for each in standing.enrolments]
        if not (seen := self._request.get((study, choices, files, running), work)):
            self.chart.placeholder = "" if self.fault.isVisible() else "Averaging the trials…"
            return None
        if seen is not self.seen:
            self.seen = seen
            self._draw(seen)
            if seen.request and seen.request.source.needs and standing.to_run:
                session.check_status()  # a model's values may have been stored on the way
        self.chart.placeholder = seen.why_not
        self.chart.show_nothing(seen.plot is None)
        return seen

    def forget(self) -> None:
        self.seen = Seen()
        self._request.forget()

    def choose(self, title: str, **changes: object) -> None:
        self.session.edit(title, erp=self.session.study.erp.changed(**changes))

    def choose_period(self, start: float, end: float) -> None:
        """One that holds no sample becomes the nearest sample."""
        if request := self.seen.request:
            times = request.frame.times_ms
            start, end = max(start, round(times[0], 3)), min(end, round(times[-1], 3))
            if not request.samples((start, end)).any():
                start = end = float(times[abs(times - (start + end) / 2).argmin()])
            self.choose("Choose the period", period_ms=(start, end))

    def _draw(self, seen: Seen) -> None:
        if seen.plot and seen.request:
            self.chart.show_plot(seen.plot)
            if isinstance(seen.found, Waves) and not seen.request.space.from_recordings:
                for item in self.chart.map_items:
                    item.mark(int(seen.request.frame.vertices[seen.found.rows[-1]]))

    def _address(self) -> Address | None:
        if not (found := self.seen.found):
            return None
        name = "single trials" if self.view == "trials" else "erps"
        return Address(name, choices=found.choices.model_dump(mode="json"))

    def _pick_on_map(self, _: int, vertex: int) -> None:
        if request := self.seen.request:
            row = request.space.nearest_source(request.frame.vertices)[vertex]
            if row >= 0:
                self._pick(request.places[row])

    def _pick_line(self, x: float, y: float) -> None:
        near = self.chart.views[self.chart.clicked_axes].nearest(QPointF(x, y))
        name = near[0].labels[near[1]] if near and near[0].kind == "bundle" else ""
        if self.seen.request and self.view != "waves" and name in self.seen.request.places:
            self._pick(name)

    def _pick(self, name: str) -> None:
        channels = [name]
        if self.seen.found and QApplication.keyboardModifiers() & _ADDING:
            before = self.seen.found.choices.channels
            others = [each for each in before if each != name]
            channels = others if others and name in before else [*others, name]
        self.choose("Choose the channels", channels=channels)
