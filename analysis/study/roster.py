"""Each recording of a study, joined to its items, or the reason why it cannot be."""

from collections import Counter
from dataclasses import dataclass

from syntrace.analysis.brain.anatomy import load_mesh
from syntrace.analysis.brain.matching import match_trials
from syntrace.analysis.brain.recordings import Recording
from syntrace.analysis.errors import InputError
from syntrace.analysis.files import digest
from syntrace.analysis.progress import Progress
from syntrace.analysis.steps.participant import Participant
from syntrace.analysis.study.scans import Scans
from syntrace.analysis.study.state import Study

ROSTER_COLUMNS = (
    "Participant",
    "Trials",
    "Matched",
    "Missing",
    "Extra",
    "Repeated",
    "Sources",
    "Period (ms)",
    "State",
)


@dataclass(frozen=True, eq=False)
class Enrolment:
    recording: Recording
    participant: Participant | None = None  # None if it has never been readable
    digest: str = ""
    problem: str = ""

    def summary(self) -> list[str]:
        """The cells under ROSTER_COLUMNS."""
        name, state = self.recording.participant, self.problem or "Ready"
        if self.participant is None:
            return [name, *[""] * (len(ROSTER_COLUMNS) - 2), state]
        contents, match = self.participant.contents, self.participant.match
        end = contents.start_ms + contents.step_ms * (contents.samples - 1)
        counted = (contents.trial_ids, match.trials, match.missing, match.unmatched, match.repeated)
        return [
            name,
            *(str(len(things)) for things in counted),
            str(len(contents.left) + len(contents.right)),
            f"{contents.start_ms:.0f} to {end:.0f}",
            f"Simulated. {state}" if contents.simulated else state,
        ]


def enrol(study: Study, scans: Scans, progress: Progress) -> list[Enrolment]:
    roster = [_enrol(study, each, scans, part) for each, part in progress.each(study.recordings)]
    names = Counter((recording.participant, recording.epoch) for recording in study.recordings)
    first_with: dict[tuple[str, str], str] = {}
    for index, each in enumerate(roster):
        name, epoch = each.recording.participant, each.recording.epoch
        twin = first_with.setdefault((each.digest, epoch), name) if each.digest else name
        if names[name, epoch] > 1:
            problem = f'Two participants are named "{name}". Remove one.'
        elif twin != name:  # counted twice, one person would inflate the group's t
            problem = f"{name} holds the very same data as {twin}. Remove one."
        else:
            continue
        roster[index] = Enrolment(each.recording, each.participant, each.digest, problem)
    return roster


def _enrol(study: Study, recording: Recording, scans: Scans, progress: Progress) -> Enrolment:
    problem = ""
    try:
        scan = scans.scan(recording, progress)
    except InputError as error:
        if not (last := scans.last(recording)):
            return Enrolment(recording, problem=str(error))
        scan, problem = last, str(error)
    participant = None
    try:
        ids = [item.id for item in study.items.analysed()]
        match = match_trials(scan.contents.trial_ids, ids, recording.loose_ids)
        participant = Participant(recording, scan.contents, match, load_mesh(study.mesh))
        participant.check()
    except InputError as error:
        problem = problem or str(error)
    rereferenced = recording.average_reference and scan.contents.needs_average_reference
    return Enrolment(recording, participant, digest([scan.digest, rereferenced]), problem)
