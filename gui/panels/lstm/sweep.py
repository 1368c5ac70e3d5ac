"""Every unit ablated alone, against every condition."""

from itertools import compress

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
from syntrace.gui.widgets import button, combo, fill, label, named, row


class SweepPanel(LstmPanel):
    has_banner = False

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
        self.mapped = named(combo(11), "What is mapped")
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
        maps = {"Map all": ""} | {f"Map {task}": task for task, _ in swept.conditions}
        fill(self.mapped, list(maps), self.mapped.currentText() or f"Map {self.task}")
        unit = self.unit_number
        self.heat.show_plot(sweep_plot(swept, maps[self.mapped.currentText()], note, unit))
        ranked = self._ranked = swept.ranking
        loss, worst, found = swept.worst_loss, swept.worst_condition, swept.number_units

        def cells(place: int) -> list[str]:
            at = ranked[place] - 1
            return [str(at + 1), f"{100 * loss[at]:.1f}", names[worst[at]] if loss[at] > 0 else ""]

        self.ranking.show_rows(
            len(ranked), cells, lambda at: "A number unit" if ranked[at] in found else ""
        )
        self.ranking.follow_row(ranked.index(unit) if unit in ranked else None)
        summary = (
            "Number units, whose loss costs more than 10 points in some condition: "
            f"{unit_list(found, 10)}. "
        )
        if shaky := listed(compress(names, swept.intact_accuracy < ABOVE_CHANCE), 3):
            summary += f"{shaky}: not counted, as intact accuracy is under {ABOVE_CHANCE:.0%}. "
        if unit in ranked:
            summary += "▼ marks the selected unit."
        self.summary.setText(summary)

    def _export(self) -> None:
        assert self._swept
        rank_of = {unit: rank for rank, unit in enumerate(self._ranked, 1)}
        note = {"note": self.result.note} if self.result.note else {}
        rows = [[rank_of[own[0]], *own, *note.values()] for own in sweep_rows(self._swept)]
        rows.sort(key=lambda own: own[0])
        columns = ["rank", "unit", "task", "condition", *SWEEP_COLUMNS, *note]
        export_table(self.session.jobs, self.notice, "sweep", columns, rows)
