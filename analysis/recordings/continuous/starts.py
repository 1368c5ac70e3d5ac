"""Where each part of a story starts in one participant's files."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.choices import FILE_START
from syntrace.analysis.recordings.recording import Course, Recording


class Started(NamedTuple):
    run: int
    sample: int
    part: str


def started(recording: Recording, ids: Sequence[str], courses: Sequence[Course]) -> list[Started]:
    """In the order of the recording. `ids` names the events of all its runs."""
    offsets = accumulate((len(course.events) for course in courses), initial=0)
    events = [
        (run, sample, name)
        for run, (course, first) in enumerate(zip(courses, offsets, strict=False))
        for sample, name in [(0, FILE_START), *zip(course.events, ids[first:], strict=False)]
        if sample >= 0
    ]
    held, found = [run.story_part for run in recording.all_runs], []
    for event in dict.fromkeys(start.event for start in recording.starts):
        parts = [start.part for start in recording.starts if start.event == event]
        places = sorted({(run, sample) for run, sample, name in events if name == event})
        found += [Started(run, sample, held[run]) for run, sample in places if held[run] in parts]
        if not (places := [(run, sample) for run, sample in places if not held[run]]):
            continue
        if len(parts) == 1 and event != FILE_START:
            parts *= len(places)
        elif len(places) != len(parts) or any(held):
            raise InputError(_unclear(recording, event, parts, len(places)))
        found += [Started(*place, part) for place, part in zip(places, parts, strict=True)]
    return sorted(found)


def _unclear(recording: Recording, event: str, parts: Sequence[str], count: int) -> str:
    named = f"{counted(len(parts), 'part')} ({listed(parts, 3)})"
    if event == FILE_START:
        return (
            f"{recording.participant} has {counted(count, 'file')} that may hold any of {named}. "
            "Say which part each file holds."
        )
    return (
        f'The event "{event}" starts {named}, but {recording.path.name} has it '
        f"{counted(count, 'time')}, so they cannot be paired by order. Say which part each file "
        "holds, or choose a table of events that names the parts."
    )
