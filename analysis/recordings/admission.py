"""Who counts in one epoch's group, settled before anything runs."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import median, median_high, median_low
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.recordings.copies import find_copies
from syntrace.analysis.recordings.name_parts import person_in
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.recordings.recording import Contents
from syntrace.analysis.recordings.signature import Signature, signature_of

_HANDFUL = 10  # items; so few are too few even where most people have no more


class Period(NamedTuple):
    """What is analysed of each trial. None is the trial's own edge."""

    start_ms: float | None = None
    end_ms: float | None = None
    margin_ms: float = 0  # further signal that is needed on each side


def whole_samples(ms: float, step_ms: float) -> int:
    # Halves round up, and the slack absorbs a step stored as 20.000001.
    return math.floor(ms / step_ms + 0.5 + 1e-4)


@dataclass(frozen=True)
class Admission:
    shortfall: str = ""  # such as "5 items, where others have 40"
    left_out: bool = False  # for that, or by choice
    twice: str = ""  # why this is someone who is counted already
    mistimed: str = ""  # why the samples or the trials do not go with the others'
    unticked: bool = False

    def note(self, title: str) -> str:
        """For the group's notes and the report; "" if there is nothing to say."""
        if self.unticked:
            return f"{title} was left out by choice."
        if not self.shortfall:
            return ""
        fate = "was left out for having" if self.left_out else "was included by choice, with"
        return f"{title} {fate} only {self.shortfall}."


def admitted(
    people: Sequence[Participant], period: Period, included: Collection[str], progress: Progress
) -> tuple[list[Participant], list[str]]:
    """With no study: those who count, checked, and notes on the rest. Refuses any conflict."""
    names = [person.name for person in people]
    if unknown := [name for name in included if name not in names]:
        raise InputError(f'No participant is named "{unknown[0]}". Choose among {listed(names)}.')
    signatures = {
        person: signature_of(person.recording, part) if len(people) > 1 else Signature()
        for person, part in progress.part(0, 0.9).each(people)
    }
    outcomes = admit(signatures, period, included, progress.part(0.9, 1))
    kept = [person for person in people if not outcomes[person].left_out]
    for person in kept:
        person.check()
        if conflict := outcomes[person].twice or outcomes[person].mistimed:
            raise InputError(conflict)
    notes = (outcomes[person].note(person.recording.title) for person in people)
    return kept, list(filter(None, notes))


def admit(
    signatures: Mapping[Participant, Signature],
    period: Period,
    included: Collection[str],
    progress: Progress,
) -> dict[Participant, Admission]:
    """`included` names those who count although they have few items."""
    short = _shortfalls(signatures)
    # By name, so that the order in which recordings were added matters to nothing.
    people = sorted(signatures, key=lambda person: person.name)
    kept = [person for person in people if person not in short or person.name in included]
    twice = _counted_twice(kept, [signatures[person] for person in kept], progress)
    mistimed = _off_the_grid(kept) or _not_by_word(kept) or _cut_short(kept, period)
    return {
        each: Admission(
            short.get(each, ""), each not in kept, twice.get(each, ""), mistimed.get(each, "")
        )
        for each in people
    }


def _shortfalls(signatures: Mapping[Participant, Signature]) -> dict[Participant, str]:
    """Against the other people and not the items, of which a Latin square gives each a part."""
    counts = {}
    for person, signature in signatures.items():
        match, silent = person.match, set(signature.silent)
        # No match at all, or one that waits for ids to be joined, is a fault to mend instead.
        if not match.has_stimuli:
            counts[person] = sum(trial not in silent for trial, _ in person.moments)
        elif match.trials and (match.loose or not match.lookalikes):
            counts[person] = sum(not silent.issuperset(each) for each in match.trials.values())
        elif match.trials:
            counts[person] = len(match.trials) + len(match.lookalikes)
    if not counts:
        return {}
    usual, most = median(counts.values()), max(counts.values())
    others = median_high(counts.values())
    return {
        person: f"{counted(count, _noun(person))}, where others have "
        f"{others if 2 * count < usual else most:,}"
        for person, count in counts.items()
        if 2 * count < (most if count < _HANDFUL else usual)
    }


