"""Where the values of each predictor come from, and what stands in their way."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from syntrace.analysis.analyses.measures.tasks import Sources
from syntrace.analysis.analyses.trials.predictors import (
    Predictor,
    given_cells,
    keys_of,
    trial_cells,
)
from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.analyses.words.tasks import WordSources
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest
from syntrace.analysis.io.missing_codes import code_fault, doubtful_codes
from syntrace.analysis.io.numerals import sheet_numbers, to_floats
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.stimuli.categories import Level, category, doubtful_levels
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import MeasureSource, Task


@dataclass(frozen=True)
class ValueSource:
    digest: str  # of what the recordings' own digests leave out
    load: Callable[[Sequence[Participant]], list[np.ndarray]]  # (trials,) for each
    needs: tuple[Task, ...] = ()


def value_source(
    plan: Plan[TrialsStudy], predictor: Predictor, people: Sequence[Participant]
) -> ValueSource:
    """Refuses a cell that is no number, and a likely code for a missing value."""
    study = plan.study
    if predictor.origin == "item" and not predictor.categorical:
        return _of_measure(study, plan.shared(Sources)[predictor.column], "item", people)
    if predictor.origin == "word" and not predictor.editable:
        return _of_measure(study, plan.shared(WordSources)[predictor.column], "word", people)
    for code in doubtful_in(study, predictor, people):
        raise InputError(
            f'"{predictor.name}": {code_fault(code)} Make it blank or keep it, under Predictors in '
            f'the Recordings panel (in a script, with `missing_values` or `real_values` for "'
            f'{predictor.qualified}").'
        )
    missing = study.missing_values.get(predictor.qualified, ())
    given = given_cells(study, predictor.origin, predictor.column)
    keys = [keys_of(study, predictor.origin, person) for person in people if given]
    used = [[given.get(key, "") for key in own] for own in keys]

    def load(some: Sequence[Participant]) -> list[np.ndarray]:
        return values_of(study, predictor, some)

    return ValueSource(digest([predictor.qualified, predictor.categorical, missing, used]), load)


def doubtful_in(
    study: TrialsStudy, predictor: Predictor, people: Sequence[Participant]
) -> list[float]:
    """Likely codes for a missing value that the user has not yet decided on."""
    missing = study.missing_values.get(predictor.qualified, ())
    decided = (*missing, *study.real_values.get(predictor.qualified, ()))
    if predictor.categorical:
        return doubtful_levels(
            predictor.levels, (*decided, *study.real_values.get(predictor.column, ()))
        )
    if predictor.origin == "item" or not (predictor.editable and people):
        return []  # the Stimuli panel asks about its own
    each = values_of(study, predictor, people)
    if predictor.level == "participant":
        each = [own[:1] for own in each]
    return list(_doubtful(np.concatenate(each).tobytes(), decided))


@lru_cache(maxsize=64)  # every edit of a study asks again
def _doubtful(numbers: bytes, decided: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(doubtful_codes(np.frombuffer(numbers).tolist(), decided))


def values_of(
    study: TrialsStudy, predictor: Predictor, people: Sequence[Participant]
) -> list[np.ndarray]:
    origin, column = predictor.origin, predictor.column
    given = given_cells(study, origin, column)
    missing = study.missing_values.get(predictor.qualified, ())

    def cells(person: Participant) -> tuple[str, ...]:
        if origin == "trial":
            return trial_cells(person, column)
        return tuple(given.get(key, "") for key in keys_of(study, origin, person))

    return [_read(predictor, person, cells(person), missing) for person in people]


def _read(
    predictor: Predictor, person: Participant, cells: tuple[str, ...], missing: Sequence[float]
) -> np.ndarray:
    if predictor.categorical:
        blank = {f"{code:g}" for code in missing}
        plain = {text: "" if category(text) in blank else category(text) for text in set(cells)}
        return np.array([plain[text] for text in cells], str)
    numbers, faults = _numbers(cells)
    for row, fault in faults.items():
        trial = f", trial {person.moments[row][0] + 1}" if predictor.origin == "trial" else ""
        raise InputError(
            f'{person.name}{trial}, column "{predictor.column}": {fault} If the column holds '
            "categories, say so under Predictors in the Recordings panel."
        )
    return np.where(np.isin(numbers, missing), np.nan, numbers)


@lru_cache(maxsize=1024)
def _numbers(cells: tuple[str, ...]) -> tuple[np.ndarray, dict[int, str]]:
    plain, faults = sheet_numbers(cells)
    return np.array(to_floats(plain)), faults


def _of_measure(
    study: TrialsStudy, source: MeasureSource, origin: Level, everyone: Sequence[Participant]
) -> ValueSource:
    if source.problem:
        raise InputError(source.problem)

    def load(people: Sequence[Participant]) -> list[np.ndarray]:
        assert source.load
        measure = source.load()
        by_id = dict(zip(measure.ids, measure.values.ravel().tolist(), strict=True))
        keys = (keys_of(study, origin, person) for person in people)
        return [np.array([by_id.get(key, np.nan) for key in own]) for own in keys]

    # A region may move to another word although no word's value changes.
    moved = [
        keys_of(study, origin, p) for p in everyone if origin == "word" and not p.match.by_word
    ]
    return ValueSource(digest([source.digest, moved]), load, source.needs)
