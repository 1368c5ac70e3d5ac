"""A region's time course in every participant, and the size of the effect at its peak."""

import numpy as np
from PySide6.QtCore import Qt

from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.cluster_figure import Peak, cohens_d
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import RegionCourse, held_out_is_larger
from syntrace.analysis.spaces.regions import read_regions, rows_of
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.brain.base import NO_FITS, BrainPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.cluster_chart import TIME, draw_word_lines, time_span
from syntrace.gui.views.colours import GREY, INK, ORANGE
from syntrace.gui.views.time_cursor import TimeCursor
from syntrace.gui.widgets import combo, fill, label, row, tooltip

_CAUTION = (
    "Choosing the peak tends to inflate it; the held-out d takes each participant at the others' "
    "peak. Both tend to be too high for a region chosen from this result."
)


class RegionsPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        selection = session.selection
        self.effect, self.region, self.atlas = self.effect_list(), combo(12), self.atlas_button()
        self.region.setAccessibleName("Region")
        self.region.textActivated.connect(selection.region.set)
        self.course, self.peak = self.exportable(Chart()), self.exportable(Chart())
        self.scriptable(self._address, self.course, self.peak)
        self.course.clicked.connect(lambda time, _: selection.time.set(time))
        self._cursor = TimeCursor()
        self.remark = label(wrap=True)
        choices = row(self.effect, self.region, self.atlas)
        choices.setStretch(0, 1)
        choices.setStretch(1, 1)
        self.body.addLayout(choices)
        self.body.addWidget(self.course, 3)
        self.body.addWidget(self.peak, 2)
        self.body.addWidget(self.remark)
        self._rows = Request[dict[str, np.ndarray]](self, "Reading regions", self.course, self.peak)
        selection.time.changed.connect(lambda: self._cursor.setValue(selection.time.value or 0))
        # A click on the cortex chooses the region there.
        selection.vertex.changed.connect(lambda: selection.region.set(None))
        self.follow(session.results.changed, selection.region.changed, selection.vertex.changed)

    def _address(self) -> Address | None:
        findings, region = self.session.results.loaded, self.region.currentText()
        return Address("region", **findings.effect._asdict(), region=region) if findings else None

    def refresh(self) -> None:
        if not (findings := self.group_findings("Regions' time courses appear")):
            return
        self.show_effects(self.effect, findings.effect)
        files = self.session.study.regions
        rows = self._rows.get(
            (findings, self.atlas_key()),
            lambda _: rows_of(read_regions(files, findings.mesh), findings.vertices),
        )
        if rows is None:
            return
        name = self._chosen(findings, rows)
        fill(self.region, list(rows), name)
        self.region.setToolTip(tooltip(name))
        course = RegionCourse.of(findings, rows[name]) if rows else None
        peak = course.peak if course else None
        for chart in (self.course, self.peak):
            chart.show_nothing(peak is None)
            chart.setVisible(peak is not None)
        self.remark.setAlignment(
            Qt.AlignmentFlag.AlignLeft if peak else Qt.AlignmentFlag.AlignCenter
        )
        self.body.setStretchFactor(self.remark, int(peak is None))
        if course and peak:
            self._draw_course(findings, name, len(rows[name]), course, peak)
            self._draw_peak(findings, name, course, peak)
        elif not rows:
            self.remark.setText("No region holds a source. Choose another atlas.")
        elif not findings.method.first_level:
            self.remark.setText(NO_FITS)
        elif not course:
            self.remark.setText("The fits have changed since the group test. Run the study.")
        else:
            self.remark.setText("No time has a fit in this region for every participant.")

    def _chosen(self, findings: EffectResults, rows: dict[str, np.ndarray]) -> str:
        selection, shown = self.session.selection, self.session.results.shown
        if selection.region.value in rows:
            return str(selection.region.value)
        source = shown.source_at(selection.vertex.value) if shown else None
        vertex = shown.vertices[source] if shown and source is not None else -1
        holding = (name for name, own in rows.items() if vertex in findings.vertices[own])
        return next(holding, next(iter(rows), ""))

    def _draw_course(
        self, findings: EffectResults, name: str, sources: int, course: RegionCourse, peak: Peak
    ) -> None:
        group = findings.group
        assert group
        times, each, mean, sem = course.times_ms, course.fits, course.mean, course.sem
        self.course.begin(findings.effect.heading, ", ".join(findings.marks))
        among = f": mean of {counted(sources, findings.mesh.noun)}" * (sources > 1)
        axes = self.course.axes(TIME, findings.fit_label, heading=name + among)
        axes.bundle("Participants", times, each, course.participants)
        axes.line("Mean ± SEM", times, mean, band=(mean - sem, mean + sem))
        inside = course.reached
        axes.points("Reached by a significant cluster", times[inside], mean[inside], ORANGE, size=4)
        axes.ring("Peak", [times[peak.sample]], [mean[peak.sample]])
        axes.rule(y=0)
        lines, fault = self.word_lines(findings.effect)
        low, high = min(np.nanmin(each), 0), np.nanmax(each)
        span, top = (
            time_span(times, group.step_ms, lines),
            high + (0.2 if lines else 0.1) * (high - low),
        )
        axes.limits(span, (low, top))
        draw_word_lines(axes, lines, span, top)
        self._cursor.setValue(self.session.selection.time.value or 0)
        self._cursor.add_to(axes)
        why = " Here the held-out d is larger, since its SD happens to be smaller."
        why *= held_out_is_larger(peak)
        self.remark.setText(f"Cohen's d is the mean over the SD. {_CAUTION}{why}{fault}")

    def _draw_peak(
        self, findings: EffectResults, name: str, course: RegionCourse, peak: Peak
    ) -> None:
        self.peak.begin(f"{findings.effect.heading}, peak in {name}", ", ".join(findings.marks))
        places = {f"At {course.times_ms[peak.sample]:g} ms": peak.values, "Held out": peak.held_out}
        words = [f"{place}: d = {cohens_d(values):.2f}" for place, values in places.items()]
        axes = self.peak.axes("", findings.fit_label, words=words)
        for x, values in enumerate(places.values()):
            across = x + np.linspace(-0.22, 0.08, len(values))
            axes.points("Participants", across, values, GREY, labels=course.participants)
            middle, spread = values.mean(), values.std(ddof=1)
            errors = [middle - spread], [middle + spread]
            axes.points("Mean ± SD", [x + 0.2], [middle], INK, errors=errors, symbol="s")
        axes.rule(y=0)
        drawn = np.concatenate(
            [[0], *(m.y if m.interval is None else m.interval.ravel() for m in axes.marks)]
        )
        axes.limits(y=(drawn.min(), drawn.max()))
