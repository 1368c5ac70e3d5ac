"""The selected and pinned units' gates and states over a set of sentences, by condition."""

from itertools import product

from PySide6.QtWidgets import QCheckBox, QSpinBox

from syntrace.analysis.analyses.lstm.state import MOST_PINNED
from syntrace.analysis.analyses.lstm.views import KEY, SIGNAL_NAMES, alignment_note
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.lstm.activity import Signal
from syntrace.analysis.models.lstm.traces import Traces
from syntrace.analysis.stimuli.agreement_items import condition_label
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.conditions import look
from syntrace.gui.panels.lstm.signals import chosen_signal
from syntrace.gui.session import Session
from syntrace.gui.views.axes import Axes
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import INK
from syntrace.gui.widgets import combo, fill, label, row

_ALL = "All signals"
_HINT = "Click a unit in any panel, or type its number."
_FADED = "80"  # opacity, appended to a colour


class TracesPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.number = QSpinBox()
        self.number.setKeyboardTracking(False)
        self.number.setSpecialValueText("none")
        self.number.valueChanged.connect(lambda unit: session.selection.unit.set(unit or None))
        self.pin, self.off = QCheckBox("Pin"), QCheckBox("Switch off")
        self.pin.setToolTip("Keep this unit's traces in view, to compare others with")
        self.off.setToolTip("Ablate this unit: zero all its weights")
        self.pin.clicked.connect(self._pin)
        self.off.clicked.connect(lambda off: self.switch_off(self.number.value(), off))
        self.tasks, self.signal = self.task_list(), combo(9)
        self.signal.setAccessibleName("Signal")
        fill(self.signal, [_ALL, *SIGNAL_NAMES.values()], None)
        self.incongruent = QCheckBox("Incongruent")
        self.incongruent.setToolTip("Only conditions whose second noun differs from the subject")
        self.chart = self.exportable(Chart())
        self.scriptable(
            lambda: Address("traces", set=self.task, units=self.chosen_units), self.chart
        )
        self.remark = label(wrap=True)
        self._traces = Request[tuple[Traces, Traces | None]](self, "Recording traces", self.chart)
        self.body.addLayout(row("Unit", self.number, self.pin, self.off, None))
        self.body.addLayout(row(self.tasks, self.signal, self.incongruent))
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.remark)
        self.follow(self.signal.activated, self.incongruent.toggled)

    def suggested_measure(self) -> LstmMeasure:
        shown = (s for s, name in SIGNAL_NAMES.items() if name == self.signal.currentText())
        return super().suggested_measure().model_copy(update={"signal": next(shown, "cell")})

    def draw(self) -> None:
        assert self.network
        if self.lacks_items("Traces are averaged over"):
            return
        unit, ablated, source = self.unit, self.lstm.ablated, self.lstm.source
        self.show_tasks(self.tasks)
        self.number.blockSignals(True)
        self.number.setMaximum(self.network.units)
        self.number.setValue(unit or 0)
        self.number.blockSignals(False)
        for box, units in ((self.pin, self.lstm.pinned), (self.off, ablated)):
            box.setEnabled(unit is not None)
            box.setChecked(unit in units)
        items = self.items.aligned
        self.incongruent.setEnabled(bool(items.incongruent.items))
        if unit is None:
            self._traces.forget()
            self.remark.clear()
            self.notice.say(_HINT)
            return
        if self.notice.text() == _HINT:
            self.notice.say("")

        def work(progress: Progress) -> tuple[Traces, Traces | None]:
            intact = source.traces(items, (), progress.part(0, 0.5))
            return intact, source.traces(items, ablated, progress.part(0.5, 1)) if ablated else None

        if found := self._traces.get((source, items.digest, ablated), work):
            self._draw_traces(*found)
            layer, within = self.network.unit_place(unit)
            self.remark.setText(
                f"{alignment_note(self.items)}Unit {unit} is layer {layer}, unit {within}. "
                f"The words shown are one item's. {KEY}"
            )

    def _draw_traces(self, intact: Traces, ablated: Traces | None) -> None:
        items, units = self.items.aligned, self.chosen_units
        if self.incongruent.isChecked() and items.incongruent.items:
            items = items.incongruent
        conditions = list(dict.fromkeys(item.condition for item in items.items))
        stacked = self.signal.currentText() == _ALL
        signals = list(SIGNAL_NAMES) if stacked else [chosen_signal(self.signal)]
        note = f"switched off: {listed(map(str, self.lstm.ablated), 3)}" if ablated else ""
        self.chart.begin(f"{self.task}, mean ± SD of {len(items.items):,} items", note)
        for (first, signal), (second, unit) in product(enumerate(signals), enumerate(units)):
            # Units go side by side under all their signals, and one above another for just one.
            line, column = (first, second) if stacked else (second, 0)
            axes = self.chart.axes(
                "Word",
                SIGNAL_NAMES[signal],
                words=items.sentences[0],
                heading=f"Unit {unit}",
                at=(line, column),
            )
            last = line == len(signals if stacked else units) - 1
            axes.in_stack(heading=not (stacked and line), bottom=last, left_name=not column)
            self._draw_unit(axes, signal, unit, conditions, intact, ablated)
        self.chart.share_rows()

    def _draw_unit(
        self,
        axes: Axes,
        signal: Signal,
        unit: int,
        conditions: list[str],
        intact: Traces,
        ablated: Traces | None,
    ) -> None:
        if ablated and unit in self.lstm.ablated:
            flat = ablated.of(conditions[0], signal, unit)[0]  # the same in every condition
            axes.line("Switched off", range(len(flat)), flat, INK, width=1.2, symbol="x")
            ablated = None
        # Faint lines always mean the intact run, unless no unit in view has an ablated one.
        alone = set(self.chosen_units) <= set(self.lstm.ablated)
        for index, condition in enumerate(conditions):
            (colour, dash), name = look(condition, index), condition_label(condition)
            mean, spread = intact.of(condition, signal, unit)
            words = range(len(mean))
            if self.lstm.ablated:
                name += " intact"
                if not alone:
                    axes.line(name, words, mean, colour + _FADED, dash=dash, width=1.4)
                    if not ablated:
                        continue
                    name = f"{condition_label(condition)} ablated"
                    mean, spread = ablated.of(condition, signal, unit)
            axes.line(name, words, mean, colour, dash=dash, band=(mean - spread, mean + spread))
        if signal != "cell":
            edges = [edge for m in axes.marks if m.interval is not None for edge in m.interval.flat]
            floor = -1 if signal in ("candidate", "hidden") else 0
            axes.limits(y=(min([floor, *edges]), max([1, *edges])))

    def _pin(self, pinned: bool) -> None:
        unit, others = self.unit, [u for u in self.lstm.pinned if u != self.unit]
        if pinned and len(others) >= MOST_PINNED:
            self.notice.flash(f"At most {MOST_PINNED} units can be pinned. Unpin one first.")
            self.outdate()
        elif unit:
            self.select_unit(unit)
            self.edit("Pin unit" if pinned else "Unpin unit", pinned=others + [unit] * pinned)
