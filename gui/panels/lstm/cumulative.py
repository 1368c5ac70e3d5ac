"""Accuracy as the most important units are removed together."""

from syntrace.analysis.analyses.agreement.plots import curve_plot
from syntrace.analysis.analyses.agreement.steps import CURVE
from syntrace.analysis.models.language_model import unit_list
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import label, row


class CumulativePanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form = self.settings_form("curve")
        self.tasks = self.task_list()
        self.chart = self.exportable(Chart())
        self.chart.picked.connect(self.select_unit)
        hint = "The curve removes the sweep's top units one after another."
        self.result = StoredResult(self, CURVE, "Run the curve", hint, self.chart)
        self.remark = label(wrap=True)
        self.body.addLayout(row(self.form, self.result.button, None, "Show", self.tasks))
        self.body.addWidget(self.result.notice)
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.remark)

    def draw(self) -> None:
        self.remark.clear()
        if (curve := self.result.get()) is None:
            return
        tasks = [condition.task for condition in curve.conditions]
        task = self.task if self.task in tasks else tasks[0]
        self.tasks.setEnabled(len(set(tasks)) > 1)
        self.chart.show_plot(curve_plot(curve, task, self.result.note))
        scored = sum(n for n, own in zip(curve.counts, tasks, strict=True) if own == task)
        self.remark.setText(
            f"Ranked on half of the sweep's items: {unit_list(curve.units[:12], 12)}. Scored on "
            f"the other half ({scored:,} items of {task})."
        )
