"""Naming the files of a story's listeners, and proposing which event starts each part."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import (
    FILE_START,
    STORY_BAND,
    STORY_EPOCH,
    Start,
    StorySettings,
)
from syntrace.analysis.recordings.finding import new_recordings, participant_name
from syntrace.analysis.recordings.matching import plain_form
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.store import EVENT

# After a number, so that "part01" alone can still be a participant.
_PART_IN_NAME = re.compile(r"\d.*?[-_ ]((?:part|chapter|story|passage)[-_ ]?\d+)(?![^\W_])", re.I)
_NAMING_EVENTS = (EVENT, "trial_type", "value", "stim_file", "type", "description")


def new_listeners(
    paths: Sequence[Path], present: Sequence[Recording], parts: Sequence[str]
) -> list[Recording]:
    """One for each path. Files that differ only in the part that they name are one person's."""
    others = (found[1] for p in paths if (found := _PART_IN_NAME.search(participant_name(p))))
    earlier = [
        run.changed(epoch=run.story_part or run.epoch, participant=each.participant, runs=())
        for each in present
        for run in each.all_runs
    ]
    story = {"epoch": STORY_EPOCH, "story": StorySettings(), "band": STORY_BAND, "id_column": EVENT}
    return [
        each.changed(**story, story_part=each.epoch if each.epoch in parts else "")
        for each in new_recordings(paths, earlier, [*parts, *dict.fromkeys(others)])
    ]


def event_column(tables: Sequence[Table], parts: Sequence[str]) -> str:
    """The one that names most parts, or else one that names the events."""
    columns = [name for name in tables[0].columns if name not in ("onset", "duration", "sample")]

    def merit(name: str) -> tuple[int, int]:
        cells = {cell for own in tables if own.find(name) is not None for cell in own.texts(name)}
        named = len({*map(plain_form, cells)} & {*map(plain_form, parts)})
        return named, -[*_NAMING_EVENTS, name].index(name)

    return max(columns, key=merit, default="")


def likely_starts(events: Mapping[str, int], files: int, parts: Sequence[str]) -> list[Start]:
    """`events` counts each in all the files. Only what could hardly be otherwise is proposed."""
    if not events:
        return [Start(part=part, event=FILE_START) for part in parts]
    named = {plain_form(event.rpartition("/")[2]): event for event in events}
    if found := [
        Start(part=p, event=named[plain_form(p)]) for p in parts if plain_form(p) in named
    ]:
        return found
    (event, count), *others = events.items()
    if not others and count <= 2 * files * len(parts):
        return [Start(part=part, event=event) for part in parts]
    return []
