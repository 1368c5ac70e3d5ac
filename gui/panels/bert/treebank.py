"""The probes' depths beside a treebank's own, for any of its sentences."""

import numpy as np
from PySide6.QtWidgets import QSpinBox

from syntrace.analysis.analyses.depths.sentence_plots import treebank_plot
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.conllu_files import FILES
from syntrace.analysis.models.transformer.probes import predict_depths
from syntrace.analysis.models.transformer.treebank import ParsedSentence, read_treebank
from syntrace.gui import dialogs
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, label, row


class TreebankPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.choose, self.file = button("Treebank…", self._choose), label(wrap=True)
        self.number = QSpinBox(minimum=1)
        self.number.setKeyboardTracking(False)
        self.chart = self.exportable(Chart())
        self.body.addLayout(row("Sentence", self.number, self.choose, self.file))
        self.body.addWidget(self.chart, 1)
        self._treebank = Request[list[ParsedSentence]](self, "Reading the treebank")
        self._predicted = Request[np.ndarray](self, "Reading the sentence", self.chart)
        self.follow(self.number.valueChanged, session.model.changed)

    def draw(self) -> None:
        if not (path := self.bert.shown_treebank):
            need = "Choose a CoNLL-U treebank to see the probes' depths beside its own."
            self.show_empty(need, "Choose a treebank…", self._choose)
            return
        treebank = self._treebank.get(path, lambda _: read_treebank(path))
        if not treebank:
            self._predicted.forget()
            return
        if not (reader := self.loaded_reader()):
            return
        self.number.setMaximum(len(treebank))
        sentence = treebank[self.number.value() - 1]
        about = f"{path.name}, {counted(len(treebank), 'sentence')}."
        if path.name == self.probes.card.trained_on:
            about += " The probes were trained on a file of this name."
        self.file.setText(about)

        def work(progress: Progress) -> np.ndarray:
            [(_, vectors)] = reader.encoder.encode([sentence.words], progress, [sentence.text])
            return predict_depths(reader.probes.maps, vectors)

        if (predicted := self._predicted.get((reader, sentence), work)) is not None:
            title = f"Sentence {self.number.value()}, {self.layer_text}"
            plot = treebank_plot(title, sentence, predicted[self.layers].mean(0))
            plot.known_as(
                "treebank sentence",
                number=self.number.value(),
                words=[*sentence.words],
                layer=self.layer,
                neighbours=self.neighbours,
            )
            self.chart.show_plot(plot)

    def _choose(self) -> None:
        if path := dialogs.open_file(self, "A treebank", FILES):
            self.edit("Choose treebank", shown_treebank=path)
