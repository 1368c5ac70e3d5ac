"""The regression of tree depth on activity, and the units that carry it."""

import numpy as np

from syntrace.analysis.analyses.lstm.steps import SYNTAX
from syntrace.analysis.analyses.measures.lstm import LstmMeasure
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.models.lstm.activity import record
from syntrace.analysis.models.lstm.syntax import DepthRegression
from syntrace.analysis.stats.fitting import standardised
from syntrace.analysis.stimuli.trees import TreeSentence
from syntrace.gui.panels.common.requests import Request
from syntrace.gui.panels.common.stored import StoredResult
from syntrace.gui.panels.lstm.trees import TreeSentencePanel
from syntrace.gui.panels.lstm.unit_marks import draw_units
from syntrace.gui.session import Session
from syntrace.gui.views.chart import Chart
from syntrace.gui.views.colours import BLUE, GREY, INK, PALE, nth_colour
from syntrace.gui.widgets import button, label, row


class SyntaxPanel(TreeSentencePanel):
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
        self.body.addWidget(self.remark)
        self._hidden = Request[np.ndarray](self, "Reading the sentence", self.traces)

    def suggested_measure(self) -> LstmMeasure:
        return LstmMeasure(kind="depth")

    def draw(self) -> None:
        assert self.network
        if not self.session.study.trees.sentences:
            self.show_empty(
                "The regression needs sentences with their trees. Start with the standard "
                "grammar, or write and import your own in the Tree sentences panel.",
                "Generate sentences",
                self.generate_trees,
            )
            return
        fit, units = self.result.get(), self.chosen_units
        self.remark.clear()
        if fit:
            self._draw_fit(fit)
            # Until one is selected, the unit with the largest weight.
            selected = self.session.selection.unit.value
            units = tuple(dict.fromkeys([*fit.syntax_units[:6], *units[-1:] * bool(selected)])) or (
                int(np.abs(fit.weights).argmax()) + 1,
            )
        source, sentence = self.lstm.source, self.session.study.trees.sentences[self.tree]

        def read(progress: Progress) -> np.ndarray:
            network = source.network(progress)
            activity = record(network, [sentence.words], source.warm_up, signals=["hidden"])
            return activity["hidden"][0]

        if (hidden := self._hidden.get((source, sentence.words), read)) is not None:
            self._draw_traces(sentence, hidden, [u for u in units if u <= self.network.units])

    def _draw_fit(self, fit: DepthRegression) -> None:
        self.folds.begin("Depth explained", self.result.note)
        folds = np.arange(len(fit.r2))
        axes = self.folds.axes("Fold", "R², held out", words=[str(fold + 1) for fold in folds])
        for offset, name, r2, colour in (
            (-0.27, "Trained", fit.r2, BLUE),
            (0, "Untrained", fit.untrained_r2, GREY),
            (0.27, "Frequency only", fit.frequency_r2, PALE),
        ):
            axes.bars(name, folds + offset, r2, colour, width=0.25)
        axes.limits(y=(min(0, *(y for marks in axes.marks for y in marks.y)), 1))
        self.weights.begin("Weight of each unit", self.result.note)
        axes = self.weights.axes("Unit", "Open nodes per SD", counted=True)
        units = np.arange(1, len(fit.weights) + 1)
        draw_units(axes, units, fit.weights, fit.syntax_units, "Syntax unit (|z| > 3)", self.unit)
        trained, untrained = (np.ma.masked_invalid(r2).mean() for r2 in (fit.r2, fit.untrained_r2))
        sample = f"From {len(fit.predicted):,} words, balanced for position and depth."
        unknown = f" Read as <unk>: {listed(fit.unknown_words)}." * bool(fit.unknown_words)
        self.remark.setText(
            f"Mean R² {trained:.3f}, untrained {untrained:.3f}. Syntax units: "
            f"{listed(map(str, fit.syntax_units)) or 'none'}. {fit.warning or sample}{unknown}"
        )

    def _draw_traces(self, sentence: TreeSentence, hidden: np.ndarray, units: list[int]) -> None:
        self.traces.begin(f"Activity and depth in sentence {self.tree + 1}")
        places, hidden = range(len(sentence.words)), standardised(hidden)[0]
        above = self.traces.axes("Word", "Hidden (z)", words=sentence.words)
        for index, unit in enumerate(units):
            above.line(f"Unit {unit}", places, hidden[:, unit - 1], nth_colour(index), symbol="o")
        above.in_stack(bottom=False)
        below = self.traces.axes("Word", "Open nodes", words=sentence.words, at=(1, 0))
        below.line("Open nodes", places, sentence.depths, INK, symbol="s")
        below.in_stack()
        self.traces.share_rows()

    def _step(self, by: int) -> None:
        self.session.selection.tree.set((self.tree + by) % len(self.session.study.trees.sentences))
