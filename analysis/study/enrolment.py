"""Each recording of a study, joined to its items, or the reason why it cannot be."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.files import digest
from syntrace.analysis.io.tables import column_key
from syntrace.analysis.recordings.admission import Admission, admit
from syntrace.analysis.recordings.choices import EVERY_WORD, time_column
from syntrace.analysis.recordings.continuous.participant import join_story
from syntrace.analysis.recordings.finding import missing_parts
from syntrace.analysis.recordings.joining import join, on_their_lists
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.recordings.recording import PATH_FIELDS, Contents, Recording
from syntrace.analysis.recordings.scans import Scan, Scans
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.nets import shared_layout
from syntrace.analysis.spaces.regions import named_by
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stimuli.scripts import Script
from syntrace.analysis.study.state import BaseStudy

ENROLMENT_COLUMNS = (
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
NO_ITEMS = "The recordings wait for the study's items. Add or tick some in the Stimuli panel."


@dataclass(frozen=True, eq=False)
class Enrolment:
    recording: Recording
    participant: Participant | None = None  # None if it has never been readable
    digest: str = ""
    problem: str = ""
    files_digest: str = ""  # the part of `digest` that can change behind the study's back
    duplicate: bool = False  # of another's name or data
    admission: Admission = field(default_factory=Admission)

    @property
    def left_out(self) -> bool:
        """Of everything in its epoch, by choice or for having too few items."""
        return self.admission.left_out

    @property
    def note(self) -> str:
        """That it is unticked; or that it has few items, and whether it counts; otherwise ""."""
        return self.admission.note(self.recording.title)

    @property
    def in_conflict(self) -> bool:
        """With the others, so that their fits might be computed in vain."""
        return self.duplicate or bool(self.admission.mistimed)

    @property
    def at_fault(self) -> bool:
        """Not so while it only waits for an item to be ticked."""
        return self.problem not in ("", NO_ITEMS)

    def summary(self) -> list[str]:
        """The cells under ENROLMENT_COLUMNS."""
        name, state = self.recording.title, self.problem or "Ready"
        if self.admission.unticked:
            state = "Left out by choice"
        if self.participant is None:
            return [name, *[""] * (len(ENROLMENT_COLUMNS) - 2), state]
        contents, match = self.participant.contents, self.participant.match
        missing = (*match.missing, *match.lost, *match.unplaced)
        parts = (contents.trial_ids, match.trials, missing, match.unmatched, match.repeated)
        counts = [str(len(things)) for things in parts]
        if self.recording.story:  # its file lists parts, but its trials are words
            counts[0] = str(len(match.trials) + len(match.lost))
        if self.problem == NO_ITEMS:
            counts[1:], state = [""] * 4, "Waiting for items"
        elif not match.has_stimuli:
            counts[1], counts[4] = str(len(self.participant.moments)), ""
        if self.admission.shortfall and not self.problem:
            state = f"{'Left out' if self.left_out else 'Included'}: {self.admission.shortfall}"
        if match.by_word and not self.problem:
            noun = "part" if self.recording.story else "sentence"
            state += f". Words of {counted(len(match.items), noun)}"
        if match.rejected and not self.problem:
            worst = max(match.rejected, key=match.rejected.count)
            state += f". {counted(len(match.rejected), 'trial')} rejected, most at {worst}"
        if contents.warnings and not self.problem:
            state += f". {counted(len(contents.warnings), 'warning')}"
        places = len(contents.left) + len(contents.right)
        return [
            name,
            *counts,
            counted(places, "sensor") if contents.sensors else str(places),
            f"{contents.start_ms:.0f} to {contents.end_ms:.0f}"
            if contents.samples > 1
            else "one value",
            f"Simulated. {state}" if contents.simulated else state,
        ]


def enrol(study: BaseStudy, scans: Scans, progress: Progress) -> list[Enrolment]:
    recordings = progress.part(0, 0.6).each(study.recordings)
    scanned = [(each, *_scan(each, scans, part)) for each, part in recordings]
    # By name, so that the order in which recordings were added matters to nothing.
    in_order = sorted(scanned, key=lambda found: (found[0].participant, found[0].epoch))
    space: Space | str
    try:
        ticked = [found for found in in_order if found[0].participant not in study.excluded]
        space = _space(study, [scan.contents for _, scan, _ in ticked or in_order if scan])
    except InputError as error:
        space = str(error)
    scripts = cache(study.story_scripts)
    enrolments = [
        _enrol(study, *found, space, scripts, scans, part)
        for found, part in progress.part(0.6, 0.9).each(scanned)
    ]
    enrolments = on_lists(study, enrolments)
    for epoch, part in progress.part(0.9, 1).each(study.every_epoch):
        signatures = {
            each.participant: scan.signature
            for each, (_, scan, _) in zip(enrolments, scanned, strict=True)
            if each.participant and scan and scan.digest and each.recording.epoch == epoch
            if each.recording.participant not in study.excluded
        }
        outcomes = admit(signatures, study.period, study.included_anyway, part)
        for index, each in enumerate(enrolments):
            if each.participant and each.participant in outcomes:
                enrolments[index] = _admitted(each, outcomes[each.participant])
    names = Counter((recording.participant, recording.epoch) for recording in study.recordings)
    for index, recording in enumerate(study.recordings):
        if recording.participant in study.excluded:  # so nothing about it can hold the others up
            unticked = Admission(left_out=True, unticked=True)
            enrolments[index] = replace(enrolments[index], problem="", admission=unticked)
        elif names[recording.participant, recording.epoch] > 1:
            problem = (
                f'Two participants are named "{recording.title}". Remove one. If they are '
                "sessions of one person, select both and join them as runs in Options."
            )
            enrolments[index] = replace(
                enrolments[index], problem=problem, duplicate=True, admission=Admission()
            )
    return enrolments


def participants_in(enrolments: Sequence[Enrolment], epoch: str) -> list[Participant]:
    """Those who count."""
    own = (each for each in enrolments if each.recording.epoch == epoch and not each.left_out)
    return [each.participant for each in own if each.participant]


def compared_people(study: BaseStudy, enrolments: Sequence[Enrolment]) -> list[Participant]:
    """Everyone in the epochs in which measures are tested, whether they count or not."""
    epochs = study.epochs
    return [e.participant for e in enrolments if e.participant and e.recording.epoch in epochs]


def admission_notes(enrolments: Sequence[Enrolment], epoch: str) -> list[str]:
    """A sentence on everyone who is left out of the epoch, or in it only by the user's choice."""
    return sorted(each.note for each in enrolments if each.note and each.recording.epoch == epoch)


