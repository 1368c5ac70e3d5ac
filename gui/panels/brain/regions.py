"""A region's time course in every participant, and the size of the effect at its peak."""

import numpy as np

from syntrace.analysis.effects.course_plots import peak_plot, region_plot
from syntrace.analysis.effects.region_course import region_course
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import region_rows
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.brain.base import NO_FITS, BrainPanel, stretched
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import combo, fill, label, named, row, tooltip

_CAUTION = (
    "Cohen's d is the mean over the SD. Choosing the peak tends to inflate it; the held-out d "
    "takes each participant at the others' peak. Both tend to be too high for a region chosen from "
    "this result."
)
_LARGER = " Here the held-out d is larger, since its SD happens to be smaller."


class RegionsPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        selection = session.selection
        self.effect, self.region = self.effect_list(), named(combo(12), "Region")
        self.atlas = self.atlas_button()
        self.region.textActivated.connect(selection.region.set)
        self.course, self.peak = self.linked_chart(), self.exportable(Chart())
        self.scriptable(self._address, self.course, self.peak)
        self.course.clicked.connect(lambda time, _: selection.time.set(time))
        self.remark = label(wrap=True)
        self.add_parts(stretched(row(self.effect, self.region, self.atlas), 0, 1))
        self.body.addWidget(self.course, 3)
        self.body.addWidget(self.peak, 2)
        self.body.addWidget(self.remark)
        self._rows = Request[dict[str, np.ndarray]](self, "Reading regions", self.course, self.peak)
        # A click on the cortex chooses the region there.
        selection.vertex.changed.connect(lambda: selection.region.set(None))
        self.follow(session.results.changed, selection.region.changed, selection.vertex.changed)

    def _address(self) -> Address | None:
        results, region = self.session.results.loaded, self.region.currentText()
        return Address("region", **results.effect._asdict(), region=region) if results else None

    def refresh(self) -> None:
        if not (results := self.group_results("Regions' time courses appear")):
            return
        if self.session.results.switching or self.session.checking:
            self._rows.hold()
            return
        self.show_effects(self.effect, results.effect)
        atlas = self.session.study.regions
        rows = self._rows.get((results, self.atlas_key()), lambda _: region_rows(results, atlas))
        if rows is None:
            return
        name = self._chosen(results, rows)
        fill(self.region, list(rows), name)
        self.region.setToolTip(tooltip(name))
        course = region_course(results, rows[name]) if rows else None
        self.show_or_explain(bool(course and course.peak), self.remark, self.course, self.peak)
        if course and (peak := course.peak):
            lines, fault = self.word_lines(results.effect)
            self.course.show_plot(region_plot(results, name, course, lines))
            self.mark_selection(self.course)
            self.peak.show_plot(peak_plot(results, name, course, peak))
            self.remark.setText(_CAUTION + (_LARGER if peak.held_out_is_larger else "") + fault)
        elif not rows:
            self.remark.setText("No region holds a source. Choose another atlas.")
        elif not results.method.first_level:
            self.remark.setText(NO_FITS)
        elif not course:
            self.remark.setText("The fits have changed since the group test. Run the study.")
        else:
            self.remark.setText("No time has a fit in this region for every participant.")

    def _chosen(self, results: EffectResults, rows: dict[str, np.ndarray]) -> str:
        selection, shown = self.session.selection, self.session.results.shown
        if selection.region.value in rows:
            return str(selection.region.value)
        source = shown.source_at(selection.vertex.value) if shown else None
        vertex = shown.vertices[source] if shown and source is not None else -1
        holding = (name for name, own in rows.items() if vertex in results.vertices[own])
        return next(holding, next(iter(rows), ""))
