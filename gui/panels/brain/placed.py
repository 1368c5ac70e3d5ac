"""The base of panels that draw the selected test at the selected place and time."""

from collections.abc import Callable
from itertools import count
from typing import TypeVar

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import Settings
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.slopes import Slopes, signed
from syntrace.analysis.effects.views import opening_camera
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.panels.brain.analysis_list import AnalysisListPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.view_list import ViewList
from syntrace.gui.widgets import Notice, combo, fill, named

A = TypeVar("A", bound=Settings)  # what the user asks for; it has a `label`


class PlacedPanel(AnalysisListPanel[A, A]):
    """Subclasses lay out `warning`, `chart`, `place` and `angle`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        selection, self.chart = session.selection, self.linked_chart()
        self.scriptable(self.group_address, self.chart)
        self.chart.clicked.connect(self._pick_time)
        self.chart.setMinimumHeight(200)
        self.warning, self.angle = Notice(), ViewList(self.chart)
        self.place = named(combo(6), "Channel")
        self.place.activated.connect(lambda at: selection.vertex.set(self._places[at]))
        self._places: list[int] = []
        self._drawn: Plot | None = None
        self._drawing = Request[Plot](self, f"Drawing the {self.step.name}", self.chart)
        self.follow(selection.vertex.changed, selection.time.changed)

    @property
    def epochs(self) -> list[str]:
        """A story's words are trials too."""
        return self.session.study.every_epoch

    def load(self, store: ResultStore, standing: StudyStatus, asked: A) -> A:
        """The session has loaded the selected test already."""
        return asked

    def draw(self, loaded: A | None) -> None:
        self._drawn = None

    def results_of(self, chosen: A | None) -> EffectResults | None:
        """Where there are none, nothing is left of the last ones."""
        results = self.session.results.loaded
        if chosen and results and results.group and results.effect in self.keys(chosen):
            return results
        self._drawing.forget()
        self.remark.clear()
        self.place.hide()
        self.angle.hide()
        return None

    def labelled(self, asked: A) -> A:
        """As the study has it already, or else with a label that keeps its tests' names apart."""
        for each in self.asked:
            if each.model_copy(update={"label": ""}) == asked:
                return each
        taken = set(self.session.study.tests) - set(self.keys(self.chosen) if self.chosen else ())
        labels = (f"model {number}" if number > 1 else "" for number in count(1))
        copies = (asked.model_copy(update={"label": label}) for label in labels)
        return next(each for each in copies if taken.isdisjoint(self.keys(each)))

    def point(self, results: EffectResults, group: Slopes) -> tuple[int, int]:
        """The selected row and sample of its maps, or else the strongest. `place` follows."""
        space, selection, (row, sample) = results.space, self.session.selection, group.strongest
        if (vertex := selection.vertex.value) is not None and vertex < space.count:
            near = space.nearest_source(results.vertices)[vertex]
            row = int(near) if near >= 0 else row
        if selection.time.value is not None:
            sample = group.sample_at(selection.time.value)
        self.place.setVisible(space.from_recordings and len(results.vertices) > 1)
        if space.from_recordings:
            self._places = results.vertices.tolist()
            fill(self.place, [*map(space.region, self._places)], space.region(self._places[row]))
        return row, sample

    def draw_plot(
        self, results: EffectResults, key: object, make: Callable[[], Plot], row: int | None = None
    ) -> None:
        """On a worker, whenever the key changes. That row is marked on its maps."""
        if self.session.results.switching or self.session.checking:
            self._drawing.hold()
            return

        def work(_: Progress) -> Plot:
            plot = make()
            for each in plot.maps:
                scene_of(results.space).warm_up(each.overlay)
                plot.camera = opening_camera(results)
            return plot

        plot = self._drawing.get((results, key), work)
        if plot and plot is not self._drawn:
            if self._drawn and self._drawn.title == plot.title and self._drawn.maps:
                plot.camera = self.chart.viewpoint.camera
            self._drawn = plot
            self.chart.show_plot(plot)
            self.angle.follow(plot)
            self.angle.setVisible(bool(plot.maps) and not self.angle.isHidden())
            for item in self.chart.map_items if row is not None else ():
                item.mark(int(results.vertices[row]))

    def _pick_time(self, time: float, _: float) -> None:
        results = self.session.results.loaded
        if results and (group := results.group) and len(group.times_ms) > 1:
            self.session.selection.time.set(float(group.times_ms[group.sample_at(time)]))


def size_here(group: Slopes, row: int, sample: int) -> str:
    when = f" at {round(group.times_ms[sample], 1):g} ms" if len(group.times_ms) > 1 else ""
    here, t = f"Here{when}: " if group.values.size > 1 else "", group.values[row, sample]
    if not np.isfinite(t):
        return f"{here}the values never vary or are missing."
    return f"{here}{group.size_at(row, sample)}, t({group.df:.3g}) = {signed(round(t, 2))}."
