"""Every unit ablated alone, against every condition."""

import numpy as np

from syntrace.analysis.analyses.lstm.steps import SWEEP, SweepSettings
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.ablation import ABOVE_CHANCE, Sweep
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.conditions import condition_names
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.figure import Rows
from syntrace.gui.views.heat_map import HeatMap, Side
from syntrace.gui.widgets import button, combo, fill, label, row


class SweepPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = self.scope_list(lambda task: self.edit("Set", sweep=SweepSettings(task=task)))
        self.heat = self.exportable(HeatMap())
        self.heat.picked.connect(lambda _, column: self.select_unit(column + 1))
        hint = "A sweep switches off each unit in turn, to find those that agreement depends on."
        self.result = StoredResult(self, SWEEP, "Run the sweep", hint, self.heat)
        self.ranking = RowTable(("Unit", "Points", "Lost in"))
        self.ranking.setFixedWidth(235)
        self.ranking.chosen.connect(lambda place: self.select_unit(self._ranked[place]))
        self.export = button("Export ranking…", self._export)
        self.mapped = combo(11)
        self.mapped.setAccessibleName("What is mapped")
        self.mapped.setToolTip("The conditions that the map shows")
        self.follow(self.mapped.activated)
        self.summary = label(wrap=True)
        self.body.addLayout(
            row("Set", self.scope, self.result.button, None, self.mapped, self.export)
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
        self.mapped.setVisible(swept is not None and len({c.task for c in swept.conditions}) > 1)
        if swept is None:
            self.ranking.show_rows(0, lambda _: ())
            self.summary.clear()
            return
        names, note = condition_names(swept.conditions), self.result.note
        maps = [f"Map {condition.task}" for condition in swept.conditions]
        usual = self.mapped.currentText() or f"Map {self.task}"
        fill(self.mapped, ["Map all", *dict.fromkeys(maps)], usual)
        chosen = self.mapped.currentText()
        mapped = [at for at, name in enumerate(maps) if chosen in (name, "Map all")]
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
        shaky = [
            name for name, a in zip(names, swept.intact_accuracy, strict=True) if a < ABOVE_CHANCE
        ]
        unit = self.unit
        self.ranking.follow_row(ranked.index(unit) if unit in ranked else None)
        if unit in ranked:
            self.heat.point_at(unit - 1)
        self.summary.setText(
            "Number units, whose loss costs more than 10 points in some condition: "
            f"{listed(map(str, found), 10) or 'none'}. "
            + f"{listed(shaky, 3)}: not counted, as intact accuracy is under {ABOVE_CHANCE:.0%}. "
            * bool(shaky)
            + "▼ marks the selected unit." * (unit in ranked)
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
