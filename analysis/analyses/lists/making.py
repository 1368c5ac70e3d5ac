"""Latin-square lists with fillers, each in a seeded order."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from syntrace.analysis.analyses.lists.state import MOST_LISTS, ListSettings, ListsStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import counted, listed, span
from syntrace.analysis.io.files import digest
from syntrace.analysis.stats.trial_order import limited_runs, separators_needed, spread
from syntrace.analysis.stimuli.design import Design, Kind, Versions, describe_odd, odd_kinds
from syntrace.analysis.stimuli.items import Item

MOST_TRIALS = 500_000
COLUMNS = ("list", "trial", "id", "set", "condition", "filler", "sentence")
Row = list[str | float]


@dataclass(frozen=True, eq=False)
class Lists:
    design: Design
    settings: ListSettings
    trials: Sequence[Sequence[Item]]  # each list's, in order
    set_names: Mapping[str, str]  # by id

    @cached_property
    def digest(self) -> str:
        return digest([[item.id for item in own] for own in self.trials])

    @cached_property
    def rows(self) -> list[Row]:
        """Under COLUMNS."""
        conditions = self.design.conditions
        return [
            [
                *(number, trial, item.id, self.set_names.get(item.id, "")),
                conditions.get(item.id, item.condition or "filler"),
                *(int(item.id not in conditions), item.sentence),
            ]
            for number, own in enumerate(self.trials, 1)
            for trial, item in enumerate(own, 1)
        ]

    @cached_property
    def counts(self) -> dict[str, list[int]]:
        """How many trials each list has of each condition."""
        tallies = [Counter(self.design.conditions.get(x.id) for x in own) for own in self.trials]
        return {name: [own[name] for own in tallies] for name in self.design.names}

    @property
    def summary(self) -> str:
        fillers, each = len(self.design.fillers), [n for own in self.counts.values() for n in own]
        return (
            f"{counted(len(self.trials), 'list')} of {counted(len(self.trials[0]), 'trial')}: "
            f"{len(self.design.sets):,} experimental ({span(each)} of each of "
            f"{counted(len(self.counts), 'condition')}) and {counted(fillers, 'filler')}."
        )

    @property
    def notes(self) -> list[str]:
        notes = []
        if not (versioned := any(len(own) > 1 for own in self.design.sets)):
            notes.append("No items share a set, so every list holds every item.")
        if versioned and any(len(set(own)) > 1 for own in self.counts.values()):
            notes.append(
                "The sets do not divide evenly among the conditions, so a condition has more "
                "trials in some lists than in others."
            )
        if blank := [item.id for item in self.design.fillers if not item.condition]:
            notes.append(f"Items with no condition count as fillers: {listed(blank, 3)}.")
        return notes

    @property
    def methods(self) -> str:
        own, limits = self.settings, []
        # With a gap, no two experimental trials are next to each other anyway.
        if own.runs == "are skipped" or not own.gap:
            among = " (not counting fillers)" if own.runs == "are skipped" else ""
            limits.append(f"at most {own.most_in_a_row} of one condition in a row{among}")
        if own.gap:
            limits.append(f"at least {counted(own.gap, 'filler')} between experimental trials")
        if own.fillers_first:
            limits.append(f"at least {counted(own.fillers_first, 'filler')} at the start")
        square = "Every list held every item."
        if any(len(versions) > 1 for versions in self.design.sets):
            square = (
                "In a Latin square, each list held one version of each set, and each of a set's "
                "versions was in equally many lists."
            )
        return (
            f"The items made {self.summary} {square} Each list had its own pseudorandom order "
            f"(seed {own.seed}), with {', and '.join(limits)}."
        )


def make_lists(study: ListsStudy, progress: Progress) -> Lists:
    settings = study.lists
    design, random = study.design(settings.factors), Random(settings.seed)
    kinds = design.kinds(design.sets)
    for kind, usual in odd_kinds(kinds).items():
        raise InputError(
            f"{describe_odd(kinds[kind], kind, usual)} A Latin square needs whole sets. On the "
            "sheet, tick the missing version, correct the set, or untick all of that set."
        )
    count = _count(design, kinds, settings)
    chosen = _square(design, kinds, count, random)
    for items in chosen:
        _check_order([design.conditions[item.id] for item in items], len(design.fillers), settings)
    trials = [_ordered(items, design, settings, random) for items, _ in progress.each(chosen)]
    names = {
        item.id: item.set or (f"like {own[0].id}" if own[1:] else "")
        for own in design.sets
        for item in own
    }
    return Lists(design, settings, trials, names)


def _count(design: Design, kinds: Mapping[Kind, object], settings: ListSettings) -> int:
    fewest = math.lcm(*map(len, kinds))
    if (count := settings.lists or fewest) > MOST_LISTS:
        raise InputError(
            f"Sets of these sizes need {fewest:,} lists, and the limit is {MOST_LISTS}. Check that "
            "each set holds only the versions of one item."
        )
    if count % fewest:
        raise InputError(
            f"{counted(count, 'list')} cannot show each version equally often. Ask for a multiple "
            f"of {fewest}, or leave the number blank."
        )
    if count * (len(design.sets) + len(design.fillers)) > MOST_TRIALS:
        raise InputError(f"The limit is {MOST_TRIALS:,} trials in all. Use fewer lists or items.")
    return count


def _square(
    design: Design, kinds: Mapping[Kind, list[Versions]], count: int, random: Random
) -> list[list[Item]]:
    """Each list's experimental items. Sets of one kind rotate through their versions in step."""
    rotations = [
        _in_turn(versions, design.conditions)
        for sets in kinds.values()
        for versions in random.sample(sets, len(sets))
    ]
    return [
        [own[(at + number) % len(own)] for at, own in enumerate(rotations)]
        for number in range(count)
    ]


