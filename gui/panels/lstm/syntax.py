"""The regression of tree depth on activity, and the units that carry it."""

from functools import partial

import numpy as np

from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.analyses.tree_depth.live import standardised_hidden, telling_units
from syntrace.analysis.analyses.tree_depth.plots import depth_plot, folds_plot, weights_plot
from syntrace.analysis.analyses.tree_depth.step import SYNTAX
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.language_model import unit_list, unit_numbers
from syntrace.analysis.models.lstm.syntax import DepthRegression
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.trees import TreeSentencePanel
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.widgets import button, label, row


class SyntaxPanel(TreeSentencePanel):
    always_intact = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form = self.settings_form("syntax")
        self.folds, self.weights, self.traces = (self.exportable(Chart()) for _ in range(3))
        self.weights.picked.connect(self.select_unit)
        hint = "The regression predicts each word's open nodes from the hidden states."
        self.result = StoredResult(
            self, SYNTAX, "Run the regression", hint, self.folds, self.weights
        )
        self.previous = button("Previous sentence", lambda: self._step(-1))
        self.next = button("Next", lambda: self._step(1))
        self.remark = label(wrap=True)
        self.body.addLayout(row(self.form, self.result.button, None, self.previous, self.next))
        self.body.addWidget(self.result.notice)
        self.body.addLayout(row(self.folds, self.weights), 4)
        self.body.addWidget(self.traces, 5)
        self.body.addLayout(row(self.remark, self.brain_test_button()))
        self._hidden = Request[np.ndarray](self, "Reading the sentence", self.traces)

    def suggested_measure(self) -> LstmMeasure:
        return LstmMeasure(kind="depth")

    def draw(self) -> None:
        assert self.model
        if not self.session.study.trees.sentences:
            self.show_empty(
                "The regression needs sentences with their trees. Start with the standard "
                "grammar, or write and import your own in the Tree sentences panel.",
                "Generate sentences",
                self.generate_trees,
            )
            return
        fit, units = self.result.get(), unit_numbers(self.chosen_units)
        self.remark.clear()
        if fit:
            self._draw_fit(fit)
            selected = self.session.selection.unit.value
            units = (
                telling_units(fit, selected) if isinstance(selected, int) else telling_units(fit)
            )
        source, sentence = self.lstm.source, self.session.study.trees.sentences[self.tree]
        read = partial(standardised_hidden, source, sentence.words)
        if (hidden := self._hidden.get((source, sentence.words), read)) is not None:
            units = [unit for unit in units if unit <= len(self.model.units)]
            title = f"Activity and depth in sentence {self.tree + 1}"
            self.traces.show_plot(depth_plot(title, sentence, hidden, units))

    def _draw_fit(self, fit: DepthRegression) -> None:
        self.folds.show_plot(folds_plot(fit, self.result.note))
        self.weights.show_plot(weights_plot(fit, self.result.note, self.unit_number))
        trained, untrained = fit.mean_r2
        sample = f"From {len(fit.predicted):,} words, balanced for position and depth."
        unknown = f" Read as <unk>: {listed(fit.unknown_words)}." if fit.unknown_words else ""
        self.remark.setText(
            f"Mean R² {trained:.3f}, untrained {untrained:.3f}. Syntax units: "
            f"{unit_list(fit.syntax_units)}. {fit.warning or sample}{unknown}"
        )

    def _step(self, by: int) -> None:
        self.session.selection.tree.set((self.tree + by) % len(self.session.study.trees.sentences))
