"""The selected and pinned units' gates and states over a set of sentences, by condition."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QSpinBox

from syntrace.analysis.analyses.activity.live import SetTraces, set_traces
from syntrace.analysis.analyses.activity.plots import Column, traces_plot
from syntrace.analysis.analyses.lstm.conditions import KEY, alignment_note
from syntrace.analysis.analyses.lstm.state import MOST_PINNED
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.models.language_model import unit_numbers
from syntrace.analysis.models.lstm.activity import SIGNAL_NAMES, Signal
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import combo, fill, label, named, row

_HINT = "Click a unit in any panel, or type its number."


class TracesPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.number = QSpinBox()
        self.number.setKeyboardTracking(False)
        self.number.setSpecialValueText("none")
        self.number.valueChanged.connect(self.select_unit)
        self.pin, self.off = QCheckBox("Pin"), QCheckBox("Switch off")
        self.pin.setToolTip("Keep this unit's traces in view, to compare others with")
        self.off.setToolTip("Ablate this unit: zero all its weights")
        self.pin.clicked.connect(self._pin)
        self.off.clicked.connect(lambda: self.toggle_unit())
        self.tasks, self.signal = self.task_list(), named(combo(9), "Signal")
        fill(self.signal, ["All signals", *SIGNAL_NAMES.values()], None)
        self.incongruent = QCheckBox("Incongruent")
        self.incongruent.setToolTip("Only conditions whose second noun differs from the subject")
        self.chart = self.exportable(Chart())
        self.scriptable(
            lambda: Address("traces", set=self.task, units=tuple(unit_numbers(self.chosen_units))),
            self.chart,
        )
        self.remark = label(wrap=True)
        self._traces = Request[SetTraces](self, "Recording traces", self.chart)
        self.body.addLayout(row("Unit", self.number, self.pin, self.off, None))
        self.body.addLayout(row(self.tasks, self.signal, self.incongruent))
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.remark)
        self.follow(self.signal.activated, self.incongruent.toggled)

    @property
    def _signals(self) -> list[Signal]:
        chosen = [s for s, name in SIGNAL_NAMES.items() if name == self.signal.currentText()]
        return chosen or list(SIGNAL_NAMES)

    def suggested_measure(self) -> LstmMeasure:
        signal = "cell" if "cell" in self._signals else self._signals[0]
        return super().suggested_measure().model_copy(update={"signal": signal})

    def draw(self) -> None:
        assert self.model
        if self.lacks_items("Traces are averaged over"):
            return
        unit, lstm = self.unit, self.lstm
        self.number.blockSignals(True)
        self.number.setMaximum(len(self.model.units))
        self.number.setValue(self.unit_number or 0)
        self.number.blockSignals(False)
        for box, units in ((self.pin, lstm.pinned), (self.off, lstm.ablated)):
            box.setEnabled(unit is not None)
            box.setChecked(self.unit_number in units)
        items = self.items.aligned
        self.incongruent.setEnabled(bool(items.incongruent.items))
        if unit is None:
            self._traces.forget()
            self.remark.clear()
            self.notice.say(_HINT)
            return
        if self.notice.text() == _HINT:
            self.notice.say("")
        key = (lstm.source, items.digest, lstm.ablated)
        if found := self._traces.get(key, partial(set_traces, lstm, items)):
            if self.incongruent.isChecked() and items.incongruent.items:
                items = items.incongruent
            columns = [Column(own, "both" if found.off else "intact") for own in self.chosen_units]
            title = f"{self.task}, mean ± SD of {len(items.items):,} items"
            plot = traces_plot(title, found, columns, self._signals, items).known_as(
                "traces",
                task=self.task,
                units=unit_numbers(self.chosen_units),
                signals=self._signals,
                incongruent=self.incongruent.isChecked(),
            )
            self.chart.show_plot(plot)
            self.remark.setText(
                f"{alignment_note(self.items)}Unit {unit} is layer {unit.layer}, unit "
                f"{unit.index}. The words shown are one item's. {KEY}"
            )

    def _pin(self, pinned: bool) -> None:
        unit, others = self.unit_number, [u for u in self.lstm.pinned if u != self.unit_number]
        if pinned and len(others) >= MOST_PINNED:
            self.notice.flash(f"At most {MOST_PINNED} units can be pinned. Unpin one first.")
            self.outdate()
        elif unit:
            self.select_unit(unit)
            title = "Pin unit" if pinned else "Unpin unit"
            self.edit(title, pinned=[*others, unit] if pinned else others)
