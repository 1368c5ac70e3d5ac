"""Someone who heard a story. Their words are trials too, cut from the same prepared signal."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import abandonable
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.amplitudes import limits_in_words
from syntrace.analysis.recordings.choices import FILE_START
from syntrace.analysis.recordings.continuous.hearings import SWINGS, Hearing, hearings_of
from syntrace.analysis.recordings.continuous.signals import HeardSignals
from syntrace.analysis.recordings.continuous.starts import started
from syntrace.analysis.recordings.continuous.survey import WINDOW_S, SurveysOf
from syntrace.analysis.recordings.filtering import filter_of
from syntrace.analysis.recordings.matching import Match
from syntrace.analysis.recordings.notes import reference_notes
from syntrace.analysis.recordings.participant import FEWEST_ITEMS, Participant, Trial
from syntrace.analysis.recordings.placing import place
from syntrace.analysis.recordings.recording import Contents, Recording
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.stimuli.scripts import Script, segment_name

T = TypeVar("T")
_SLACK = 1e-4
_LOST = "a bad stretch or the recording's edge in the epoch"


@dataclass(frozen=True, eq=False, kw_only=True)
class StoryParticipant(Participant):
    """A trial's number is that of its hearing."""

    hearings: tuple[Hearing, ...]
    dead: tuple[tuple[str, ...], ...]  # each run's channels that are mostly flat or NaN
    stored_rate: float
    events: tuple[str, ...]  # the names of those in the files

    def signals(self) -> HeardSignals:
        """In the unit that values are shown in."""
        return self._signals(self.unit[1])

    @property
    def seconds(self) -> float:
        """Of the parts that they heard, whether it can be used or not."""
        return sum((own.wanted[1] - own.wanted[0]) / own.rate for own in self.hearings)

    @property
    def losses(self) -> dict[str, float]:
        """By cause, the share of those seconds that is left out."""
        lost = Counter[str]()
        for own in self.hearings:
            lost.update(own.losses)
        total = sum(own.wanted[1] - own.wanted[0] for own in self.hearings)
        return {cause: count / total for cause, count in lost.items() if count}

    def with_every_word(self) -> "StoryParticipant":
        """A word whose own epoch is spoilt still leaves its trace in the samples around it."""
        every = [np.ones(len(own.script.words), bool) for own in self.hearings]
        return replace(self, match=replace(self.match, trials=_trials(self.hearings, every)))

    def preparation(self) -> list[str]:
        recording, rate = self.recording, 1000 / self.contents.step_ms
        assert recording.story
        told = []
        if not math.isclose(rate, self.stored_rate):
            told.append(
                f"The continuous data were resampled from {self.stored_rate:.6g} to {rate:g} Hz "
                "with a zero-phase anti-aliasing filter (a Kaiser-windowed sinc)."
            )
        if band := filter_of(recording, self.contents.model_copy(update={"samples": 0})):
            told.append(band.note())
        if told:
            told.append(
                "Each stretch between pauses and bad stretches was filtered by itself, with "
                "mirrored ends."
            )
        told += reference_notes(recording, self.contents)
        if limits := limits_in_words(recording):
            told.append(
                f"Windows of {WINDOW_S:g} s were left out if a good channel exceeded {limits} from "
                "peak to peak, before any high-pass."
            )
        if delay := recording.story.delay_ms:
            told.append(f"Word times allowed for a sound delay of {delay:g} ms.")
        return told

    def rejections(self) -> list[str]:
        if not (losses := self.losses):
            return []
        shares = {cause: f"{share:.1%} {cause}" for cause, share in losses.items()}
        worst = Counter(name for own in self.hearings for name in own.worst).most_common(3)
        if worst and SWINGS in shares:
            shares[SWINGS] += f" (most at {listed(name for name, _ in worst)})"
        minutes = f"{self.seconds / 60:.1f} min"
        return [f"Left out of the {minutes} heard: {', '.join(shares.values())}."]

    def check(self) -> None:
        self.check_signals()
        recording = self.recording
        if not self.hearings:
            wanted = listed(dict.fromkeys(f'"{start.event}"' for start in recording.starts), 4)
            has = f"Its events are {listed(self.events)}." if self.events else "It has no events."
            remedy = f'Choose the event that starts each part, or "{FILE_START}".'
            reason = self.contents.warnings[-1:] if self.match.unplaced else ()
            raise InputError(
                " ".join([f"No part of the story counts in {recording.path}.", *reason])
                if reason
                else f"No part of the story starts in {recording.path}, at {wanted}. {has} {remedy}"
            )
        if len(self.match.trials) < FEWEST_ITEMS:
            raise InputError(
                f"Only {counted(len(self.match.trials), 'word')} of the story in {recording.path} "
                f"can be used. {' '.join(self.rejections())} Check the events and the word times, "
                "raise any amplitude limit, or mark noisy channels as bad."
            )

    def read_trials(
        self, samples: slice, gather: Callable[[Iterator[Trial]], T], progress: Progress
    ) -> tuple[T, list[str]]:
        return gather(self._word_trials(samples, progress)), []

    def _word_trials(self, samples: slice, progress: Progress) -> Iterator[Trial]:
        contents = self.contents
        lags = round(contents.start_ms / contents.step_ms) + np.arange(contents.samples)[samples]
        first, stop = int(lags.min()), int(lags.max()) + 1
        signals = self._signals(1)
        # The first reading waits for any head model or morph, which takes seconds.
        abandonable(partial(signals.read, 0, 0, 1), progress)
        pairs = [(word, n) for word, numbers in self.match.trials.items() for n in numbers]
        for (word, number), _ in progress.each(pairs):
            at = int(nearest_samples(self.onsets[word] / 1000, self.hearings[number].rate))
            yield Trial(word, number, signals.read(number, at + first, at + stop)[:, lags - first])

    def _signals(self, per_unit: float) -> HeardSignals:
        sensors = self.contents.sensors
        return HeardSignals(self.recording, sensors, self.hearings, self.dead, per_unit)


