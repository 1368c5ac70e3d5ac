"""From a recording to a participant: its trials matched, cut, screened and placed in a space."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import abandonable
from syntrace.analysis.recordings.amplitudes import (
    Moment,
    Swings,
    SwingsOf,
    exceeding,
    limits_in_words,
)
from syntrace.analysis.recordings.choices import EVERY_WORD, time_column
from syntrace.analysis.recordings.cutting import Cutter
from syntrace.analysis.recordings.filtering import filter_of
from syntrace.analysis.recordings.matching import Match, match_all, match_trials, with_lists
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.recordings.placing import place
from syntrace.analysis.recordings.reading import RecordingReader
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.recordings.word_trials import Placed, place_words
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stimuli.items import Item

_LATEST_SECONDS = 10


def measure_swings(
    recording: Recording, moments: Sequence[Moment], progress: Progress
) -> list[Swings]:
    progress.update(0, f"Measuring the amplitudes of {recording.title}")
    return abandonable(lambda: RecordingReader(recording).swings(moments, progress), progress)


def join(
    recording: Recording,
    stored: Contents,
    item_ids: Sequence[str],
    space: Space,
    onsets: Mapping[str, float],
    swings_of: SwingsOf,
    items: Sequence[Item] = (),
) -> Participant:
    """With no `item_ids`, every trial counts. `items` give the sentences, where they are known.

    `onsets` are those of the word that the recording is cut at, if any, by item id; or of every
    word, by word id. Trials are rejected here, so that someone with few is known before the run.
    """
    contents = place(recording, stored, space)
    filter_of(recording, stored)  # refuses a band that the recording cannot have
    match, notes = matched(recording, stored, item_ids, items)
    contents = contents.model_copy(update={"notes": (*contents.notes, *notes)})
    if stored.samples and not all(stop for _, stop in stored.clear):
        match = match.without(
            lambda _, trial: not stored.clear[trial][1], "an epoch that the file marks as rejected"
        )
    if recording.cut:
        cutter = Cutter(recording.cut, stored, match.by_word and not recording.cut.role)
        match, onsets = _cuttable(match, cutter, onsets)
        contents = contents.model_copy(update=cutter.times())
    elif stored.samples:
        cutter, onsets = None, {}
    else:
        raise InputError(f"{recording.path} is continuous. Say where to cut its epochs.")
    person = Participant(recording, contents, match, space, cutter, onsets)
    if not (recording.rejection.limits and person.moments):
        return person
    over = exceeding(recording, swings_of(recording, person.moments))
    rejected = {moment for moment, channel in zip(person.moments, over, strict=True) if channel}
    match = match.without(
        lambda name, trial: (trial, onsets.get(name, 0.0)) in rejected,
        f"an amplitude over {limits_in_words(recording)}",
    )
    return replace(person, match=replace(match, rejected=tuple(filter(None, over))))


def matched(
    recording: Recording, stored: Contents, item_ids: Sequence[str], items: Sequence[Item]
) -> tuple[Match, list[str]]:
    """By word, if the trials are words or are cut into them; with notes on that."""
    match = matched_by_item(recording, stored, item_ids)
    role = recording.cut.role if recording.cut else ""
    if placed := place_words(recording, stored, match, items):
        if role:
            raise InputError(
                f"Each trial in {recording.path} is a word already, so it cannot be cut at {role}. "
                "Cut at the event itself; or, if a trial is a sentence, say that it is an item."
            )
        return split_into_words(match, placed), placed.notes
    if role == EVERY_WORD:
        lengths = {item.id: len(item.words) for item in items}
        return match.into_words(lambda item, _: range(1, lengths.get(item, 0) + 1), {}), []
    return match, []


def matched_by_item(recording: Recording, stored: Contents, item_ids: Sequence[str]) -> Match:
    if stored.averaged or not item_ids:
        return match_all(stored.trial_ids, recording.participant)
    if stored.id_fault:
        raise InputError(stored.id_fault)
    return match_trials(stored.trial_ids, item_ids, recording.loose_ids)


def split_into_words(match: Match, placed: Placed) -> Match:
    at = placed.positions
    return match.into_words(lambda _, trial: [at[trial]] if trial in at else [], placed.faults)


def _cuttable(
    match: Match, cutter: Cutter, onsets: Mapping[str, float]
) -> tuple[Match, dict[str, float]]:
    role = cutter.cut.role
    column = "onset" if role == EVERY_WORD else time_column(role)
    onsets = {name: onsets.get(name, math.nan) if role else 0.0 for name in match.trials}
    if 0 < max(filter(math.isfinite, onsets.values()), default=0) < _LATEST_SECONDS:
        raise InputError(
            f'Every "{column}" is below {_LATEST_SECONDS}, so the column seems to be '
            "in seconds. Word times are in ms; convert it with Word times."
        )
    match = match.without(lambda name, _: math.isnan(onsets[name]), f"no {column}")
    match = match.without(lambda name, trial: not cutter.fits(trial, onsets[name]), cutter.misfit)
    return match, {name: onsets[name] for name in match.trials}


def on_their_lists(
    people: Sequence[Participant], sets: Mapping[str, str], conditions: Mapping[str, str]
) -> list[Participant]:
    """In a Latin square, most items are missing in each person by design."""
    matches = with_lists([person.match for person in people], sets, conditions)
    return [replace(person, match=match) for person, match in zip(people, matches, strict=True)]


def check_in_space(recording: Recording, stored: Contents, space: Space) -> None:
    """Refuse what is wrong whatever the items are."""
    placed = place(recording, stored, space)
    filter_of(recording, stored)
    Participant(recording, placed, match_trials((), (), False), space).check_signals()
