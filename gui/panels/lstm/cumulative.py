"""Accuracy as the most important units are removed together."""

from syntrace.analysis.analyses.agreement.plots import curve_plot
from syntrace.analysis.analyses.agreement.steps import CURVE
from syntrace.analysis.analyses.heads.plots import head_curve_plot
from syntrace.analysis.analyses.heads.steps import HEAD_CURVE, HEAD_SWEEP, NEURON_SCREEN, HeadCurve
from syntrace.analysis.analyses.units.names import UnitName, names_in
from syntrace.analysis.models.ablation import Curve
from syntrace.analysis.models.language_model import unit_list
from syntrace.gui.panels.lstm.stored import StoredPanel
from syntrace.gui.session import Session
from syntrace.gui.widgets import button

_HINT = (
    "The curve ranks the units on half of the items, removes the top ones one after another, and "
    "scores the other half. It runs the sweep first, if need be."
)


class CumulativePanel(StoredPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, CURVE)
        self.form, self.head_form = self.settings_form("curve"), self.transformer_form("curve")
        self.tasks = self.task_list(6)
        self.off = button(
            "",
            lambda: self.switch_off("Switch the top units off", self._top),
            "In place of any that are off. Click in the plot to choose how many.",
        )
        self.chart.picked.connect(self.select_unit)
        self.chart.clicked.connect(lambda x, _: self._choose_count(round(x)))
        self.head_form.hide()
        self.lay_out(self.form, self.head_form, self.tasks, below=(self.off,))
        self._count: int | None = None
        self._top: list[UnitName] = []

    def forget_model(self) -> None:
        super().forget_model()
        self._count = None

    def draw(self) -> None:
        own, seconds = self.transformer, None
        self.head_form.setVisible(own is not None)
        for control in (self.form, self.tasks):
            control.setVisible(own is None)
        if own:
            first = HEAD_SWEEP if own.curve.of == "heads" else NEURON_SCREEN
            seconds = self.seconds("curve", *([] if self.is_current(first) else [own.curve.of]))
        curve: Curve | None = self.stored(HEAD_CURVE if own else CURVE, "Run", _HINT, seconds)
        self.off.setVisible(curve is not None)
        if curve is None:
            return
        tasks = [condition.task for condition in curve.conditions]
        task, note = self.task if self.task in tasks else tasks[0], self.result.note
        self.tasks.setEnabled(len(set(tasks)) > 1)
        if isinstance(curve, HeadCurve):
            plot = head_curve_plot(curve, note)
        else:
            plot = curve_plot(curve, task, note)
        count = min(self._count or curve.enough, len(curve.units))
        for axes in plot.all_axes:
            axes.cursor(count)
        self.chart.show_plot(plot)
        self._top, overall = names_in(curve, curve.units[:count]), curve.overall
        self.off.setText(f"Switch off the top {count}")
        self.off.setEnabled(set(self._top) != set(self.studied.ablated))
        self.remark.setText(
            f"Without {unit_list(self._top, 8)}, accuracy goes from {overall[0]:.0%} to "
            f"{overall[count]:.0%} on the {curve.counts.sum():,} held-out items, which had no "
            "part in the ranking."
        )

    def _choose_count(self, count: int) -> None:
        self._count = max(1, count)
        self.outdate()
