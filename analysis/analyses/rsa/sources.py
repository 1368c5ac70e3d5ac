"""The measures that meet the brain. Where trials are words, so are the measures' ids."""

from collections.abc import Sequence
from dataclasses import replace

from syntrace.analysis.analyses.measures.state import MeasuresStudy
from syntrace.analysis.analyses.measures.tasks import Sources
from syntrace.analysis.analyses.words.tasks import WordSources
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.stimuli.categories import qualified, word_categories
from syntrace.analysis.stimuli.measure import Measure, same_or_different
from syntrace.analysis.study.enrolment import Enrolment, compared_people
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import MeasureSource


def heard_words(people: Sequence[Participant]) -> list[str]:
    """The sorted ids of the words that are somebody's trials."""
    by_word = (p.match for p in people if p.match.by_word and p.match.has_stimuli)
    return sorted({word for match in by_word for word in match.trials})


def offered_measures(study: MeasuresStudy, enrolments: Sequence[Enrolment]) -> list[str]:
    """Those of the items, and the columns of words if any trial is a word."""
    if not any(each.participant and each.participant.match.by_word for each in enrolments):
        return study.measure_names
    of_items, of_words = study.measure_names, _word_names(study)
    both = {*of_items} & {*of_words}
    return [
        *(qualified(name, "word") if name in both else name for name in of_words),
        *(qualified(name, "item") if name in both else name for name in of_items),
    ]


def _word_names(study: MeasuresStudy) -> list[str]:
    return list(dict.fromkeys([*study.word_columns, *study.own_words.columns]))


class BrainSources(dict[str, MeasureSource]):
    """By name. Each word has its item's value of a measure of items."""

    def __init__(self, plan: Plan[MeasuresStudy]) -> None:
        self._plan = plan
        self._words = heard_words(compared_people(plan.study, plan.enrolments))
        self._of_words: set[str] = set()

    def __missing__(self, name: str) -> MeasureSource:
        return self.setdefault(name, self._source(name))

    def problem_for(self, name: str, person: Participant | None) -> str:
        if problem := self[name].problem:
            return problem
        if name in self._of_words and person and not person.match.by_word:
            return (
                f'"{name}" has a value for each word, but each trial of {person.recording.title} '
                "is a whole item. Make a measure of it at a region, or cut epochs at every word."
            )
        return ""

    def _source(self, name: str) -> MeasureSource:
        study = self._plan.study
        of_items, of_words = study.measure_names, _word_names(study)
        if self._words and name in of_items and name in of_words:
            names = f'"{qualified(name, "item")}" or "{qualified(name, "word")}"'
            return MeasureSource(problem=f'Two columns are named "{name}". Choose {names}.')
        for column in () if name in of_items else of_words:
            if name in (column, qualified(column, "word")):
                self._of_words.add(name)
                return _named(self._of_a_word(column), name, ())
        column = next((each for each in of_items if qualified(each, "item") == name), name)
        return _named(self._plan.shared(Sources)[column], name, self._words, column != name)

    def _of_a_word(self, column: str) -> MeasureSource:
        study = self._plan.study
        try:
            cells = word_categories(study.own_words, study.items, study.column_kinds).get(column)
            if cells is None:
                return self._plan.shared(WordSources)[column]
            measure = same_or_different(column, cells)
        except InputError as error:
            return MeasureSource(problem=str(error))
        return MeasureSource(measure.digest, lambda: measure)


def _named(
    source: MeasureSource, name: str, words: Sequence[str], renamed: bool = True
) -> MeasureSource:
    if not ((load := source.load) and (words or renamed)):
        return source

    def changed() -> Measure:
        return replace(load().over_words(words), name=name)

    return replace(source, load=changed)
