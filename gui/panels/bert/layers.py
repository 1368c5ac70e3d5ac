"""Which BERT the study uses, and how well its probes do in each layer, beside two controls."""

from pathlib import Path

from PySide6.QtWidgets import QTabWidget

from syntrace.analysis.analyses.probes.plots import scores_plot, uuas_plot
from syntrace.analysis.models.transformer.probes import NO_ARCS, read_probes, shipped_probes
from syntrace.analysis.study.address import Address
from syntrace.gui import dialogs
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.bert.probe_training import ProbeTrainingPanel
from syntrace.gui.panels.bert.treebank import TreebankPanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, column, combo, fill, label, row


class LayersPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model = combo(28)
        self.model.textActivated.connect(self._choose_model)
        self.local = button(
            "Local folder…", self._choose_folder, "Read the model from a folder, with no download"
        )
        self.hub = button("Use download", lambda: session.edit("Use download", model_folder=None))
        self.open = button("Open probes…", self._open, "A file that Syntrace has trained")
        self.plot, self.summary = self.exportable(Chart()), label(wrap=True)
        self.uuas = self.exportable(Chart())
        self.scriptable(lambda: Address("probe scores"), self.plot, self.uuas)
        plots = row(self.plot, self.uuas)
        plots.setStretch(0, 2)  # it has two axes
        for chart in (self.plot, self.uuas):
            chart.clicked.connect(self._choose_layer)
        self.treebank, self.training = TreebankPanel(session), ProbeTrainingPanel(session)
        self.tabs = QTabWidget()
        self.tabs.addTab(column(plots, self.summary), "Scores")
        self.tabs.addTab(self.treebank, "A treebank sentence")
        self.tabs.addTab(self.training, "Train probes")
        self.body.addLayout(row("Model", self.model, self.local, self.hub, self.open, None))
        self.body.addWidget(self.tabs, 1)

    def draw(self) -> None:
        study, card = self.session.study, self.probes.card
        assert self.session.folder
        trained = sorted((self.session.folder.path / "models").glob("probes*.safetensors"))
        self._own = {f"Own: {path.name}": path for path in (*trained, study.probes) if path}
        current = f"Own: {study.probes.name}" if study.probes else study.model
        fill(self.model, [*shipped_probes(), *self._own], current)
        self.hub.setVisible(study.model_folder is not None)
        self.plot.show_plot(scores_plot(card, self.layer))
        best = card.scores[card.best_layer]
        summary = (
            f"Best for depth: layer {best.layer}, root accuracy {best.root_accuracy:.3f} and "
            f"Spearman {best.spearman:.3f}. {self._draw_uuas()} Trained on {card.trained_on}, "
            f"scored on {card.scored_on}. Click a layer to show it."
        )
        if best.layer == 0:
            summary += " Layer 0 sees no context: train on more sentences."
        if study.model_folder:
            summary += f" The model is read from {study.model_folder}."
        self.summary.setText(summary)

    def _draw_uuas(self) -> str:
        """It returns the same in words."""
        self.uuas.setVisible(self.probes.distances is not None)
        if not self.probes.distances:
            return NO_ARCS
        card = self.probes.distances.card
        self.uuas.show_plot(uuas_plot(self.probes.card.model, card, self.layer))
        return f"Best for arcs: layer {card.best_layer}, UUAS {max(card.uuas):.3f}."

    def _choose_layer(self, x: float) -> None:
        self.session.selection.layer.set(min(max(round(x), 0), len(self.probes.maps) - 1))

    def _choose_model(self, name: str) -> None:
        study, path = self.session.study, self._own.get(name)
        if path and path != study.probes:
            self._use(path)
        elif not path and (name != study.model or study.probes):
            self.use_probes(name, None, None)

    def _choose_folder(self) -> None:
        if folder := dialogs.open_folder(self, f"The folder that holds {self.probes.card.model}"):
            self.session.edit("Use local model", model_folder=folder)

    def _open(self) -> None:
        if path := dialogs.open_file(self, "Open probes", "Probes (*.safetensors)"):
            self._use(path)

    def _use(self, path: Path) -> None:
        self.session.jobs.start(
            f"Opening {path.name}",
            lambda _: read_probes(path),
            lambda probes: self.use_probes(probes.card.model, None, path),
            self.notice.fail,
        )
