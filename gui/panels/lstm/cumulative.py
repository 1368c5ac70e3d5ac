"""Accuracy as the most important units are removed together."""

from syntrace.analysis.analyses.lstm.steps import CURVE
from syntrace.analysis.stimuli.agreement_items import condition_label
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.conditions import look
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import label, row


class CumulativePanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form = self.settings_form("curve")
        self.tasks = self.task_list()
        self.chart = self.exportable(Chart())
        self.chart.picked.connect(lambda unit: session.selection.unit.set(unit or None))
        hint = "The curve removes the sweep's top units one after another."
        self.result = StoredResult(self, CURVE, "Run the curve", hint, self.chart)
        self.remark = label(wrap=True)
        self.body.addLayout(row(self.form, self.result.button, None, "Show", self.tasks))
        self.body.addWidget(self.result.notice)
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.remark)

    def draw(self) -> None:
        self.show_tasks(self.tasks)
        self.remark.clear()
        if (curve := self.result.get()) is None:
            return
        tasks = [condition.task for condition in curve.conditions]
        task, units = self.task if self.task in tasks else tasks[0], curve.units.tolist()
        self.tasks.setEnabled(len(set(tasks)) > 1)
        self.chart.begin(f"{task} without the top units", self.result.note)
        axes = self.chart.axes("Units removed", "Accuracy (%)", counted=True)
        labels = ["intact", *(f"adds unit {unit}" for unit in units)]
        columns = [at for at, name in enumerate(tasks) if name == task]
        for at in columns:
            name = curve.conditions[at].name
            colour, dash = look(name, at)
            accuracy = 100 * curve.accuracy[:, at]
            axes.line(
                condition_label(name),
                range(len(accuracy)),
                accuracy,
                colour,
                dash=dash,
                symbol="o" if len(units) <= 30 else None,
                labels=labels,
                keys=[0, *units],
            )
        axes.rule("Chance", y=50)
        axes.limits(y=(0, 100))
        self.remark.setText(
            f"Ranked on half of the sweep's items: {', '.join(map(str, units[:12]))}. Scored on "
            f"the other half ({curve.counts[columns].sum():,} items of {task})."
        )
