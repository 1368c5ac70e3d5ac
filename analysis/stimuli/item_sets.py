"""Which items belong together, so that no test takes them for independent."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from syntrace.analysis.core.wording import counted
from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.stimuli.resemblance import resembling


def sets_of(items: tuple[Item, ...], propose: bool) -> dict[str, str]:
    """Each id's set. An item that belongs to none is a set of its own."""
    return dict(_sets(items, propose))


@lru_cache(maxsize=2)  # the plan asks many times at every edit
def _sets(items: tuple[Item, ...], propose: bool) -> dict[str, str]:
    labels = {**_given(items), **proposed_sets(items)} if propose else _given(items)
    return {
        item.id: f"set {set_key(labels[item.id])}" if item.id in labels else f"item {item.id}"
        for item in items
    }


@lru_cache(maxsize=2)
def proposed_sets(items: tuple[Item, ...]) -> Mapping[str, str]:
    """By id, a label for each item that has no set but shares most of its words with another."""
    given = _given(items)
    if not any(item.sentence and item.id not in given for item in items):
        return {}
    numbers, groups = resembling(frozenset(item.sentence for item in items)), defaultdict(list)
    for item in items:
        if item.sentence in numbers:
            groups[numbers[item.sentence]].append(item.id)
    taken = set(map(set_key, given.values()))
    proposed: dict[str, str] = {}
    for ids in sorted(sorted(ids) for ids in groups.values() if 1 < len(ids) < len(items)):
        lacking = [name for name in ids if name not in given]
        theirs = [given[name] for name in ids if name in given]
        if len(set(map(set_key, theirs))) == 1:
            proposed |= dict.fromkeys(lacking, theirs[0])
        elif len(lacking) > 1:
            label = f"like {lacking[0]}"
            while set_key(label) in taken:
                label += "+"
            taken.add(set_key(label))
            proposed |= dict.fromkeys(lacking, label)
    return proposed


def describe_sets(items: tuple[Item, ...], propose: bool) -> str:
    """One sentence on the sets in use, for notes and methods."""
    sets, proposed = sets_of(items, propose), proposed_sets(items)
    sizes = Counter(sets.values())
    shared = [size for size in sizes.values() if size > 1]
    declined = ""
    if proposed and not propose:
        declined = f"; sets proposed for {counted(len(proposed), 'item')} were declined"
    if not shared:
        return f"No items shared a set, so each counted as independent{declined}."
    if not (proposed and propose):
        origin = "given with the stimuli"
    elif new := len(set(sets.values()) - set(sets_of(items, False).values())):
        share = "" if new == len(shared) else f"{new:,} of them "
        origin = f"{share}proposed from the words that they share"
    else:
        origin = f"given with the stimuli, which {len(proposed):,} joined by their shared words"
    low, high = min(shared), max(shared)
    span = str(low) if low == high else f"{low} to {high}"
    alone = len(sizes) - len(shared)
    rest = f", and {alone:,} stood alone" if alone else ""
    return f"The items formed {counted(len(shared), 'set')} of {span}, {origin}{rest}{declined}."


def declined_note(items: tuple[Item, ...], propose: bool) -> list[str]:
    """For each result that takes items with shared words for independent."""
    if propose or not (proposed := proposed_sets(items)):
        return []
    return [
        f"Sets were declined for {counted(len(proposed), 'item')} that share most of their words "
        "with another. If those are versions of one sentence, the p over items is too small."
    ]


def set_key(label: str) -> str:
    """Labels that differ only in case or in the spaces around them name one set."""
    return label.strip().casefold()


def _given(items: Sequence[Item]) -> dict[str, str]:
    """One label on every item says nothing of which belong together."""
    labels = {item.id: item.set for item in items if item.set.strip()}
    same = len(labels) == len(items) and len(set(map(set_key, labels.values()))) == 1
    return {} if same else labels
