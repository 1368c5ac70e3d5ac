"""The selected and pinned units word by word, over one sentence or by condition over a set."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox

from syntrace.analysis.analyses.activity.live import Reading, SetTraces, sentence_runs, set_traces
from syntrace.analysis.analyses.activity.plots import Column, sentence_plot, traces_plot
from syntrace.analysis.analyses.lstm.conditions import alignment_note, key_for
from syntrace.analysis.analyses.lstm.state import MOST_PINNED
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.units.state import TransformerState
from syntrace.analysis.analyses.watching.traces import (
    Watched,
    watch_sentence,
    watch_set,
    watched_plot,
)
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.language_model import unit_numbers
from syntrace.analysis.models.lstm.activity import SIGNAL_NAMES, Signal
from syntrace.analysis.models.units.layout import HEAD
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.panels.lstm.unknown_words import mark_unknown
from syntrace.gui.session import Session
from syntrace.gui.text_editor import TextEditor
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import combo, fill, label, named, row, tooltip

_SET, _SENTENCE = "A set", "A sentence"
_HINT = "Click a unit in any panel, or type it above."


class TracesPanel(UnitPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.number = QSpinBox()
        self.number.setKeyboardTracking(False)
        self.number.setSpecialValueText("none")
        self.number.valueChanged.connect(self.select_unit)
        self.label = named(QLineEdit(placeholderText="Such as L8H5"), "Unit's label")
        self.label.editingFinished.connect(self._type_unit)
        self.word = named(combo(6), "Word attended from")
        self.word.setToolTip(
            "The word that a head attends from. A click in the plot chooses it too."
        )
        self.word.activated.connect(self._attend_from)
        self.pin, self.off = QCheckBox("Pin"), QCheckBox("Switch off")
        self.pin.setToolTip("Keep this unit's traces in view, to compare others with")
        self.off.setToolTip("Ablate this unit")
        self.pin.clicked.connect(self._pin)
        self.off.clicked.connect(lambda: self.toggle_unit())
        self.signal, self.over = named(combo(6), "Signal"), named(combo(8), "Traces over")
        fill(self.signal, [*SIGNAL_NAMES.values(), "All signals"], SIGNAL_NAMES["cell"])
        fill(self.over, [_SET, _SENTENCE], None)
        self.over.setToolTip("Each condition's mean over a set of agreement items, or one sentence")
        self.over.textActivated.connect(lambda text: self._show_sentence(text == _SENTENCE))
        self.tasks, self.incongruent = self.task_list(6), QCheckBox("Incongruent")
        self.incongruent.setToolTip("Only conditions whose second noun differs from the subject")
        self.sentence = TextEditor(one_line=True)
        self.sentence.setPlaceholderText("Type a sentence")
        self.sentence.setAccessibleName("Sentence")
        self.sentence.edited.connect(session.selection.sentence.set)
        self.chart = self.exportable(Chart())
        self.scriptable(self._address, self.chart)
        self.chart.clicked.connect(lambda x, _: self._attend_from(round(x) - 1))
        self.remark = label(wrap=True)
        self._traces = Request[SetTraces | dict[str, Reading] | Watched](
            self, "Recording traces", self.chart
        )
        self._word: int | None = None
        self._sentence_wanted = False
        controls = self.label, self.pin, self.off, None, self.signal, self.word
        self.body.addLayout(row("Unit", self.number, *controls))
        self.body.addLayout(row(self.over, self.tasks, self.incongruent, self.sentence))
        self.body.addWidget(self.chart, 1)
        self.body.addLayout(row(self.remark, self.brain_test_button()))
        for control in (self.sentence, self.label, self.word):  # together they would widen the dock
            control.hide()
        self.follow(self.signal.activated, self.incongruent.toggled)
        session.selection.sentence.changed.connect(self._follow_sentence)
        session.opened.connect(lambda: self._show_sentence(False))
        self._follow_sentence()

    @property
    def _signals(self) -> list[Signal]:
        chosen = [s for s, name in SIGNAL_NAMES.items() if name == self.signal.currentText()]
        return chosen or list(SIGNAL_NAMES)

    @property
    def _of_sentence(self) -> bool:
        return self._sentence_wanted or not self.items.items

    def suggested_measure(self) -> LstmMeasure:
        signal = "cell" if "cell" in self._signals else self._signals[0]
        return super().suggested_measure().model_copy(update={"signal": signal})

    def draw(self) -> None:
        assert self.model
        unit, own, of_sentence = self.unit, self.transformer, self._of_sentence
        for control in (self.number, self.signal):
            control.setVisible(own is None)
        self.label.setVisible(own is not None)
        self.word.setVisible(any(each.kind == HEAD for each in self.chosen_units))
        if not self.label.isModified():
            self.label.setText(unit.label if unit else "")
        self.number.blockSignals(True)
        self.number.setMaximum(len(self.model.units))
        self.number.setValue(self.unit_number or 0)
        self.number.blockSignals(False)
        for box, units in ((self.pin, self.studied.pinned), (self.off, self.studied.ablated)):
            box.setEnabled(unit is not None)
            box.setChecked(self.unit_name in units)
        self.over.setCurrentText(_SENTENCE if of_sentence else _SET)
        self.over.setEnabled(bool(self.items.items))
        self.tasks.setVisible(not of_sentence)
        self.incongruent.setVisible(not of_sentence)
        self.incongruent.setEnabled(bool(self.items.aligned.incongruent.items))
        self.sentence.setVisible(of_sentence)
        self.sentence.show_text(self.sentence_in_view)
        mark_unknown(self.model, self.sentence)
        self.chart.placeholder = "" if unit else _HINT
        if unit is None:
            self._traces.forget()
            self.remark.clear()
        elif own:
            self.remark.setText("The intact model.")
            self._draw_watched(own)
        else:
            self.remark.setText(f"Layer {unit.layer}, unit {unit.index}.")
            if of_sentence:
                self._draw_sentence()
            else:
                self._draw_set()
        if unit and not of_sentence:
            self.remark.setText(f"{self.remark.text()} {alignment_note(self.items)}".strip())
        conditions = (item.condition for item in self.items.items)
        told = f"The words shown are one item's. {key_for(conditions)}"
        self.remark.setToolTip(
            tooltip("Each value is taken just after its word." if of_sentence else told)
        )

    def _draw_watched(self, own: TransformerState) -> None:
        source, items, units = own.source, self.items, self.chosen_units
        task, text = ("", self.sentence_in_view) if self._of_sentence else (self.task, "")

        def watch(progress: Progress) -> Watched:
            if task:
                return watch_set(source.open(progress), items, units, progress)
            return watch_sentence(source.open(progress), text, units, progress)

        found = self._traces.get((source.files, task and items.digest, text, units), watch)
        if not isinstance(found, Watched):
            return
        word, kept = found.word_in_view(self._word), items.aligned.incongruent
        fill(self.word, [f"from {each}" for each in found.words], None)
        self.word.setCurrentIndex(word)
        incongruent = bool(task and self.incongruent.isChecked() and kept.items)
        plot = watched_plot(found, word, kept if incongruent else None)
        asked = {"task": task, "sentence": text, "word": word, "incongruent": incongruent}
        labels = [*map(str, units)]
        self.chart.show_plot(
            plot.known_as("transformer traces", model=own.title, units=labels, **asked)
        )

    def _draw_set(self) -> None:
        lstm, items = self.lstm, self.items.aligned
        key = (lstm.source, items.digest, lstm.ablated)
        found = self._traces.get(key, partial(set_traces, lstm, items))
        if not isinstance(found, SetTraces):
            return
        if self.incongruent.isChecked() and items.incongruent.items:
            items = items.incongruent
        columns = [Column(own, "both" if found.off else "intact") for own in self.chosen_units]
        title = f"{self.task}, mean ± SD of {len(items.items):,} items"
        plot = traces_plot(title, found, columns, self._signals, items)
        self._show(plot, "traces", task=self.task, incongruent=self.incongruent.isChecked())

    def _draw_sentence(self) -> None:
        lstm, text = self.lstm, self.sentence_in_view
        key = (lstm.source, [text], lstm.ablated)
        runs = self._traces.get(key, partial(sentence_runs, lstm, text))
        if not isinstance(runs, dict):
            return
        plot = sentence_plot(runs, unit_numbers(self.chosen_units), self._signals)
        self._show(plot, "sentence traces", sentence=text)
        if unknown := runs["intact"].predictions.unknown_words:
            self.remark.setText(f"{self.remark.text()} Read as <unk>: {listed(unknown)}.")

    def _show(self, plot: Plot, kind: str, **options: object) -> None:
        units = unit_numbers(self.chosen_units)
        self.chart.show_plot(plot.known_as(kind, units=units, signals=self._signals, **options))

    def _type_unit(self) -> None:
        if not (self.model and self.label.isModified()):
            return
        try:
            text = self.label.text().strip()
            units = self.model.read_units(text, "The box") if text else []
        except InputError as error:
            self.notice.fail(str(error))
            return
        self.notice.say("")
        self.label.setModified(False)
        self.session.selection.unit.set(units[0].label if units else None)
        self.outdate()

    def _attend_from(self, word: int) -> None:
        if self.word.isVisible() and word >= 0:
            self._word = word
            self.outdate()

    def _address(self) -> Address:
        if self.transformer:
            over = {"sentence": self.sentence_in_view} if self._of_sentence else {"set": self.task}
            return Address("transformer traces", units=[*map(str, self.chosen_units)], **over)
        if self._of_sentence:
            return Address("activity", sentence=self.sentence_in_view)
        return Address("traces", set=self.task, units=tuple(unit_numbers(self.chosen_units)))

    def _follow_sentence(self) -> None:
        """Not to a stimulus, since the sheet always has one selected."""
        selection, items = self.session.selection, self.session.items
        at, text = items.row_of(selection.item.value), selection.sentence.value
        typed = bool(text) and (at is None or items.items[at].sentence != text)
        self._show_sentence(self._sentence_wanted or typed)

    def _show_sentence(self, wanted: bool) -> None:
        self._sentence_wanted = wanted
        self.outdate()

    def _pin(self, pinned: bool) -> None:
        unit, others = self.unit_name, [u for u in self.studied.pinned if u != self.unit_name]
        if pinned and len(others) >= MOST_PINNED:
            self.notice.flash(f"At most {MOST_PINNED} units can be pinned. Unpin one first.")
            self.outdate()
        elif unit:
            self.session.selection.unit.set(unit)
            title = "Pin unit" if pinned else "Unpin unit"
            self.edit_studied(title, pinned=[*others, unit] if pinned else others)
