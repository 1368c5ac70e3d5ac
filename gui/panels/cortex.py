"""The cortex: a participant's fit, the group's t or its clusters, over time."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from syntrace.analysis.brain.maps import write_stc
from syntrace.analysis.cortex.picture import VIEWS, Overlay
from syntrace.gui import importing
from syntrace.gui.exporting import PNG, export
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.results import CLUSTERS, Shown
from syntrace.gui.session import Session
from syntrace.gui.views.cortex import CortexView, prepare
from syntrace.gui.widgets import (
    Notice,
    NumberBox,
    button,
    combo,
    fill,
    label,
    menu_button,
    row,
    slider,
)

_FRAME_MS = 120


class CortexPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view: CortexView | None = None  # made once there is something to show
        self._shown: Shown | None = None
        self._unit = 1.0  # of the limit boxes, so that 1e-12 can be typed as 1
        selection = session.selection
        self.measure, self.source = combo(14), combo(12)
        self.measure.textActivated.connect(self._choose_measure)
        self.source.activated.connect(
            lambda index: selection.source.set(list(session.results.sources())[index])
        )
        self.surface, self.angle = combo(5), combo(12)
        fill(self.angle, VIEWS, None)
        self.angle.textActivated.connect(lambda name: self.view and self.view.set_view(name))
        self.surface.textActivated.connect(lambda name: self.view and self.view.set_surface(name))
        self.low, self.high, self.unit = NumberBox(6), NumberBox(6), label()
        for limit, tip in ((self.low, "Lower"), (self.high, "Upper")):
            limit.setToolTip(f"{tip} limit of the colour bar")
            limit.setFixedWidth(72)
            limit.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            limit.valueChanged.connect(self._paint)
        self.auto = button("Auto", self._reset_limits, "Fit the colour bar to the map")
        self.auto.setFixedWidth(48)
        self.export = menu_button(
            "Export",
            {"Picture (PNG)…": self._export_picture, "Source estimate (.stc)…": self._export_stc},
        )
        self.play = QPushButton("Play")
        self.play.setCheckable(True)
        self.play.toggled.connect(self._set_playing)
        self.slider = slider("Time")
        self.slider.valueChanged.connect(self._slide)
        self.time = label()
        self.time.setFixedWidth(self.fontMetrics().horizontalAdvance("-8888.8 ms"))
        self._frames = QTimer(self, interval=_FRAME_MS)
        self._frames.timeout.connect(
            lambda: self.slider.setValue((self.slider.value() + 1) % (self.slider.maximum() + 1))
        )
        self.remark = Notice()
        choices = row(self.measure, self.source, self.surface, self.angle, self.export)
        choices.setStretch(0, 3)
        choices.setStretch(1, 2)
        self.body.addLayout(choices)
        self.body.addWidget(self.remark)
        limits = ("Colour", self.low, "to", self.high, self.unit, self.auto)
        self.body.addLayout(row(self.play, self.slider, self.time, *limits))
        selection.time.changed.connect(self._paint)
        selection.vertex.changed.connect(self._outline)
        self.follow(session.results.changed, session.surveyed)

    def refresh(self) -> None:
        session, shown = self.session, self.session.results.shown
        if shown is None and not self._has_results():
            self._shown = None
            self.play.setChecked(False)
            self._show_need()
        elif self.view is None:
            self.show_empty("Preparing the cortex…")
            if not any(job.lane == "cortex" for job in session.jobs.active):
                session.jobs.start(
                    "Preparing the cortex", lambda _: prepare(), self._make_view, lane="cortex"
                )
        else:
            self.show_body()
            self._show(shown, self.view)

    def hideEvent(self, event: QHideEvent) -> None:
        self.play.setChecked(False)
        super().hideEvent(event)

    def _has_results(self) -> bool:
        """Whether another measure or map can be chosen although this one has nothing to show."""
        survey = self.session.survey
        fitted = survey and any(t.participant and s.record for t, s in survey.status.items())
        return bool(fitted) and self._shown is not None

    def _show_need(self) -> None:
        session = self.session
        if session.results.error:
            self.show_empty(session.results.error)
        elif session.run_job:
            self.show_empty("Running. Each participant's map appears here as it is finished.")
        elif session.survey and session.survey.to_run and session.study.recordings:
            self.show_empty("No map has been computed yet.", "Run", session.run)
        else:
            self.show_empty(
                "Maps appear here once the study has recordings and a measure to test, and has "
                "been run. You can also look at a map made elsewhere.",
                "Open a source estimate…",
                partial(importing.open_source_estimate, self, session),
            )

    def _make_view(self, three_d: bool) -> None:
        self.view = CortexView(three_d)
        self.view.picked.connect(self.session.selection.vertex.set)
        self.body.insertWidget(2, self.view, 1)
        self.outdate()

    def _show(self, shown: Shown | None, view: CortexView) -> None:
        session, sources = self.session, self.session.results.sources()
        fill(self.measure, session.study.tested, session.selection.measure.value)
        self.measure.setVisible(bool(session.study.tested))
        fill(self.source, list(sources.values()), sources.get(shown.source) if shown else None)
        for widget in (self.export, self.play, self.slider):
            widget.setEnabled(shown is not None)
        if shown is None:
            self.play.setChecked(False)
            self.remark.say(
                session.results.error or "This measure has not been run yet.", "warning"
            )
            view.set_overlay(None)
            return
        if shown is not self._shown:
            before, self._shown = self._shown, shown
            view.set_mesh(shown.mesh)
            fill(self.surface, list(shown.mesh.surfaces), self.surface.currentText())
            view.set_surface(self.surface.currentText())
            self.slider.blockSignals(True)
            self.slider.setMaximum(shown.map.values.shape[1] - 1)
            self.slider.blockSignals(False)
            if before is None or (before.title, before.limits) != (shown.title, shown.limits):
                self._reset_limits()
            if session.selection.time.value is None:
                strongest = np.nan_to_num(shown.map.values, nan=-np.inf).max(axis=0).argmax()
                session.selection.time.set(float(shown.map.times_ms[strongest]))
            self._outline()
        self._paint()
        findings = session.results.findings
        if shown.stale:
            self.remark.say(f"This result is stale: {shown.stale}", "warning")
        elif shown.source == CLUSTERS and findings and findings.group:
            self.remark.say("" if len(findings.group.significant) else findings.group.verdict())
        else:
            self.remark.say("")

    def _reset_limits(self) -> None:
        if self._shown is None:
            return
        low, high = self._shown.limits
        power = math.floor(math.log10(max(abs(low), abs(high)) or 1))
        self._unit = 1 if -3 <= power <= 4 else 10.0**power
        self.unit.setText("" if self._unit == 1 else f"× {self._unit:g}")
        step = 10.0 ** (power - 1)  # two digits, rounded outwards
        for box, value in ((self.low, math.floor(low / step)), (self.high, math.ceil(high / step))):
            box.blockSignals(True)
            box.setValue(value * step / self._unit)
            box.blockSignals(False)
        self._paint()

    def _paint(self) -> None:
        shown = self.session.results.shown
        if self.view is None or shown is None or shown is not self._shown:
            return
        sample = shown.map.sample_at(self.session.selection.time.value or 0)
        time = f"{shown.map.times_ms[sample]:g} ms"
        self.slider.blockSignals(True)
        self.slider.setValue(sample)
        self.slider.blockSignals(False)
        self.time.setText(time)
        self.view.set_overlay(
            Overlay(
                shown.vertices,
                shown.map.values[:, sample],
                self.low.value() * self._unit,
                self.high.value() * self._unit,
                shown.label,
                f"{shown.title}, {time}{' (stale)' if shown.stale else ''}",
                shown.map.simulated,
            )
        )

    def _outline(self) -> None:
        if self.view and self._shown:
            vertex = self.session.selection.vertex.value
            source = self._shown.source_at(vertex)
            if source is None:
                self.view.set_patch(None, np.empty(0, int))
            else:
                territory = np.flatnonzero(np.isin(self._shown.nearest, self._shown.patch(source)))
                self.view.set_patch(int(self._shown.vertices[source]), territory)

    def _slide(self, sample: int) -> None:
        if self._shown:
            self.session.selection.time.set(float(self._shown.map.times_ms[sample]))

    def _set_playing(self, playing: bool) -> None:
        self.play.setText("Pause" if playing else "Play")
        (self._frames.start if playing else self._frames.stop)()

    def _choose_measure(self, name: str) -> None:
        selection = self.session.selection
        if selection.source.value and selection.source.value[0] == "file":
            selection.source.set(None)
        selection.measure.set(name)

    def _export_picture(self) -> None:
        assert self.view and self._shown
        self.play.setChecked(False)
        save, name = self.view.exporter(), f"{self._shown.file_name} {self.time.text()}"
        export(self.session.jobs, self.notice, name, PNG, lambda path, _: save(path))

    def _export_stc(self) -> None:
        shown = self._shown
        assert shown
        # Outside the clusters other programs expect zero, and would choke on NaN.
        values = np.nan_to_num(shown.map.values) if shown.source == CLUSTERS else shown.map.values
        about = {**shown.about, "shows": shown.title, "values": shown.label, "stale": shown.stale}
        export(
            self.session.jobs,
            self.notice,
            f"{shown.file_name}-lh.stc",
            "MNE source estimate (*.stc)",
            lambda path, _: write_stc(path, shown.map.with_values(values), about),
        )
