"""The units switched off, against random groups of as many."""

import numpy as np

from syntrace.analysis.analyses.agreement.plots import MOST_P_VALUES, random_groups_plot
from syntrace.analysis.analyses.agreement.steps import RANDOM_GROUPS
from syntrace.analysis.analyses.lstm.conditions import condition_names
from syntrace.analysis.core.wording import listed
from syntrace.analysis.study.report_parts import Rows
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, label, row


class RandomGroupsPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = self.scope_list(self._choose_scope)
        self.form = self.settings_form("random_groups")
        self.chart = self.exportable(Chart())
        hint = "Switch off a group of units, then test it against random groups of its size."
        self.result = StoredResult(self, RANDOM_GROUPS, "Run the test", hint, self.chart)
        self.export = button("Export tests…", self._export)
        self.remark = label(wrap=True)
        self.body.addLayout(
            row("Set", self.scope, self.form, self.result.button, None, self.export)
        )
        self.body.addWidget(self.result.notice)
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.remark)

    def draw(self) -> None:
        self.show_scope(self.scope, self.lstm.random_groups.task)
        self.remark.clear()
        test = self.result.get(bool(self.lstm.ablated))
        self.export.setEnabled(test is not None)
        if test is None:
            return
        self.chart.show_plot(random_groups_plot(test, self.result.note))
        names, corrected = condition_names(test.conditions), test.corrected_p
        least = [name for name, p in zip(names, corrected, strict=True) if p == corrected.min()]
        star = " A star marks p < 0.05." if len(names) > MOST_P_VALUES else ""
        self.remark.setText(
            "p is the share of groups that do as much harm, corrected across conditions. "
            f"The least is {corrected.min():.3g}, in {listed(least)}.{star}"
        )

    def _export(self) -> None:
        if test := self.result.get(bool(self.lstm.ablated)):
            group, groups = " ".join(map(str, test.units)), len(test.random_units)
            figures = np.column_stack(
                [test.intact_accuracy, test.accuracy, test.p, test.corrected_p]
            ).tolist()
            rows: Rows = [
                [*condition, group, groups, *numbers, self.result.note]
                for condition, numbers in zip(test.conditions, figures, strict=True)
            ]
            columns = ["task", "condition", "units", "random_groups"]
            columns += ["intact_accuracy", "accuracy", "p", "corrected_p", "note"]
            export_table(self.session.jobs, self.notice, "random groups", columns, rows)

    def _choose_scope(self, task: str) -> None:
        self.edit("Set", random_groups=self.lstm.random_groups.model_copy(update={"task": task}))
