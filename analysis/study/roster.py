"""Each recording of a study, joined to its items, or the reason why it cannot be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from syntrace.analysis.brain.anatomy import load_mesh
from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.brain.recordings import PATH_FIELDS, Contents, Recording
from syntrace.analysis.brain.sources.choices import time_column
from syntrace.analysis.brain.sources.layout import shared_layout
from syntrace.analysis.errors import InputError
from syntrace.analysis.files import digest
from syntrace.analysis.progress import Progress
from syntrace.analysis.steps.participant import Participant, join
from syntrace.analysis.steps.rsa import samples_to_read
from syntrace.analysis.study.scans import Scan, Scans
from syntrace.analysis.study.state import Study
from syntrace.analysis.tables import column_key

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
        name, state = self.recording.title, self.problem or "Ready"
        if self.participant is None:
            return [name, *[""] * (len(ROSTER_COLUMNS) - 2), state]
        contents, match = self.participant.contents, self.participant.match
        missing = (*match.missing, *match.lost)
        counted = (contents.trial_ids, match.trials, missing, match.unmatched, match.repeated)
        return [
            name,
            *(str(len(things)) for things in counted),
            f"{len(contents.left) + len(contents.right)}{' sensors' * bool(contents.sensors)}",
            f"{contents.start_ms:.0f} to {contents.end_ms:.0f}",
            f"Simulated. {state}" if contents.simulated else state,
        ]


def enrol(study: Study, scans: Scans, progress: Progress) -> list[Enrolment]:
    found = [_scan(each, scans, part) for each, part in progress.each(study.recordings)]
    scanned = list(zip(study.recordings, found, strict=True))
    # By name, so that the order in which recordings were added matters to nothing.
    in_order = sorted(scanned, key=lambda pair: (pair[0].participant, pair[0].epoch))
    mesh: Mesh | str
    try:
        mesh = _mesh(study, [scan.contents for _, (scan, _) in in_order if scan])
    except InputError as error:
        mesh = str(error)
    roster = [_enrol(study, recording, *outcome, mesh) for recording, outcome in scanned]
    names = Counter((recording.participant, recording.epoch) for recording in study.recordings)
    first_with: dict[tuple[str, str], str] = {}
    for index, (recording, (scan, _)) in enumerate(scanned):
        name, epoch = recording.participant, recording.epoch
        data = digest([scan.digest, recording.array and recording.array.variable]) if scan else ""
        twin = first_with.setdefault((data, epoch), name) if data else name
        if names[name, epoch] > 1:
            problem = f'Two participants are named "{recording.title}". Remove one.'
        elif twin != name:  # counted twice, one person would inflate the group's t
            problem = f"{name} holds the very same data as {twin}. Remove one."
        else:
            continue
        roster[index] = replace(roster[index], problem=problem)
    return roster


def _scan(recording: Recording, scans: Scans, progress: Progress) -> tuple[Scan | None, str]:
    try:
        return scans.scan(recording, progress), ""
    except InputError as error:
        return scans.last(recording), str(error)


def _mesh(study: Study, everything: Sequence[Contents]) -> Mesh:
    """The sensors' layout if most recordings stay on the sensors, and otherwise the cortex."""
    caps = [(contents.channels, contents.sensors) for contents in everything if contents.sensors]
    return shared_layout(caps) if 2 * len(caps) > len(everything) else load_mesh(study.mesh)


def _enrol(
    study: Study, recording: Recording, scan: Scan | None, problem: str, mesh: Mesh | str
) -> Enrolment:
    if scan is None or isinstance(mesh, str):
        return Enrolment(recording, problem=problem or str(mesh))
    participant = None
    try:
        ids = [item.id for item in study.items.analysed()]
        participant = join(recording, scan.contents, ids, mesh, _onsets(study, recording))
        participant.check()
    except InputError as error:
        problem = problem or str(error)
    choices = recording.choices("participant", "epoch", "loose_ids", *PATH_FIELDS)
    onsets = participant.onsets if participant else {}
    return Enrolment(recording, participant, digest([scan.digest, choices, onsets]), problem)


def _onsets(study: Study, recording: Recording) -> dict[str, float]:
    if not (recording.cut and recording.cut.role):
        return {}
    column = time_column(recording.cut.role)
    if column_key(column) not in map(column_key, study.items.user_columns):
        raise InputError(
            f'The stimuli have no column "{column}" to cut {recording.path.name} at. '
            "Add it with Word times in the Recordings panel."
        )
    return study.items.numbers(column)


class Estimate(NamedTuple):
    seconds: float
    memory_bytes: int


def estimate(study: Study, roster: Sequence[Enrolment], threads: int = 1) -> Estimate:
    """Of the searchlights of these recordings. They run one by one, so memory is the largest's."""
    seconds, memory = 0.0, 0
    models = max(1, len(study.tested)) + len(study.controls)
    for participant in (each.participant for each in roster if not each.problem):
        try:
            period = participant and samples_to_read(study.searchlight, participant)
        except InputError:
            continue
        if participant and period:
            items, sources = len(participant.match.trials), len(participant.vertices)
            points, pairs = sources * (period.stop - period.start), items * (items - 1) // 2
            some = participant.vertices[:: max(1, sources // 8)]
            near = participant.mesh.within(some, study.searchlight.radius_mm)
            patch = near[:, participant.vertices].nnz / len(some)
            whitening = items * patch**2 * (study.searchlight.noise == "covariance")
            work = pairs * (_PER_PAIR + _PER_TERM * (patch + models)) + _PER_TERM * 4 * whitening
            seconds += points * (_PER_VALUE * items + (_PER_POINT + work) / threads)
            arrays = points * (8 * items + 8 * models) + 8 * pairs * (2 * models + 6 * threads)
            memory = max(memory, _PROGRAM_BYTES + arrays)
    return Estimate(seconds, memory)


# Seconds on one core of a 2020s server.
_PER_VALUE, _PER_POINT, _PER_PAIR, _PER_TERM = 2e-8, 3e-6, 6e-9, 1e-10
_PROGRAM_BYTES = 700_000_000
