"""An epoch's trials and some predictors, as the inputs of a task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from syntrace.analysis.analyses.trials.observed import Observed
from syntrace.analysis.analyses.trials.predictors import (
    Predictor,
    find_predictor,
    predictors_among,
    trial_ids,
)
from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.analyses.trials.values import ValueSource, value_source
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import digest
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.recordings.trial_sets import sets_by_id
from syntrace.analysis.stimuli.item_sets import declined_note
from syntrace.analysis.study.enrolment import Enrolment, admission_notes
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.task import Task


@dataclass(frozen=True, eq=False)
class TrialSource:
    """Trials before their predictors are loaded. With a `problem`, they cannot be."""

    reads: tuple[Enrolment, ...]
    people: list[Participant]  # sorted by name
    predictors: dict[str, Predictor]  # by the names that were asked for
    sets: Mapping[str, str]  # by item or word id
    inputs: dict[str, str]
    problem: str
    notes: list[str]  # on who was left out, and on declined sets
    sources: Mapping[str, ValueSource]

    @property
    def needs(self) -> tuple[Task, ...]:
        return tuple(dict.fromkeys(task for each in self.sources.values() for task in each.needs))

    @property
    def simulated(self) -> bool:
        return any(person.contents.simulated for person in self.people)

    def load(self) -> list[Observed]:
        """Once the needs are stored. No signal is read."""
        if self.problem:
            raise InputError(self.problem)
        values = {name: source.load(self.people) for name, source in self.sources.items()}
        return [
            Observed(
                person,
                np.array([trial for trial, _ in person.moments], int),
                np.array(ids := trial_ids(person), str),
                np.array([self.sets[name] for name in ids], str),
                {name: each[at] for name, each in values.items()},
            )
            for at, person in enumerate(self.people)
        ]


def trial_source(
    plan: Plan[TrialsStudy], epoch: str, names: Sequence[str], *, only: str = ""
) -> TrialSource:
    """Of those who are included; or `only` of one participant, included or not.

    Outside a plan, give `Plan(study, standing.enrolments, folder.results)`.
    """
    everyone, own = plan.shared(_Epochs)[epoch, ""], plan.shared(_Epochs)[epoch, only]
    problems, predictors, sources = [own.problem], {}, {}
    for name in names if own.people else ():
        try:
            predictors[name] = find_predictor(everyone.predictors or own.predictors, name)
            sources[name] = value_source(plan, predictors[name], own.people)
        except InputError as error:
            problems.append(str(error))
    digests = {name: source.digest for name, source in sources.items()}
    inputs = own.inputs | {"the predictors": digest(digests)}
    problem = next(filter(None, problems), "")
    return TrialSource(
        own.reads, own.people, predictors, own.sets, inputs, problem, own.notes, sources
    )


class _Epoch:
    def __init__(self, plan: Plan[TrialsStudy], epoch: str, only: str) -> None:
        self._study = study = plan.study
        enrolled = (each for each in plan.enrolments if each.recording.epoch == epoch)
        kept = (
            e for e in enrolled if (e.recording.participant == only if only else not e.left_out)
        )
        self.reads = tuple(sorted(kept, key=lambda each: each.recording.participant))
        self.people = people = [each.participant for each in self.reads if each.participant]
        self.notes = [] if only else admission_notes(plan.enrolments, epoch)
        problems = [*(each.problem for each in self.reads), _unlike(people)]
        self.sets: Mapping[str, str] = {}
        try:
            listed = any(person.match.has_stimuli for person in people)
            self.sets = sets_by_id(people, study.sets if listed else {})
            if listed and not all(person.recording.set_column or person.sets for person in people):
                self.notes += declined_note(study.items.analysed(), study.propose_sets)
        except InputError as error:
            problems.append(str(error))
        if not (people and all(person.moments for person in people)):
            whose = f" of {name}" if (name := only or epoch) else ""
            problems.append(f"The study has no usable recordings{whose}. Add or tick some.")
        self.problem = next(filter(None, problems), "")
        heard = sorted({name for person in people for name in person.match.trials})
        order: dict[str, int] = {}  # so that a set's name matters to nothing
        self.inputs = {
            "the recordings": digest([(e.recording.participant, e.digest) for e in self.reads]),
            "the matched items": digest([person.match.trials for person in people]),
            "the mesh": digest([person.space.digest for person in people]),
            "the sets": digest([order.setdefault(self.sets.get(n, ""), len(order)) for n in heard]),
        }

    @cached_property
    def predictors(self) -> list[Predictor]:
        return predictors_among(self._study, self.people)


class _Epochs(dict[tuple[str, str], _Epoch]):
    def __init__(self, plan: Plan[TrialsStudy]) -> None:
        self._plan = plan

    def __missing__(self, key: tuple[str, str]) -> _Epoch:
        return self.setdefault(key, _Epoch(self._plan, *key))


def _unlike(people: Sequence[Participant]) -> str:
    def kind(person: Participant) -> str:
        rows = "averages" if person.contents.averaged else "single trials"
        return f"{rows} in {person.unit[0]} on {person.space.name}"

    first = people[0] if people else None
    for person in people:
        if first and (kind(person) != kind(first) or person.space.digest != first.space.digest):
            return (
                f"{person.name} has {kind(person)}, but {first.name} has {kind(first)}. A group "
                "needs one kind; untick one of them, or read them alike."
            )
    return ""
