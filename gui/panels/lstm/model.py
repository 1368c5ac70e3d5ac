"""Which LSTM the study uses, its warm-up text, and training a new one."""

from pathlib import Path

from PySide6.QtWidgets import QTabWidget

from syntrace import resources
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.text_files import read_text
from syntrace.analysis.models.lstm.checkpoints import NeedsVocabulary
from syntrace.analysis.models.lstm.model import Lstm
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.published import (
    LICENCE_NOTICE,
    cached_published,
    fetch_published,
)
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.lstm.texts import checked_warm_up, default_warm_up
from syntrace.gui import dialogs, help_pages
from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.panels.lstm.training import TrainingPanel
from syntrace.gui.panels.lstm.unknown_words import mark_unknown
from syntrace.gui.session import Session
from syntrace.gui.text_editor import TextEditor
from syntrace.gui.widgets import button, column, label, named, row

_MODELS = "Saved LSTM (*.safetensors *.pt *.pth *.bin);;All files (*)"
_TEXTS = "Text (*.txt *.json *.vocab);;All files (*)"
_BUNDLED = (
    "The small bundled LSTM. It is not the published model: it saw sentences like the standard "
    "sets in training, under a penalty that encourages single units to carry number."
)


class ModelPanel(UnitPanel):
    only_for = "LSTM"
    needs_model = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.summary = label(wrap=True)
        self.open = button(
            "Open…",
            self._open,
            "Safetensors, a state dict or a pickled module. No code in the file runs.",
        )
        self.fetch = button("Use the published model…", self._fetch, "Gulordava et al. (2018)")
        self.bundled = button("Use the bundled one", lambda: self.use_model(None, None))
        self.card = button("Model card", self._show_card)
        self.warm_up = named(TextEditor(), "Warm-up text")
        self.warm_up.edited.connect(lambda text: self.edit("Edit warm-up", warm_up=text))
        self.load_warm_up = button("From a file…", self._load_warm_up)
        reset = button("Reset", lambda: self.edit("Reset warm-up", warm_up=default_warm_up()))
        about = label("Read before every item, from a zero state. One sentence a line.", wrap=True)
        self.training = TrainingPanel(session)
        self.tabs = QTabWidget()
        self.tabs.addTab(column(self.warm_up, row(about, self.load_warm_up, reset)), "Warm-up text")
        self.tabs.addTab(self.training, "Train your own")
        self.body.addWidget(self.summary)
        self.body.addLayout(row(self.open, self.fetch, self.bundled, self.card, None))
        self.body.addWidget(self.tabs, 1)

    @property
    def network(self) -> Network | None:
        return self.model.network if isinstance(self.model, Lstm) else None

    def draw(self) -> None:
        model, network = self.lstm.model, self.network
        self.warm_up.show_text(self.lstm.warm_up)
        mark_unknown(self.model, self.warm_up)
        self.bundled.setEnabled(model is not None)
        self.card.setEnabled(bool(network and network.card))
        shape = network and (
            f"Layers of {listed(map(str, network.widths))} units; {len(network.words):,} words."
        )
        self.summary.setText(f"{model or _BUNDLED}\n{shape or ''}")

    def _open(self) -> None:
        if model := dialogs.open_file(self, "Open an LSTM", _MODELS):
            self._try(model, None)

    def _try(self, model: Path, vocabulary: Path | None) -> None:
        """The study changes only once the files have opened."""

        def opens(progress: Progress) -> bool:
            try:
                return bool(LstmSource(model, vocabulary, "").network(progress))
            except NeedsVocabulary:
                return False

        def go_on(opened: bool) -> None:
            if opened:
                self.use_model(model, vocabulary)
            elif words := dialogs.open_file(self, f"The vocabulary of {model.name}", _TEXTS):
                self._try(model, words)
            else:
                self.notice.say(f"{model.name} needs its vocabulary, so it is not used.", "warning")

        self.session.jobs.start(f"Reading {model.name}", opens, go_on, self.notice.fail)

    def _fetch(self) -> None:
        action = "Use it" if cached_published() else "Download"
        if dialogs.confirm(self, LICENCE_NOTICE, action):
            self.notice.say("")
            self.session.jobs.start(
                "Fetching the published LSTM",
                fetch_published,
                lambda files: self.use_model(*files),
                self.notice.fail,
            )

    def _show_card(self) -> None:
        if self.lstm.model is None:
            help_pages.show_page(self, "Model card", resources.FOLDER / "lstm" / "model-card.md")
        elif self.network:
            facts = (f"{name.replace('_', ' ')}: {v}" for name, v in self.network.card.items())
            help_pages.show_text(self, "Model card", "\n".join(facts))

    def _load_warm_up(self) -> None:
        if path := dialogs.open_file(self, "A warm-up text, one sentence a line", _TEXTS):
            self.session.jobs.start(
                f"Reading {path.name}",
                lambda _: checked_warm_up(read_text(path), path.name),
                lambda text: self.edit("Replace warm-up", warm_up=text),
                self.notice.fail,
            )
