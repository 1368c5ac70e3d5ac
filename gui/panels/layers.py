"""Which BERT the study uses, and how well its probes do in each layer."""

from syntrace.analysis.bert.probes import shipped_probes
from syntrace.gui import dialogs
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import BLUE, ORANGE
from syntrace.gui.widgets import button, combo, fill, label, row


class LayersPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model = combo()
        self.model.textActivated.connect(self._choose_model)
        self.local = button(
            "Local folder…", self._choose_folder, "Read the model from a folder, with no download"
        )
        self.hub = button("Use download", lambda: session.edit("Use download", model_folder=None))
        self.plot = self.exportable(Chart())
        self.plot.clicked.connect(self._choose_layer)
        self.summary = label(wrap=True)
        self.body.addLayout(row(self.model, self.local, self.hub))
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.summary)
        self.follow(session.changed, session.selection.layer.changed)

    def refresh(self) -> None:
        study = self.session.study
        card = shipped_probes()[study.model].card
        fill(self.model, list(shipped_probes()), study.model)
        self.hub.setVisible(study.model_folder is not None)
        layers, roots, spearmans = zip(*(dict(s).values() for s in card.scores), strict=True)
        self.plot.begin("Probe scores by layer")
        axes = self.plot.axes("Layer (0 is the embedding)", "Score", counted=True)
        axes.line("Root accuracy", layers, roots, BLUE, symbol="o")
        axes.line("Spearman", layers, spearmans, ORANGE, symbol="s")
        axes.rule(x=self.session.layer)
        best = card.scores[card.best_layer]
        self.summary.setText(
            f"Best: layer {best.layer}, root accuracy {best.root_accuracy:.3f} and Spearman "
            f"{best.spearman:.3f} on {card.scored_on}. Click a layer to show it."
            + (f" The model is read from {study.model_folder}." if study.model_folder else "")
        )

    def _choose_layer(self, x: float) -> None:
        self.session.selection.layer.set(
            min(max(round(x), 0), len(self.plot.series("Spearman")) - 1)
        )

    def _choose_model(self, name: str) -> None:
        if name != self.session.study.model:
            self.session.selection.layer.set(None)
            self.session.edit("Change model", model=name, model_folder=None)

    def _choose_folder(self) -> None:
        if folder := dialogs.open_folder(self, f"The folder that holds {self.session.study.model}"):
            self.session.edit("Use local model", model_folder=folder)
