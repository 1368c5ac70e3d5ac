"""Every unit's activity over one sentence, and what the network expects next."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QScrollBar

from syntrace.analysis.analyses.activity.live import Reading, read_typed, selectivity_of
from syntrace.analysis.analyses.activity.plots import (
    expected_plot,
    surprisal_plot,
    unit_order,
    units_plot,
)
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.language_model import Unit
from syntrace.analysis.models.lstm.activity import SIGNAL_NAMES, Signal
from syntrace.analysis.models.lstm.texts import split_text
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.panels.lstm.unknown_words import mark_unknown
from syntrace.gui.session import Session
from syntrace.gui.text_editor import TextEditor
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, button, column, combo, fill, named, row

_ORDERS = ("Number selectivity", "Unit")
_ROWS = 22
_EXAMPLES = 200


class UnitsPanel(UnitPanel):
    only_for = "LSTM"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sentence = TextEditor(one_line=True)
        self.sentence.setPlaceholderText("Type a sentence")
        self.sentence.edited.connect(session.selection.sentence.set)
        self.tasks, self.examples = self.task_list(), named(combo(9), "Example")
        self.examples.setPlaceholderText("Examples")
        self.examples.textActivated.connect(session.selection.sentence.set)
        self.signal, self.order = combo(9), combo(15)
        fill(self.signal, list(SIGNAL_NAMES.values()), "Cell")
        fill(self.order, _ORDERS, None)
        self.order.setToolTip("Selectivity: the correlation with the subject's number in the set")
        self.everything = QCheckBox("All units")
        self.scroll_bar = QScrollBar()
        self.heat = self.exportable(Chart())
        self.surprisal, self.expected = self.exportable(Chart()), self.exportable(Chart())
        self._sentence = ""
        figures = self.heat, self.surprisal, self.expected
        self.scriptable(lambda: Address("activity", sentence=self._sentence), *figures)
        self.remark = Notice()
        self.generate = button(
            "Generate sets", self.generate_items, "The standard agreement items, to sort units by"
        )
        self._reading = Request[Reading](self, "Reading the sentence", *figures)
        self._selectivity = Request[np.ndarray](self, "Sorting units by selectivity")
        self._units: list[int] = []
        self._word: int | None = None
        self._shown_unit: Unit | None = None

        self.predictions = QCheckBox("Predictions")
        self.predictions.setToolTip("Also plot each word's surprisal, and the words expected next")
        predicted = column(row(self.surprisal, self.expected))
        predicted.hide()
        self.predictions.toggled.connect(predicted.setVisible)

        controls = ("Show", self.signal, "Sort by", self.order, "Set", self.tasks, self.everything)
        self.body.addLayout(row("Sentence", self.sentence, self.examples, self.brain_test_button()))
        self.body.addLayout(row(*controls, self.predictions, None, self.generate))
        self.body.addLayout(row(self.heat, self.scroll_bar), 2)
        self.body.addWidget(predicted, 1)
        self.body.addWidget(self.remark)
        self.heat.cell_picked.connect(self._pick)
        self.heat.scrolled.connect(
            lambda by: self.scroll_bar.setValue(self.scroll_bar.value() + by)
        )
        self.surprisal.clicked.connect(lambda x, _: self._show_word(round(x)))
        self.scroll_bar.valueChanged.connect(self._scroll)
        self.follow(
            session.selection.sentence.changed,
            self.signal.activated,
            self.order.activated,
            self.everything.toggled,
        )

    @property
    def _signal(self) -> Signal:
        return list(SIGNAL_NAMES)[self.signal.currentIndex()]

    def suggested_measure(self) -> LstmMeasure:
        return super().suggested_measure().model_copy(update={"signal": self._signal})

    def draw(self) -> None:
        items, lstm = self.items, self.lstm
        examples = [" ".join(words) for words in items.sentences[:_EXAMPLES]]
        fill(self.examples, examples, None)
        self.examples.setCurrentIndex(-1)
        self.generate.setVisible(not items.items)
        for box in (self.tasks, self.examples):
            box.setEnabled(bool(items.items))
        text = self._sentence = self.sentence_in_view
        self.sentence.show_text(text)
        mark_unknown(self.model, self.sentence)
        words, signal = split_text(text)[0], self._signal
        key: object = (lstm.source, words, lstm.ablated)
        reading = self._reading.get(key, partial(read_typed, lstm, text))
        numbered, selectivity = items.aligned.numbered, None
        if numbered.items and self.order.currentIndex() == 0:
            key = (lstm.source, numbered.digest, signal)
            selectivity = self._selectivity.get(
                key, partial(selectivity_of, lstm, numbered, signal)
            )
        self.order.setEnabled(bool(numbered.items))
        if reading:
            self._units = unit_order(reading, selectivity).tolist()
            plot = units_plot(reading, signal, selectivity, self.unit)
            task = None if selectivity is None else self.task
            self.heat.show_plot(plot.known_as("units", words=[*words], signal=signal, task=task))
            self._scroll_to_unit()
            word = max(0, min(len(words) - 2 if self._word is None else self._word, len(words) - 1))
            self.surprisal.show_plot(surprisal_plot(reading))
            self.expected.show_plot(expected_plot(reading, word))
            unknown = listed(reading.predictions.unknown_words)
            self.remark.say(f"Read as <unk>, with no surprisal: {unknown}." if unknown else "")

    def _scroll_to_unit(self) -> None:
        rows = len(self._units) if self.everything.isChecked() else _ROWS
        self.scroll_bar.setPageStep(rows)
        self.scroll_bar.setMaximum(max(0, len(self._units) - rows))
        if (unit := self.unit) and unit != self._shown_unit:
            place = self._units.index(unit.number)
            if not 0 <= place - self.scroll_bar.value() < rows:
                self.scroll_bar.setValue(place - rows // 2)
        self._shown_unit = unit
        self._scroll()

    def _scroll(self) -> None:
        self.heat.show_rows(self.scroll_bar.value(), self.scroll_bar.pageStep())

    def _pick(self, place: int, word: int) -> None:
        self.select_unit(self._units[place])
        self._show_word(word)

    def _show_word(self, word: int) -> None:
        self._word = word
        self.outdate()
