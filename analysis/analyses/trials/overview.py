"""Every predictor of a study in words, with what the user may decide about it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from syntrace.analysis.analyses.trials.predictors import Predictor, predictors_of
from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.analyses.trials.values import doubtful_in, values_of
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed, short
from syntrace.analysis.io.missing_codes import code_fault
from syntrace.analysis.io.numerals import is_number
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.study.enrolment import Enrolment, participants_in

PREDICTOR_COLUMNS = ("Predictor", "Varies by", "Kind", "Values")


class Described(NamedTuple):
    predictor: Predictor
    values: str
    problem: str = ""
    codes: Sequence[float] = ()  # for a missing value, whether doubtful or decided

    @property
    def cells(self) -> list[str]:
        own = self.predictor
        kind = "Labels" if own.is_label else "Categories" if own.categorical else "Numbers"
        return [own.name, own.level.capitalize(), kind, self.problem or self.values]

    @property
    def could_be_other_kind(self) -> bool:
        return self.predictor.editable and all(map(is_number, self.predictor.levels))


def describe_predictors(study: TrialsStudy, enrolments: Sequence[Enrolment]) -> list[Described]:
    """Of all epochs; one that several have is described as it is in the first."""
    found: dict[str, Described] = {}
    for epoch in study.every_epoch:
        people = participants_in(enrolments, epoch)
        for each in predictors_of(study, enrolments, epoch, labels=True):
            if each.qualified not in found:
                found[each.qualified] = _described(study, each, people)
    return sorted(found.values(), key=lambda each: each.predictor.is_label)


def deciding(study: TrialsStudy, name: str, code: float, missing: bool) -> dict[str, object]:
    """The changes by which a code in the column of that qualified name is a blank, or a value."""
    changes: dict[str, object] = {}
    for field, wanted in (("missing_values", missing), ("real_values", not missing)):
        now = getattr(study, field)
        codes = {*now.get(name, ())} - {code} | ({code} if wanted else set())
        changes[field] = {key: own for key, own in {**now, name: sorted(codes)}.items() if own}
    return changes


def _described(study: TrialsStudy, predictor: Predictor, people: list[Participant]) -> Described:
    name = predictor.qualified
    missing = study.missing_values.get(name, ())
    try:
        doubtful = doubtful_in(study, predictor, people)
        values = _values_in_words(study, predictor, people)
    except InputError as error:
        return Described(predictor, "", str(error))
    values += "".join(f"; {code:g} is read as blank" for code in missing)
    codes = [*doubtful, *missing, *study.real_values.get(name, ())]
    return Described(predictor, values, code_fault(doubtful[0]) if doubtful else "", codes)


def _values_in_words(study: TrialsStudy, predictor: Predictor, people: list[Participant]) -> str:
    if predictor.categorical:
        return listed(predictor.levels, 8)
    if not predictor.editable:
        return "Computed by Syntrace"
    numbers = np.concatenate(values_of(study, predictor, people))
    if not len(known := numbers[np.isfinite(numbers)]):
        return "Blank throughout"
    blank = f"; blank in {len(numbers) - len(known):,} of {len(numbers):,} trials"
    return (
        f"{short(known.min())} to {short(known.max())}{blank if len(known) < len(numbers) else ''}"
    )
