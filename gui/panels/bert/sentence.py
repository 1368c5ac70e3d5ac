"""Each word's parse depth as a selected or typed sentence unfolds."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QLineEdit, QSlider

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.models.transformer.depths import (
    DEPTH_COLUMNS,
    DepthReader,
    Words,
    depth_rows,
)
from syntrace.analysis.study.address import Address
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import ORANGE
from syntrace.gui.views.depth_plots import draw_prefix, draw_unfolding
from syntrace.gui.views.heat_map import HeatMap
from syntrace.gui.widgets import button, combo, fill, label, row, slider

_TYPED = "(typed)"
_LISTED_ITEMS = 2000


class SentencePanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._typed = ""
        self._asked: tuple[Words, DepthReader] | None = None
        self._words: Words = ()
        self._depths: np.ndarray | None = None  # (layers, words heard, position)
        self._ids: list[str] = []
        self._roles: Mapping[str, int] = {}
        self._followed: object = None
        self.items = combo(10)
        self.items.activated.connect(self._choose_item)
        self.sentence = QLineEdit(placeholderText="Type any sentence and press Enter")
        self.sentence.returnPressed.connect(self._type)
        self.slider = slider("Words heard", 1)
        self.slider.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.slider.valueChanged.connect(self._slide)
        self.progress_text = label()
        self.progress_text.setFixedWidth(self.fontMetrics().averageCharWidth() * 26)
        self.export_all = button(
            "Export all items…", self._export_all, "Depths for every analysed item, layer and word"
        )
        self.prefix, self.unfolding = self.exportable(Chart()), self.exportable(HeatMap())
        self.scriptable(self._address, self.prefix, self.unfolding)
        self.unfolding.picked.connect(lambda row, _: self.slider.setValue(row + 1))
        self.body.addLayout(row("Item", self.items, self.sentence))
        self.body.addLayout(row("Words heard", self.slider, self.progress_text, self.export_all))
        self.body.addWidget(self.prefix, 2)
        self.body.addWidget(self.unfolding, 3)
        selection = session.selection
        selection.item.changed.connect(self._forget_typed)
        session.opened.connect(self._forget_study)
        self.follow(session.model.changed)

    def _address(self) -> Address:
        return Address("word by word", sentence=" ".join(self._words))

    def draw(self) -> None:
        if reader := self.loaded_reader():
            self._show_sentence(reader)

    def _show_sentence(self, reader: DepthReader) -> None:
        items = self.session.items
        spoken = [item for item in items.items[:_LISTED_ITEMS] if item.sentence and item.id]
        place = items.row_of(self.session.selection.item.value)
        item = items.items[place] if place is not None else next(iter(spoken), None)
        self._ids = list(dict.fromkeys(each.id for each in [*spoken, *filter(None, [item])]))
        typed = bool(self._typed) or item is None
        fill(self.items, [*self._ids, *[_TYPED] * typed], _TYPED if typed or not item else item.id)
        self.export_all.setEnabled(bool(spoken))
        self._roles = {} if typed or not item else item.roles
        words = tuple((self._typed or (item.sentence if item else "")).split())
        if (words, reader) == self._asked:
            self._draw()
            return
        self._asked = (words, reader)
        self.sentence.setText(" ".join(words))
        self.sentence.setCursorPosition(0)
        if not words:
            self.session.jobs.drop("depths")
            self._fail("")
            self.notice.say("Type a sentence below, or add some in the Stimuli workspace.")
            return
        name, threads = self.items.currentText(), self.session.threads

        def work(progress: Progress) -> np.ndarray:
            reader.encoder.use_threads(threads)
            return reader.unfold({name: words}, progress)[name]

        self.session.jobs.start(
            "Reading the sentence",
            work,
            lambda depths: self._take(words, depths),
            self._fail,
            on_cancelled=lambda: self._fail("Cancelled. Press Enter in the sentence to read it."),
            lane="depths",
        )

    def _take(self, words: Words, depths: np.ndarray) -> None:
        at_end = self.slider.value() == self.slider.maximum()
        self._words, self._depths = words, depths
        self.notice.say("")
        self.slider.blockSignals(True)
        self.slider.setMaximum(len(words))
        if at_end:
            self.slider.setValue(len(words))
        self.slider.blockSignals(False)
        self._draw()

    def _fail(self, message: str) -> None:
        self._depths = None
        self.notice.fail(message)
        self._draw()

    def _draw(self) -> None:
        for plot in (self.prefix, self.unfolding):
            plot.show_nothing(self._depths is None)
        self.slider.setEnabled(self._depths is not None)
        if self._depths is None or self.layer >= len(self._depths):
            self.progress_text.clear()
            return
        if (self.heard, self._words) != self._followed and self.heard in self._roles:
            self._followed = self.heard, self._words
            self.slider.setValue(self._roles[self.heard] + 1)
        title = f"Depths as the sentence unfolds, {self.layer_text}"
        draw_unfolding(self.unfolding, self._words, self.in_view(self._depths), title)
        self._draw_prefix()

    def _draw_prefix(self) -> None:
        if self._depths is None:
            return
        heard = self.slider.value()
        self.progress_text.setText(f"{heard}: {self._words[heard - 1]}")
        title = f"“{' '.join(self._words[:heard])}”, {self.layer_text}"
        draw_prefix(self.prefix, self._words, self.in_view(self._depths), heard, title)
        self.unfolding.outline([(heard - 1, 0, 1, heard)], ORANGE)

    def _slide(self, heard: int) -> None:
        """The other panels follow, where the word has a role."""
        if roles := [role for role, at in self._roles.items() if at == heard - 1]:
            self.session.selection.heard.set(self.heard if self.heard in roles else roles[0])
        self._draw_prefix()

    def _choose_item(self, index: int) -> None:
        if index < len(self._ids):
            self._forget_typed()
            self.session.selection.item.set(self._ids[index])

    def _type(self) -> None:
        self._typed, self._asked = self.sentence.text().strip(), None
        self.outdate()

    def _forget_typed(self) -> None:
        self._typed = ""
        self.outdate()

    def _forget_study(self) -> None:
        self._typed, self._asked, self._depths = "", None, None

    def _export_all(self) -> None:
        items, reader = self.session.items, self.session.model.reader
        assert reader

        def write(path: Path, progress: Progress) -> None:
            sentences = {item.id: item.words for item in items.analysed() if item.words}
            if not sentences:
                raise InputError("No analysed item has a sentence. Tick some in the Stimuli panel.")
            progress.update(0, "Reading the sentences word by word")
            depths = reader.unfold(sentences, progress)
            rows = (r for i, words in sentences.items() for r in depth_rows(i, words, depths[i]))
            write_table(path, DEPTH_COLUMNS, rows)

        export(self.session.jobs, self.notice, "depths", TABLES, write)
