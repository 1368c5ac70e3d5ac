"""Switching units off, and what each condition loses by it."""

from operator import attrgetter

from PySide6.QtWidgets import QLineEdit

from syntrace.analysis.analyses.agreement.live import Scores, score_agreement
from syntrace.analysis.analyses.lstm.conditions import condition_names
from syntrace.analysis.analyses.units.names import name_of
from syntrace.analysis.analyses.units.wording import MARGIN
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.ablation import NUMBER_UNIT_LOSS
from syntrace.analysis.models.agreement import ConditionScore
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.report_parts import Rows
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import Notice, button, combo, fill, named, row, tooltip

_INTACT = ("Condition", "Intact, %", "Margin", "n", "95% CI")
_WITH_OFF = ("Condition", "Intact, %", "Off, %", "Margin", "Margin off")
_HARMED = "More than 10 points lost"
_ABLATIONS = {"Mean": "mean", "Zero": "zero"}


class AccuracyPanel(UnitPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.units = QLineEdit()
        self.units.editingFinished.connect(self._type_units)
        self.toggle = button("", self.toggle_unit)
        self.tasks, self.ablation = self.task_list(4), named(combo(4), "Ablation")
        fill(self.ablation, [*_ABLATIONS], None)
        self.ablation.setToolTip(
            tooltip("What stands in for a unit that is off: its mean over the set's items, or zero")
        )
        self.ablation.textActivated.connect(
            lambda text: self.edit_studied("Ablation", ablation=_ABLATIONS[text])
        )
        self.export = button("Export…", self._export, "The table above")
        self.script = self.script_button(self._address)
        self.table = RowTable(_INTACT)
        self.table.horizontalHeader().setToolTip(
            tooltip(
                "Accuracy and the mean margin, intact and with the units off. Point at a row "
                f"for Wilson's 95% intervals. {MARGIN}"
            )
        )
        self.table.chosen.connect(lambda at: session.selection.task.set(self._rows[at][0].task))
        self.warnings = Notice()
        self.body.addLayout(row("Off", self.units, self.toggle))
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.warnings)
        self.body.addLayout(row(self.tasks, self.ablation, None, self.script, self.export))
        for control in (self.tasks, self.ablation):
            control.hide()
        self._scores = Request[Scores](self, "Scoring the items")
        self._rows: list[tuple[ConditionScore, ConditionScore]] = []

    def forget_model(self) -> None:
        super().forget_model()
        self.table.show_rows(0, lambda _: ())
        self.units.setModified(False)
        self.warnings.say("")

    def draw(self) -> None:
        if not self.session.study.agreement.items:
            self.show_empty("Accuracy is shown here once the study has agreement items.")
            return
        own, unit, threads = self.transformer, self.unit, self.session.threads
        source, ablated = self.studied.source, self.studied.ablated
        items = self.items if own else self.session.study.agreement  # all would take too long
        example = "L8H5, L9N120 or L3ffn" if own else "22, 105"
        self.units.setPlaceholderText(f"None. Type units, such as {example}")
        if not self.units.isModified():
            self.units.setText(", ".join(map(str, ablated)))
        self.toggle.setVisible(unit is not None)
        self.toggle.setText(f"Switch {unit} {'on' if self.unit_name in ablated else 'off'}")
        for box in (self.tasks, self.ablation):
            box.setVisible(own is not None)
        if own:
            self.ablation.setCurrentText(own.ablation.capitalize())
        found = self._scores.get(
            (source, items.digest, ablated),
            lambda bar: score_agreement(source.open(bar), items, ablated, bar, threads),
        )
        for widget in (self.table, self.script, self.export):
            widget.setEnabled(found is not None)
        if found:
            self._show_scores(found)

    def _show_scores(self, found: Scores) -> None:
        rows = self._rows = list(zip(found.intact, found.ablated, strict=True))
        if found.off and len(found.intact) > 4:  # the worst first, so that none is out of sight
            rows.sort(key=lambda pair: (-_loss(*pair), pair[0].task != self.task))
        names = condition_names([(intact.task, intact.condition) for intact, _ in rows])
        self.table.set_columns(_WITH_OFF if found.off else _INTACT)
        self.table.show_rows(
            len(rows),
            lambda at: [names[at], *_cells(*rows[at], bool(found.off))],
            lambda at: _HARMED if _loss(*rows[at]) > NUMBER_UNIT_LOSS else "",
            lambda at: _intervals(*rows[at]) if found.off else "",
        )
        self.warnings.say(" ".join(found.scorer.warnings()), "warning")

    def _address(self) -> Address:
        if self.transformer:
            return Address("transformer agreement", set=self.task)
        return Address("agreement")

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
            self.switch_off("Switch units off", map(name_of, units))

    def _export(self) -> None:
        figures = ("accuracy", "ci_low", "ci_high", "margin")
        columns = ["task", "condition", "n", "ablated_units"]
        columns += [f"{run}_{figure}" for run in ("intact", "ablated") for figure in figures]
        units, own = " ".join(map(str, self.studied.ablated)), self.transformer
        more = {"model": own.title, "ablation": own.ablation} if own else {}
        figures_of = attrgetter("accuracy", "low", "high", "margin")
        rows: Rows = [
            [
                one.task,
                one.condition,
                one.n,
                units,
                *figures_of(one),
                *figures_of(other),
                *more.values(),
            ]
            for one, other in self._rows
        ]
        export_table(self.session.jobs, self.notice, "agreement", [*columns, *more], rows)


def _loss(intact: ConditionScore, ablated: ConditionScore) -> float:
    return round(intact.accuracy - ablated.accuracy, 12)


def _cells(intact: ConditionScore, ablated: ConditionScore, any_off: bool) -> list[str]:
    shown = (intact, ablated) if any_off else (intact,)
    return [
        *(f"{100 * score.accuracy:.1f}" for score in shown),
        *(f"{score.margin:.2f}" for score in shown),
        *([] if any_off else [f"{intact.n:,}", _interval(intact)]),
    ]


def _interval(score: ConditionScore) -> str:
    return f"{100 * score.low:.1f}–{100 * score.high:.1f}"


def _intervals(intact: ConditionScore, ablated: ConditionScore) -> str:
    return f"n = {intact.n:,}; 95% CI {_interval(intact)} intact and {_interval(ablated)} off"
