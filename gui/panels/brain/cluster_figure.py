"""The published figure for a cluster, which marks the selected place and time."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QResizeEvent

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.cluster_plot import (
    ClusterSums,
    cluster_name,
    cluster_plot,
    cluster_sums,
    flattened,
)
from syntrace.analysis.effects.views import CAUTION
from syntrace.analysis.effects.word_lines import WordLine
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.gui.panels.brain.base import BrainPanel, stretched
from syntrace.gui.panels.brain.map_display import MapDisplay
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.view_list import ViewList
from syntrace.gui.widgets import combo, fill, label, named, row

_LEAST_UPRIGHT = 440  # pixels of height


class _FittingChart(Chart):
    """Where it is low, the map stands beside the rest. On paper it is always above."""

    def __init__(self) -> None:
        super().__init__()
        self._upright, self._is_low = Plot(), False

    def show_plot(self, plot: Plot) -> None:
        self._upright = plot
        super().show_plot(flattened(plot) if self._is_low and plot.maps else plot)

    def for_paper(self) -> Plot:
        return replace(self._upright, camera=self.viewpoint.camera)

    def fit_shape(self) -> bool:
        """Whether it has changed."""
        low = self.height() < _LEAST_UPRIGHT and self.width() > 2 * self.height()
        changed, self._is_low = low != self._is_low, low
        return changed


class ClusterFigurePanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        selection = session.selection
        self._choices: dict[str, list[int]] = {}
        self.sums: ClusterSums | None = None  # of what is drawn
        self.effect, self.cluster = self.effect_list(), named(combo(12), "Cluster")
        self.atlas = self.atlas_button()
        self.cluster.textActivated.connect(self._choose)
        self.chart = _FittingChart()
        self.linked_chart(self.chart)
        self.angle, self.display = ViewList(self.chart), MapDisplay()
        self._regions = Request[np.ndarray](self, "Reading regions")
        self.chart.setMinimumSize(300, 260)
        self.scriptable(self.group_address, self.chart)
        self.chart.clicked.connect(self._pick_time)
        self.chart.cell_picked.connect(self._pick_region)
        self.remark = label(wrap=True)
        choices = stretched(
            row(self.effect, self.cluster, self.angle, self.display, self.atlas), 0, 1
        )
        self.add_parts(choices, self.chart, self.remark)

        self._figure = Request[ClusterSums](self, "Summing a cluster", self.chart)
        self.follow(session.results.changed, selection.cluster.changed, self.display.changed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.chart.fit_shape():
            self.outdate()

    def refresh(self) -> None:
        if not (results := self.group_results("The figure appears")):
            return
        if self.session.results.switching or self.session.checking:
            self._figure.hold()
            return
        study, group = self.session.study, results.tested
        self.show_effects(self.effect, results.effect)
        reported = results.reported(study.reporting.marginal_p)
        significant, chosen = group.significant.tolist(), self.session.selection.cluster.value
        every = (
            counted(len(significant), "significant cluster") if group.is_tested else "Not tested"
        )
        self._choices = {every: significant} | {cluster_name(group, n): [n] for n in reported}
        what = cluster_name(group, chosen) if chosen and chosen in reported else every
        fill(self.cluster, list(self._choices), what)
        numbers = self._choices[what]
        self.show_or_explain(bool(numbers), self.remark, self.chart)
        if not numbers:
            self._figure.forget()
            self.angle.hide()
            marginal = " The list has marginal ones." if reported else ""
            self.remark.setText(group.verdict() + marginal)
            return
        lines, fault = self.word_lines(results.effect)

        def work(_: Progress) -> ClusterSums:
            sums = cluster_sums(results, numbers, study.regions)
            scene_of(results.space).warm_up(sums.overlay)
            return sums

        if sums := self._figure.get((results, numbers, self.atlas_key()), work):
            # The title is cut in the middle, which can leave a comparison looking like a measure.
            whole = "" if results.method.first_level else f"{results.effect.measure}. "
            self.remark.setText(whole + CAUTION + fault)
            self._draw(sums, lines)

    def _draw(self, sums: ClusterSums, lines: list[WordLine]) -> None:
        display, viewpoint = self.display, self.chart.viewpoint
        if not self.sums or self.sums.overlay.limits != sums.overlay.limits:
            with QSignalBlocker(display):
                display.fit_to(*sums.overlay.limits)
        self.sums = sums
        regions = self.offer_display(display, sums.results.space, self._regions)
        overlay = display.applied_to(replace(sums.overlay, regions=regions))
        plot = cluster_plot(replace(sums, overlay=overlay), lines, **display.saved)
        surface = display.surface.currentText() or viewpoint.camera.surface
        plot.camera = replace(viewpoint.camera, surface=surface)
        self.chart.fit_shape()
        self.chart.show_plot(plot)
        self.angle.follow(plot)
        self.mark_selection(self.chart)

    def _choose(self, text: str) -> None:
        results = self.session.results.loaded
        if results and self.cluster.currentIndex():
            self.session.results.show_cluster(results.clusters[self._choices[text][0] - 1])
        else:
            self.session.selection.cluster.set(None)

    def _pick_time(self, time: float, _: float) -> None:
        if self.sums and self.chart.views[self.chart.clicked_axes].cursors:
            group = self.sums.group
            self.session.selection.time.set(float(group.times_ms[group.sample_at(time)]))

    def _pick_region(self, at: int, _: int) -> None:
        if self.sums:
            self.session.selection.region.set(self.sums.drawn[at].name)
