"""A transformer's neurons: screened by attribution, and the best really ablated."""

from syntrace.analysis.analyses.heads.plots import neurons_plot
from syntrace.analysis.analyses.heads.steps import NEURON_SCREEN, HeadSweep
from syntrace.analysis.analyses.units.names import names_in
from syntrace.gui.panels.lstm.stored import StoredPanel
from syntrace.gui.panels.lstm.sweep import export_ranking
from syntrace.gui.session import Session
from syntrace.gui.widgets import button

_HINT = (
    "Neurons are too many to sweep. A gradient estimates what each one's loss would cost, and the "
    "best are then really switched off, one at a time."
)


class NeuronsPanel(StoredPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, NEURON_SCREEN)
        self.form = self.transformer_form("screen")
        self.export = button("Export ranking…", self._export)
        self.chart.clicked.connect(self._pick_ranked)
        self.lay_out(self.form, self.scope, below=(self.export,))
        self._shown: HeadSweep | None = None

    def draw(self) -> None:
        if not self.transformer:
            return
        self.show_scope()
        found = self._shown = self.stored(NEURON_SCREEN, "Screen", _HINT, self.seconds("neurons"))
        self.export.setEnabled(found is not None)
        if found:
            self.chart.show_plot(neurons_plot(found, self.result.note, self.unit_name))
            self.remark.setText(
                f"Picked among {found.attribution.size:,} neurons on half of the items, and "
                "ablated on all. Click one to select it, and again to switch it off."
            )

    def _pick_ranked(self, place: float, _: float) -> None:
        if self._shown and 0 <= round(place) < len(names := self.chart.plot.all_axes[0].words):
            self.pick(names[round(place)])

    def _export(self) -> None:
        assert self._shown
        export_ranking(self, self._shown, names_in(self._shown, self._shown.ranking), "neurons")
