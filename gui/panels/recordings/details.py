"""What there is to say of participants' recordings, below their table."""

from collections.abc import Sequence

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.study.enrolment import NO_ITEMS, Enrolment
from syntrace.analysis.study.status import StudyStatus

_LISTED_IDS = 500
WHAT_TO_ADD = (
    "Add a folder or files: source estimates per trial, arrays from MATLAB or NumPy, or EEG or "
    "MEG as epochs, as averages, as a continuous recording or as a BIDS dataset. A table with a "
    "row for each trial opens with Add files, and recordings of a story with Story."
)


def details_text(
    shown: Sequence[Enrolment], fully: bool, standing: StudyStatus[Study] | None
) -> str:
    told = [_describe(each, fully, standing) for each in shown if each.problem != NO_ITEMS]
    if len(told) < len(shown):
        told.append(NO_ITEMS)
    matches = [each.participant.match for each in shown if each.participant]
    fine = "Every trial counts. Its columns are under Predictors." if shown else WHAT_TO_ADD
    if matches and matches[0].has_stimuli:
        fine = "Each item has exactly one trial in every participant."
        if matches[0].by_word:
            fine = "Each trial is a word, and has its place in its sentence."
        if shown[0].recording.story:
            fine = "Everyone heard the whole story, and all of it counts."
    return "\n".join(filter(None, told)) or fine


def _describe(each: Enrolment, fully: bool, standing: StudyStatus[Study] | None) -> str:
    name = each.recording.participant
    note = "Left out by choice." if each.admission.unticked else each.note
    lines = [text for text in (each.problem, note) if text]
    if each.left_out and not each.admission.unticked:
        lines.append("Tick the name to include it anyway.")
    if each.participant:
        lines += each.participant.contents.warnings
        if not each.recording.story:
            lines += each.participant.match.details(_LISTED_IDS if fully else 6)
        elif lacking := each.participant.match.missing:
            lines.append(f"Not heard: {', '.join(lacking)}.")
        lines += each.participant.rejections()
    for task, status in standing.status.items() if standing else ():
        own = (task.step, task.participant, task.epoch) == (RSA, name, each.recording.epoch)
        if own and status.state == "current" and status.record:
            notes = status.record.values.get("notes")
            lines += map(str, notes) if isinstance(notes, list) else []
    if fully:
        lines += each.participant.notes() if each.participant else []
        lines.append(f"From {', '.join(str(run.path) for run in each.recording.all_runs)}")
    return f"{each.recording.title}: {' '.join(dict.fromkeys(lines))}" if lines else ""