def nearest_samples(seconds: np.ndarray | float, rate: float) -> np.ndarray:
    return np.floor(np.asarray(seconds) * rate + 0.5 + _SLACK).astype(int)


def join_story(
    recording: Recording,
    stored: Contents,
    scripts: Mapping[str, Script],
    space: Space,
    surveys_of: SurveysOf,
) -> StoryParticipant:
    """`scripts` are by item id, and segmented."""
    assert recording.story
    if not stored.courses:
        raise InputError(
            f"{recording.path} is not a continuous recording of EEG or MEG, which a story needs. "
            "Choose the recording as it was before it was cut into epochs."
        )
    contents, story = place(recording, stored, space), recording.story
    rate = story.rate_for(stored.courses[0].rate)
    filter_of(recording, stored.model_copy(update={"step_ms": 1000 / rate}))  # or it is refused
    starts = started(recording, stored.trial_ids, stored.courses)
    surveys = surveys_of(recording, stored.courses)
    hearings, told = hearings_of(recording, starts, scripts, stored.courses, surveys)
    first = math.floor(story.start_ms * rate / 1000 + _SLACK)
    length = math.ceil(story.end_ms * rate / 1000 - _SLACK) + 1 - first
    fitting = [h.holds(nearest_samples(h.script.onsets, rate) + first, length) for h in hearings]
    trials, heard = _trials(hearings, fitting), {own.script.item: own.script for own in hearings}
    unused = dict.fromkeys(s.part for s in starts if s.part in scripts and s.part not in heard)
    match = Match(
        trials,
        missing=tuple(part for part in scripts if part not in heard and part not in unused),
        unmatched=(),
        lookalikes={},
        loose=False,
        lost={w: _LOST for script in heard.values() for w in script.words if w not in trials},
        by_word=True,
        unplaced=tuple((part, "another part's start inside it") for part in unused),
    )
    changes = {
        "trial_ids": tuple(own.script.item for own in hearings),
        "columns": {},
        "clear": (),
        "courses": (),
        "start_ms": 1000 * first / rate,
        "step_ms": 1000 / rate,
        "samples": length,
        "notes": (*contents.notes, *(note for survey in surveys for note in survey.notes)),
        "warnings": (*contents.warnings, *told),
    }
    words = [
        each
        for script in heard.values()
        for each in zip(script.words, script.onsets.tolist(), script.segments, strict=True)
    ]
    return StoryParticipant(
        recording,
        contents.model_copy(update=changes),
        match,
        space,
        onsets={word: 1000 * onset for word, onset, _ in words},
        sets={word: segment_name(segment) for word, _, segment in words},
        hearings=tuple(hearings),
        dead=tuple(survey.dead for survey in surveys),
        stored_rate=stored.courses[0].rate,
        events=tuple(filter(None, dict.fromkeys(stored.trial_ids))),
    )


def _trials(hearings: Sequence[Hearing], kept: Sequence[np.ndarray]) -> dict[str, tuple[int, ...]]:
    """By word id, in the story's order, so that reading goes forward through each file."""
    trials: dict[str, tuple[int, ...]] = {w: () for own in hearings for w in own.script.words}
    for number, (hearing, own) in enumerate(zip(hearings, kept, strict=True)):
        for at in np.flatnonzero(own).tolist():
            trials[hearing.script.words[at]] += (number,)
    return {word: numbers for word, numbers in trials.items() if numbers}
