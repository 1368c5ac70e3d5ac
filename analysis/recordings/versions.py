"""The tasks and stages of processing among a lab's files, of which an import takes one."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from syntrace.analysis.recordings.name_parts import stage_of, task_of
from syntrace.analysis.recordings.recording import Recording

_WITHOUT_ITEMS = re.compile("rest|eyes|baseline|practice|locali[sz]er", re.IGNORECASE)
_FINISHED = re.compile("clean|pruned|preproc", re.IGNORECASE)


class Version(NamedTuple):
    task: str
    stage: str

    @property
    def title(self) -> str:
        stage = self.stage or "as recorded"
        return f"{self.task}, {stage}" if self.task else stage


def version_of(file: Recording) -> Version:
    task = task_of(file.path)
    return Version("" if task == file.epoch else task, stage_of(file.path))


def rival_versions(files: Sequence[Recording]) -> list[Version]:
    """The likeliest first. Empty if nobody has two, as where each person's list is a task."""
    held = {(file.participant, file.epoch, version_of(file)) for file in files}
    if len(held) == len({each[:2] for each in held}):
        return []
    people = Counter(version for _, version in {(name, version) for name, _, version in held})
    tasks = Counter(task for _, task in {(name, version.task) for name, _, version in held})

    def merit(version: Version) -> tuple[object, ...]:
        stage = version.stage
        # Syntrace runs no ICA, so processed data come first, though a few people were dropped.
        return (
            not _WITHOUT_ITEMS.match(version.task),
            2 * people[version] > max(people.values()),
            not stage.startswith("sourcedata"),
            bool(_FINISHED.search(stage)),
            len(stage.split()),
            tasks[version.task],
            people[version],
        )

    return sorted(sorted(people), key=merit, reverse=True)
