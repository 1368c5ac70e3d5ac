"""What each language model's surprisal explains, alone and beyond each other model's."""

from collections.abc import Iterator

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.trials.predictors import Predictor
from syntrace.analysis.analyses.window.model import ModelComparison
from syntrace.analysis.analyses.window.plots import models_plot
from syntrace.analysis.analyses.window.results import (
    MODEL_COLUMNS,
    NO_RANKING,
    Compared,
    load_comparison,
)
from syntrace.analysis.analyses.window.step import MODEL_TEST
from syntrace.analysis.core.wording import listed, p_text
from syntrace.analysis.effects.slopes import signed
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.gui.exporting import export_table
from syntrace.gui.panels.brain.answers import marked
from syntrace.gui.panels.brain.questions import Kind, Question
from syntrace.gui.panels.brain.window import WindowedPanel
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.row_table import RowTable
from syntrace.gui.session import Session
from syntrace.gui.widgets import button, tooltip

_COLUMNS = ("Model", "Beyond", "Slope", "t", "p", "Corrected p")
_TABLE_HEIGHT = 140


class ModelsPanel(WindowedPanel[ModelComparison, Compared]):
    field, step, kind = "model_comparisons", MODEL_TEST, ModelComparison
    edit, hint = "Compare models", "Test each model's surprisal alone, and beyond each other one's."

    def __init__(self, session: Session) -> None:
        super().__init__(session, table := RowTable(_COLUMNS))
        self.table = table
        self.table.setFixedHeight(_TABLE_HEIGHT)
        self.export_tests = button("Export table…", self._export_tests)
        self.export_tests.setEnabled(False)
        self.footer.addWidget(self.export_tests)
        self.form.compare_models()

    def offer_predictors(self, predictors: list[Predictor]) -> str:
        self.form.offer(predictors)
        names = self.form.predictor_names
        if not self.form.tested:
            self.form.tick_predictors([n for n in names if n.casefold().startswith("surprisal")])
        return "" if len(names) > 1 else "It needs two models, or two columns of numbers."

    def address(self) -> Address | None:
        asked = self.chosen
        return Address("language models", name=asked.name, epoch=asked.epoch) if asked else None

    def load(self, store: ResultStore, standing: StudyStatus, asked: ModelComparison) -> Compared:
        return load_comparison(store, standing, asked)

    def draw(self, loaded: Compared | None) -> None:
        self.export_tests.setEnabled(loaded is not None)
        rows = [
            [
                *(name, other or "(alone)", test.found.size_at(0, 0)),
                signed(round(test.found.values.item(), 2)),
                *map(p_text, (test.found.test_p, test.corrected_p)),
            ]
            for (name, other), test in (loaded.tests.items() if loaded else ())
        ]
        self.table.show_rows(len(rows), rows.__getitem__)
        if loaded:
            self.chart.show_plot(models_plot(loaded))
            doubts = [note for note in loaded.notes if not note.startswith("Left out")]
            self.remark.setText(" ".join([NO_RANKING, *doubts[:1]]))
            self.remark.setToolTip(
                tooltip("\n\n".join([loaded.first.record.methods, *loaded.notes]))
            )

    def _export_tests(self) -> None:
        if loaded := self.loaded:
            name = f"Models compared ({loaded.note})" if loaded.note else "Models compared"
            export_table(self.session.jobs, self.notice, name, MODEL_COLUMNS, loaded.rows)


class _Explains(Kind):
    asks, method = "What does each language model explain?", "model comparison"
    step, field = MODEL_TEST, "model_comparisons"
    prompt = "Tick each model's surprisal below, and press Test. Models are added in Surprisal."
    panel, panel_title = ModelsPanel, "Language models"
    others: tuple[str, ...] = ("Analysis", "Overview")
    rows = (ResultRow(MODEL_TEST, "Model comparison", panel_title, by_name=True),)

    def questions(self, study: Study) -> Iterator[Question]:
        for each in (each for each in study.model_comparisons if each.terms):
            beyond = f", beyond {listed(each.controls, 4)}" if each.controls else ""
            whole = f"What does each of {listed(each.predictors)} explain{each.where}{beyond}?"
            yield Question(
                self, EffectKey(each.name, each.epoch).name, whole, (*each.effects,), each
            )

    def answer(self, store: ResultStore, standing: StudyStatus, question: Question) -> str:
        compared = load_comparison(store, standing, question.asked)
        return marked(compared.answer, compared.first.found.simulated)


EXPLAINS = _Explains()
