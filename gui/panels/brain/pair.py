"""Two effects side by side, with one camera and one time, and where they overlap."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.pair import Pair, pair_of, pair_plot
from syntrace.analysis.effects.results import latest_records, load_effect
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.gui.panels.brain.base import BrainPanel, stretched
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.view_list import ViewList
from syntrace.gui.widgets import label, row, slider


class PairPanel(BrainPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        selection = session.selection
        self._pair: Pair | None = None
        self._drawn: object = None  # so that the maps are not drawn anew for nothing
        self.effects = self.pair_lists()
        self.chart = self.linked_chart()
        self.chart.setMinimumHeight(260)
        self.chart.clicked.connect(lambda time, _: self._go_to(time))
        self.angle = ViewList(self.chart)
        self.whole, self.marginal = QCheckBox("Whole period"), QCheckBox("Marginal clusters too")
        self.whole.setToolTip("Sum t over time. Untick it to see one time")
        self.marginal.setToolTip("Also those with a p below Marginal p, which is set in Overview")
        self.whole.setChecked(True)
        self.slider = slider("Time")
        self.slider.valueChanged.connect(self._slide)
        self.remark = label(wrap=True)
        choices = stretched(row("A", self.effects[0], "B", self.effects[1], self.angle), 1, 3)
        self.add_parts(
            choices, self.chart, row(self.whole, self.slider, self.marginal), self.remark
        )

        self._request = Request[Pair](self, "Comparing two effects", self.chart)
        self.follow(session.standing_changed, selection.time.changed)
        self.follow(self.whole.toggled, self.marginal.toggled)

    def refresh(self) -> None:
        standing, folder = self.session.standing, self.session.folder
        if not (standing and folder and (effects := standing.study.compared)):
            need = "Two effects can be compared once two measures or epochs are tested."
            self.show_empty(need, "Choose measures", self.visit("Analysis"))
            return
        self.show_body()
        if effects != self.session.study.compared:  # the standing lags the choice
            self._request.hold()
            return
        for box, effect in zip(self.effects, effects, strict=True):
            self.show_effects(box, effect, fitted=True)
        records = [latest_records(standing, effect) for effect in effects]
        waiting = [e.name for e, (own, _) in zip(effects, records, strict=True) if "" not in own]
        self._pair = None
        self.remark.setText(f"{waiting[0]} has no group test yet." if waiting else "")
        if waiting:
            self._request.forget()
            return
        below = standing.study.reporting.marginal_p if self.marginal.isChecked() else 0

        def work(_: Progress) -> Pair:
            pair = pair_of([load_effect(folder.results, standing, *e) for e in effects], below)
            scene_of(pair.space).warm_up(pair.overlays()[0])
            return pair

        self._pair = self._request.get((effects, records, below, standing.study.mesh), work)
        if self._pair:
            self._draw(self._pair)

    def _draw(self, pair: Pair) -> None:
        first = pair.maps[0]
        sample = first.sample_at(self.session.selection.time.value or 0)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(first.times_ms) - 1)
            self.slider.setValue(sample)
        timed = len(first.times_ms) > 1
        for control in (self.whole, self.slider):
            control.setVisible(timed)
        time = None if self.whole.isChecked() or not timed else float(first.times_ms[sample])
        if (pair, time) != self._drawn:
            self._drawn = pair, time
            camera = Camera(scene_of(pair.space).small_view)
            self.chart.show_plot(pair_plot(pair, camera, time))
            self.mark_selection(self.chart)
            self.angle.follow(self.chart.plot)
        self.remark.setText(
            f"There is no significant cluster in {' or '.join(pair.empty)}. Choose others above."
            if pair.empty
            else f"The clusters share {pair.shared}. This describes them and is not a test."
        )

    def _slide(self, sample: int) -> None:
        if self._pair:
            self._go_to(float(self._pair.maps[0].times_ms[sample]))

    def _go_to(self, time: float) -> None:
        self.session.selection.time.set(time)
        self.whole.setChecked(False)
