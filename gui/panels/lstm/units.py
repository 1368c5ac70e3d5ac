"""Every unit's activity over one sentence, and what the network expects next."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QScrollBar

from syntrace.analysis.analyses.lstm.views import SIGNAL_NAMES
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.decoding import number_selectivity
from syntrace.analysis.models.lstm.activity import Activity, Predictions, Signal, predict, record
from syntrace.analysis.models.lstm.texts import split_text
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.lstm.base import LstmPanel
from syntrace.gui.panels.lstm.signals import chosen_signal, signal_list
from syntrace.gui.session import Session
from syntrace.gui.text_editor import TextEditor
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import BLUE, GREY
from syntrace.gui.views.heat_map import HeatMap, Side
from syntrace.gui.widgets import button, combo, fill, label, row

_ORDERS = ("Number selectivity", "Unit")
_ROWS = 22
_EXAMPLES = 200
_LONGEST = 200  # words


@dataclass(frozen=True, eq=False)
class _Reading:
    activity: Activity
    predictions: Predictions


class UnitsPanel(LstmPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sentence = TextEditor(one_line=True)
        self.sentence.setPlaceholderText("Type a sentence")
        self.sentence.edited.connect(session.selection.sentence.set)
        self.tasks, self.examples = self.task_list(), combo(9)
        self.examples.setAccessibleName("Example")
        self.examples.setPlaceholderText("Examples")
        self.examples.textActivated.connect(session.selection.sentence.set)
        self.signal, self.order = signal_list(), combo(15)
        fill(self.order, _ORDERS, None)
        self.order.setToolTip("Selectivity: the correlation with the subject's number in the set")
        self.everything = QCheckBox("All units")
        self.scroll_bar = QScrollBar()
        self.heat = self.exportable(HeatMap())
        self.surprisal, self.expected = self.exportable(Chart()), self.exportable(Chart())
        self._sentence = ""
        figures = self.heat, self.surprisal, self.expected
        self.scriptable(lambda: Address("activity", sentence=self._sentence), *figures)
        self.remark = label(wrap=True)
        self.generate = button("Generate the standard sets", self.generate_items)
        self._reading = Request[_Reading](
            self, "Reading the sentence", self.heat, self.surprisal, self.expected
        )
        self._selectivity = Request[np.ndarray](self, "Sorting units by selectivity")
        self._units = np.empty(0, int)
        self._word: int | None = None
        self._shown_unit: int | None = None

        controls = ("Show", self.signal, "Sort by", self.order, "Set", self.tasks, self.everything)
        self.body.addLayout(row("Sentence", self.sentence, self.examples))
        self.body.addLayout(row(*controls, None))
        self.body.addLayout(row(self.heat, self.scroll_bar), 2)
        below = QHBoxLayout()
        below.addWidget(self.surprisal)
        below.addWidget(self.expected)
        self.body.addLayout(below, 1)
        self.body.addLayout(row(self.remark, self.generate))
        self.heat.picked.connect(self._pick)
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

    def suggested_measure(self) -> LstmMeasure:
        return super().suggested_measure().model_copy(update={"signal": chosen_signal(self.signal)})

    def draw(self) -> None:
        items, source, ablated = self.items, self.lstm.source, self.lstm.ablated
        self.show_tasks(self.tasks)
        examples = [" ".join(words) for words in items.sentences[:_EXAMPLES]]
        fill(self.examples, examples, None)
        self.examples.setCurrentIndex(-1)
        self.generate.setVisible(not items.items)
        for box in (self.tasks, self.examples):
            box.setEnabled(bool(items.items))
        text = self.session.selection.sentence.value
        if text is None:
            telling = items.incongruent.sentences or items.sentences
            text = " ".join(telling[0]) if telling else "The boy near the cars greets"
        self._sentence = text
        self.sentence.show_text(text)
        self.mark_unknown(self.sentence)
        words, signal = split_text(text)[0], chosen_signal(self.signal)

        def read(progress: Progress) -> _Reading:
            if not 1 <= len(words) <= _LONGEST:
                raise InputError(f"Type a sentence of 1 to {_LONGEST} words.")
            network, warm_up = source.network(progress), source.warm_up
            return _Reading(
                record(network, [words], warm_up, ablated=ablated, progress=progress),
                predict(network, words, warm_up, ablated=ablated, top=8, progress=progress),
            )

        reading, numbered = (
            self._reading.get((source, words, ablated), read),
            items.aligned.numbered,
        )
        selectivity = None
        if numbered.items and self.order.currentIndex() == 0:
            selectivity = self._selectivity.get(
                (source, numbered.digest, signal),
                lambda progress: number_selectivity(
                    source.activity(numbered, signal, progress), numbered.plural, signal
                ),
            )
        self.order.setEnabled(bool(numbered.items))
        if reading:
            note = f"without {listed(map(str, ablated), 4)}" if ablated else ""
            self._draw_units(reading.activity, signal, selectivity, note)
            self._draw_predictions(words, reading.predictions, note)
            unknown = reading.predictions.unknown_words
            self.remark.setText(
                f"Read as <unk>, with no surprisal: {listed(unknown)}. " * bool(unknown)
                + "Click a cell for that unit's traces and the words expected next."
            )

    def _draw_units(
        self, activity: Activity, signal: Signal, selectivity: np.ndarray | None, note: str
    ) -> None:
        values, words = activity[signal][0].T, activity.sentences[0]
        order, labels = np.arange(len(values)), [str(unit) for unit in activity.units]
        if selectivity is not None:
            order = np.argsort(-np.abs(selectivity), kind="stable")
            labels = [f"{at + 1} (r = {selectivity[at]:+.2f})".replace("-", "−") for at in order]
        self._units = order + 1
        gate = signal in ("input", "forget", "output")
        # A few cells grow without bound, and would wash out the rest.
        reach = max(1.0, float(np.quantile(np.abs(values), 0.98))) if signal == "cell" else 1.0
        name = SIGNAL_NAMES[signal]
        self.heat.show_values(
            f"{name} of each unit" + f" ({note})" * bool(note),
            values[order],
            Side("Word", words),
            Side("Unit" if selectivity is None else "Unit (r with plural subject)", labels),
            name,
            (0, 1) if gate else (-reach, reach),
            diverging=not gate,
        )
        rows = len(values) if self.everything.isChecked() else _ROWS
        self.scroll_bar.setPageStep(rows)
        self.scroll_bar.setMaximum(max(0, len(values) - rows))
        if unit := self.unit:
            place = int(np.flatnonzero(self._units == unit)[0])
            self.heat.outline([(place, 0, 1, len(words))])
            if unit != self._shown_unit and not 0 <= place - self.scroll_bar.value() < rows:
                self.scroll_bar.setValue(place - rows // 2)
        self._shown_unit = unit
        self._scroll()

    def _draw_predictions(self, words: list[str], found: Predictions, note: str) -> None:
        self.surprisal.begin("Surprisal", note)
        axes = self.surprisal.axes("Word", "Surprisal (nats)", words=words)
        axes.bars("Surprisal", range(len(words)), found.surprisal, GREY, listed=False)
        at = max(0, min(len(words) - 2 if self._word is None else self._word, len(words) - 1))
        self.expected.begin(f"Expected after “{words[at]}”", note)
        axes = self.expected.axes("Next word", "Probability", words=found.next_words[at])
        chances = found.next_probabilities[at]
        axes.bars("Probability", range(len(chances)), chances, BLUE, listed=False)

    def _scroll(self) -> None:
        if self.heat.values.size:
            self.heat.show_rows(self.scroll_bar.value(), self.scroll_bar.pageStep())

    def _pick(self, place: int, word: int) -> None:
        self.select_unit(self._units[place])
        self._show_word(word)

    def _show_word(self, word: int) -> None:
        self._word = word
        self.outdate()
