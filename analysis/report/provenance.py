"""What the stored results say of themselves: methods, notes, seeds, digests and staleness."""

import platform
import shlex
from collections import defaultdict
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path

from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.report.sections import SECTIONS
from syntrace.analysis.study.report_parts import Departure, Sheet, current
from syntrace.analysis.study.settings_in_words import departures_of, in_words
from syntrace.analysis.study.status import StudyStatus
from syntrace.analysis.study.task import Task

_LIBRARIES = ("numpy", "scipy", "numba", "mne", "torch", "transformers", "matplotlib")


def _step(task: Task) -> str:
    return task.step.title or task.step.name.capitalize()


def _subject(task: Task) -> str:
    return ": ".join(filter(None, [_step(task), EffectKey(task.measure, task.epoch).name]))


def _among(subject: str, people: list[str]) -> str:
    return f"{subject}, {counted(len(people), 'participant')}" if any(people) else subject


def methods(standing: StudyStatus, said: Collection[object]) -> list[tuple[str, str]]:
    """Each sentence stored with a current result, once, unless a section has `said` it."""
    stored = dict.fromkeys((_step(task), record.methods) for task, record in current(standing))
    paragraphs: list[tuple[str, str]] = []
    for step, text in stored:
        if not any(text in str(own) for own in said):
            # A step's text may hold those of the steps that it builds on.
            for earlier, repeated in paragraphs:
                text = text.replace(repeated, f"(See {earlier}.)")
            if text != f"(See {step}.)":
                paragraphs.append((step, text))
    return paragraphs


def departures(standing: StudyStatus) -> list[Departure]:
    # A current result's settings are its task's, since both are in its key.
    return [d for task, _ in current(standing) for d in departures_of(_step(task), task.settings)]


def notes(standing: StudyStatus) -> list[str]:
    """What each result left out or warns of."""
    people: dict[tuple[str, str], list[str]] = defaultdict(list)
    for task, record in current(standing):
        own = record.values.get("notes")
        for note in own if isinstance(own, list) else ():
            people[_subject(task), str(note)].append(task.participant)
    return [
        f"{subject} ({', '.join(names)}). {note}" if any(names) else f"{subject}. {note}"
        for (subject, note), names in people.items()
    ]


def without_figure(standing: StudyStatus, shown: Collection[str]) -> list[tuple[str, str]]:
    people: dict[tuple[str, str], list[str]] = defaultdict(list)
    for task, record in current(standing):
        if record.key not in shown:
            people[_subject(task), record.methods].append(task.participant)
    return [(_among(subject, names), text) for (subject, text), names in people.items()]


def left_out(standing: StudyStatus) -> Sheet:
    people: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for task, status in standing.status.items():
        if status.state != "current":
            people[_subject(task), status.state, status.reason].append(task.participant)
    rows = [[_among(subject, names), *why] for (subject, *why), names in people.items()]
    return Sheet("left out", ("result", "state", "reason"), rows, len(rows))


def settings(standing: StudyStatus) -> Sheet:
    """Seeds among them."""
    rows = list(dict.fromkeys((_step(t), in_words(t.settings)) for t, _ in current(standing)))
    rows = [row for row in rows if row[1]]
    return Sheet("settings", ("analysis", "settings"), rows, len(rows))


def digests(standing: StudyStatus) -> Sheet:
    rows = [
        [_subject(task), task.participant, record.key, record.syntrace, record.revision, *given]
        for task, record in current(standing)
        for given in record.inputs.items()
    ]
    columns = ("result", "participant", "key", "syntrace", "revision", "input", "digest")
    return Sheet("digests", columns, rows, len(rows))


def versions() -> str:
    libraries = (f"{name} {version(name)}" for name in _LIBRARIES)
    python = f"Python {platform.python_version()} on {platform.system()}"
    return ", ".join([f"Syntrace {version('syntrace')}", python, *libraries])


def commands(study: Path, chosen: Collection[str]) -> str:
    """By the folder's name alone, since a report is passed on and a path names its author."""
    name = shlex.quote(f"./{study.name}" if study.name.startswith("-") else study.name)
    flag = "" if set(chosen) == set(SECTIONS) else f" --sections {','.join(chosen).lower()}"
    return f"syntrace run {name}\nsyntrace report {name} --out report{flag}"
