"""The time course of the patch that was clicked on the cortex."""

import numpy as np

from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.course_plots import effect_at_place, map_at_place
from syntrace.analysis.effects.map_figure import map_options
from syntrace.analysis.effects.shown import GROUP_T, OF_GROUP
from syntrace.gui.panels.brain.base import BrainPanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import label


class TimeCoursePanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.place = label(wrap=True)
        self.plot = self.exportable(Chart())
        self.scriptable(self.map_address, self.plot)
        self.plot.clicked.connect(lambda time, _: session.selection.time.set(time))
        self.add_parts(self.plot, self.place)
        session.selection.time.changed.connect(self._move_cursor)
        self.follow(session.results.changed, session.selection.vertex.changed)
        self.follow(session.changed, session.standing_changed)

    def refresh(self) -> None:
        shown, vertex = self.session.results.shown, self.session.selection.vertex.value
        if shown is None or vertex is None or vertex >= shown.space.count:
            self.show_empty("Click the map to see a patch's time course.")
            return
        if (source := shown.source_at(vertex)) is None:
            self.show_empty(f"This map has no source at that point ({shown.space.region(vertex)}).")
            return
        self.show_body()
        self.plot.show_waiting(self.session.results.switching or self.session.checking)
        space, centre = shown.space, int(shown.vertices[source])
        text, region = space.place_name(centre), space.region(centre)
        if shown.radius_mm:
            text += f"; its patch has {counted(len(shown.patch(source)), space.noun)}"
        self.place.setText(f"{text}.")
        if (results := self.session.results.loaded) and shown.source in OF_GROUP:
            plot = effect_at_place(results, source, region, as_t=shown.source == GROUP_T)
        else:
            plot = map_at_place(
                shown.map, source, region, name=shown.title, quantity=shown.label, stale=shown.stale
            )
            which = map_options(shown, results, self.session.study.maps)
            plot.known_as("map course", **which, space=space.digest, vertex=centre)
        if not np.isfinite(plot.all_axes[0].marks[0].y).any():
            self.show_empty(f"{plot.title}: the values here are missing or never vary.")
        self.plot.show_plot(plot)
        self._move_cursor()

    def _move_cursor(self) -> None:
        if shown := self.session.results.shown:
            results = self.session.results.loaded
            timed = (results and shown.source in OF_GROUP and results.group) or shown.map
            sample = timed.sample_at(self.session.selection.time.value or 0)
            self.plot.move_cursor(timed.times_ms[sample])