def _noun(person: Participant) -> str:
    if person.contents.averaged:
        return "average"
    return person.match.noun if person.match.has_stimuli else "trial"


def _not_by_word(people: Sequence[Participant]) -> dict[Participant, str]:
    if not (first := next((person for person in people if person.match.by_word), None)):
        return {}
    return {
        person: f"Each trial of {first.name} is a word, but each of {person.name} is taken for a "
        "whole item. Say what a trial is, for everyone."
        for person in people
        if person.match.trials and not person.match.by_word
    }


def _counted_twice(
    people: Sequence[Participant], signatures: Sequence[Signature], progress: Progress
) -> dict[Participant, str]:
    found, first_named = {}, dict[str, Participant]()
    for person in people:  # two sessions share no noise, so only their names can tell
        first = first_named.setdefault(person_in(person.name), person)
        if first.name != person.name:
            found[person] = (
                f"By their names, {person.name} and {first.name} are one person, who would count "
                "twice. Remove one, or join them as runs by giving both one name in a study's "
                "Options. If they are two people, rename one."
            )
    for later, earlier in find_copies(signatures, progress).items():
        person, first = people[later], people[earlier]
        if signatures[later].exact == signatures[earlier].exact:
            found[person] = f"{person.name} holds the very same data as {first.name}. Remove one."
        else:
            found[person] = (
                f"{person.name} and {first.name} are one recording, processed in two ways: the "
                f"trials in {person.recording.path} have the same noise as those in "
                f"{first.recording.path}. One person would count twice. Remove one."
            )
    return found


def _off_the_grid(people: Sequence[Participant]) -> dict[Participant, str]:
    firsts = {p: next(q for q in people if _same_grid(p.contents, q.contents)) for p in people}
    if len(sizes := Counter(firsts.values())) < 2:
        return {}
    [(usual, _)] = sizes.most_common(1)
    return {
        person: f"{person.recording.title} is sampled at {_grid(person.contents)}, but "
        f"{usual.name} at {_grid(usual.contents)}, and a group needs the same times. Cut or "
        f"resample the recordings alike, or remove {person.name}."
        for person, first in firsts.items()
        if first is not usual
    }


def _same_grid(one: Contents, other: Contents) -> bool:
    offset = (one.start_ms - other.start_ms) / other.step_ms
    return abs(one.step_ms / other.step_ms - 1) <= 1e-5 and abs(offset - round(offset)) <= 0.01


def _grid(contents: Contents) -> str:
    return f"{1000 / contents.step_ms:.6g} Hz from {contents.start_ms:g} ms"


def _cut_short(people: Sequence[Participant], period: Period) -> dict[Participant, str]:
    """Those who lack a part of the period that most have, which the whole group would lose."""
    if not people:
        return {}
    step = people[0].contents.step_ms
    margin = step * whole_samples(period.margin_ms, step)
    start = median_low(person.contents.start_ms for person in people) + margin
    end = median_high(person.contents.end_ms for person in people) - margin
    start = start if period.start_ms is None else max(start, period.start_ms)
    end = end if period.end_ms is None else min(end, period.end_ms)
    found = {}
    for person in people:
        first, last = person.contents.start_ms + margin, person.contents.end_ms - margin
        # Tools differ on whether an epoch includes its last sample.
        if max(first - start, end - last) > 1.01 * step:
            found[person] = (
                f"{person.recording.title} can be fitted from {first:z.0f} to {last:z.0f} ms, and "
                f"others from {start:z.0f} to {end:z.0f} ms, so everyone's test would be cut "
                f"short. Cut the epochs alike, remove {person.name}, or limit the period to fit "
                "to what all have."
            )
    return found
