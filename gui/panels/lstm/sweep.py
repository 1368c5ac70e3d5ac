"""Every unit ablated alone, against every condition."""

from itertools import compress

import numpy as np

from syntrace.analysis.analyses.agreement.plots import sweep_plot
from syntrace.analysis.analyses.agreement.steps import SWEEP
from syntrace.analysis.analyses.agreement.tables import SWEEP_COLUMNS, sweep_rows
from syntrace.analysis.analyses.lstm.conditions import condition_names
from syntrace.analysis.analyses.lstm.state import SweepSettings
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.ablation import ABOVE_CHANCE, Sweep
from syntrace.analysis.models.language_model import unit_list
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, column, combo, fill, label, named, row

_ALL = "All sets"


class SweepPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = self.scope_list(lambda task: self.edit("Set", sweep=SweepSettings(task=task)))
        self.heat = self.exportable(Chart())
        self.heat.cell_picked.connect(lambda _, column: self.select_unit(column + 1))
        hint = "A sweep switches off each unit in turn, to find those that agreement depends on."
        self.result = StoredResult(self, SWEEP, "Run the sweep", hint, self.heat)
        self.ranking = RowTable(("Unit", "Points", "Lost in"))
        self.ranking.setFixedWidth(235)
        self.ranking.chosen.connect(lambda place: self.select_unit(self._ranked[place]))
        self.export = button("Export ranking…", self._export)
        self.mapped = named(combo(11), "Set shown")
        self.mapped.setToolTip("The set that the map, the table and the export show")
        self.follow(self.mapped.activated)
        self._showing = column(row("Show", self.mapped))
        self.summary = label(wrap=True)
        self.body.addLayout(
            row("Sweep", self.scope, self.result.button, None, self._showing, self.export)
        )
        self.body.addWidget(self.result.notice)
        self.body.addLayout(row(self.heat, self.ranking), 1)
        self.body.addWidget(self.summary)
        self._shown: Sweep | None = None
        self._ranked: list[int] = []

    def draw(self) -> None:
        self.show_scope(self.scope, self.lstm.sweep.task)
        swept = self.result.get()
        self.export.setEnabled(swept is not None)
        self._showing.setVisible(swept is not None and len({c.task for c in swept.conditions}) > 1)
        if swept is None:
            self.ranking.show_rows(0, lambda _: ())
            self.summary.clear()
            return
        tasks = dict.fromkeys(each.task for each in swept.conditions)
        fill(self.mapped, [_ALL, *tasks], self.mapped.currentText() or self.task)
        task = self.mapped.currentText() if self.mapped.currentIndex() else ""
        self.heat.show_plot(sweep_plot(swept, task, self.result.note, self.unit_number))
        shown = self._shown = swept.among(
            np.array([task in ("", c.task) for c in swept.conditions])
        )
        self._rank(shown.among(shown.counts))
        self.summary.setText(self._described(swept, shown, task if len(tasks) > 1 else ""))

    def _rank(self, counted: Sweep) -> None:
        """By the conditions that make number units, which therefore come first."""
        self._ranked = ranked = counted.ranking if counted.conditions else []
        self.export.setEnabled(bool(ranked))
        if not ranked:
            self.ranking.show_rows(0, lambda _: ())
            return
        names, unit = condition_names(counted.conditions), self.unit_number
        loss, worst, found = counted.worst_loss, counted.worst_condition, counted.number_units

        def cells(place: int) -> list[str]:
            at = ranked[place] - 1
            return [str(at + 1), f"{100 * loss[at]:.1f}", names[worst[at]] if loss[at] > 0 else ""]

        self.ranking.show_rows(
            len(ranked), cells, lambda at: "A number unit" if ranked[at] in found else ""
        )
        self.ranking.follow_row(ranked.index(unit) if unit in ranked else None)

    def _described(self, swept: Sweep, shown: Sweep, task: str) -> str:
        found = self._ranked[: len(shown.number_units)]
        text = f"The map and the table show {task}. " if task else ""
        text += f"Number units, whose loss costs over 10 points: {unit_list(found, 10)}. "
        if others := [unit for unit in swept.number_units if unit not in found]:
            text += f"Other sets add {unit_list(others, 6)}. "
        if shaky := listed(compress(condition_names(shown.conditions), ~shown.counts), 3):
            text += (
                f"The table leaves out {shaky}, as intact accuracy is under {ABOVE_CHANCE:.0%}. "
            )
        return text + ("▼ marks the selected unit." if self.unit_number else "")

    def _export(self) -> None:
        assert self._shown
        rank_of = {unit: rank for rank, unit in enumerate(self._ranked, 1)}
        note = {"note": self.result.note} if self.result.note else {}
        rows = [[rank_of[own[0]], *own, *note.values()] for own in sweep_rows(self._shown)]
        rows.sort(key=lambda own: own[0])
        columns = ["rank", "unit", "task", "condition", *SWEEP_COLUMNS, *note]
        export_table(self.session.jobs, self.notice, "sweep", columns, rows)
