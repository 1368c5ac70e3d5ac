"""Three words' depths as a point that moves with each word heard, and its distance to landmarks."""

from typing import get_args

from PySide6.QtWidgets import QCheckBox, QTabWidget

from syntrace.analysis.analyses.depths.plots import distances_plot, trajectories_box
from syntrace.analysis.analyses.depths.results import LandmarkTest, landmarks, trajectories
from syntrace.analysis.models.transformer.quantities import Metric
from syntrace.analysis.plots.reference import Reference
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.report_parts import Rows
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.turning import TurningChart
from syntrace.gui.widgets import button, column, combo, fill, label, named, row

_COLUMNS = ("Landmark", "At", "Comparison", "Diff.", "t", "df", "p", "Test", "Sets", "p (Holm)")


class TrajectoriesPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.axes_roles = [named(combo(3), f"Axis {number}") for number in (1, 2, 3)]
        for box in self.axes_roles:
            box.setToolTip("The word whose depth this axis shows")
            box.activated.connect(self._choose_roles)
        self.distance = combo(8)
        self.distance.addItems(get_args(Metric))
        self.distance.textActivated.connect(lambda metric: self.edit("Distance", metric=metric))
        self.sentences, self.medians = QCheckBox("Sentences"), QCheckBox("Medians")
        self.sentences.setToolTip("Draw each sentence's path. Drag the plot to turn it.")
        self.medians.setToolTip("Draw each condition's median path")
        for tick in (self.sentences, self.medians):
            tick.setChecked(True)
            self.follow(tick.toggled)
        self.space, self.distances = self.exportable(TurningChart()), self.exportable(Chart())
        self.distances.placeholder = "Landmarks come from readings. Add some in Readings."
        self.scriptable(self.depths_address, self.space)
        self.scriptable(self._address, self.distances)
        self.space.picked.connect(self.select_item)
        self.tests, self.export = RowTable(_COLUMNS), button("Export…", self._export)
        about = label(
            "Two-tailed, over sets. Holm's p is corrected across this table. "
            "A change is from one word earlier.",
            wrap=True,
        )
        self.tabs = QTabWidget()
        self.tabs.addTab(self.distances, "Landmark distances")
        self.tabs.addTab(column(self.tests, row(about, self.export)), "Tests")
        self.remark = label(wrap=True)
        shown = *self.axes_roles, self.sentences, self.medians
        self.body.addLayout(row("Axes", *shown, None, "Distance", self.distance))
        sides = row(self.space, self.tabs)
        sides.setStretch(1, 1)
        # The table of tests needs more width than the plots.
        self.tabs.currentChanged.connect(lambda tab: sides.setStretch(1, 3 if tab else 1))
        self.body.addLayout(sides, 1)
        self.body.addWidget(self.remark)
        self._tests: list[LandmarkTest] = []

    def _address(self) -> Address:
        return Address("landmarks", layer=self.layer, neighbours=self.neighbours)

    def draw(self) -> None:
        if not (view := self.depth_view()):
            return
        roles = self.bert.trajectory
        for box, role in zip(self.axes_roles, roles, strict=True):
            fill(box, list(dict.fromkeys([*self.roles, *roles])), role)
        self.distance.setCurrentText(self.bert.metric)
        found = trajectories(view) if {*roles} <= {*self.roles} else None
        drawable = found is not None and found.any_whole
        self.space.show_nothing(not drawable)
        self.tabs.setVisible(drawable)
        if not (found and drawable):
            self.remark.setText(
                f"No item has all of {', '.join(roles)}. Choose other roles as axes."
            )
            return
        ticks = self.sentences.isChecked(), self.medians.isChecked()
        options = {**view.place, "sentences": ticks[0], "medians": ticks[1], "item": view.selected}
        reference = Reference(kind="trajectories", options=options)
        self.space.show_box(trajectories_box(view, found, *ticks), reference)
        for sharing in (names for names in found.distinct_landmarks() if len(names) > 1):
            alike = f"On these axes, {' = '.join(sharing)}. Choose other roles to tell them apart."
            self.left_out.say(f"{self.left_out.text()} {alike}".strip(), "warning")
        distances = landmarks(view)
        self.distances.show_nothing(not self.bert.readings)
        self.distances.show_plot(distances_plot(view, distances, stacked=True))
        self._tests = distances.tests
        self.tests.show_rows(len(self._tests), lambda at: _cells(distances.tests[at]))
        item = self.item if self.session.selection.item.value else None
        hint = "Drag to turn. Click a point to select its sentence."
        self.remark.setText(f"{item.id}: {item.sentence}" if item else hint)

    def _choose_roles(self) -> None:
        self.edit("Trajectory axes", trajectory=[box.currentText() for box in self.axes_roles])

    def _export(self) -> None:
        rows: Rows = [[self.layer_text, self.bert.metric, *test] for test in self._tests]
        export_table(
            self.session.jobs, self.notice, "landmark tests", ["Layer", "Distance", *_COLUMNS], rows
        )


def _cells(test: LandmarkTest) -> list[str]:
    figures = f"{test.difference:+.3f}", f"{test.t:.2f}", f"{round(test.df, 1):g}", f"{test.p:.2g}"
    return [*test[:3], *figures, test.test, str(test.n), f"{test.p_holm:.2g}"]
