"""Each column of the table of words as a measure whose ids are word ids."""

from syntrace.analysis.analyses.words.columns import Columns, word_ids
from syntrace.analysis.analyses.words.state import WordsStudy
from syntrace.analysis.analyses.words.steps import sorted_items
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import digest
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import MeasureSource, Task


class WordSources(dict[str, MeasureSource]):
    """By the names in `Study.word_columns`. Any other name has a `problem`."""

    def __init__(self, plan: Plan[WordsStudy]) -> None:
        self._study, self.columns = plan.study, Columns(plan.study, plan.store)

    def __missing__(self, name: str) -> MeasureSource:
        return self.setdefault(name, self._source(name))

    def _source(self, name: str) -> MeasureSource:
        try:
            source, items = self.columns.source(name), sorted_items(self._study)
        except InputError as error:
            return MeasureSource(problem=str(error))

        def load() -> Measure:
            return Measure(name, word_ids(items), source.read(items, 1, Progress()).values)

        needs = (source.task,) if source.task else ()
        return MeasureSource(digest([name, source.inputs]), load, needs)


def word_tasks(plan: Plan[WordsStudy]) -> list[Task]:
    return plan.shared(WordSources).columns.tasks()
