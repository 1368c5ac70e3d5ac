"""The selected unit's weights: out to the verbs, and into its gates."""

from collections.abc import Callable
from functools import partial

from syntrace.analysis.analyses.connections.live import set_gate_weights, set_verb_weights
from syntrace.analysis.analyses.connections.plots import gates_plot, separation_plot, verbs_plot
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.lstm.connections import GateWeights, VerbWeights
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import label, row


class ConnectionsPanel(UnitPanel):
    only_for = "LSTM"
    always_intact = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tasks = self.task_list()
        figures = [self.exportable(Chart()) for _ in range(3)]
        self.separation, self.verbs, self.gates = figures
        self.scriptable(
            lambda: Address("connections", set=self.task, unit=self.unit_number), *figures
        )
        for chart in (self.separation, self.gates):
            chart.picked.connect(self.select_unit)
        self.remark = label(wrap=True)
        self.body.addLayout(row("Verbs and peak activity from", self.tasks, None))
        self.body.addLayout(row(self.separation, self.verbs), 2)
        self.body.addWidget(self.gates, 3)
        self.body.addLayout(row(self.remark, self.brain_test_button()))
        self._verbs = Request[VerbWeights](self, "Reading weights", self.separation, self.verbs)
        self._gates = Request[Callable[[int], GateWeights]](
            self, "Finding peak activity", self.gates
        )

    def draw(self) -> None:
        if self.lacks_items("The verbs and each unit's peak activity come from"):
            return
        source, items = self.lstm.source, self.items
        key = (source, items.digest)
        verbs = self._verbs.get(key, partial(set_verb_weights, source, items))
        into = self._gates.get(key, partial(set_gate_weights, source, items))
        unit = self.unit_number or (verbs.ranking[0] if verbs else 1)
        remark = "Weights into gates are scaled by the sender's peak activity. Click to select."

        def show(chart: Chart, plot: Plot, part: str) -> None:
            chart.show_plot(plot.known_as("connections", task=self.task, unit=int(unit), part=part))

        if verbs:
            show(self.separation, separation_plot(verbs, unit), "separation")
            show(self.verbs, verbs_plot(verbs, [unit]), "verbs")
            if verbs.unknown_verbs:
                remark = f"Verbs left out as unknown: {listed(verbs.unknown_verbs)}. {remark}"
        if into:
            title = f"Into the gates of unit {unit}"
            show(self.gates, gates_plot(title, [into(unit)], across=2, most_named=8), "gates")
        self.remark.setText(remark)
