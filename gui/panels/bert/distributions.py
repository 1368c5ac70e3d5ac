"""Depths by position beside the readings' depths, and one word's depth as the sentences go on."""

import numpy as np

from syntrace.analysis.analyses.bert.views import sentence_sets
from syntrace.analysis.models.transformer.depth_table import DepthTable
from syntrace.analysis.models.transformer.quantities import Quantity
from syntrace.analysis.stats.correlation import median
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.bert.marks import READING_SYMBOLS, draw_means, draw_strips
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import GREY
from syntrace.gui.views.depth_plots import DEPTH_AXIS
from syntrace.gui.widgets import combo, fill, label, row


class DistributionsPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.positions, self.course, self.changes = (self.exportable(Chart()) for _ in range(3))
        self.scriptable(self.depths_address, self.positions, self.course, self.changes)
        for chart in (self.positions, self.changes):
            chart.picked.connect(self.select_item)
        self.word, self.remark = combo(6), label(wrap=True)
        self.body.addWidget(self.positions, 1)
        self.body.addLayout(row("Follow", self.word, self.remark))
        self.body.addLayout(row(self.course, self.changes), 1)
        self.follow(self.word.activated)

    def draw(self) -> None:
        if table := self.depth_table():
            self._draw_positions(table)
            fill(self.word, self.roles, self.word.currentText() or self.bert.trajectory[-1])
            self._draw_course(table, self.word.currentText())

    def _draw_positions(self, table: DepthTable) -> None:
        roles, geometry = self.roles[: self.roles.index(self.heard) + 1], self.geometry_of_study
        self.positions.begin(f"Depths after {self.heard}, {self.layer_text}")
        axes = self.positions.axes("Word", DEPTH_AXIS, words=roles)
        for at, reading in enumerate(geometry.readings):
            depths = geometry.landmarks(table, reading.name, roles)
            medians = median(depths)
            symbol = READING_SYMBOLS[at % len(READING_SYMBOLS)]
            axes.line(
                reading.name,
                range(len(roles)),
                medians,
                GREY,
                dash=at + 1,
                width=1.2,
                symbol=symbol,
            )
        depths = table.of_roles(roles, self.heard)[self.layer]
        draw_strips(axes, table, depths, self.session.selection.item.value)

    def _draw_course(self, table: DepthTable, word: str) -> None:
        stops, geometry = self.roles_from(word), self.geometry_of_study

        def over_stops(quantity: Quantity, stops: list[str]) -> np.ndarray:
            return np.column_stack(
                [quantity.at(stop, table, geometry)[self.layer] for stop in stops]
            )

        self.course.begin(f"{word} depth, mean ± SEM over sets")
        sets = sentence_sets(self.session.study, table)
        axes = self.course.axes("Heard up to", f"{word} depth", words=stops)
        draw_means(axes, table, over_stops(Quantity("word", word), stops), sets)
        self.changes.show_nothing(len(stops) < 2)
        self.remark.clear()
        if len(stops) > 1:
            changes = over_stops(Quantity("change", word), stops[1:])
            self.changes.begin("Its change from one word earlier")
            axes = self.changes.axes("Heard up to", f"Change in {word} depth", words=stops[1:])
            draw_strips(axes, table, changes, self.session.selection.item.value)
            axes.rule(y=0)
            if self.heard in stops[1:]:
                change = changes[:, stops.index(self.heard) - 1]
                self.remark.setText(
                    f"{word} is deeper at {self.heard} than one word earlier in "
                    f"{(change > 0).sum()} of {np.isfinite(change).sum()} sentences."
                )
