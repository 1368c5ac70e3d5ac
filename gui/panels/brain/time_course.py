"""The time course of the patch that was clicked on the cortex."""

import numpy as np

from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import RegionCourse
from syntrace.gui.panels.brain.base import BrainPanel
from syntrace.gui.results import GROUP_T, OF_GROUP, Shown
from syntrace.gui.session import Session
from syntrace.gui.views.axes import Axes
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.cluster_chart import TIME
from syntrace.gui.views.colours import ORANGE
from syntrace.gui.views.time_cursor import TimeCursor
from syntrace.gui.widgets import label


class TimeCoursePanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.place = label(wrap=True)
        self.plot = self.exportable(Chart())
        self.scriptable(self.map_address, self.plot)
        self._cursor = TimeCursor()
        self.plot.clicked.connect(lambda time, _: session.selection.time.set(time))
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.place)
        session.selection.time.changed.connect(self._move_cursor)
        self.follow(session.results.changed, session.selection.vertex.changed)

    def refresh(self) -> None:
        shown, vertex = self.session.results.shown, self.session.selection.vertex.value
        if shown is None or vertex is None or vertex >= shown.mesh.count:
            self.show_empty("Click the map to see a patch's time course.")
            return
        if (source := shown.source_at(vertex)) is None:
            self.show_empty(f"This map has no source at that point ({shown.mesh.region(vertex)}).")
            return
        self.show_body()
        centre = int(shown.vertices[source])
        marks = ["simulated"] * shown.map.simulated + ["stale"] * bool(shown.stale)
        mesh, findings = shown.mesh, self.session.results.loaded
        what = findings.effect.name if findings and shown.source in OF_GROUP else shown.title
        self.plot.begin(f"{what}, {mesh.region(centre)}", ", ".join(marks))
        patch = f"; its patch has {counted(len(shown.patch(source)), mesh.noun)}"
        self.place.setText(f"{mesh.place_name(centre)}{patch * bool(shown.radius_mm)}.")
        if findings and shown.source in OF_GROUP:
            axes = self._draw_group(shown, findings, source)
        else:
            axes = self.plot.axes(TIME, shown.label)
            times, values = shown.map.times_ms, shown.map.values[source]
            axes.line(shown.title, times, values, symbol="o" if len(times) < 12 else None)
            axes.rule(y=0)
        self._cursor.add_to(axes)
        self._move_cursor()

    def _draw_group(self, shown: Shown, findings: EffectResults, source: int) -> Axes:
        group = findings.group
        assert group
        times, values = group.times_ms, group.values[source]
        if shown.source != GROUP_T and (course := RegionCourse.of(findings, np.array([source]))):
            values, sem = course.mean, course.sem
            axes = self.plot.axes(TIME, findings.fit_label)
            axes.bundle("Participants", times, course.fits, course.participants)
            axes.line("Mean ± SEM", times, values, band=(values - sem, values + sem))
            axes.rule(y=0)
        else:
            axes = self.plot.axes(TIME, "t")
            axes.line("Group t", times, values)
            axes.rule("Threshold", y=group.threshold)
        inside = np.isin(group.labels[source], group.significant)
        axes.points("In a significant cluster", times[inside], values[inside], ORANGE, size=5)
        return axes

    def _move_cursor(self) -> None:
        if shown := self.session.results.shown:
            findings = self.session.results.loaded
            timed = (findings and shown.source in OF_GROUP and findings.group) or shown.map
            sample = timed.sample_at(self.session.selection.time.value or 0)
            self._cursor.setValue(timed.times_ms[sample])
