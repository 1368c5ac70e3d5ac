"""The story and its recordings, for the report's methods."""

from collections import defaultdict

from syntrace.analysis.analyses.stories.overview import LISTENER_COLUMNS, listener_rows
from syntrace.analysis.analyses.stories.state import StoriesStudy
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.continuous.participant import StoryParticipant
from syntrace.analysis.recordings.notes import reading_notes
from syntrace.analysis.study.report_parts import Section, Sheet
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.store import ResultStore


def story_section(
    section: Section, _: ResultStore, standing: StudyStatus[StoriesStudy], __: Progress
) -> None:
    people = []
    for each in (each for each in standing.enrolments if each.recording.story):
        if each.problem:
            section.exclusions.append(f"{each.recording.title} could not be used: {each.problem}")
        elif each.note:
            section.exclusions.append(each.note)
        if isinstance(each.participant, StoryParticipant) and not (each.problem or each.left_out):
            people.append(each.participant)
    if not people:
        return
    simulated, rows = any(p.contents.simulated for p in people), listener_rows(standing.enrolments)
    section.samples.append((Sheet("Listeners", LISTENER_COLUMNS, rows, len(rows)), simulated))
    section.methods += [_story(people, simulated), *_preparation(people)]
    shares = [sum(person.losses.values()) for person in people]
    if max(shares):
        section.methods.append(
            "Pauses and all that followed them in a part, bad stretches and artefacts were left "
            f"out: {sum(shares) / len(shares):.1%} of the time heard on average (range "
            f"{min(shares):.1%} to {max(shares):.1%})."
        )
    section.exclusions += [f"{p.name}: {text}" for p in people for text in p.contents.warnings]


def _story(people: list[StoryParticipant], simulated: bool) -> str:
    scripts = {own.script.item: own.script for p in people for own in p.hearings}.values()
    segments = {number for script in scripts for number in script.segments}
    first, who = people[0], "simulated participant" if simulated else "participant"
    untimed = sum(script.untimed for script in scripts)
    lacking = f" (and {untimed:,} with no onset, which were left out)" if untimed else ""
    return (
        f"{counted(len(people), who)} heard a story of {counted(len(scripts), 'part')}, "
        f"{sum(script.seconds for script in scripts) / 60:.1f} min and "
        f"{counted(sum(len(script.words) for script in scripts), 'word')}{lacking}. It was "
        f"analysed at {counted(len(first.vertices), first.space.noun)} and "
        f"{1000 / first.contents.step_ms:.4g} Hz. Its words were divided into "
        f"{counted(len(segments), 'contiguous segment')}, the same for everyone, which stood for "
        "the items in tests."
    )


def _preparation(people: list[StoryParticipant]) -> list[str]:
    """What was not done to everyone says to whom."""
    whose = defaultdict(list)
    for person in people:
        read = reading_notes(person.recording, person.contents, patches=False)
        for sentence in dict.fromkeys([*person.preparation(), *read]):
            whose[sentence].append(person.name)
    return [
        text if len(names) == len(people) else f"{text.removesuffix('.')} ({listed(names, 50)})."
        for text, names in whose.items()
    ]
