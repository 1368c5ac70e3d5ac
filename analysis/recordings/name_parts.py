"""What the names of files and folders say besides whose they are: session, task and stage."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from syntrace.analysis.recordings.recording import Recording

BIDS_LABEL = re.compile(r"sub-[^\W_]+(?=_|$)")
_WORD = r"(?<![^\W_])(?:{})(?![^\W_])"
_SITTING = re.compile(
    "[-_ ]?"
    + r"(?<![^\W\d_])(?:(?:run|block|split|ses|sess|session|day|visit)[-_ ]?\d+|ses-[^\W_]+)",
    re.IGNORECASE,
)
_STAGE = re.compile(
    "[-_ ]"
    + _WORD.format(
        r"(?:proc|desc|rec)-[^\W_]+|clean(?:ed)?|ica|filt(?:ered)?|reref|resampled|downsampled"
        r"|preproc(?:essed)?|pruned|interp(?:olated)?|t?sss|copy"
    ),
    re.IGNORECASE,
)
_TASK = re.compile(_WORD.format(r"task-([^\W_]+)"))
_NOBODY = re.compile(
    _WORD.format("empty[-_ ]?room|task-(?:noise|emptyroom)|acq-(?:crosstalk|calibration)")
    + r"|_markers\.|mrk\w*\.sqd",
    re.IGNORECASE,
)
_STAGE_FOLDERS = ("derivatives", "sourcedata")
_WITHOUT_ITEMS = re.compile("rest|eyes|baseline|practice|locali[sz]er", re.IGNORECASE)
_FINISHED = re.compile("clean|pruned|preproc", re.IGNORECASE)


def is_of_nobody(name: str) -> bool:
    """An empty room, or a calibration or KIT's marker coils, which are named like recordings."""
    return bool(_NOBODY.search(name))


def without_sitting(name: str) -> str:
    """Less any run, block or session; "" if that is all it says."""
    return _SITTING.sub("", name).strip("-_ ")


def without_stage(name: str) -> str:
    return _STAGE.sub("", name)


def person_in(name: str) -> str:
    """What the names of one person's sessions, runs and stages share."""
    label = BIDS_LABEL.match(name)
    return label[0] if label else without_stage(without_sitting(name)) or name


def without_pipeline(path: Path) -> Path:
    """Where it would lie among the raw data."""
    parts = list(path.parts)
    del parts[_pipeline(path)]
    return Path(*parts)


def _pipeline(path: Path) -> slice:
    """Which of its parts are derivatives/NAME, or the like."""
    starts = [n for n, part in enumerate(path.parts[:-1]) if part in _STAGE_FOLDERS]
    if not starts:
        return slice(0, 0)
    homes = (n for n, part in enumerate(path.parts) if n > starts[-1] and BIDS_LABEL.match(part))
    return slice(starts[-1], next(homes, starts[-1] + 1))


class Version(NamedTuple):
    """One of the tasks and stages of processing among a lab's files. An import takes one."""

    task: str
    stage: str  # such as "derivatives/mne proc-clean"; "" for data as they were recorded

    @property
    def title(self) -> str:
        stage = self.stage or "as recorded"
        return f"{self.task}, {stage}" if self.task else stage


def version_of(file: Recording) -> Version:
    path = file.path
    task = found[1] if (found := _TASK.search(path.name)) else ""
    words = [word[1:] for word in _STAGE.findall(path.name)]
    stage = " ".join(filter(None, ["/".join(path.parts[_pipeline(path)]), *words]))
    return Version("" if task in (file.epoch, file.story_part) else task, stage)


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
