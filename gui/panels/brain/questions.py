"""How a kind of question is declared. Each is beside its panel, and `kinds.py` lists them."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.step import Step
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore
from syntrace.analysis.study.task import Task
from syntrace.gui.panels.brain.answers import answer_of_test
from syntrace.gui.panels.common.panel import Panel
from syntrace.gui.panels.common.result_rows import ResultRow
from syntrace.gui.session import Session

MAPS = ("Cortex", "Cluster figure")
OF_ANY = ("Analysis", "Overview", "Two effects")
OF_A_TEST = ("Clusters", "Time course", "Regions", "RDMs", *OF_ANY)


class Question(NamedTuple):
    kind: "Kind"
    name: str  # under its kind's heading
    in_full: str
    keys: tuple[EffectKey, ...] = (EffectKey(""),)  # of its tasks
    asked: Any = None  # its entry in the study

    def tasks(self, standing: StudyStatus) -> list[Task]:
        step = self.kind.step.name
        if not self.kind.field:
            return standing.tasks(step, "")
        return [task for key in self.keys for task in standing.tasks(step, *key)]


class Kind:
    asks: str
    method: str
    step: Step[Any, Any, Any]  # whose results answer it
    prompt: str  # while none is selected
    # The study's list of them. With none there is just one, while its step is in `Study.wanted`.
    field = ""
    panel: Callable[[Session], Panel]  # its own
    panel_title: str
    beside: tuple[str, ...] = ()  # the panels that open with its own
    others: tuple[str, ...] = OF_ANY  # those that it can show too
    rows: tuple[ResultRow, ...]  # its steps, in the status bar's list
    rows_heading = ""  # the panel that they come under; if blank, each measure that has them

    def questions(self, study: Study) -> Iterable[Question]:
        raise NotImplementedError

    def answer(self, store: ResultStore, standing: StudyStatus, question: Question) -> str:
        """In one sentence, on a worker. Each of the question's tasks has a result."""
        raise NotImplementedError

    def removal(self, study: Study, question: Question) -> dict[str, object]:
        """The changes that take it out of the study."""
        if not self.field:
            return {"wanted": [step for step in study.wanted if step != self.step.name]}
        return {self.field: [each for each in getattr(study, self.field) if each != question.asked]}

    def progress(self, standing: StudyStatus, question: Question) -> list[Task]:
        """The tasks whose state its row shows."""
        return question.tasks(standing)

    @property
    def title(self) -> str:
        return f"{self.asks} ({self.method})"

    @property
    def opens(self) -> tuple[str, ...]:
        """The first comes in front."""
        return (self.panel_title, *self.beside)

    @property
    def is_test(self) -> bool:
        """Over the whole brain, so that it is the selected test. Others are `Selection.result`."""
        return "Cortex" in self.opens


class OneTest(Kind):
    """It is answered by one test over the whole brain, which the session has loaded already."""

    beside: tuple[str, ...] = MAPS
    others: tuple[str, ...] = OF_A_TEST

    def answer_from(self, results: EffectResults) -> str:
        return answer_of_test(results)


def stored_key(standing: StudyStatus, question: Question) -> str:
    """Of the result of its first task, which may be stale."""
    record = standing.status[question.tasks(standing)[0]].record
    assert record
    return record.key


def selected_test(session: Session) -> EffectKey | None:
    """As `Results.effect` will be, once it has caught up with an edit."""
    selection, tests = session.selection, session.study.tests
    own = [each for each in tests if each.measure == selection.measure.value]
    chosen = (each for each in own if each.epoch == selection.epoch.value)
    return next(chosen, next(iter(own or tests), None))
