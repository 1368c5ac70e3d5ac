"""What the names of files and folders say besides whose they are: session, task and stage."""

import re
from pathlib import Path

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


def task_of(path: Path) -> str:
    return found[1] if (found := _TASK.search(path.name)) else ""


def stage_of(path: Path) -> str:
    """Such as "derivatives/mne proc-clean"; "" for data as they were recorded."""
    words = [word[1:] for word in _STAGE.findall(path.name)]
    return " ".join(filter(None, ["/".join(path.parts[_pipeline(path)]), *words]))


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
