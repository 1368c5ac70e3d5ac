"""The question whether a measure fits the brain. Its panel is Analysis."""

from collections.abc import Iterator

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.measures.depth import DEPTH
from syntrace.analysis.analyses.measures.word_measure import WORD_MEASURE
from syntrace.analysis.analyses.rsa.group_test import GROUP
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.analyses.words.steps import WORD_ACTIVITY, WORD_DEPTHS, WORD_SCORES
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.task import Task
from syntrace.gui.panels.brain.analysis import AnalysisPanel
from syntrace.gui.panels.brain.questions import OneTest, Question
from syntrace.gui.panels.common.result_rows import ResultRow


class _Fit(OneTest):
    asks, method, step, field = "Does a measure fit the brain?", "RSA", GROUP, "tested"
    prompt = "Press New question, or tick a measure under Test in Analysis."
    panel, panel_title = AnalysisPanel, "Analysis"
    rows = (
        ResultRow(DEPTH, "BERT", "Measures"),
        ResultRow(WORD_MEASURE, "Values", "Analysis"),
        ResultRow(WORD_SCORES, "Every word", "Words"),
        ResultRow(WORD_DEPTHS, "Every word", "Words"),
        ResultRow(WORD_ACTIVITY, "Every word", "Words"),
        ResultRow(RSA, "Fits", "Cortex"),
        ResultRow(GROUP, "Group test", "Cortex"),
    )

    @property
    def opens(self) -> tuple[str, ...]:
        return (*self.beside, self.panel_title)

    def questions(self, study: Study) -> Iterator[Question]:
        for each in study.effects:
            yield Question(self, each.name, f"Does {each.name} fit the brain?", (each,))

    def removal(self, study: Study, question: Question) -> dict[str, object]:
        [effect] = question.keys
        if sum(each.measure == effect.measure for each in study.effects) > 1:
            return {"skipped": [*study.skipped, effect]}
        return {
            "tested": [name for name in study.tested if name != effect.measure],
            "skipped": [each for each in study.skipped if each.measure != effect.measure],
        }

    def progress(self, standing: StudyStatus, question: Question) -> list[Task]:
        # One participant has fits, and no group test.
        return question.tasks(standing) or standing.tasks(RSA.name, *question.keys[0])


FIT = _Fit()
