"""What was recorded, and what was left out of it, for the report's methods."""

from collections import defaultdict

from syntrace.analysis.analyses.rsa.state import RsaStudy
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.study.report_parts import Departure, Section, current
from syntrace.analysis.study.settings_in_words import departures_of, in_words
from syntrace.analysis.study.status import StudyStatus

_PUBLISHED = "8,196 sources at 200 Hz"


def describe_recordings(
    section: Section, standing: StudyStatus[RsaStudy], *, searchlight: bool
) -> None:
    """Only with a `searchlight` is there a published method to depart from."""
    study, alike, prepared = standing.study, defaultdict(list), defaultdict(set)
    read = {each.recording.title for task, _ in current(standing) for each in task.reads}
    analysed, departures = [], list[Departure]()
    for enrolment in (each for each in standing.enrolments if not each.recording.story):
        recording = enrolment.recording
        if enrolment.note:
            section.exclusions.append(enrolment.note)
        if enrolment.left_out:
            continue
        if not (person := enrolment.participant):
            section.exclusions.append(f"{recording.title} could not be used: {enrolment.problem}")
            continue
        if recording.title not in read:  # its results are under Left out, if any are planned
            continue
        analysed.append(person)
        contents, kind = person.contents, person.space.noun
        points = counted(len(person.vertices), kind)
        rate = f"{1000 / contents.step_ms:.4g} Hz" if contents.samples > 1 else "one time"
        text = f"{points} at {rate}"
        if contents.simulated:
            text += ", simulated"
        if text != _PUBLISHED:
            departures.append(Departure("Recordings", text, _PUBLISHED))
        if not contents.sensors and (recording.inverse or recording.space == "template"):
            head = " on a template head" if recording.space == "template" else ""
            text += f", estimated by {recording.method}{head} with SNR {recording.snr:g}"
            if head or recording.method != "MNE":
                departures.append(Departure("Inverse", recording.method + head, "MNE"))
        if cutter := person.cutter:
            whole = "longer trials" if cutter.stored.samples else "continuous data"
            unused = {"rate_hz": None} if cutter.step_ms == cutter.stored.step_ms else {}
            if cutter.cut.baseline_before == "sentence":
                unused["baseline_before"] = None
            text += f", cut from {whole} ({in_words(cutter.cut.model_copy(update=unused))})"
            departures += departures_of("Epochs", cutter.cut)
        alike[recording.epoch, text].append(recording.participant)
        for sentence in person.preparation():
            prepared[sentence].add(recording.participant)
    for (epoch, text), people in alike.items():
        where = f"The {epoch} epoch" if epoch else "The study"
        section.methods.append(f"{where} had {counted(len(people), 'participant')} with {text}.")
    everyone = {name for people in alike.values() for name in people}
    for sentence, names in prepared.items():
        whose = "" if names == everyone else f" ({listed(sorted(names), 50)})"
        section.methods.append(f"{sentence.removesuffix('.')}{whose}.")
    section.methods += _rejection_rates(analysed)
    if not searchlight:
        return
    section.departures += departures
    period = study.searchlight.start_ms, study.searchlight.end_ms
    if period != (None, None):
        start, end = ("the epoch's edge" if ms is None else f"{ms:g} ms" for ms in period)
        section.methods.append(f"Fits were limited to the period from {start} to {end}.")
        if period != (0, 600):
            section.departures.append(Departure("Period", f"{start} to {end}", "0 to 600 ms"))
    controls = "; ".join(study.controls)
    section.methods.append(
        f"The controls were: {controls}." if controls else "There were no controls."
    )


def _rejection_rates(people: list[Participant]) -> list[str]:
    shares = [
        len(person.match.rejected) / (len(person.match.rejected) + len(person.moments))
        for person in people
        if person.recording.rejection.limits and person.moments
    ]
    if not shares:
        return []
    mean, span = sum(shares) / len(shares), f"range {min(shares):.1%} to {max(shares):.1%}"
    return [f"The amplitude limit rejected {mean:.1%} of a recording's trials on average ({span})."]
