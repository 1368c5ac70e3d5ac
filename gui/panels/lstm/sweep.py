"""Every unit ablated alone, against every condition."""

import numpy as np
from PySide6.QtWidgets import QCheckBox

from syntrace.analysis.lstm.ablation import Sweep
from syntrace.analysis.steps.lstm import SWEEP, SweepSettings
from syntrace.analysis.wording import listed
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.conditions import condition_names
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.figure import Rows
from syntrace.gui.views.heat_map import HeatMap, Side
from syntrace.gui.widgets import button, label, row


class SweepPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = self.scope_list(lambda task: self.edit("Set", sweep=SweepSettings(task=task)))
        self.heat = self.exportable(HeatMap())
        self.heat.picked.connect(lambda _, column: self.select_unit(column + 1))
        hint = "A sweep switches off each unit in turn, to find those that agreement depends on."
        self.result = StoredResult(self, SWEEP, "Run the sweep", hint, self.heat)
        self.ranking = RowTable(("Unit", "Loss", "Worst in"))
        self.ranking.setFixedWidth(235)
        self.ranking.chosen.connect(lambda place: self.select_unit(self._ranked[place]))
        self.export = button("Export ranking…", self._export)
        self.everything = QCheckBox("Map all sets")
        self.everything.setToolTip("Otherwise the map shows the set chosen in the Traces panel")
        self.follow(self.everything.toggled)
        self.summary = label(wrap=True)
        self.body.addLayout(
            row("Set", self.scope, self.result.button, None, self.everything, self.export)
        )
        self.body.addWidget(self.result.notice)
        self.body.addLayout(row(self.heat, self.ranking), 1)
        self.body.addWidget(self.summary)
        self._swept: Sweep | None = None
        self._ranked: list[int] = []

    def draw(self) -> None:
        self.show_scope(self.scope, self.lstm.sweep.task)
        swept = self._swept = self.result.get()
        self.export.setEnabled(swept is not None)
        if swept is None:
            self.ranking.show_rows(0, lambda _: ())
            self.summary.clear()
            return
        names, note = condition_names(swept.conditions), self.result.note
        tasks = [condition.task for condition in swept.conditions]
        mapped = [at for at, task in enumerate(tasks) if task == self.task]
        if self.everything.isChecked() or not mapped:
            mapped = list(range(len(tasks)))
        self.everything.setVisible(len(set(tasks)) > 1)
        change = 100 * (swept.accuracy - swept.intact_accuracy).T[mapped]
        reach = max(10.0, float(np.abs(change).max()))
        self.heat.show_values(
            "Accuracy lost without each unit" + f" ({note})" * bool(note),
            -change,
            Side("Unit", [str(unit) for unit in swept.units]),
            Side("Condition", [names[at] for at in mapped]),
            "Points lost",
            (-reach, reach),
            diverging=True,
        )
        ranked = self._ranked = swept.ranking
        loss, worst, found = swept.worst_loss, swept.worst_condition, swept.number_units

        def cells(place: int) -> list[str]:
            at = ranked[place] - 1
            return [str(at + 1), f"{100 * loss[at]:.1f}", names[worst[at]] if loss[at] > 0 else ""]

        self.ranking.show_rows(len(ranked), cells, lambda at: "A number unit" * (at < len(found)))
        unit = self.unit
        self.ranking.follow_row(ranked.index(unit) if unit in ranked else None)
        if unit in ranked:
            self.heat.point_at(unit - 1)
        self.summary.setText(
            "Number units, whose loss costs more than 10 points in some condition: "
            f"{listed(map(str, found), 10) or 'none'}."
        )

    def _export(self) -> None:
        swept, note = self._swept, [self.result.note] * bool(self.result.note)
        assert swept

        def figures(unit: int, at: int) -> list[float]:
            accuracies = swept.accuracy[unit, at], swept.intact_accuracy[at]
            return [*accuracies, swept.margin[unit, at], swept.intact_margin[at]]

        rows: Rows = [
            [rank, unit, *condition, *figures(unit - 1, at), *note]
            for rank, unit in enumerate(swept.ranking, 1)
            for at, condition in enumerate(swept.conditions)
        ]
        columns = ["rank", "unit", "task", "condition", "accuracy", "intact_accuracy"]
        columns += ["margin", "intact_margin", *["note"] * len(note)]
        export_table(self.session.jobs, self.notice, "sweep", columns, rows)
