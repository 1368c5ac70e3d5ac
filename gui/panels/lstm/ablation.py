"""Switching units off, and what agreement loses by it."""

from operator import attrgetter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSplitter, QTabWidget

from syntrace.analysis.analyses.agreement.live import Scores, score_agreement
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.ablation import NUMBER_UNIT_LOSS
from syntrace.analysis.models.agreement import ConditionScore
from syntrace.analysis.models.language_model import unit_numbers
from syntrace.analysis.stimuli.agreement_items import condition_label
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.report_parts import Rows
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.cumulative import CumulativePanel
from syntrace.gui.panels.lstm.random_groups import RandomGroupsPanel
from syntrace.gui.panels.lstm.sweep import SweepPanel
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, row

_COLUMNS = (
    *("Set", "Condition", "n", "Intact, % (95% CI)", "Ablated, % (95% CI)"),
    *("Change", "Margin", "Its change"),
)
_HARMED = "More than 10 points lost"


class AblationPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.units = QLineEdit(placeholderText="None. Type units, such as 22, 105")
        self.units.editingFinished.connect(self._type_units)
        self.toggle = button("", self.toggle_unit)
        self.export = button("Export…", self._export, "The table below")
        self.script = self.script_button(lambda: Address("agreement"))
        self.table = RowTable(_COLUMNS)
        self.table.horizontalHeader().setToolTip(
            "The margin is the mean of log p(correct verb) − log p(wrong verb), in nats"
        )
        self.table.chosen.connect(lambda at: session.selection.task.set(self._rows[at][0].task))
        self.warnings = Notice()
        self.sweep, self.cumulative = SweepPanel(session), CumulativePanel(session)
        self.random_groups = RandomGroupsPanel(session)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.sweep, "Sweep")
        self.tabs.addTab(self.cumulative, "Cumulative")
        self.tabs.addTab(self.random_groups, "Random groups")
        split = QSplitter(Qt.Orientation.Vertical)
        split.addWidget(self.table)
        split.addWidget(self.tabs)
        split.setSizes([170, 450])
        controls = (self.units, self.toggle, self.script, self.export)
        self.body.addLayout(row("Switched off", *controls))
        self.body.addWidget(self.warnings)
        self.body.addWidget(split, 1)
        self.body.addLayout(row(None, self.brain_test_button()))
        self._scores = Request[Scores](self, "Scoring agreement")
        self._rows: list[tuple[ConditionScore, ConditionScore]] = []

    def suggested_measure(self) -> LstmMeasure:
        layer = super().suggested_measure().layer
        return LstmMeasure(kind="layer", layer=layer, ablated=self.lstm.ablated)

    def draw(self) -> None:
        if self.lacks_items("Ablation is scored on"):
            return
        source, ablated, items = self.lstm.source, self.lstm.ablated, self.session.study.agreement
        if not self.units.isModified():
            self.units.setText(", ".join(map(str, ablated)))
        unit = self.unit
        self.toggle.setVisible(unit is not None)
        self.toggle.setText(f"Switch unit {unit} {'on' if self.unit_number in ablated else 'off'}")
        found = self._scores.get(
            (source, items.digest, ablated),
            lambda progress: score_agreement(source.open(progress), items, ablated, progress),
        )
        for widget in (self.table, self.script, self.export):
            widget.setEnabled(found is not None)
        if found:
            rows = self._rows = list(zip(found.intact, found.ablated, strict=True))
            if ablated:  # those that suffer most come first, so that no effect is out of sight
                rows.sort(key=lambda pair: (-_loss(*pair), pair[0].task != self.task))
            self.table.show_rows(
                len(rows),
                lambda at: _cells(*rows[at], bool(ablated)),
                lambda at: _HARMED if _loss(*rows[at]) > NUMBER_UNIT_LOSS else "",
            )
            self.warnings.say(" ".join(found.scorer.warnings()), "warning")

    def _type_units(self) -> None:
        if self.model and self.units.isModified():
            try:
                text = self.units.text().strip()
                units = self.model.read_units(text, "The list") if text else []
            except InputError as error:
                self.notice.fail(str(error))
                return
            self.notice.say("")
            self.units.setModified(False)
            self.edit("Switch units off", ablated=sorted(set(unit_numbers(units))))

    def _export(self) -> None:
        figures = ("accuracy", "ci_low", "ci_high", "margin")
        columns = ["task", "condition", "n", "ablated_units"]
        columns += [f"{run}_{figure}" for run in ("intact", "ablated") for figure in figures]
        units = " ".join(map(str, self.lstm.ablated))
        figures_of = attrgetter("accuracy", "low", "high", "margin")
        rows: Rows = [
            [one.task, one.condition, one.n, units, *figures_of(one), *figures_of(other)]
            for one, other in self._rows
        ]
        export_table(self.session.jobs, self.notice, "agreement", columns, rows)


def _loss(intact: ConditionScore, ablated: ConditionScore) -> float:
    return round(intact.accuracy - ablated.accuracy, 12)


def _cells(intact: ConditionScore, ablated: ConditionScore, any_off: bool) -> list[str]:
    def accuracy(score: ConditionScore) -> str:
        return f"{100 * score.accuracy:.1f} ({100 * score.low:.1f}–{100 * score.high:.1f})"

    return [
        intact.task,
        condition_label(intact.condition),
        f"{intact.n:,}",
        accuracy(intact),
        accuracy(ablated) if any_off else "",
        f"{100 * (ablated.accuracy - intact.accuracy):+.1f}" if any_off else "",
        f"{intact.margin:.2f}",
        f"{ablated.margin - intact.margin:+.2f}" if any_off else "",
    ]
