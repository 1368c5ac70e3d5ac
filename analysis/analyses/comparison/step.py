"""Two measures against each other: which fits better, and what each adds to the other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from syntrace.analysis.analyses.rsa.cohort import Cohort
from syntrace.analysis.analyses.rsa.item_test import ItemPass
from syntrace.analysis.analyses.rsa.recorded import read_recorded
from syntrace.analysis.analyses.rsa.settings import BrainSettings, SearchlightSettings
from syntrace.analysis.analyses.rsa.step import RSA, Fit, FitRequest, checked_rdm
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.settings import setting
from syntrace.analysis.core.step import Step
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.group_settings import NOW_OVER_ITEMS
from syntrace.analysis.effects.sign_flips import MapsRequest, sign_flips
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stats.verdict import Tails
from syntrace.analysis.stimuli.measure import Measure

Kind = Literal["better", "unique"]
LETTERED = ("A > B", "B > A", "A beyond B", "B beyond A")  # a comparison's questions, in short
DOUBLED = "The p of A > B and of B > A are doubled, since either could have won."
_OWN_DOUBLED = "This test's p are doubled, for its two directions."
_SAME_RDM = 1 - 1e-9


class Question(NamedTuple):
    kind: Kind
    one: str
    other: str

    @property
    def name(self) -> str:
        return f"{self.one} {'>' if self.kind == 'better' else 'beyond'} {self.other}"

    @property
    def tails(self) -> Tails:
        """Either measure could have been the better one, so each direction gets half the level."""
        return Tails.ONE_OF_TWO if self.kind == "better" else Tails.ONE


class Comparison(NamedTuple):
    """Of two measures, by name, in one epoch."""

    one: str
    other: str
    epoch: str = ""

    @property
    def questions(self) -> list[Question]:
        kinds: tuple[Kind, ...] = ("better", "unique")
        orders = (self.one, self.other), (self.other, self.one)
        return [Question(kind, *order) for kind in kinds for order in orders]

    @property
    def effects(self) -> list[EffectKey]:
        return [EffectKey(question.name, self.epoch) for question in self.questions]


class ComparisonSettings(BrainSettings, frozen=True):
    question: Question = setting(Question("better", "", ""), "Question", "For the methods.")


@dataclass(frozen=True)
class ComparisonRequest:
    question: Question
    cohort: Cohort
    measures: Mapping[str, Measure]
    fits: Mapping[str, Mapping[str, Fit]]  # by measure and participant


class _Paired(NamedTuple):
    """One participant's fits of both measures, on the same items."""

    fits: Mapping[str, Fit]
    likeness: float  # of the two model RDMs, less any controls
    refitted: bool

    def answer(self, question: Question) -> SourceMap:
        fit = self.fits[question.one]
        own, other = fit.values.astype(float), self.fits[question.other].values.astype(float)
        if question.kind == "better":
            return fit.with_values((own - other).astype(np.float32))
        left = (1 - other**2) * (1 - self.likeness**2)
        partial = (own - other * self.likeness) / np.sqrt(np.where(left > 0, left, np.nan))
        return fit.with_values(partial.astype(np.float32))


def _run(
    settings: ComparisonSettings,
    requests: Sequence[ComparisonRequest],
    threads: int,
    progress: Progress,
) -> Iterator[Group]:
    """The requests differ only in their question."""
    from syntrace.analysis.stats.item_test import DifferenceTest, MeasureTest

    cohort = requests[0].cohort
    pairs = {
        person.name: _paired(settings.searchlight, requests[0], person, threads, part)
        for person, part in progress.part(0, 0.1).each(cohort.people)
    }
    likeness = np.mean([pair.likeness for pair in pairs.values()])
    notes = [f"The two measures' RDMs correlate at ρ = {likeness:.2f}."]
    if refitted := sum(pair.refitted for pair in pairs.values()):
        people = counted(refitted, "participant")
        notes.append(f"For {people}, both were fitted again on just the items that both have.")
    questions, measures = [request.question for request in requests], requests[0].measures
    over_items = ItemPass(settings, cohort, cohort.items_of([*measures.values()]), threads)
    flipped = []
    tests: dict[Question, MeasureTest | DifferenceTest] = {}
    for question, part in progress.part(0.1, 0.3).each(questions):
        maps = {name: pair.answer(question) for name, pair in pairs.items()}
        request = MapsRequest(maps, cohort.space, question.tails)
        clusters = sign_flips(settings.group, request, threads, part)
        doubled = [_OWN_DOUBLED] if question.kind == "better" else []
        flipped.append(replace(clusters, notes=[*notes, *doubled, *clusters.notes]))
        one, other = measures[question.one], measures[question.other]
        opposite = tests.get(Question("better", question.other, question.one))
        if question.kind == "unique":
            tests[question] = over_items.of_measure(one, beyond=[other])
        elif isinstance(opposite, DifferenceTest):
            tests[question] = opposite.reversed()
        else:
            tests[question] = over_items.of_difference(one, other)
    found = over_items.run([*tests.values()], flipped[0], progress.part(0.3, 1))
    for question, clusters, evidence in zip(questions, flipped, found, strict=True):
        yield Group(**over_items.verdict_fields(clusters, evidence, question.tails))


def _paired(
    settings: SearchlightSettings,
    request: ComparisonRequest,
    person: Participant,
    threads: int,
    progress: Progress,
) -> _Paired:
    from syntrace.analysis.stats.spearman import RankedModels

    controls = tuple(request.cohort.controls)
    measures = list(request.measures.values())
    heard = set(person.match.trials).intersection(*(control.filled() for control in controls))
    one, other = (heard & measure.filled() for measure in measures)
    fits, ids = {name: own[person.name] for name, own in request.fits.items()}, sorted(one)
    refitted = False
    # A stored fit has fewer items if some had no signal, and only the recording says which.
    if one != other or any(fit.items != len(ids) for fit in fits.values()):
        recorded = read_recorded(settings, person, progress.part(0, 0.1))
        ids = list(recorded.shared_by([*measures, *controls]))
        if refitted := any(fit.items != len(ids) for fit in fits.values()):
            cut = [FitRequest(person, Measure(m.name, ids, m.of(ids)), controls) for m in measures]
            fits = dict(zip(fits, RSA.run(settings, cut, threads, progress), strict=True))
    rdms = [checked_rdm(each, ids, person.name) for each in (*measures, *controls)]
    ranked = RankedModels(np.empty((0, 0)), np.array(rdms[2:]), len(ids))
    likeness = float(ranked.direction(rdms[0]) @ ranked.direction(rdms[1]))
    if abs(likeness) > _SAME_RDM:
        raise InputError(
            f'"{measures[0].name}" and "{measures[1].name}" rank the pairs of items alike, so RSA '
            "cannot tell them apart. Compare others."
        )
    return _Paired(fits, likeness, refitted)


def _methods(settings: ComparisonSettings) -> str:
    kind, one, other = settings.question
    what = (
        f'fit of "{one}" less that of "{other}". Both directions were tested, and each '
        "cluster's p was doubled"
        if kind == "better"
        else f'fit of "{one}" with "{other}" partialled out, by partial Spearman correlation'
    )
    over_items = settings.jackknife_methods if kind == "better" else settings.shuffle_methods
    return (
        f"On the items that have both measures, the group test was of each participant's {what}. "
        f"{settings.methods(over_items)}"
    )


COMPARISON = Step("comparison", 2, Group, _run, _methods, remote=True, revised=NOW_OVER_ITEMS)
