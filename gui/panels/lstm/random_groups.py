"""The units switched off, against random groups of as many."""

import numpy as np

from syntrace.analysis.steps.lstm import RANDOM_GROUPS
from syntrace.analysis.wording import listed
from syntrace.gui.forms import SettingsForm
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.conditions import condition_names
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import GREY, ORANGE
from syntrace.gui.widgets import label, row

_MOST_WRITTEN = 8


class RandomGroupsPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = self.scope_list(self._choose_scope)
        self.form = SettingsForm(self.lstm.random_groups, in_line=True)
        self.form.edited.connect(lambda settings, title: self.edit(title, random_groups=settings))
        self.form.follow(session.changed, lambda: self.lstm.random_groups)
        self.chart = self.exportable(Chart())
        hint = "Switch off a group of units, then test it against random groups of its size."
        self.result = StoredResult(self, RANDOM_GROUPS, "Run the test", hint, self.chart)
        self.remark = label(wrap=True)
        self.body.addLayout(row("Set", self.scope, self.form, self.result.button, None))
        self.body.addWidget(self.result.notice)
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.remark)

    def draw(self) -> None:
        self.show_scope(self.scope, self.lstm.random_groups.task)
        self.remark.clear()
        if (test := self.result.get()) is None:
            return
        names, places = condition_names(test.conditions), np.arange(len(test.conditions))
        group = f"Without {listed(map(str, test.units), 5)}"
        self.chart.begin(f"{group}, and without random groups", self.result.note)
        axes = self.chart.axes("Condition", "Accuracy (%)", words=names)
        low, middle, high = 100 * np.quantile(test.random_accuracy, [0.025, 0.5, 0.975], axis=0)
        random = f"{len(test.random_units):,} random groups: median, middle 95%"
        axes.points(random, places - 0.12, middle, GREY, errors=(low, high), symbol="s")
        labels, accuracy = [f"p = {p:.3g}" for p in test.p], 100 * test.accuracy
        axes.points(group, places + 0.12, accuracy, ORANGE, size=9, labels=labels)
        for place in places if len(places) <= _MOST_WRITTEN else ():
            axes.text(labels[place], place + 0.12, accuracy[place], (0.5, -0.1))
        axes.limits(y=(-8, 100))
        least = int(test.p.argmin())
        self.remark.setText(
            "p is the share of groups that do as much harm, uncorrected across conditions. "
            f"The least is {test.p[least]:.3g}, in {names[least]}."
        )

    def _choose_scope(self, task: str) -> None:
        self.edit("Set", random_groups=self.lstm.random_groups.model_copy(update={"task": task}))
