"""Every unit of the LSTM, or every head of a transformer, ablated alone."""

from itertools import compress

from syntrace.analysis.analyses.agreement.plots import in_set, ranked_sweep_plot
from syntrace.analysis.analyses.agreement.steps import SWEEP
from syntrace.analysis.analyses.agreement.tables import SWEEP_COLUMNS, sweep_rows
from syntrace.analysis.analyses.heads.plots import head_map, in_condition
from syntrace.analysis.analyses.heads.steps import HEAD_SWEEP, HeadSweep
from syntrace.analysis.analyses.lstm.conditions import condition_names
from syntrace.analysis.analyses.lstm.state import SweepSettings
from syntrace.analysis.analyses.units.names import UnitName, names_in
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.ablation import ABOVE_CHANCE, Sweep
from syntrace.analysis.models.language_model import unit_list
from syntrace.analysis.models.units.layout import HEAD
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.lstm.stored import ALL_SETS, StoredPanel
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, column, combo, fill, named, row

_ALL_CONDITIONS = "All conditions"
_CLICKS = "Click one to select it, and again to switch it off."


class SweepPanel(StoredPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, SWEEP)
        self.chart.cell_picked.connect(self._pick_cell)
        self.chart.clicked.connect(self._pick_ranked)
        self.export = button("Export ranking…", self._export)
        self.mapped = named(combo(10), "Part shown")
        self.mapped.setToolTip("What the map, the ranking and the export show")
        self.follow(self.mapped.activated)
        self._showing = column(row("Show", self.mapped))
        self.lay_out(self._showing, "Set", self.scope, below=(self.export,))
        self._shown: Sweep | None = None
        self.ranked: list[UnitName] = []

    def choose_lstm_scope(self, task: str) -> None:
        self.edit("Set", sweep=SweepSettings(task=task))

    def draw(self) -> None:
        self.show_scope(self.lstm.sweep.task)
        step, unit = (HEAD_SWEEP, "head") if self.transformer else (SWEEP, "unit")
        hint = (
            f"A sweep switches off each {unit} in turn, to find those that the choice depends on."
        )
        swept = self.stored(step, "Run the sweep", hint, self.seconds("heads"))
        self._shown, self.ranked = None, []
        if isinstance(swept, HeadSweep):
            self._draw_heads(swept)
        elif swept:
            self._draw_units(swept)
        self.export.setEnabled(bool(self.ranked))
        self._showing.setVisible(swept is not None and self.mapped.count() > 2)

    def _draw_heads(self, swept: HeadSweep) -> None:
        fill(self.mapped, [_ALL_CONDITIONS, *condition_names(swept.conditions)], None)
        condition = self.mapped.currentText() if self.mapped.currentIndex() else ""
        note, off = self.result.note, self.studied.ablated
        self.chart.show_plot(head_map(swept, condition, note, self.unit_name, off))
        self._shown = shown = in_condition(swept, condition)
        self.ranked = names_in(swept, shown.ranking)
        self.remark.setText(
            f"One head alone costs at most {100 * max(0, shown.worst_loss.max()):.0f} points of "
            f"accuracy. Cumulative removes the top ones together. {_CLICKS}"
        )

    def _draw_units(self, swept: Sweep) -> None:
        tasks = dict.fromkeys(each.task for each in swept.conditions)
        before = self.mapped.currentText()
        fill(self.mapped, [ALL_SETS, *tasks], before if before in (ALL_SETS, *tasks) else self.task)
        task = self.mapped.currentText() if self.mapped.currentIndex() else ""
        self.chart.show_plot(ranked_sweep_plot(swept, task, self.result.note, self.unit_name))
        self._shown = shown = in_set(swept, task)
        counted = shown.among(shown.counts)
        self.ranked = [*counted.ranking] if counted.conditions else []
        found = self.ranked[: len(shown.number_units)]
        text = f"Number units, whose loss costs over 10 points: {unit_list(found, 10)}. "
        if others := [unit for unit in swept.number_units if unit not in found]:
            text += f"Other sets add {unit_list(others, 6)}. "
        if shaky := listed(compress(condition_names(shown.conditions), ~shown.counts), 3):
            text += f"The ranking omits {shaky}, as intact accuracy is under {ABOVE_CHANCE:.0%}. "
        self.remark.setText(text + _CLICKS)

    def _pick_cell(self, down: int, across: int) -> None:
        if isinstance(swept := self._shown, HeadSweep):
            self.pick(swept.layout.unit(HEAD, down + 1, across + 1).label)
        elif swept:
            self.pick(across + 1)

    def _pick_ranked(self, place: float, _: float) -> None:
        if self.chart.clicked_axes and 0 <= round(place) < len(self.ranked):
            self.pick(self.ranked[round(place)])

    def _export(self) -> None:
        assert self._shown
        export_ranking(self, self._shown, self.ranked, "sweep")


def export_ranking(panel: StoredPanel, swept: Sweep, ranked: list[UnitName], name: str) -> None:
    rank_of = {unit: rank for rank, unit in enumerate(ranked, 1)}
    more = (
        {"model": swept.model, "ablation": swept.ablation} if isinstance(swept, HeadSweep) else {}
    )
    more |= {"note": panel.result.note} if panel.result.note else {}
    rows = [[rank_of[own[0]], *own, *more.values()] for own in sweep_rows(swept)]
    rows.sort(key=lambda own: own[0])
    columns = ["rank", "unit", "task", "condition", *SWEEP_COLUMNS, *more]
    export_table(panel.session.jobs, panel.notice, name, columns, rows)
