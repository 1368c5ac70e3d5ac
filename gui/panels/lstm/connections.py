"""The selected unit's weights: out to the verbs, and into its gates."""

import numpy as np

from syntrace.analysis.analyses.lstm.views import SIGNAL_NAMES
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.lstm.activity import GATES
from syntrace.analysis.models.lstm.connections import (
    OUTLIER_Z,
    GateWeights,
    VerbWeights,
    gate_weights,
    peak_activity,
    verb_weights,
)
from syntrace.analysis.stimuli.agreement_items import PLURAL, SINGULAR
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.conditions import NUMBER_COLOURS
from syntrace.gui.panels.lstm.unit_marks import draw_units
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import label, row

_NAMED = 3


class ConnectionsPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tasks = self.task_list()
        self.separation, self.verbs, self.gates = (self.exportable(Chart()) for _ in range(3))
        figures = self.separation, self.verbs, self.gates
        self.scriptable(lambda: Address("connections", set=self.task, unit=self.unit), *figures)
        for chart in (self.separation, self.gates):
            chart.picked.connect(self.select_unit)
        self.remark = label(wrap=True)
        self.body.addLayout(row("Verbs and peak activity from", self.tasks, None))
        self.body.addLayout(row(self.separation, self.verbs), 2)
        self.body.addWidget(self.gates, 3)
        self.body.addWidget(self.remark)
        self._verbs = Request[VerbWeights](self, "Reading weights", self.separation, self.verbs)
        self._peaks = Request[np.ndarray](self, "Finding peak activity", self.gates)

    def draw(self) -> None:
        assert self.network
        if self.lacks_items("The verbs and each unit's peak activity come from"):
            return
        self.show_tasks(self.tasks)
        source, items = self.lstm.source, self.items
        key = (source, items.digest)
        verbs = self._verbs.get(key, lambda p: verb_weights(source.network(p), *items.verbs))
        peaks = self._peaks.get(key, lambda p: peak_activity(source.activity(items, "hidden", p)))
        unit = self.unit or (verbs.ranking[0] if verbs else 1)
        if verbs:
            self._draw_verbs(verbs, unit)
        if peaks is not None:
            self._draw_gates(gate_weights(self.network, unit, peaks))
        unknown = verbs.unknown_verbs if verbs else ()
        self.remark.setText(
            f"Verbs left out as unknown: {listed(unknown)}. " * bool(unknown)
            + "Weights into gates are scaled by the sender's peak activity. Click to select."
        )

    def _draw_verbs(self, verbs: VerbWeights, unit: int) -> None:
        self.separation.begin("Plural minus singular verbs")
        axes = self.separation.axes("Unit (last layer)", "Separation (SD)", counted=True)
        draw_units(axes, verbs.units, verbs.separation, verbs.ranking[:_NAMED], "", unit)
        self.verbs.begin(f"From unit {unit} to the verbs")
        axes = self.verbs.axes("Verb", "Output weight", words=(SINGULAR, PLURAL))
        if unit not in verbs.units:
            axes.text("Only the last layer\nreaches the verbs.", 0.5, 0, (0.5, 0.5))
            axes.limits(y=(-1, 1))
            return
        forms = verbs.singular_verbs, verbs.plural_verbs
        for place, (weights, colour) in enumerate(
            zip(verbs.of(unit), NUMBER_COLOURS.values(), strict=True)
        ):
            across = place + np.linspace(-0.2, 0.2, len(weights))
            axes.points("", across, weights, colour, labels=forms[place])
        axes.rule(y=0)

    def _draw_gates(self, weights: GateWeights) -> None:
        self.gates.begin(f"Into the gates of unit {weights.unit}")
        for index, gate in enumerate(GATES):
            axes = self.gates.axes(
                "Sending unit", "z", counted=True, heading=SIGNAL_NAMES[gate], at=divmod(index, 2)
            )
            axes.in_stack(bottom=index > 1, left_name=index % 2 == 0)
            outliers = weights.outliers[index]
            draw_units(axes, weights.senders, weights.z[index], outliers, f"|z| > {OUTLIER_Z:g}")
        self.gates.share_rows()
