"""The arcs and each word's parse depth as a selected or typed sentence unfolds."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSlider

from syntrace.analysis.analyses.depths.sentence_plots import prefix_plot, unfolding_plot
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import write_table
from syntrace.analysis.models.transformer.depth_table import Words
from syntrace.analysis.models.transformer.depths import DEPTH_COLUMNS, depth_rows
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.study.address import Address
from syntrace.gui.exporting import TABLES, export
from syntrace.gui.panels.bert.arcs import TYPED, ArcsView
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, column, combo, fill, label, row, slider

_NO_SENTENCE = "Type a sentence below, or add some in the Stimuli workspace."
_LISTED_ITEMS = 2000


class SentencePanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._typed = ""
        self._words: Words = ()
        self._ids: list[str] = []
        self._roles: Mapping[str, int] = {}
        self._followed: object = None
        self._map_wanted = False  # beside the arcs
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
            "Export all depths…", self._export_all, "Depths for every analysed item, layer and word"
        )
        figures = self.prefix, self.unfolding = self.exportable(Chart()), self.exportable(Chart())
        self.scriptable(lambda: Address("word by word", sentence=" ".join(self._words)), *figures)
        self.unfolding.cell_picked.connect(lambda row, _: self.slider.setValue(row + 1))
        self.arcs = ArcsView(self)
        choices = row(column(row("Item", self.items, self.sentence)), self.arcs.controls)
        self.body.addLayout(choices)
        for half in (0, 1):
            choices.setStretch(half, 1)
        self.one_step = QCheckBox("Plot this step")
        self.one_step.setToolTip("Also plot the outlined row of depths, and the row before it")
        self.one_step.toggled.connect(self.prefix.setVisible)
        self.prefix.hide()
        self.depth_map = QCheckBox("Depths")
        self.depth_map.setToolTip("Show the map of parse depths below the arcs")
        self.depth_map.setChecked(True)
        self.depth_map.toggled.connect(self.unfolding.setVisible)
        self.depth_map.clicked.connect(self._keep_map)
        stepping = (self.slider, self.progress_text, self.depth_map, self.one_step)
        self.body.addLayout(row("Words heard", *stepping, self.export_all))
        self.body.addWidget(self.arcs.lack)
        self.body.addWidget(self.arcs.chart, 3)
        self.body.addWidget(self.unfolding, 3)
        self.body.addWidget(self.prefix, 2)
        self._depths = Request[np.ndarray](self, "Reading the sentence", *figures)
        session.selection.item.changed.connect(self._forget_typed)
        session.opened.connect(self._forget_typed)
        self.follow(session.model.changed)

    def draw(self) -> None:
        if not (reader := self.loaded_reader()):
            return
        items = self.session.items
        spoken = [item for item in items.items[:_LISTED_ITEMS] if item.sentence and item.id]
        place = items.row_of(self.session.selection.item.value)
        item = items.items[place] if place is not None else next(iter(spoken), None)
        self._ids = list(dict.fromkeys(each.id for each in [*spoken, *filter(None, [item])]))
        if item and not self._typed:
            fill(self.items, self._ids, item.id)
        else:
            fill(self.items, [*self._ids, TYPED], TYPED)
            item = Item("", sentence=self._typed)
        words, self._roles = item.words, item.roles
        self.export_all.setEnabled(bool(spoken))
        if words != self._words:
            self._words = words
            self.sentence.setText(" ".join(words))
            self.sentence.setCursorPosition(0)
        name, threads = self.items.currentText(), self.session.threads

        def work(progress: Progress) -> np.ndarray:
            reader.encoder.use_threads(threads)
            return reader.unfold({name: words}, progress)[name]

        self.left_out.say("" if words else _NO_SENTENCE)
        depths = None
        if self.arcs.read(reader, item, self._ids):  # which leaves the depths ready too
            self._depths.hold()
        elif words:
            depths = self._depths.get((words, reader), work)
        else:
            self._depths.forget()
        self.depth_map.setChecked(self._map_wanted or self.arcs.chart.isHidden())
        self.depth_map.setEnabled(not self.arcs.chart.isHidden())
        self.slider.setEnabled(depths is not None)
        self.progress_text.clear()
        heard = self._place_slider() if words else 0
        self.arcs.draw(heard)
        if depths is not None:
            depths = depths[self.layers].mean(axis=0)
            self.progress_text.setText(f"{heard}: {words[heard - 1]}")
            saved = {"words": [*words], "layer": self.layer, "neighbours": self.neighbours}
            plot = prefix_plot(words, depths, heard, self.layer_text)
            self.prefix.show_plot(plot.known_as("word by word", **saved, heard=heard))
            plot = unfolding_plot(words, depths, self.layer_text, heard)
            self.unfolding.show_plot(plot.known_as("word by word", **saved, heard=None))

    def _keep_map(self, wanted: bool) -> None:
        self._map_wanted = wanted

    def _place_slider(self) -> int:
        """It stays at the end of a sentence, and follows the word that the other panels show."""
        with QSignalBlocker(self.slider):
            at_end = self.slider.value() == self.slider.maximum()
            self.slider.setMaximum(len(self._words))
            if (self.heard, self._words) != self._followed and self.heard in self._roles:
                self._followed = self.heard, self._words
                self.slider.setValue(self._roles[self.heard] + 1)
            elif at_end:
                self.slider.setValue(len(self._words))
        return self.slider.value()

    def _slide(self, heard: int) -> None:
        """The other panels follow, where the word has a role."""
        if roles := [role for role, at in self._roles.items() if at == heard - 1]:
            self.session.selection.heard.set(self.heard if self.heard in roles else roles[0])
        self.outdate()

    def _choose_item(self, index: int) -> None:
        if index < len(self._ids):
            self._forget_typed()
            self.session.selection.item.set(self._ids[index])

    def _type(self) -> None:
        self._typed, self._words = self.sentence.text().strip(), ()
        self._depths.forget()
        self.outdate()

    def _forget_typed(self) -> None:
        self._typed = ""
        self.outdate()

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
