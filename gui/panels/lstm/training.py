"""Training an LSTM on the user's own text."""

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.files import digest, unused
from syntrace.gui import dialogs
from syntrace.gui.panels.common.live_loss import LiveLoss
from syntrace.gui.panels.lstm.base import UnitPanel
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, column, label, row, scrolling


class TrainingPanel(UnitPanel):
    only_for = "LSTM"
    needs_model = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.choose = button(
            "Choose text files…",
            self._choose,
            "Ordinary text. A useful model takes millions of words.",
        )
        self.files = label(wrap=True)
        self.form = self.settings_form("training", in_line=False)
        self.loss = LiveLoss(
            self, "Training an LSTM", ("Step", "Cross-entropy (nats)"), self._train
        )
        side = scrolling(column(self.choose, self.files, self.form, None))
        side.setFixedWidth(250)
        self.body.addLayout(row(side, self.loss.chart), 1)
        self.body.addLayout(row(self.loss.button, self.loss.status))

    def draw(self) -> None:
        texts = self.lstm.training_texts
        self.files.setText(listed((path.name for path in texts), 3) or "No text is chosen.")
        self.loss.refresh(self._name if texts else None)

    @property
    def _name(self) -> str:
        return digest([list(map(str, self.lstm.training_texts)), dict(self.lstm.training)])[:8]

    def _choose(self) -> None:
        if paths := dialogs.open_files(
            self, "Text to train on", "Text (*.txt *.xz);;All files (*)"
        ):
            self.edit("Choose text", training_texts=sorted(paths))

    def _train(self) -> None:
        assert self.session.folder
        folder, lstm, threads = self.session.folder.path, self.lstm, self.session.threads
        cache = self.session.folder.results.cache
        target = unused(folder / "models" / "lstm.safetensors")

        def work(progress: Progress) -> dict[str, str]:
            import torch

            from syntrace.analysis.models.lstm.training import train_lstm

            torch.set_num_threads(threads)
            texts, recipe = lstm.training_texts, lstm.training
            return train_lstm(texts, target, cache, recipe, progress, on_loss=self.loss.hear)

        def use(card: dict[str, str]) -> str:
            self.use_model(target, None)
            return f"The study now uses it. Held-out perplexity: {card['held_out_perplexity']}."

        self.loss.start(self._name, work, use)
