"""The start page: a sentence to try, the example, starting points, and existing studies."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCommandLinkButton, QHBoxLayout, QListWidget, QWidget

from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.plots.colours import GREEN
from syntrace.analysis.stimuli.sets import AgreementSet
from syntrace.analysis.stimuli.templates import generate_agreement
from syntrace.gui import icons
from syntrace.gui.panels.common.word_models import add_word_model
from syntrace.gui.panels.start.real_examples import RealExamplesDialog
from syntrace.gui.panels.start.trying import TrySentence
from syntrace.gui.session import Session
from syntrace.gui.studies import Studies, example_place
from syntrace.gui.widgets import (
    Notice,
    button,
    column,
    heading,
    label,
    named,
    row,
    scrolling,
    tooltip,
)

_AIM = "See how language models read a sentence, and where and when that matches the brain."


def _choice(title: str, meaning: str) -> QCommandLinkButton:
    choice = QCommandLinkButton(title, meaning)
    choice.setIcon(icons.play(GREEN))
    return choice


class StartPage(QWidget):
    story_wanted = Signal()

    def __init__(self, studies: Studies, session: Session) -> None:
        super().__init__()
        self._studies, self._session = studies, session
        self._paths: list[Path] = []
        self.example = _choice(
            "Example study",
            "120 sentences, real BERT measures and simulated participants. It takes about four "
            "minutes, and downloads BERT (1.3 GB) the first time.",
        )
        self.example.setToolTip(tooltip(f"It is kept in {example_place()}"))
        self.example.clicked.connect(lambda: self._start_example())
        self.real_example = _choice(
            "An example of real EEG…", "The N400 in public data, by surprisal or by condition."
        )
        self.real_example.clicked.connect(lambda: self._choose_real_example())
        self.notice = Notice()
        studies.real_example_failed.connect(self.notice.fail)
        self.local = button("Use a local copy of BERT…", studies.example_with_local_model)
        self.local.hide()
        studies.example_failed.connect(self._fail)

        self.new = _choice("My own sentences…", "Import, paste or type your stimuli.")
        self.surprisal = _choice(
            "Surprisal of each word…", "Compare sentences and conditions. Downloads GPT-2 once."
        )
        self.units = _choice(
            "Units behind agreement…", "Switch off the units of an LSTM, GPT-2 or BERT."
        )
        self.structure = _choice(
            "Sentence structure in BERT…", "Follow parse depth word by word. Downloads BERT once."
        )
        self.erp = _choice(
            "ERPs and regression…", "From EEG or MEG recordings, averages or a table of trials."
        )
        self.brain = _choice("Similarity in EEG or MEG…", "Test a measure against patterns (RSA).")
        self.story = _choice(
            "Listening to a story…", "Response functions of continuous EEG or MEG."
        )
        self.story.clicked.connect(lambda: self._start_with_story())
        self.erp.clicked.connect(lambda: self._start_with_trials())
        session.changed.connect(self._go_on_with_trials)
        self.new.clicked.connect(lambda: studies.new())
        self.surprisal.clicked.connect(lambda: self._start_with_surprisal())
        self.units.clicked.connect(lambda: self._start_with_agreement())
        self.structure.clicked.connect(lambda: self._start_at("Word by word"))
        self.brain.clicked.connect(lambda: self._start_at("Recordings"))

        self.open = button("Open a study…", studies.choose, "Choose a study's folder")
        self.recent = named(QListWidget(), "Recent studies")
        self.recent.setFixedHeight(3 * self.fontMetrics().height() + 12)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda entry: studies.open(self._paths[self.recent.row(entry)]))
        self.trying = TrySentence(session)
        self._lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._paths = self._studies.recent()
        self.recent.clear()
        self.recent.addItems([f"{path.name}   ({path.parent})" for path in self._paths])
        self.recent.setVisible(bool(self._paths))

    def _lay_out(self) -> None:
        choices = column(
            *(heading("Syntrace", 2.2), label(_AIM, wrap=True)),
            *(self.example, self.real_example, self.notice, row(self.local, None)),
            *(heading("Start a new study"), self.new, self.surprisal),
            *(self.units, self.structure, self.erp, self.story, self.brain),
            *(row(heading("Go on with a study"), None, self.open), self.recent, None),
        )
        side = scrolling(choices)
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 80)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(28, 8, 28, 8)
        layout.setSpacing(28)
        layout.addWidget(side)
        layout.addWidget(self.trying, 1)

    def _start_at(self, panel: str) -> bool:
        if made := self._studies.new():
            self._session.panel_wanted.emit(panel)
        return made

    def _start_with_trials(self) -> None:
        if self._start_at("Recordings"):
            self._session.awaiting_erps = True

    def _go_on_with_trials(self) -> None:
        """Once the first recordings are in, to their ERPs."""
        if self._session.awaiting_erps and self._session.study.recordings:
            self._session.awaiting_erps = False
            self._session.panel_wanted.emit("Waveforms")

    def _start_with_story(self) -> None:
        if self._start_at("Recordings"):
            self.story_wanted.emit()

    def _start_with_surprisal(self) -> None:
        if self._start_at("Sentence"):
            add_word_model(self.window(), self._session, WordModel())

    def _start_with_agreement(self) -> None:
        if not self._start_at("Ablation"):
            return
        session = self._session
        lstm, recipe = session.study.lstm, session.study.lstm.agreement_recipe
        session.jobs.start(
            "Generating agreement items",
            lambda _: generate_agreement(
                lstm.templates, lstm.lexicon, None, recipe.per_condition, recipe.seed
            ),
            lambda made: session.edit("Generate items", agreement=AgreementSet(made.items)),
        )

    def _start_example(self) -> None:
        self._fail("")
        self._studies.example()

    def _choose_real_example(self) -> None:
        self._fail("")
        RealExamplesDialog(self, self._studies.real_example).open()

    def _fail(self, message: str) -> None:
        self.notice.fail(message)
        self.local.setVisible(bool(message))
