"""A sentence to try at once, on the bundled LSTM, with no study and no download."""

from functools import partial

from syntrace.analysis.analyses.activity.live import Reading, read_typed
from syntrace.analysis.analyses.activity.plots import glance_plot
from syntrace.analysis.analyses.lstm.state import LstmState
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.lstm.texts import split_text
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.text_editor import TextEditor
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import heading, label, named

_FIRST = "The boy near the cars greets the doctor"
_NUMBER_UNIT = 105  # of the bundled LSTM; see its model card
_ABOUT = (
    f"Change “boy” to “boys”, and see unit {_NUMBER_UNIT} follow the subject's number and the "
    "verb become surprising. This is a small teaching LSTM that comes with Syntrace. It is not a "
    "published model, so draw no conclusions from it."
)


class TrySentence(Panel):
    needs_study = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._text = _FIRST
        self.sentence = named(TextEditor(one_line=True), "A sentence to try")
        self.sentence.setPlaceholderText("Type a sentence")
        self.sentence.show_text(_FIRST)
        self.sentence.edited.connect(self._read)
        self.chart, self.remark = self.exportable(Chart()), label(wrap=True)
        self._reading = Request[Reading](self, "Reading the sentence", self.chart)
        self.body.setSpacing(8)
        for part in (heading("Try a sentence", 1.2), self.sentence, label(_ABOUT, wrap=True)):
            self.body.addWidget(part)
        self.body.addWidget(self.chart, 1)
        self.body.addWidget(self.remark)

    def refresh(self) -> None:
        reading = self._reading.get(self._text, partial(read_typed, LstmState(), self._text))
        if reading is None:
            return
        self.chart.show_plot(glance_plot(reading, _NUMBER_UNIT, "small teaching LSTM"))
        unknown = reading.predictions.unknown_words
        self.sentence.mark_unknown(reading, lambda word: not {*split_text([word])[0]} & {*unknown})
        self.remark.setText(
            f"It does not know {listed(unknown)}, so there is no surprisal for that."
            if unknown
            else "Surprisal is high where the model did not expect the word."
        )

    def _read(self, text: str) -> None:
        self._text = text
        self.outdate()
