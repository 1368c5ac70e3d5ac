"""Which word each trial is of, and the folds and the sets that all participants share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from syntrace.analysis.analyses.trials.predictors import keys_of, trial_ids
from syntrace.analysis.analyses.trials.source import TrialSource
from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.files import digest
from syntrace.analysis.stats.fitting import numbered
from syntrace.analysis.stimuli.word_ids import item_and_position


@dataclass(frozen=True, eq=False)
class Split:
    """The words are in the order of their sets, and each fold is a run of sets."""

    words: list[str]  # their ids
    set_of: np.ndarray  # (words,), from 0
    fold_of: np.ndarray
    word_of: list[np.ndarray]  # for each participant, (trials,); -1 for one that is left out
    gap_ms: float  # between the folds of a story; 0 for sentences
    notes: list[str]

    @property
    def is_story(self) -> bool:
        return self.gap_ms > 0

    @cached_property
    def digest(self) -> str:
        return digest([self.words, self.fold_of.tolist()])


def split_of(study: TrialsStudy, source: TrialSource, folds: int) -> Split:
    """Sets that are close in time share their drift, so they share a fold where they can."""
    people = source.people
    if people[0].contents.averaged:
        raise InputError("An encoding model needs single trials, and these are averages.")
    spoken = {item.id for item in study.items.analysed() if item.sentence}
    keys = [keys_of(study, "word", person) for person in people]
    set_of, places = dict[str, str](), dict[str, list[float]]()
    for person, own in zip(people, keys, strict=True):
        last = max(1, *(trial for trial, _ in person.moments))
        for word, name, (trial, _) in zip(own, trial_ids(person), person.moments, strict=True):
            if word and item_and_position(word)[0] in spoken:
                places.setdefault(set_of.setdefault(word, source.sets[name]), []).append(
                    trial / last
                )
    if not set_of:
        raise InputError(
            "An encoding model needs the word that each trial is locked to. Give the items their "
            "sentences in Stimuli, and in Recordings cut the trials at a role or at each word."
        )
    words = sorted(set_of, key=item_and_position)
    onsets = {
        word: ms for each in people if each.recording.story for word, ms in each.onsets.items()
    }
    if onsets:
        words.sort(key=set_of.__getitem__)  # the segments' names follow the story
    else:
        when = {name: round(float(np.mean(own)), 9) for name, own in places.items()}
        first = {set_of[word]: at for at, word in reversed([*enumerate(words)])}
        words.sort(key=lambda word: (when[set_of[word]], first[set_of[word]]))
    sets = numbered(set_of[word] for word in words)
    if (count := sets.max() + 1) < folds:
        noun = "segment" if onsets else "set"
        raise InputError(
            f"The trials fall in {counted(count, noun)}, and each of the {folds} folds needs one. "
            f"Choose fewer folds, or smaller {noun}s."
        )
    fold_of, gap_ms, notes = sets * folds // count, 0.0, []
    if onsets:
        gap_ms = max(each.contents.samples * each.contents.step_ms for each in people)
        kept = ~_in_gaps(words, np.array([onsets[word] for word in words]), fold_of, gap_ms)
        notes.append(f"Left out {counted(int((~kept).sum()), 'word')} in the gaps between folds.")
        words, sets, fold_of = np.array(words)[kept].tolist(), numbered(sets[kept]), fold_of[kept]
    row_of = {word: row for row, word in enumerate(words)}
    if lost := sum(word not in set_of for own in keys for word in own):
        notes.append(f"Left out {counted(lost, 'trial')} with no known word.")
    word_of = [np.array([row_of.get(word, -1) for word in own], int) for own in keys]
    return Split(words, sets, fold_of, word_of, gap_ms, notes)


def _in_gaps(
    words: Sequence[str], onsets: np.ndarray, fold_of: np.ndarray, gap: float
) -> np.ndarray:
    """(words,): those in a fold's last seconds, whose epochs could reach into the next fold's."""
    parts, found = numbered(item_and_position(w)[0] for w in words), np.zeros(len(words), bool)
    for last in np.flatnonzero(np.diff(fold_of)):
        own = (fold_of == fold_of[last]) & (parts == parts[last])
        found |= own & (onsets > onsets[own].max() - gap)
    return found
