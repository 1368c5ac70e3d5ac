"""The time course of the patch that was clicked on the cortex."""

import numpy as np

from syntrace.analysis.study.findings import Findings
from syntrace.analysis.wording import counted
from syntrace.gui.exporting import export_plot
from syntrace.gui.panels.base import Panel
from syntrace.gui.results import CLUSTERS, GROUP_T, Shown
from syntrace.gui.session import Session
from syntrace.gui.views.time_course import TimeCoursePlot
from syntrace.gui.widgets import label


class TimeCoursePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.place = label(wrap=True)
        self.plot = TimeCoursePlot()
        self.plot.clicked.connect(lambda time, _: session.selection.time.set(time))
        self.plot.export_wanted.connect(self._export)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.place)
        session.selection.time.changed.connect(self._move_cursor)
        self.follow(session.results.changed, session.selection.vertex.changed)

    def refresh(self) -> None:
        shown, vertex = self.session.results.shown, self.session.selection.vertex.value
        if shown is None or vertex is None or vertex >= shown.mesh.count:
            self.show_empty("Click the cortex to see a patch's time course.")
            return
        if (source := shown.source_at(vertex)) is None:
            self.show_empty(f"This map has no source at that point ({shown.mesh.region(vertex)}).")
            return
        self.show_body()
        centre = int(shown.vertices[source])
        marks = " (simulated)" * shown.map.simulated + " (stale)" * bool(shown.stale)
        self.plot.set_title(shown.mesh.region(centre).capitalize() + marks)
        patch = f"; its patch has {counted(len(shown.patch(source)), 'source')}"
        self.place.setText(
            f"Vertex {shown.mesh.number_in_hemisphere(centre)}{patch if shown.radius_mm else ''}."
        )
        findings = self.session.results.findings
        if findings and shown.source in (CLUSTERS, GROUP_T):
            self._draw_group(shown, findings, source)
        else:
            values = shown.map.values[source]
            self.plot.show_curve(shown.map.times_ms, values, shown.title, shown.label)
            self.plot.add_level(0)
            self.plot.set_numbers({shown.label: values}, shown.map.simulated)
        self._move_cursor()

    def _draw_group(self, shown: Shown, findings: Findings, source: int) -> None:
        group = findings.group
        assert group
        t, inside = group.values[source], np.isin(group.labels[source], group.significant)
        fits = findings.fits_at(source)
        numbers = {"t": t, "in_significant_cluster": inside}
        if shown.source == CLUSTERS and fits:
            each = np.array(list(fits.values()))
            mean, sem = each.mean(axis=0), each.std(axis=0, ddof=1) / np.sqrt(len(each))
            self.plot.show_curve(group.times_ms, mean, "Mean ± SEM", findings.fit_label)
            self.plot.add_spread(sem)
            self.plot.add_level(0)
            numbers |= {"mean": mean, "sem": sem} | {f"fit {n}": fit for n, fit in fits.items()}
        else:
            self.plot.show_curve(group.times_ms, t, "Group t", "t")
            self.plot.add_level(group.threshold, "Threshold")
        self.plot.add_marks(inside, "In a significant cluster")
        self.plot.set_numbers(numbers, group.simulated)

    def _move_cursor(self) -> None:
        if shown := self.session.results.shown:
            sample = shown.map.sample_at(self.session.selection.time.value or 0)
            self.plot.cursor_line.setValue(shown.map.times_ms[sample])

    def _export(self) -> None:
        shown = self.session.results.shown
        assert shown
        export_plot(self.session.jobs, self.notice, self.plot, f"{shown.file_name}, time course")
