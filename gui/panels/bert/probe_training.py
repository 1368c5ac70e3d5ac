"""Training probes for another model or another treebank."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.conllu_files import FILES
from syntrace.analysis.io.files import unused
from syntrace.analysis.models.transformer.probes import Probes
from syntrace.gui import dialogs
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.common.live_loss import LiveLoss
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, column, label, row, scrolling


class ProbeTrainingPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model = QLineEdit(
            placeholderText="A Hugging Face encoder, such as FacebookAI/xlm-roberta-base"
        )
        self.model.editingFinished.connect(self._name_model)
        self.folder = button("Folder…", self._choose_folder)
        self.train_on = button(
            "Train on…",
            partial(self._choose, "training_treebank"),
            "A CoNLL-U treebank, in any language",
        )
        self.score_on = button(
            "Score on…",
            partial(self._choose, "scoring_treebank"),
            "Other sentences. Cancel the choice to hold out a tenth.",
        )
        self._files = label(wrap=True), label(wrap=True)
        self.form = self.settings_form("training", in_line=False)
        self.loss = LiveLoss(
            self,
            "Training probes",
            ("Epoch, layer after layer", "Mean error in depth, then in distance"),
            self._train,
        )
        files = row(self.train_on, self._files[0]), row(self.score_on, self._files[1])
        side = scrolling(column(*files, self.form, None))
        side.setFixedWidth(280)
        self.body.addLayout(row("Model", self.model, self.folder))
        self.body.addLayout(row(side, self.loss.chart), 1)
        self.body.addLayout(row(self.loss.button, self.loss.status))

    @property
    def _run(self) -> tuple[str, Path | None, Path | None, object]:
        bert = self.bert
        return bert.training_model, bert.training_treebank, bert.scoring_treebank, bert.training

    def draw(self) -> None:
        model, training, scoring, _ = self._run
        if not self.model.hasFocus():
            self.model.setText(model)
        self._files[0].setText(training.name if training else "No treebank yet")
        self._files[1].setText(scoring.name if scoring else "A held-out tenth")
        self.loss.refresh(self._run if training else None)

    def _name_model(self) -> None:
        self.edit("Model to probe", training_model=self.model.text().strip())

    def _choose_folder(self) -> None:
        if folder := dialogs.open_folder(self, "The folder that holds the model"):
            self.model.setText(str(folder))
            self._name_model()

    def _choose(self, field: str) -> None:
        path = dialogs.open_file(self, "A treebank", FILES)
        if path or field == "scoring_treebank":
            self.edit("Choose treebank", **{field: path})

    def _train(self) -> None:
        self._name_model()
        name, treebank, dev, _ = self._run
        folder, recipe, threads = self.session.folder, self.bert.training, self.session.threads
        assert folder
        assert treebank
        if not name:
            self.notice.fail("Name a model, or choose its folder.")
            return
        local = Path(name).resolve() if Path(name).is_dir() else None
        target = unused(folder.path / "models" / "probes.safetensors")

        def work(progress: Progress) -> Probes:
            from syntrace.analysis.models.transformer.probe_making import make_probes

            model, cache, hear = local or name, folder.results.cache, self.loss.hear
            return make_probes(model, treebank, dev, target, cache, recipe, threads, progress, hear)

        def use(probes: Probes) -> str:
            self.use_probes(probes.card.model, local, target)
            return f"Saved as {target.name}, in the Model list. Scores shows how well they do."

        self.loss.start(self._run, work, use)
