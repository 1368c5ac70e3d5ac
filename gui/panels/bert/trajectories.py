"""Three words' depths as a point that moves with each word heard, and its distance to landmarks."""

from typing import get_args

import numpy as np
from PySide6.QtWidgets import QCheckBox, QTabWidget

from syntrace.analysis.analyses.bert.landmarks import LandmarkTest, measure_landmarks
from syntrace.analysis.analyses.bert.views import sentence_sets
from syntrace.analysis.models.transformer.depth_table import DepthTable
from syntrace.analysis.models.transformer.quantities import Metric
from syntrace.analysis.stats.correlation import median
from syntrace.analysis.study.address import Address
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.bert.base import BertPanel, coloured_conditions, ids_of
from syntrace.gui.panels.bert.marks import READING_SYMBOLS, draw_means
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import GREEN, INK
from syntrace.gui.views.figure import Rows
from syntrace.gui.views.space import Paths, Space
from syntrace.gui.widgets import button, column, combo, fill, label, row

_COLUMNS = ("Landmark", "At", "Comparison", "Diff.", "t", "df", "p", "Test", "Sets", "p (Holm)")
_MOST_NAMED = 4  # in a taller stack of plots, the axes' names would run together


class TrajectoriesPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.axes_roles = [combo(3) for _ in range(3)]
        for number, box in enumerate(self.axes_roles, 1):
            box.setAccessibleName(f"Axis {number}")
            box.setToolTip("The word whose depth this axis shows")
            box.activated.connect(self._choose_roles)
        self.distance = combo(8)
        fill(self.distance, get_args(Metric), None)
        self.distance.textActivated.connect(lambda metric: self.edit("Distance", metric=metric))
        self.sentences, self.medians = QCheckBox("Sentences"), QCheckBox("Medians")
        self.sentences.setToolTip("Draw each sentence's path. Drag the plot to turn it.")
        self.medians.setToolTip("Draw each condition's median path")
        for tick in (self.sentences, self.medians):
            tick.setChecked(True)
            self.follow(tick.toggled)
        self.space, self.distances = self.exportable(Space()), self.exportable(Chart())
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
        controls = (
            "Axes",
            *self.axes_roles,
            self.sentences,
            self.medians,
            None,
            "Distance",
            self.distance,
        )
        self.body.addLayout(row(*controls))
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
        if not (table := self.depth_table()):
            return
        roles = self.bert.trajectory
        for box, role in zip(self.axes_roles, roles, strict=True):
            fill(box, list(dict.fromkeys([*self.roles, *roles])), role)
        fill(self.distance, get_args(Metric), self.bert.metric)
        stops = (
            self.roles_from(max(roles, key=self.roles.index)) if {*roles} <= {*self.roles} else []
        )
        points = np.array([table.of_roles(roles, stop)[self.layer] for stop in stops])
        drawable = bool(stops) and np.isfinite(points).all(axis=-1).any()
        self.space.show_nothing(not drawable)
        self.tabs.setVisible(bool(drawable))
        if not drawable:
            self.remark.setText(
                f"No item has all of {', '.join(roles)}. Choose other roles as axes."
            )
            return
        self._draw_space(table, stops, points.swapaxes(0, 1))
        self._draw_distances(table, stops)
        item = self.item if self.session.selection.item.value else None
        self.remark.setText(
            f"{item.id}: {item.sentence}"
            if item
            else "Drag to turn. Click a point to select its sentence."
        )

    def _draw_space(self, table: DepthTable, stops: list[str], points: np.ndarray) -> None:
        geometry, everything = self.geometry_of_study, points
        shown = stops[: stops.index(self.heard) + 1] if self.heard in stops else stops[:1]
        points, faint, bold = points[:, : len(shown)], [], []
        for name, rows, colour in coloured_conditions(table):
            if self.sentences.isChecked():
                faint.append(Paths(name, points[rows], colour, ids_of(table, rows), shown))
            if self.medians.isChecked():
                middle = median(points[rows])[None]
                bold.append(Paths(f"{name} median", middle, colour, [""], shown, bold=True))
        for at, sentence in enumerate(table.sentences):
            if sentence.id == self.session.selection.item.value:
                bold.append(Paths(sentence.id, points[[at]], GREEN, [""], shown, bold=True))
        landmarks = self._landmarks(table)
        # The box holds every word's points, so that it stays still as the word slider moves.
        held = (
            [everything]
            if faint
            else [median(everything[r]) for _, r, _ in coloured_conditions(table)]
        )
        corners = np.concatenate(
            [p.reshape(-1, 3) for p in (*held, *(p.points for p in (*bold, *landmarks)))]
        )
        box = np.array([np.nanmin(corners, axis=0) - 0.1, np.nanmax(corners, axis=0) + 0.1])
        names = [f"{role} depth" for role in geometry.roles]
        title = f"{' to '.join(dict.fromkeys([shown[0], shown[-1]]))}, {self.layer_text}"
        self.space.show_paths(title, names, [*faint, *bold, *landmarks], box)

    def _landmarks(self, table: DepthTable) -> list[Paths]:
        """Readings at one place share a mark, or their names would hide each other."""
        geometry, marks = self.geometry_of_study, []
        places: dict[tuple[float, ...], list[int]] = {}
        for at, reading in enumerate(geometry.readings):
            if np.isfinite(place := median(geometry.landmarks(table, reading.name))).all():
                places.setdefault(tuple(place), []).append(at)
        for point, sharing in places.items():
            name = " = ".join(geometry.readings[at].name for at in sharing)
            symbol = READING_SYMBOLS[sharing[0] % len(READING_SYMBOLS)]
            marks.append(Paths(name, np.array([[point]]), INK, [""], [name], True, symbol))
            if len(sharing) > 1:
                alike = f"On these axes, {name}. Choose other roles to tell them apart."
                self.left_out.say(f"{self.left_out.text()} {alike}".strip(), "warning")
        return marks

    def _draw_distances(self, table: DepthTable, stops: list[str]) -> None:
        geometry = self.geometry_of_study
        conditions = {name: rows for name, rows, _ in coloured_conditions(table)}
        sets = sentence_sets(self.session.study, table)
        found = measure_landmarks(table, geometry, self.roles, self.layer, conditions, sets)
        pair = " − ".join(conditions)
        corrected = {(t.reading, t.heard): t.p_holm for t in found.tests if t.comparison == pair}
        self.distances.show_nothing(not geometry.readings)
        self.distances.begin("Mean ± SEM over sets; Holm's p: * < .05, ** < .001")
        count = len(geometry.readings)
        for place, reading in enumerate(geometry.readings):
            name = reading.name
            quantity = f"{geometry.metric.capitalize()} distance"
            axes = self.distances.axes(
                "Heard up to", quantity, words=stops, heading=f"To {name}", at=(place, 0)
            )
            axes.in_stack(bottom=place == count - 1)
            if count > _MOST_NAMED and place != count // 2:
                axes.plot.getAxis("left").name("")
            draw_means(axes, table, found.distances[place, : len(stops)].T, sets)
            edges = np.concatenate(
                [np.ravel(m.y if m.interval is None else [m.y, *m.interval]) for m in axes.marks]
            )
            if not np.isfinite(edges).any():
                need = "This reading lacks one of the\nthree axes' roles. See Readings."
                axes.text(need, (len(stops) - 1) / 2, 0.5, (0.5, 0.5))
                axes.limits(y=(0, 1))
                continue
            low, high = np.nanmin(edges), np.nanmax(edges)
            axes.limits(y=(low, high + 0.2 * (high - low) + 1e-6))
            for at, stop in enumerate(stops):
                if (p := corrected.get((name, stop), 1)) < 0.05:
                    axes.text("**" if p < 0.001 else "*", at, high + 0.1 * (high - low), (0.5, 0.5))
        self.distances.share_rows()
        self._tests = found.tests
        self.tests.show_rows(len(found.tests), lambda at: _cells(found.tests[at]))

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
