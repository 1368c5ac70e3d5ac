"""The units switched off, against random groups of as many."""

import numpy as np

from syntrace.analysis.analyses.lstm.steps import RANDOM_GROUPS
from syntrace.analysis.core.wording import listed
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.conditions import condition_names
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import GREY, ORANGE
from syntrace.gui.views.figure import Rows
from syntrace.gui.widgets import button, label, row

_MOST_WRITTEN = 8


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
        names, places = condition_names(test.conditions), np.arange(len(test.conditions))
        group = f"Without {listed(map(str, test.units), 5)}"
        self.chart.begin(f"{group}, and without random groups", self.result.note)
        axes = self.chart.axes("Condition", "Accuracy (%)", words=names)
        low, middle, high = 100 * np.quantile(test.random_accuracy, [0.025, 0.5, 0.975], axis=0)
        random = f"{len(test.random_units):,} random groups: median, middle 95%"
        axes.points(random, places - 0.12, middle, GREY, errors=(low, high), symbol="s")
        corrected = test.corrected_p
        labels, accuracy = [f"p = {p:.3g}" for p in corrected], 100 * test.accuracy
        axes.points(group, places + 0.12, accuracy, ORANGE, size=9, labels=labels)
        stars = ["*" * int(p < 0.05) for p in corrected]
        for place, text in enumerate(labels if len(places) <= _MOST_WRITTEN else stars):
            axes.text(text, place + 0.12, accuracy[place], (0.5, -0.1))
        axes.limits(y=(-5, 100))
        least = [name for name, p in zip(names, corrected, strict=True) if p == corrected.min()]
        self.remark.setText(
            "p is the share of groups that do as much harm, corrected across conditions. "
            f"The least is {corrected.min():.3g}, in {listed(least)}."
            + " A star marks p < 0.05."
            * (len(places) > _MOST_WRITTEN)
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
