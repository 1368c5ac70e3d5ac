"""The Balance panel: the conditions compared on measures, and the best-matched subset."""

import math
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QTabWidget

from syntrace.analysis.analyses.balance.plots import differences_plot, values_plot
from syntrace.analysis.analyses.balance.results import study_subset
from syntrace.analysis.analyses.balance.subset import Subset, unit_of
from syntrace.analysis.analyses.balance.table import (
    DIFFERENCE_COLUMNS,
    MEAN_COLUMNS,
    ON_P,
    Balance,
    balance_of,
)
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.wording import counted, even_decimals, listed, p_text
from syntrace.analysis.stats.differences import Difference
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.snapshot import Snapshot
from syntrace.gui.exporting import export_table
from syntrace.gui.forms import SettingsForm
from syntrace.gui.jobs import Job
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.stimuli.design_choice import DesignChoice
from syntrace.gui.panels.stimuli.measure_menu import MeasureButton
from syntrace.gui.panels.stimuli.measure_values import MeasureValues
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, label, menu_button, row

_NEED = "To compare conditions on length, frequency or any measure, first add items on the sheet."
_HOW = "Under Measures, choose what the conditions should be matched on."
_PICK = "Pick the best-matched"
_DIFFERENCES = ("Measure", "Conditions", "Difference", "In SDs (95% CI)", "p", "Test")
_TABLE_HEIGHT = 150


class BalancePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.design = DesignChoice(session, lambda: session.study.balance.factors, self._cross)
        self.measures = MeasureButton(
            session, lambda: session.study.balance.measures, self._comparing, own_columns=True
        )
        self.values = MeasureValues(session)
        self.chart, self.items = self.exportable(Chart()), self.exportable(Chart())
        self.items.picked.connect(session.selection.item.set)
        self.scriptable(lambda: Address("balance"), self.chart, self.items)
        self.means = RowTable(("Measure", "Condition", "Items", "Mean", "SD"))
        self.differences = RowTable(_DIFFERENCES)
        self.export = menu_button(
            "Export table", {"Means…": self._export_means, "Differences…": self._export_differences}
        )
        self.verdict, self.unit = label(wrap=True), label()
        self.form = SettingsForm(session.study.subset, in_line=True)
        self.form.edited.connect(lambda settings, title: session.edit(title, subset=settings))
        self.form.follow(session.changed, lambda: session.study.subset)
        self.pick = button(
            _PICK, self._pick, "Unticks the other experimental items. One Undo takes that back."
        )
        self._comparison = Request[Balance](
            self, "Comparing the conditions", self.chart, self.items
        )
        self.balance: Balance | None = None
        self._search: Job | None = None
        self._lay_out()
        self.follow(session.changed, session.jobs.ended, self.values.arrived)

    def _lay_out(self) -> None:
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.chart, "Differences")
        self.tabs.addTab(self.items, "Each item")
        tables = row(self.means, self.differences)
        for at, (table, share) in enumerate(((self.means, 2), (self.differences, 3))):
            table.setMaximumHeight(_TABLE_HEIGHT)
            tables.setStretch(at, share)
        self.body.addLayout(row(self.design, "Measures", self.measures, None, self.export))
        self.body.addWidget(self.values)
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.tabs, 1)
        self.body.addLayout(tables)
        self.body.addLayout(row(self.unit, self.form, self.pick, None))

    def refresh(self) -> None:
        study = self.session.study
        if not study.items.items:
            self.show_empty(_NEED, "Go to the sheet", self.visit("Stimuli"))
            return
        self.show_body()
        self.design.refresh()
        self.measures.show_text(listed(study.balance.measures) or "Choose…")
        balance, found = None, self.values.get(study.balance.measures)
        if found is None:
            self._comparison.hold()
        elif found.faults or not (numbers := found.titled):
            self._comparison.forget()
        else:
            balance = self._comparison.get(
                (study.items, numbers, study.balance, study.fillers, study.propose_sets),
                lambda progress: balance_of(study.design(study.balance.factors), numbers, progress),
            )
        searching = self._search in self.session.jobs.active
        self.pick.setText("Cancel" if searching else _PICK)
        self.pick.setEnabled(searching or balance is not None)
        self.export.setEnabled(balance is not None)
        if balance is None:
            self.verdict.setText("" if study.balance.measures else _HOW)
            for table in (self.means, self.differences):
                table.show_rows(0, lambda _: ())
        elif balance is not self.balance:
            self._show(balance)
        self.unit.setText(f"A subset, in {unit_of(balance.design)}:" if balance else "A subset:")
        self.balance = balance

    def _show(self, balance: Balance) -> None:
        own = self.session.study.balance
        asked = {"factors": list(own.factors), "measures": list(own.measures)}
        self.chart.show_plot(differences_plot(balance).known_as("balance", **asked))
        self.items.show_plot(values_plot(balance).known_as("balance items", **asked))
        self.verdict.setText(" ".join([balance.verdict, *balance.notes, ON_P]))
        write = {measure: even_decimals(values) for measure, values in balance.values.items()}
        means = [
            (m, condition, f"{n:,}", write[m](mean), write[m](sd))
            for (m, condition), (n, mean, sd) in balance.means.items()
        ]
        rows = [
            (m, f"{a} − {b}", *_cells(own, write[m]))
            for (m, a, b), own in balance.differences.items()
        ]
        self.means.show_rows(len(means), means.__getitem__)
        self.differences.show_rows(len(rows), rows.__getitem__)

    def _snapshot(self) -> Snapshot[Study]:
        assert self.session.folder
        return Snapshot(self.session.folder, self.session.study, self.session.threads)

    def _cross(self, factors: tuple[str, ...]) -> None:
        settings = self.session.study.balance.model_copy(update={"factors": factors})
        self.session.edit("Choose conditions", balance=settings)

    def _comparing(self, measures: tuple[str, ...]) -> dict[str, object]:
        return {"balance": self.session.study.balance.model_copy(update={"measures": measures})}

    def _pick(self) -> None:
        if self._search in self.session.jobs.active:
            self._search.progress.cancel()
            return
        self.form.editors["size"].clearFocus()  # a number that is still being typed counts
        before = self._snapshot()

        def apply(subset: Subset) -> None:
            if (study := self.session.study).items is not before.study.items:
                self.notice.fail("The items changed during the search. Pick again.")
                return
            self.session.edit("Pick a subset", **subset.changes(study))
            unticked = counted(len(subset.left_out), "item")
            self.notice.say(f"Unticked {unticked}. {subset.methods} Undo ticks them again.")

        self.notice.say("")
        self._search = self.session.jobs.start(
            "Picking a subset",
            lambda progress: study_subset(replace(before, progress=progress)),
            apply,
            self.notice.fail,
        )
        self.outdate()

    def _export_means(self) -> None:
        if self.balance:
            rows = self.balance.mean_rows()
            export_table(self.session.jobs, self.notice, "means", MEAN_COLUMNS, rows)

    def _export_differences(self) -> None:
        if self.balance:
            rows = self.balance.difference_rows()
            export_table(self.session.jobs, self.notice, "differences", DIFFERENCE_COLUMNS, rows)


def _cells(own: Difference, write: Callable[[float], str]) -> tuple[str, ...]:
    size = "" if math.isnan(own.standardised) else f"{own.standardised:z.2f}"
    interval = "" if math.isnan(own.low) else f" ({own.low:z.2f} to {own.high:z.2f})"
    return write(own.difference), size + interval, p_text(own.p), own.test
