"""The part of Word by word that draws arcs, with the choice of a second sentence to go beside."""

from contextlib import suppress

import numpy as np
from PySide6.QtWidgets import QLineEdit

from syntrace.analysis.analyses.arcs.pairing import heard_alongside, partner_of
from syntrace.analysis.analyses.arcs.plots import Shown, arcs_plot
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depths import DepthReader
from syntrace.analysis.models.transformer.parses import (
    MOST_WORDS,
    TOO_LONG,
    Growth,
    unfold_distances,
)
from syntrace.analysis.models.transformer.probes import NO_ARCS
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import Notice, column, combo, fill, row

TYPED = "(typed)"
_PARTNER, _NOTHING = "(same set)", "(nothing)"

Distances = dict[tuple[str, ...], list[np.ndarray]]  # of each sentence, after each of its words


class ArcsView:
    def __init__(self, panel: BertPanel) -> None:
        self._panel, self._choice, self._typed = panel, _PARTNER, ""
        self._sentences: list[Item] = []
        self._found: Distances | None = None
        self.others = combo(10)
        self.others.setToolTip("A second sentence, whose arcs are drawn beside the first's")
        self.others.textActivated.connect(self._choose)
        self.sentence = QLineEdit(placeholderText="Type a sentence to compare and press Enter")
        self.sentence.setAccessibleName("Sentence to compare")
        self.sentence.returnPressed.connect(self._type)
        self.controls = column(row("Beside", self.others, self.sentence))
        self.chart, self.lack = panel.exportable(Chart()), Notice()
        panel.scriptable(self._address, self.chart)
        self._distances = Request[Distances](panel, "Finding the arcs", self.chart)
        panel.session.opened.connect(lambda: self._choose(_PARTNER))

    def read(self, reader: DepthReader, first: Item, ids: list[str]) -> bool:
        """Have BERT read the sentences, and say whether it is still at that."""
        threads, second = self._panel.session.threads, self._second(first, ids)
        self._sentences = [each for each in (first, second) if each and each.words]
        wanted = [each.words for each in self._sentences]
        lack = "" if reader.probes.distances else NO_ARCS
        self.controls.setVisible(not lack)
        if not lack and any(len(words) > MOST_WORDS for words in wanted):
            lack = TOO_LONG
        self.lack.say(lack)
        self.chart.setVisible(not lack)

        def work(progress: Progress) -> Distances:
            reader.encoder.use_threads(threads)
            return {w: unfold_distances(reader, w, part) for w, part in progress.each(wanted)}

        if lack or not first.words:
            self._distances.forget()
            self._found = None
            return False
        self._found = self._distances.get((wanted, reader), work)
        return self._found is None and not self._distances.failed

    def draw(self, heard: int) -> None:
        """With so many words of the first sentence heard."""
        if not self._found:
            return
        panel, (first, *others) = self._panel, self._sentences
        counts = [heard, *(heard_alongside(first, heard, other) for other in others)]
        shown = [
            Shown(each.id, Growth.of(each.words, self._found[each.words], panel.layers), count)
            for each, count in zip(self._sentences, counts, strict=True)
        ]
        plot = arcs_plot(shown, panel.probes, panel.layers, panel.layer_text).known_as(
            "arcs",
            sentences=[[each.name, [*each.growth.words], each.heard] for each in shown],
            layer=panel.layer,
            neighbours=panel.neighbours,
        )
        self.chart.show_plot(plot)
        panel.body.setStretchFactor(self.chart, 2 + plot.shape[0])

    def _second(self, first: Item, ids: list[str]) -> Item | None:
        study, second = self._panel.session.study, None
        entries = [_PARTNER, _NOTHING, *ids, *([TYPED] if self._typed else [])]
        if self._choice not in entries:
            self._choice = _PARTNER
        fill(self.others, entries, self._choice)
        if self._typed:
            second = Item("", sentence=self._typed)
        elif self._choice == _PARTNER:
            with suppress(InputError):  # the Stimuli panel shows what is wrong with the ids
                second = partner_of(study, first)
        elif (place := study.items.row_of(self._choice)) is not None:
            second = study.items.items[place]
        if not self.sentence.isModified():
            self.sentence.setText(second.sentence if second else "")
            self.sentence.setCursorPosition(0)
        return second

    def _choose(self, entry: str, typed: str = "") -> None:
        if typed or entry != TYPED:
            self._choice, self._typed = entry, typed
        self.sentence.setModified(False)
        self._panel.outdate()

    def _type(self) -> None:
        typed = self.sentence.text().strip()
        self._choose(TYPED if typed else _NOTHING, typed)

    def _address(self) -> Address:
        texts = (" ".join(each.words) for each in self._sentences)
        place = {"layer": self._panel.layer, "neighbours": self._panel.neighbours}
        return Address("arcs", **dict(zip(("sentence", "beside"), texts, strict=False)), **place)