def _in_turn(versions: Versions, conditions: Mapping[str, str]) -> list[Item]:
    """Alike in every set. Where a condition has several versions, the conditions alternate."""
    seen, keyed = Counter[str](), []
    for item in sorted(versions, key=lambda item: item.condition):
        seen[name := conditions[item.id]] += 1
        keyed.append(((seen[name], name), item))
    return [item for _, item in sorted(keyed, key=lambda pair: pair[0])]


def _check_order(labels: Sequence[str], fillers: int, settings: ListSettings) -> None:
    if fillers < (needed := settings.fillers_first + settings.gap * (len(labels) - 1)):
        raise InputError(
            f"Starting with {counted(settings.fillers_first, 'filler')}, with a gap of "
            f"{settings.gap} between {counted(len(labels), 'experimental trial')}, takes "
            f"{counted(needed, 'filler')}, and there are {fillers:,}. Add fillers, or lower "
            "those numbers."
        )
    skipped, most = settings.runs == "are skipped", settings.most_in_a_row
    if settings.gap and not skipped:
        return
    if separators_needed(labels, most) > (0 if skipped else fillers - settings.fillers_first):
        [(name, count)] = Counter(labels).most_common(1)
        remedy = "let fillers end a run" if skipped else "add fillers"
        raise InputError(
            f"“{name}” has {count:,} of a list's {counted(len(labels), 'experimental trial')}, too "
            f"many for at most {most} in a row. Raise that limit, or {remedy}."
        )


def _ordered(
    items: Sequence[Item], design: Design, settings: ListSettings, random: Random
) -> list[Item]:
    labels = [design.conditions[item.id] for item in items]
    spare = len(design.fillers) - settings.fillers_first
    most = settings.most_in_a_row
    if settings.runs == "are skipped":
        order = spread(limited_runs(labels, 0, most, random), spare, settings.gap, random)
    elif settings.gap:
        order = spread(random.sample(labels, len(labels)), spare, settings.gap, random)
    else:
        order = limited_runs(labels, spare, most, random)
    piles, every = defaultdict(list), [*items, *design.fillers]
    for item in random.sample(every, len(every)):
        piles[design.conditions.get(item.id, "")].append(item)
    return [piles[label].pop() for label in (*[""] * settings.fillers_first, *order)]
