"""Joining trials to items by id. Ids are text: a match that needs a guess is never assumed."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.stimuli.word_ids import item_and_position, word_id

_REGULAR = 0.75  # the share of sets that must follow the design, or of a list that two share


@dataclass(frozen=True)
class Match:
    trials: dict[str, tuple[int, ...]]  # item id, or word id: its trials
    missing: tuple[str, ...]  # items with no trial
    unmatched: tuple[str, ...]  # the id of each trial with no item
    lookalikes: dict[str, str]  # trial id: the item id that differs only in spelling
    loose: bool  # whether the lookalikes were joined
    lost: dict[str, str] = field(default_factory=dict)  # item id: why none of its trials is usable
    lost_repeats: int = 0  # unusable trials of items that have others
    rejected: tuple[str, ...] = ()  # for each trial over the amplitude limit, a channel that was
    unshown: frozenset[str] = frozenset()  # items that, by design, were in other people's lists
    by_word: bool = False  # `trials` and `lost` go by word id; the rest stays by item
    unplaced: tuple[tuple[str, str], ...] = ()  # trials of no known word: the item, and why
    has_stimuli: bool = True  # or else none were joined, and every trial counts

    @property
    def noun(self) -> str:
        return "word" if self.by_word else "item"

    def item_of(self, name: str) -> str:
        return item_and_position(name)[0] if self.by_word else name

    @cached_property
    def items(self) -> Counter[str]:
        """The number of usable trials of each item that has any."""
        return Counter(self.item_of(name) for name, own in self.trials.items() for _ in own)

    @cached_property
    def repeated_items(self) -> set[str]:
        return set(map(self.item_of, self.repeated))

    @cached_property
    def lost_items(self) -> dict[str, str]:
        """Why an item that has trials has no usable one."""
        reasons = dict(self.unplaced) | {self.item_of(n): why for n, why in self.lost.items()}
        return {item: why for item, why in reasons.items() if item not in self.items}

    def into_words(
        self, positions: Callable[[str, int], Iterable[int]], faults: Mapping[int, str]
    ) -> "Match":
        """`positions` gives those of the words that an item's trial holds, from 1."""
        words, unplaced = defaultdict(list), []
        for item, own in self.trials.items():
            for trial in own:
                for position in positions(item, trial):
                    words[word_id(item, position)].append(trial)
                if trial in faults:
                    unplaced.append((item, faults[trial]))
        trials = {word: tuple(words[word]) for word in sorted(words)}
        return replace(self, trials=trials, by_word=True, unplaced=tuple(unplaced))

    @property
    def repeated(self) -> dict[str, int]:
        return {item: len(trials) for item, trials in self.trials.items() if len(trials) > 1}

    def without(self, unusable: Callable[[str, int], bool], reason: str) -> "Match":
        """`unusable` takes an id and a trial. An id with no trial left is lost for having that."""
        left = {i: tuple(t for t in own if not unusable(i, t)) for i, own in self.trials.items()}
        kept = {item: own for item, own in left.items() if own}
        repeats = sum(len(self.trials[item]) - len(own) for item, own in kept.items())
        lost = self.lost | {item: reason for item in left if item not in kept}
        return replace(self, trials=kept, lost=lost, lost_repeats=self.lost_repeats + repeats)

    def details(self, most: int = 6) -> list[str]:
        """A sentence for everything that is not one trial to one item."""
        sentences = []
        if self.lookalikes:
            pairs = listed((f"{trial} = {item}" for trial, item in self.lookalikes.items()), most)
            verdict = "were joined" if self.loose else "were NOT joined"
            sentences.append(f"Ids that differ only in spelling {verdict}: {pairs}.")
        if self.unshown:
            count = counted(len(self.unshown), "item")
            sentences.append(f"By design, {count} belonged to other lists.")
        if self.missing:
            count, ids = counted(len(self.missing), "item"), listed(self.missing, most)
            sentences.append(f"No trial for {count}: {ids}.")
        for reason in dict.fromkeys(self.lost.values()):
            items = [item for item, why in self.lost.items() if why == reason]
            count, ids = counted(len(items), self.noun), listed(items, most)
            sentences.append(f"Left out {count} with {reason}: {ids}.")
        for reason, number in Counter(why for _, why in self.unplaced).items():
            ids = listed(dict.fromkeys(i for i, why in self.unplaced if why == reason), most)
            sentences.append(f"Left out {counted(number, 'trial')} with {reason}, in {ids}.")
        if self.lost_repeats:
            count = counted(self.lost_repeats, "repeat")
            sentences.append(f"Left out {count} with no clean epoch.")
        if self.unmatched:
            ids = listed((trial or "(no id)" for trial in dict.fromkeys(self.unmatched)), most)
            count = counted(len(self.unmatched), "trial")
            sentences.append(f"No analysed item for {count}: {ids}.")
        if self.repeated and self.has_stimuli:
            ids = listed((f"{item} (×{count})" for item, count in self.repeated.items()), most)
            count = counted(len(self.repeated), self.noun)
            sentences.append(f"Repeats averaged for {count}: {ids}.")
        return sentences


