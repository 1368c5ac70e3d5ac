"""The depth vectors' principal components, and how much each position matters to the vectors."""

import numpy as np

from syntrace.analysis.analyses.depths.plots import importance_plot, loadings_plot, scores_plot
from syntrace.analysis.analyses.depths.results import IMPORTANCE_SHUFFLES, depth_components
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import column, label, row


class ComponentsPanel(BertPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scores, self.loadings, self.importance = (self.exportable(Chart()) for _ in range(3))
        self.scriptable(self._address, self.scores, self.loadings, self.importance)
        self.scores.picked.connect(self.select_item)
        self.remark = label(wrap=True)
        sides = row(self.scores, column(self.loadings, self.importance))
        sides.setStretch(1, 1)
        self.body.addLayout(sides, 1)
        self.body.addWidget(self.remark)
        self._importance = Request[np.ndarray](self, "Shuffling positions", self.importance)

    def _address(self) -> Address:
        place = {"heard": self.heard, "layer": self.layer, "neighbours": self.neighbours}
        return Address("components", **place, shuffles=IMPORTANCE_SHUFFLES, seed=0)

    def draw(self) -> None:
        if not (view := self.depth_view()):
            return
        if not (found := depth_components(view)).sentences:
            self.show_empty(
                f"Up to {self.heard} the depth vectors do not vary in two directions. Move the "
                "word slider on, or add sentences."
            )
            return
        self.scores.show_plot(scores_plot(view, found))
        self.loadings.show_plot(
            loadings_plot(found).known_as("depths", part="loadings", **view.place)
        )
        importance = self._importance.get(found.vectors.tobytes(), lambda _: found.importance())
        if importance is not None:
            plot = importance_plot(found.words, importance)
            self.importance.show_plot(plot.known_as("depths", part="importance", **view.place))
        self.remark.setText(
            f"{found.sentences:,} sentences. Importance is how much a "
            "sentence's vector changes in rank order when one position comes from another "
            f"sentence; mean of {IMPORTANCE_SHUFFLES} shuffles."
        )
