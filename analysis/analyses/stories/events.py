"""Listeners with no text and no study, from tables of events with an onset and predictors."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from syntrace.analysis.analyses.stories.listeners import Listener, listener_of
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.missing_codes import code_fault, doubtful_codes
from syntrace.analysis.io.numerals import is_missing, mostly_numbers
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.admission import Period, admitted
from syntrace.analysis.recordings.choices import FILE_START, Start, StorySettings
from syntrace.analysis.recordings.continuous.participant import StoryParticipant, join_story
from syntrace.analysis.recordings.continuous.survey import continuous_store, surveys_of
from syntrace.analysis.recordings.reading import RecordingReader, Run
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.nets import shared_layout
from syntrace.analysis.stimuli.scripts import Script, segmented
from syntrace.analysis.stimuli.word_ids import word_id

_PART = "story"


def listeners_from_events(
    recordings: Sequence[Recording],
    names: Sequence[str],
    settings: StorySettings,
    progress: Progress,
    *,
    mesh: Path | None = None,
    included: Sequence[str] = (),
    real_values: Sequence[float] = (),
) -> tuple[list[Listener], list[str]]:
    """Those who count, sorted by name; and notes on the rest.

    Each recording is one file, whose `events` has a row for each word, with `onset` in seconds
    from its first sample. `keep_events` chooses the rows. Its band and limits are used as given.
    """
    tied = {"story": settings, "starts": [Start(part=_PART, event=FILE_START)], "cut": None}
    recordings = sorted((each.changed(**tied) for each in recordings), key=lambda r: r.participant)
    stored = [
        RecordingReader(each).contents() for each, _ in progress.part(0, 0.1).each(recordings)
    ]
    words = [_words(each, names, real_values) for each in recordings]
    caps = [(contents.channels, contents.sensors) for contents in stored if contents.sensors]
    space = shared_layout(caps) if caps and not mesh else load_mesh(mesh)
    scripts, people = _segmented_alike([script for script, _ in words]), []
    for at, part in progress.part(0.1, 0.8).each(range(len(recordings))):
        survey = partial(surveys_of, progress=part)
        contents = _on_its_own_clock(stored[at])
        people.append(join_story(recordings[at], contents, {_PART: scripts[at]}, space, survey))
    kept, notes = admitted(people, Period(), included, progress.part(0.8, 1))
    pairs: list[tuple[StoryParticipant, dict[str, np.ndarray]]] = [
        (person, values) for person, (_, values) in zip(people, words, strict=True)
    ]
    return [listener_of(p, {_PART: values}, {}) for p, values in pairs if p in kept], notes


def _words(
    recording: Recording, names: Sequence[str], real: Sequence[float]
) -> tuple[Script, dict[str, np.ndarray]]:
    run = Run(recording)
    store = continuous_store(run)
    if not recording.events:
        raise InputError(f"{recording.path} has no table of its words. Give one with --events.")
    table = store.table().only(run.pairing.kept_events)
    if not table.rows:
        raise InputError(f"No row of {table.name} is a word. Keep more of them.")
    given, rate = np.array(table.numbers("onset")), store.info["sfreq"]
    for row in np.flatnonzero(~(given >= 0)):
        raise InputError(
            f"{table.place(int(row), 'onset')}: a word needs an onset, in seconds from the "
            "recording's first sample. Correct the row, or delete it."
        )
    # A gap in the file makes its samples run ahead of the clock. A word in one has no sample.
    placed = np.array(store.samples(run.pairing.kept_events)) / rate
    onsets = np.where(np.abs(placed - given) < 1 / rate, given, placed)
    rows = np.flatnonzero(placed >= 0)
    rows = rows[np.argsort(onsets[rows], kind="stable")]
    if not len(rows):
        raise InputError(f"No onset in {table.name} lies in {recording.path}. Choose its own.")
    # By its rank among all, so that a word is the same for those whose recording ends early.
    ids = tuple(word_id(_PART, rank + 1) for rank in given.argsort(kind="stable").argsort()[rows])
    script = Script(_PART, ids, onsets[rows], np.zeros(len(rows), bool), len(given) - len(rows))
    return script, {name: _column(table, name, real)[rows] for name in names}


def _column(table: Table, name: str, real: Sequence[float]) -> np.ndarray:
    texts = table.texts(name)
    if not mostly_numbers(texts):
        return np.array(["" if is_missing(text) else text for text in texts], str)
    numbers = table.numbers(name)
    for code, rows in doubtful_codes(numbers, real).items():
        raise InputError(
            f"{table.place(rows[0], name)}: {code_fault(code)} It is in {counted(len(rows), 'row')}"
            f". Leave those cells blank, or add --real-value {code:g}."
        )
    return np.array(numbers)


def _segmented_alike(scripts: Sequence[Script]) -> list[Script]:
    """A word's segment goes by its rank, as in the fullest table."""
    model = max(scripts, key=lambda script: len(script.words))
    [model] = segmented([model])
    found = []
    for script in scripts:
        ranks = np.array([int(word.rpartition("#")[2]) - 1 for word in script.words])
        share = len(model.words) + model.untimed, len(script.words) + script.untimed
        places = np.minimum(ranks * share[0] // share[1], len(model.words) - 1)
        found.append(replace(script, segments=tuple(np.array(model.segments)[places].tolist())))
    return found


def _on_its_own_clock(stored: Contents) -> Contents:
    """These onsets hold after a pause too, so a pause only ends a stretch."""
    courses = tuple(
        own._replace(bad=(*own.bad, *((at, at) for at in own.pauses)), pauses=())
        for own in stored.courses
    )
    return stored.model_copy(update={"courses": courses})