def check_unchanged(enrolment: Enrolment, scans: Scans) -> None:
    """Or a result of the new files would bear the old ones' key, and be current if they return."""
    scan, _ = _scan(enrolment.recording, scans, Progress())
    if scan and scan.digest != enrolment.files_digest:
        raise InputError(f"{enrolment.recording.path} changed during the run. Run the study again.")


def on_lists(study: BaseStudy, enrolments: Sequence[Enrolment]) -> list[Enrolment]:
    people = [e.participant for e in enrolments if e.participant and not e.recording.story]
    if not any(person.match.missing for person in people):
        return list(enrolments)
    conditions = {item.id: item.condition for item in study.items.analysed()}
    changed = dict(zip(people, on_their_lists(people, study.sets, conditions), strict=True))
    return [
        replace(e, participant=changed[e.participant]) if e.participant in changed else e
        for e in enrolments
    ]


def _admitted(each: Enrolment, admission: Admission) -> Enrolment:
    problem = "" if admission.left_out else admission.twice or each.problem or admission.mistimed
    return replace(each, problem=problem, duplicate=bool(admission.twice), admission=admission)


def _scan(recording: Recording, scans: Scans, progress: Progress) -> tuple[Scan | None, str]:
    try:
        return scans.scan(recording, progress), ""
    except InputError as error:
        last = scans.last(recording)
        if last and not missing_parts(recording):  # not away but replaced, so no result is of it
            last = last.model_copy(update={"digest": ""})
        return last, str(error)


def _space(study: BaseStudy, everything: Sequence[Contents]) -> Space:
    """The sensors' layout if most recordings stay on the sensors, and otherwise the mesh."""
    caps = [(contents.channels, contents.sensors) for contents in everything if contents.sensors]
    if 2 * len(caps) > len(everything):
        return shared_layout(caps)
    mesh = load_mesh(study.mesh)
    with suppress(InputError):  # an atlas changes no result, and whatever shows regions refuses it
        return named_by(study.regions, mesh)
    return mesh


def _enrol(
    study: BaseStudy,
    recording: Recording,
    scan: Scan | None,
    problem: str,
    space: Space | str,
    scripts: Callable[[], Mapping[str, Script]],
    scans: Scans,
    progress: Progress,
) -> Enrolment:
    if scan is None or isinstance(space, str):
        return Enrolment(recording, problem=problem or str(space))
    participant: Participant | None = None
    try:
        items, stored = study.items.analysed(), _with_remark(scan.contents, recording, study)
        told = set(study.story_parts)
        items = tuple(item for item in items if item.id not in told)
        if recording.story:
            surveys_of = partial(scans.surveys, scan, progress)
            participant = join_story(recording, stored, scripts(), space, surveys_of)
        else:
            onsets, swings_of = onsets_for(study, recording), partial(scans.swings, scan, progress)
            ids = [item.id for item in items]
            participant = join(recording, stored, ids, space, onsets, swings_of, items)
        waiting = any(not item.blank and item.id not in told for item in study.items.items)
        if waiting and not (items or stored.averaged or recording.story):
            participant.check_signals()
            raise InputError(NO_ITEMS)
        participant.check()
    except InputError as error:
        problem = problem or str(error)
    choices = recording.choices("participant", "epoch", "loose_ids", *PATH_FIELDS)
    whole = digest([scan.digest, choices, dict(participant.onsets) if participant else {}])
    return Enrolment(recording, participant, whole, problem, scan.digest)


def _with_remark(contents: Contents, recording: Recording, study: BaseStudy) -> Contents:
    """It may be meant, as where one person's file was filtered beforehand."""

    def preparation(each: Recording) -> object:
        return each.band, each.reference, each.space == "sensors" and each.average_reference

    group = Counter(preparation(each) for each in study.recordings if each.epoch == recording.epoch)
    if preparation(recording) == group.most_common(1)[0][0]:
        return contents
    remark = "Its filter or reference is not that of the others, with whom it is tested."
    return contents.model_copy(update={"warnings": (*contents.warnings, remark)})


def onsets_for(study: BaseStudy, recording: Recording) -> Mapping[str, float]:
    if not (recording.cut and recording.cut.role):
        return {}
    if recording.cut.role == EVERY_WORD:
        if not (onsets := study.word_onsets()):
            raise InputError(
                f"The words have no onsets to cut {recording.path.name} at. "
                "Add them with Word times in the Recordings panel."
            )
        return onsets
    column = time_column(recording.cut.role)
    if column_key(column) not in map(column_key, study.items.user_columns):
        raise InputError(
            f'The stimuli have no column "{column}" to cut {recording.path.name} at. '
            "Add it with Word times in the Recordings panel."
        )
    return study.items.numbers(column)
