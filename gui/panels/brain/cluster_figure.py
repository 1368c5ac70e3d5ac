"""The published figure for a cluster, which follows the cortex and its time slider."""

from functools import partial

from PySide6.QtCore import Qt

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.cluster_figure import mass_over_time, region_traces
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import CAUTION
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.spaces.regions import read_regions, rows_of
from syntrace.gui.panels.brain.base import BrainPanel, p_text
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.cluster_chart import ClusterChart, RegionRow
from syntrace.gui.views.cortex_item import warm_up
from syntrace.gui.widgets import combo, fill, label, row

_BELOW = Qt.AlignmentFlag.AlignLeft


class ClusterFigurePanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        selection = session.selection
        self._choices: dict[str, list[int]] = {}
        self.effect, self.cluster, self.atlas = self.effect_list(), combo(12), self.atlas_button()
        self.cluster.setAccessibleName("Cluster")
        self.cluster.textActivated.connect(self._choose)
        self.chart = self.exportable(ClusterChart())
        self.scriptable(self.group_address, self.chart)
        self.chart.time_picked.connect(selection.time.set)
        self.chart.region_picked.connect(selection.region.set)
        self.chart.cortex.picked.connect(selection.vertex.set)
        self.remark = label(wrap=True)
        choices = row(self.effect, self.cluster, self.atlas)
        choices.setStretch(0, 1)
        choices.setStretch(1, 1)
        self.body.addLayout(choices)
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.remark)
        self._parts = Request[tuple[Overlay, list[RegionRow]]](
            self, "Summing a cluster", self.chart
        )
        selection.time.changed.connect(self._mark)
        selection.vertex.changed.connect(self._mark)
        self.follow(session.results.changed, selection.cluster.changed)

    def refresh(self) -> None:
        if not (findings := self.group_findings("The figure appears")) or not findings.group:
            return
        study, group = self.session.study, findings.group
        self.show_effects(self.effect, findings.effect)
        reported = findings.reported(study.reporting.marginal_p)
        significant, chosen = group.significant.tolist(), self.session.selection.cluster.value
        every = counted(len(significant), "significant cluster") if group.items else "Not tested"
        self._choices = {every: significant}
        self._choices |= {_name(findings, number): [number] for number in reported}
        what = (
            _name(findings, chosen) if chosen and chosen in reported else next(iter(self._choices))
        )
        fill(self.cluster, list(self._choices), what)
        numbers = self._choices[what]
        self.chart.setVisible(bool(numbers))
        self.remark.setAlignment(_BELOW if numbers else Qt.AlignmentFlag.AlignCenter)
        self.body.setStretchFactor(self.remark, int(not numbers))
        if not numbers:
            self._parts.forget()
            self.remark.setText(group.verdict() + " The list has marginal ones." * bool(reported))
            return
        key = findings, numbers, self.atlas_key()
        if not (parts := self._parts.get(key, partial(_sum_up, findings, numbers, study))):
            return
        lines, fault = self.word_lines(findings.effect)
        # The title is cut in the middle, which can leave a comparison looking like a measure.
        whole = "" if findings.method.first_level else f"{findings.effect.measure}. "
        self.remark.setText(whole + CAUTION + fault)
        marks = [*findings.marks, *["marginal"] * findings.is_marginal(numbers[0])]
        self.chart.begin(findings.effect.heading, ", ".join(marks))
        self.chart.cortex.show_map(findings.mesh, parts[0])
        courses = {_name(findings, number): mass_over_time(group, number) for number in numbers}
        self.chart.show_cluster(group.times_ms, group.step_ms, parts[1], courses, lines)
        self._mark()

    def _choose(self, text: str) -> None:
        findings = self.session.results.loaded
        if findings and self.cluster.currentIndex():
            self.session.results.show_cluster(findings.clusters[self._choices[text][0] - 1])
        else:
            self.session.selection.cluster.set(None)

    def _mark(self) -> None:
        self.chart.set_time(self.session.selection.time.value or 0)
        self.chart.cortex.mark(self.session.selection.vertex.value)


def _name(findings: EffectResults, number: int) -> str:
    kind = "Marginal cluster" if findings.is_marginal(number) else "Cluster"
    assert findings.group
    return f"{kind} {number}: p = {p_text(findings.group.p[number - 1])}"


def _sum_up(
    findings: EffectResults, numbers: list[int], study: Study, _: Progress
) -> tuple[Overlay, list[RegionRow]]:
    group, mesh = findings.group, findings.mesh
    assert group
    several = f"{len(numbers)} clusters with p < {group.cluster_p:g}"
    title = _name(findings, numbers[0]) if len(numbers) == 1 else several
    overlay = findings.cluster_overlay(numbers, title)
    warm_up(mesh, overlay)
    rows = rows_of(read_regions(study.regions, mesh), findings.vertices)
    traces = region_traces(group, numbers, rows)
    return overlay, [RegionRow(t.name, t.peak_t, t.onset, t.mass) for t in traces]
