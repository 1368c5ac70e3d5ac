"""An epoch's participants and controls, for the tasks that read everyone's recordings."""

from collections.abc import Mapping
from dataclasses import dataclass

from syntrace.analysis.analyses.rsa.cohort import Cohort
from syntrace.analysis.analyses.rsa.limits import rsa_problem
from syntrace.analysis.analyses.rsa.recorded import largest_extent, settled
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.group_settings import ONE_PARTICIPANT
from syntrace.analysis.io.files import digest
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.recordings.trial_sets import sets_by_id
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stimuli.item_sets import declined_note
from syntrace.analysis.study.enrolment import Enrolment, admission_notes
from syntrace.analysis.study.plan import Plan
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.task import MeasureSource, Task


@dataclass(frozen=True)
class CohortSource:
    """A cohort before its controls are loaded."""

    enrolled: tuple[Enrolment, ...]
    people: list[Participant]
    controls: list[MeasureSource]
    sets: Mapping[str, str]
    notes: list[str]
    inputs: dict[str, str]
    problem: str
    items: int  # these three are the most that anyone has
    sources: int
    samples: int

    @property
    def needs(self) -> tuple[Task, ...]:
        return tuple(task for control in self.controls for task in control.needs)

    def load(self) -> Cohort:
        controls = [control.load() for control in self.controls if control.load]
        return Cohort(self.people, controls, self.sets, self.notes)


def searchlight_of(standing: StudyStatus[RsaStudy] | Plan[RsaStudy]) -> SearchlightSettings:
    """The study's, with its patch radius settled."""
    people = [each.participant for each in standing.enrolments if each.participant]
    return settled(standing.study.searchlight, people)


def cohort_source(
    study: RsaStudy,
    enrolments: list[Enrolment],
    epoch: str,
    sources: Mapping[str, MeasureSource],
) -> CohortSource:
    enrolled = [each for each in enrolments if each.recording.epoch == epoch and not each.left_out]
    enrolled.sort(key=lambda each: each.recording.participant)
    people = [each.participant for each in enrolled if each.participant]
    controls = [sources[name] for name in study.controls]
    sets = sets_by_id(people, study.sets) if people else {}  # with nobody, the ids may be at fault
    heard = sorted({item for person in people for item in person.match.trials})
    inputs = {
        "the recordings": digest([(e.recording.participant, e.digest) for e in enrolled]),
        "the matched items": digest([person.match.trials for person in people]),
        "the mesh": digest([person.space.digest for person in people]),
        "the controls": digest([control.digest for control in controls]),
        "the sets": digest(numbered([sets[item] for item in heard]).tolist()),
    }
    problems = [*map(rsa_problem, enrolled)] + [each.problem for each in controls]
    problems.append(space_problem(people))
    if not enrolled:
        which = f" of {epoch}" if epoch else ""
        problems.append(f"The study has no recordings{which}. Add some.")
    elif len(enrolled) < 2:
        problems.append(f"{ONE_PARTICIPANT} Add more participants.")
    most = 1, 1, 1
    try:
        most = largest_extent(study.searchlight, people)
    except InputError as error:
        problems.append(str(error))
    problem = next(filter(None, problems), "")
    notes = admission_notes(enrolments, epoch)
    notes += declined_note(study.items.analysed(), study.propose_sets) if heard else []
    return CohortSource(tuple(enrolled), people, controls, sets, notes, inputs, problem, *most)


def space_problem(people: list[Participant]) -> str:
    stranger = next((p for p in people if p.space.digest != people[0].space.digest), None)
    if not stranger:
        return ""
    return (
        f"{stranger.name} lies on {stranger.space.name}, but {people[0].name} on "
        f"{people[0].space.name}. A group test needs one mesh; remove one or bring them to "
        "the same."
    )
