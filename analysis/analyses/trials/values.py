"""Where the values of each predictor come from, and what stands in their way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from syntrace.analysis.analyses.measures.tasks import Sources
from syntrace.analysis.analyses.trials.predictors import (
    Predictor,
    item_cells,
    trial_cells,
    trial_ids,
)
from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest
from syntrace.analysis.io.missing_codes import code_fault, doubtful_codes
from syntrace.analysis.io.numerals import sheet_numbers, to_floats
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.stimuli.categories import category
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
        return _of_measure(plan.shared(Sources)[predictor.column], _item_ids)
    for code in doubtful_in(study, predictor, people):
        raise InputError(
            f'"{predictor.name}": {code_fault(code)} Make it blank or keep it, under Predictors in '
            f'the Recordings panel (in a script, with `missing_values` or `real_values` for "'
            f'{predictor.qualified}").'
        )
    missing = study.missing_values.get(predictor.qualified, ())
    given = _given(study, predictor)
    used = {key: given.get(key, "") for person in people for key in _keys(predictor, person)}

    def load(some: Sequence[Participant]) -> list[np.ndarray]:
        return [_values(study, predictor, person) for person in some]

    return ValueSource(digest([predictor.qualified, predictor.categorical, missing, used]), load)


def doubtful_in(
    study: TrialsStudy, predictor: Predictor, people: Sequence[Participant]
) -> list[float]:
    """Likely codes for a missing value that the user has not yet decided on."""
    missing = study.missing_values.get(predictor.qualified, ())
    decided = (*missing, *study.real_values.get(predictor.qualified, ()))
    if predictor.categorical:  # among codes, only a negative one is out of place
        codes = [
            float(level) for level in predictor.levels if level[1:].isdecimal() and level[0] == "-"
        ]
        return list(doubtful_codes(codes, decided))
    if predictor.origin not in ("trial", "participant") or not people:
        return []
    each = [_values(study, predictor, person) for person in people]
    if predictor.level == "participant":
        each = [own[:1] for own in each]
    return list(_doubtful(np.concatenate(each).tobytes(), decided))


@lru_cache(maxsize=64)  # every edit of a study asks again
def _doubtful(numbers: bytes, decided: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(doubtful_codes(np.frombuffer(numbers).tolist(), decided))


def _given(study: TrialsStudy, predictor: Predictor) -> Mapping[str, str]:
    if predictor.origin == "participant":
        return study.covariates[predictor.column]
    return item_cells(study, predictor.column) if predictor.origin == "item" else {}


def _keys(predictor: Predictor, person: Participant) -> Sequence[str]:
    if predictor.origin == "participant":
        return [person.name]
    return list(person.match.items) if predictor.origin == "item" else []


def _item_ids(person: Participant) -> list[str]:
    match = person.match
    return [match.item_of(name) if match.has_stimuli else "" for name in trial_ids(person)]


def _values(study: TrialsStudy, predictor: Predictor, person: Participant) -> np.ndarray:
    given, missing = _given(study, predictor), study.missing_values.get(predictor.qualified, ())
    if predictor.origin == "trial":
        cells = trial_cells(person, predictor.column)
    elif predictor.origin == "item":
        cells = tuple(given.get(item, "") for item in _item_ids(person))
    else:
        cells = (given.get(person.name, ""),) * len(person.moments)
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
    source: MeasureSource, ids_of: Callable[[Participant], Sequence[str]]
) -> ValueSource:
    if source.problem:
        raise InputError(source.problem)

    def load(people: Sequence[Participant]) -> list[np.ndarray]:
        assert source.load
        measure = source.load()
        by_id = dict(zip(measure.ids, measure.values.ravel().tolist(), strict=True))
        return [np.array([by_id.get(name, np.nan) for name in ids_of(each)]) for each in people]

    return ValueSource(source.digest, load, source.needs)
