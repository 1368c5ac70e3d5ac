"""Adding a story and its listeners to a study from a script."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.stories.importing import StoryFiles, bring_story
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.recordings.choices import STORY_LIMITS, StorySettings
from syntrace.analysis.recordings.continuous.finding import event_column, new_listeners
from syntrace.analysis.recordings.finding import find_participants, joined
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.store import cell_text
from syntrace.analysis.scripting.editing import with_settings


def with_story(study: Study, paths: Sequence[Path], tier: str) -> tuple[Study, list[str]]:
    """With the ids of its parts."""
    brought = bring_story(study, StoryFiles.by_their_endings(paths, tier), Progress())
    for part, remark in brought.remarks.items():
        if remark:
            warnings.warn(f"{part}: {remark}", stacklevel=3)
    return study.edited(**brought.changes), brought.parts


def with_listeners(
    study: Study, paths: Sequence[Path], starts: Mapping[str, Any], settings: Mapping[str, Any]
) -> Study:
    """`settings` are a recording's or its story's. The defaults are those of the window."""
    ids = [item.id for item in study.items.analysed()]
    for part in (part for part in starts if part not in ids):
        raise InputError(f'No part is named "{part}". Choose among {listed(ids) or "none yet"}.')
    found = [
        own for p in paths for own in (find_participants(p, Progress()) if p.is_dir() else [p])
    ]
    if not (found and starts):
        raise InputError(
            "Give the recordings or their folder, and the event that starts each part."
        )
    told = {name: value for name, value in settings.items() if name in StorySettings.model_fields}
    rest = {name: value for name, value in settings.items() if name not in told}
    tied = [{"part": part, "event": cell_text(event)} for part, event in starts.items()]
    files = []
    for file in new_listeners(found, study.recordings, list(starts)):
        space = rest.get("space") or ("sources" if rest.get("inverse", file.inverse) else "sensors")
        entry = dict(file) | {"space": space, "average_reference": space != "sensors"}
        entry |= {"inverse": file.inverse if space == "sources" else None}
        entry |= {"story": told, "starts": tied, **rest}
        [file] = with_settings(study, {"recordings": [entry]}).recordings
        run = Run(file)
        if "id_column" not in rest:
            events = [start.event for start in file.starts]
            file = file.changed(id_column=event_column([run.pairing.source], events))
        if "rejection" not in rest:
            file = file.changed(rejection={kind: STORY_LIMITS[kind] for kind in run.kinds})
        files.append(file)
    return study.edited(recordings=(*study.recordings, *joined(files)))
