"""A sentence or a minimal pair, word by word, and the words that a model expected."""

import math

from PySide6.QtWidgets import QCheckBox, QSpinBox

from syntrace.analysis.analyses.surprisal.sentence_plots import pages
from syntrace.analysis.analyses.surprisal.sentences import (
    Quantity,
    Reading,
    are_alike,
    expected_words,
    partner_of,
    read_sentences,
)
from syntrace.analysis.analyses.surprisal.values import PER_NAT
from syntrace.analysis.core.wording import even_decimals
from syntrace.analysis.models.words.scores import Expected
from syntrace.analysis.plots.names import brief
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.surprisal.base import SurprisalPanel, divided
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.text_editor import TextEditor
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import column, combo, fill, label, named, row

_FIRST = (
    "The student handed the notes passed the exam.",
    "The student given the notes passed the exam.",
)
_MOST_LISTED = 5000


class SentencePanel(SurprisalPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editors = [
            named(TextEditor(one_line=True), name) for name in ("Sentence", "Compare with")
        ]
        self.pickers = [named(combo(18), name) for name in ("Pick a sentence", "Pick a second one")]
        hints = ("Type or paste a sentence, or a story", "A second sentence, if you want a pair")
        for at, (editor, picker) in enumerate(zip(self.editors, self.pickers, strict=True)):
            editor.setPlaceholderText(hints[at])
            editor.setToolTip("")
            editor.edited.connect(lambda text, at=at: self._type(at, text))
            picker.activated.connect(lambda index, at=at: self._pick(at, index))
            title = label(editor.accessibleName())
            title.setFixedWidth(self.fontMetrics().horizontalAdvance("Compare with") + 6)
            self.body.addLayout(line := row(title, editor, picker))
            line.setStretch(1, 1)
        self.quantity, self.whose = combo(9), named(combo(12), "Whose expectations")
        fill(self.quantity, ["Surprisal", "Entropy"], None)
        self.page = named(QSpinBox(minimum=1, prefix="Page "), "Page")
        self.chart = self.exportable(Chart())
        self.chart.placeholder = "Type a sentence above, or pick one of the study's."
        self.chart.clicked.connect(lambda x, _: self._choose(round(x)))
        self.scriptable(self._address, self.chart)
        self.expected, self.context = RowTable(("Word", "Probability")), label(wrap=True)
        self.at_end = QCheckBox("After the last word")
        showing = row("Show", self.quantity, self.page, None)
        side = column(showing, self.context, self.whose, self.expected, self.at_end)
        self.body.addWidget(divided(self.chart, side, (5, 1), down=False), 1)
        self.body.addWidget(self.remark)
        self._reading = Request[Reading](self, "Reading the sentence", self.chart)
        self._expecting = Request[list[Expected]](self, "Finding the expected words")
        self._texts, self._listed = list(_FIRST), list[Item]()
        self._found: Reading | None = None
        self._chosen: int | None = None  # a column of the plot
        self._untouched = self._suggested = True  # the latter, of the second sentence
        self.follow(self.quantity.activated, self.whose.activated, self.page.valueChanged)
        self.follow(self.at_end.clicked)
        session.selection.item.changed.connect(self._follow_item)
        session.opened.connect(self._start)
        self._start()

    @property
    def _given(self) -> list[str]:
        return [" ".join(text.split()) for text in self._texts if text.split()]

    @property
    def _quantity(self) -> Quantity:
        return "Entropy" if self.quantity.currentIndex() else "Surprisal"

    def _address(self) -> Address:
        return Address("sentence words", texts=self._given, quantity=self._quantity)

    def draw(self) -> None:
        if self.lacks_model("See how surprising each word of a sentence is."):
            return
        self._list_items()
        texts, unit = self._given, self.session.study.surprisal_unit
        self._found = found = None
        if texts:
            self._found = found = self.ask(self._reading, texts, lambda s: read_sentences(s, texts))
        else:
            self._reading.forget()
        self.expected.show_rows(0, lambda _: ())
        self.context.clear()
        self.page.setVisible(bool(found and len(pages(found.columns)) > 1))
        if found is None:
            return
        self.page.setMaximum(len(every := pages(found.columns)))
        page = self.page.value() - 1
        shown = range(every[page][0].start, every[page][-1].stop)
        if self._chosen not in shown:
            self._chosen = found.most_telling(shown)
        marked = None if self.at_end.isChecked() else self._chosen
        plot = found.plot(self._quantity, unit, page, marked)
        self.chart.show_plot(
            plot.known_as("sentence words", texts=texts, quantity=self._quantity, page=page)
        )
        hint = "Click a word to see what was expected in its place."
        self.remark.setText(" ".join(filter(None, [found.totals(unit), *found.notes, hint])))
        self._draw_expected(found, texts, unit)

    def _draw_expected(self, found: Reading, texts: list[str], unit: str) -> None:
        assert self._chosen is not None
        places = found.columns[self._chosen].words
        if self.at_end.isChecked():
            places = tuple(len(text.split()) for text in texts)
        options = {
            f"{model}, {('first', 'second')[at]} sentence" if texts[1:] else model: (
                model,
                at,
                word,
            )
            for model in found.scores
            for at, word in enumerate(places)
            if word is not None
        }
        fill(self.whose, list(options), self.whose.currentText())
        self.whose.setVisible(len(options) > 1)
        model, at, word = options[self.whose.currentText()]
        own, text = found.scores[model][at], texts[at]
        after = f"after “{brief(own.words[word - 1])}”" if word else "at the start"
        about = ""
        if word < len(own.words):
            value = own.surprisal[word] * PER_NAT[unit]
            had = f"a surprisal of {value:.2f} {unit}" if math.isfinite(value) else "no value"
            about = f"“{brief(own.words[word])}” has {had}. "
        self.context.setText(f"{about}Expected {after}:")
        key = (model, text, word)
        if best := self.ask(self._expecting, key, lambda s: expected_words(s, model, text, word)):
            write = even_decimals(100 * each.probability for each in best)
            self.expected.show_rows(
                len(best), lambda n: [best[n].word, f"{write(100 * best[n].probability)}%"]
            )

    def _list_items(self) -> None:
        self._listed = [item for item in self.session.items.items if item.words][:_MOST_LISTED]
        if self._untouched and self._listed:
            selected = self.session.selection.item.value
            self._take(next((x for x in self._listed if x.id == selected), self._listed[0]))
        names = [f"{item.id}: {item.sentence[:70]}" for item in self._listed]
        for editor, picker, text in zip(self.editors, self.pickers, self._texts, strict=True):
            editor.show_text(text)
            fill(picker, ["Pick an item…", *names], None)
            alike = (at for at, item in enumerate(self._listed, 1) if item.sentence == text)
            picker.setCurrentIndex(next(alike, 0))
            picker.setVisible(bool(names))

    def _start(self) -> None:
        self._texts, self._untouched, self._chosen = list(_FIRST), True, None
        self._suggested = True

    def _type(self, at: int, text: str) -> None:
        # A partner that the user never chose goes once the sentence is another.
        if at == 0 and not are_alike(text, self._texts[1]) and self._suggested:
            self._texts[1] = ""
        self._suggested = self._suggested and at == 0
        self.at_end.setChecked(text.rstrip()[-1:].isalnum())  # it is unfinished
        self._texts[at], self._untouched, self._chosen = text, False, None
        self.outdate()

    def _pick(self, at: int, index: int) -> None:
        if at:
            self._type(at, self._listed[index - 1].sentence if index else "")
        elif index:
            self._take(item := self._listed[index - 1])
            self.session.selection.item.set(item.id)
        self.outdate()

    def _follow_item(self) -> None:
        table = self.session.items
        if (at := table.row_of(self.session.selection.item.value)) is not None:
            self._take(table.items[at])
            self.outdate()

    def _take(self, item: Item) -> None:
        """With the sentence of its set that is most like it."""
        self._texts = [item.sentence, partner_of(item, self.session.items)]
        self._untouched, self._suggested, self._chosen = False, True, None
        self.page.setValue(1)
        self.at_end.setChecked(False)

    def _choose(self, place: int) -> None:
        if self._found:
            rows = pages(self._found.columns)[self.page.value() - 1]
            if 0 <= place < len(own := rows[self.chart.clicked_axes]):
                self._chosen = own[place]
                self.at_end.setChecked(False)
                self.outdate()