def match_trials(trial_ids: Sequence[str], item_ids: Sequence[str], loose: bool) -> Match:
    items, trials = set(item_ids), set(trial_ids)
    spare_items = _by_plain_form(item for item in item_ids if item not in trials)
    spare_trials = _by_plain_form(t for t in dict.fromkeys(trial_ids) if t and t not in items)
    lookalikes = {
        spellings[0]: spare_items[plain][0]
        for plain, spellings in spare_trials.items()
        if len(spellings) == 1 and len(spare_items.get(plain, ())) == 1
    }
    found: dict[str, list[int]] = defaultdict(list)
    unmatched = []
    for index, trial in enumerate(trial_ids):
        item = lookalikes.get(trial, trial) if loose else trial
        if item in items:
            found[item].append(index)
        else:
            unmatched.append(trial)
    return Match(
        trials={item: tuple(found[item]) for item in sorted(found)},
        missing=tuple(item for item in item_ids if item not in found),
        unmatched=tuple(unmatched),
        lookalikes=lookalikes,
        loose=loose,
    )


def match_all(trial_ids: Sequence[str], participant: str) -> Match:
    """With no stimuli. Where there are no ids either, each trial is an item that nobody shares."""
    if not any(trial_ids):
        width = len(str(len(trial_ids)))
        trial_ids = [f"{participant} trial {n:0{width}}" for n in range(1, len(trial_ids) + 1)]
    return replace(match_trials(trial_ids, [*{*trial_ids} - {""}], False), has_stimuli=False)


def plain_form(text: str) -> str:
    """The same regardless of case, leading zeros, a final ".0", or a sound's path and suffix."""
    plain = unicodedata.normalize("NFC", text).strip().casefold()  # macOS splits off accents
    bare = re.sub(r"^(?:.*[/\\])?(.+)\.(?:wav|mp3|flac|ogg)$", r"\1", plain)
    return re.sub(r"(?<![\d.])0+(?=\d)|(?<=\d)\.0+$", "", bare)


def _by_plain_form(ids: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for text in ids:
        groups[plain_form(text)].append(text)
    return groups


def with_lists(
    matches: Sequence[Match], sets: Mapping[str, str], conditions: Mapping[str, str]
) -> list[Match]:
    """Items of other counterbalanced lists go from `missing` to `unshown`. The maps go by id."""
    shown = [{*match.items, *match.lost_items} for match in matches]
    # A condition that nobody has is no part of a square, and may have been filtered out by mistake.
    run = {conditions[item] for own in shown for item in own}
    members = defaultdict(set)
    for item, name in sets.items():
        if conditions[item] in run:
            members[name].add(item)
    groups = [group for group in members.values() if len(group) > 1]
    changed = []
    for match, own in zip(matches, shown, strict=True):
        alike = (other for other in shown if len(own & other) > _REGULAR * len(own))
        unshown = _unshown(own, set().union(*alike), groups).intersection(match.missing)
        missing = tuple(item for item in match.missing if item not in unshown)
        changed.append(replace(match, missing=missing, unshown=frozenset(unshown)))
    return changed


def _unshown(own: set[str], on_the_list: set[str], groups: Sequence[set[str]]) -> set[str]:
    """`on_the_list` adds what others with the same list had, which tells a lost trial's item."""
    shares = Counter((len(own & group), len(group)) for group in groups if own & group)
    if not shares:
        return set()
    [((each, size), count)] = shares.most_common(1)
    if each == size or count < _REGULAR * shares.total() or count < 2:
        return set()
    unshown: set[str] = set()
    for group in groups:
        meant = own if len(own & group) >= each else on_the_list
        if len(meant & group) >= each:
            unshown |= group - meant
    return unshown
