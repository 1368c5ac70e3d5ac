"""Which starts of a story's parts count, and which samples after them can be used."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.recordings.choices import CHANNEL_WORDS
from syntrace.analysis.recordings.continuous.starts import Started
from syntrace.analysis.recordings.continuous.stream import on_grid, without
from syntrace.analysis.recordings.continuous.survey import Survey, clean_stretches
from syntrace.analysis.recordings.recording import Course, Recording, Stretch
from syntrace.analysis.stimuli.scripts import LEAD_S, Script

_SHORTEST_CLEAN_S = 1.0  # a filter makes nothing of less
CUT_SHORT, MARKED, SWINGS = "cut short", "marked bad or without signal", "over the amplitude limit"


@dataclass(frozen=True, eq=False)
class Hearing:
    """One part as one participant heard it. Its samples count from the part's start."""

    script: Script
    run: int
    rate: float  # in Hz, as analysed
    zero: float  # the file's sample at which the part starts
    step: float  # the file's samples to one of these
    clean: tuple[Stretch, ...]  # in the file's samples; a filter may reach beyond the part
    end: int  # where the part ends, or the next one starts
    losses: Mapping[str, int]  # how many of the `wanted` samples each cause took
    worst: tuple[str, ...]  # a channel for each window that was over the amplitude limit

    @property
    def samples(self) -> int:
        return math.ceil(self.script.seconds * self.rate)

    @property
    def wanted(self) -> Stretch:
        return _wanted(self.script, self.rate)

    @cached_property
    def spans(self) -> list[Stretch]:
        """Of the samples that can be used. Some may lie before the part's start."""
        spans = (on_grid(own, self.zero, self.step) for own in self.clean)
        return [(first, min(stop, self.end)) for first, stop in spans if first < self.end]

    def good(self) -> np.ndarray:
        """(samples,)"""
        good, start = np.zeros(self.samples, bool), self.wanted[0]
        for first, stop in self.spans:
            good[max(first, start) : max(stop, 0)] = True
        return good

    def holds(self, firsts: np.ndarray, length: int) -> np.ndarray:
        """Whether each epoch lies in one clean stretch."""
        starts, stops = np.array([(-(2**60), -(2**60)), *self.spans]).T
        return firsts + length <= stops[np.searchsorted(starts, firsts, "right") - 1]


class _Reach(NamedTuple):
    start: Started
    unbroken: Stretch  # between the pauses around it, beyond which the times do not hold
    following: int  # the next start, or else the end of `unbroken`
    share: float  # of the part's words that come before that

    @property
    def interrupted(self) -> bool:
        return self.share < 1 and self.following < self.unbroken[1]


def hearings_of(
    recording: Recording,
    starts: Sequence[Started],
    scripts: Mapping[str, Script],
    courses: Sequence[Course],
    surveys: Sequence[Survey],
) -> tuple[list[Hearing], list[str]]:
    """In the order of the scripts; and a sentence on each start that is doubtful or unused."""
    assert recording.story
    hearings, told, swings = [], [], [_over_the_limit(recording, own) for own in surveys]
    for part, script in scripts.items():
        reaches = [
            _reach(recording, start, starts, script, courses[start.run])
            for start in starts
            if start.part == part
        ]
        # Nothing says when such a sound was stopped, so none of it counts.
        sound = [each for each in reaches if not each.interrupted]
        best = sorted(sound, key=lambda each: each.share)[-1:]
        whole = [each for each in sound if each.share == 1]
        kept = whole if whole and recording.story.second_start == "repeat" else best
        if reaches and not kept:
            told.append(
                f'"{part}" is left out: another part starts when only {reaches[-1].share:.0%} of '
                "its words have come. Check which event starts it."
            )
        elif len(kept) < len(reaches):
            which = "the last of the fullest" if len(kept) == 1 else f"the {len(kept)} whole ones"
            told.append(f'"{part}" was started {len(reaches)} times; of those, {which} counted.')
        for each in kept:
            run = each.start.run
            course, gaps = courses[run], surveys[run].gaps
            hearings.append(_hearing(recording, each, script, course, gaps, swings[run]))
            if each.share < 1:
                after = max(each.following - each.start.sample, 0) / course.rate
                why = "ends" if each.following == course.length else "was paused"
                told.append(
                    f'The recording {why} {after:,.0f} s into "{part}", so its other '
                    f"{counted(round((1 - each.share) * len(script.words)), 'word')} are left out."
                )
    return hearings, told


def _reach(
    recording: Recording, start: Started, starts: Sequence[Started], script: Script, course: Course
) -> _Reach:
    assert recording.story
    low = max((at for at in course.pauses if at <= start.sample), default=0)
    high = min((at for at in course.pauses if at > start.sample), default=course.length)
    later = (s.sample for s in starts if s.run == start.run and s != start)
    following = min([high, *(at for at in later if at >= start.sample)])
    seconds = (following - start.sample) / course.rate - recording.story.delay_ms / 1000
    return _Reach(start, (low, high), following, float((script.onsets < seconds).mean()))


def _hearing(
    recording: Recording,
    reach: _Reach,
    script: Script,
    course: Course,
    gaps: Sequence[Stretch],
    over: Mapping[Stretch, str],
) -> Hearing:
    assert recording.story
    rate = recording.story.rate_for(course.rate)
    step, delay = course.rate / rate, recording.story.delay_ms * course.rate / 1000
    zero = reach.start.sample + (round(delay) if step == 1 else delay)
    first, stop = _wanted(script, rate)
    end = stop
    if reach.following < reach.unbroken[1]:
        end = min(stop, math.ceil((reach.following - reach.start.sample) / step))
    outside = [(0, reach.unbroken[0]), (reach.unbroken[1], course.length)]

    def left(*gone: Sequence[Stretch]) -> list[Stretch]:
        clean = clean_stretches(course, outside, *gone)
        return [(low, high) for low, high in clean if high - low >= _SHORTEST_CLEAN_S * course.rate]

    def count(stretches: Sequence[Stretch]) -> int:
        spans = (on_grid(own, zero, step) for own in stretches)
        return sum(max(min(high, end) - max(low, first), 0) for low, high in spans)

    clean = left(gaps, list(over))
    counts = stop - first, count(without([(0, course.length)], outside)), count(left(gaps))
    losses = {
        CUT_SHORT: counts[0] - counts[1],
        MARKED: counts[1] - counts[2],
        SWINGS: counts[2] - count(clean),
    }
    worst = tuple(name for (at, _), name in over.items() if first <= (at - zero) / step < end)
    near = tuple(s for s in clean if s[1] > zero - 60 * course.rate and s[0] < zero + end * step)
    return Hearing(script, reach.start.run, rate, zero, step, near, end, losses, worst)


def _wanted(script: Script, rate: float) -> Stretch:
    return max(0, math.floor((script.onsets[0] - LEAD_S) * rate)), math.ceil(script.seconds * rate)


def _over_the_limit(recording: Recording, survey: Survey) -> dict[Stretch, str]:
    limits = recording.rejection.limits
    if survey.swings and (absent := limits.keys() - survey.swings.keys()):
        raise InputError(
            f"No {CHANNEL_WORDS[min(absent)]} channel of {recording.path} is analysed, so their "
            "limit would reject nothing. Give one for the kind that is."
        )
    return {
        window: channel
        for kind, limit in limits.items()
        for window, (size, channel) in zip(survey.windows, survey.swings.get(kind, ()), strict=True)
        if size > limit
    }
