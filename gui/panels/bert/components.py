"""The depth vectors' principal components, and how much each position matters to the vectors."""

import numpy as np

from syntrace.analysis.analyses.bert.views import IMPORTANCE_SHUFFLES
from syntrace.analysis.models.transformer.quantities import (
    USUAL_AXES,
    components,
    position_importance,
)
from syntrace.analysis.study.address import Address
from syntrace.gui.panels.bert.base import BertPanel
from syntrace.gui.panels.bert.marks import draw_scatter
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import GREEN, GREY, PURPLE
from syntrace.gui.widgets import column, label, row

_SEED = 0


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
        return Address("components", **place, shuffles=IMPORTANCE_SHUFFLES, seed=_SEED)

    def draw(self) -> None:
        if not (table := self.depth_table()):
            return
        vectors, names = table.vectors(self.heard)
        vectors = vectors[[self.layer]]
        scores, loadings, explained = (
            part[0] for part in components(vectors, names, USUAL_AXES[-1])
        )
        if np.isnan(explained).any():
            self.show_empty(
                f"Up to {self.heard} the depth vectors do not vary in two directions. Move the "
                "word slider on, or add sentences."
            )
            return
        self.scores.begin(f"Depth vectors to {self.heard}, {self.layer_text}")
        titles = [
            f"Component {n} ({share:.0%} of the variance)" for n, share in enumerate(explained, 1)
        ]
        draw_scatter(
            self.scores.axes(titles[0], titles[1]),
            table,
            scores[:, 0],
            scores[:, 1],
            self.session.selection.item.value,
        )
        self.loadings.begin("Loadings")
        axes, places = self.loadings.axes("Word", "Loading", words=names), np.arange(len(names))
        for at, colour in enumerate((GREEN, PURPLE)):
            axes.bars(
                f"Component {at + 1}", places + 0.36 * at - 0.18, loadings[at], colour, width=0.34
            )
        axes.rule(y=0)
        found = self._importance.get(
            vectors.tobytes(), lambda _: position_importance(vectors[0], IMPORTANCE_SHUFFLES, _SEED)
        )
        if found is not None:
            self.importance.begin("Position importance")
            axes = self.importance.axes("Word", "1 − Spearman ρ", words=names)
            axes.bars("Importance", places, found.mean(axis=0), GREY, listed=False)
        self.remark.setText(
            f"{np.isfinite(scores[:, 0]).sum():,} sentences. Importance is how much a "
            "sentence's vector changes in rank order when one position comes from another "
            f"sentence; mean of {IMPORTANCE_SHUFFLES} shuffles."
        )
