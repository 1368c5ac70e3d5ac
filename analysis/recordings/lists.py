"""Counterbalanced lists: which of the items that someone lacks were never meant for them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from syntrace.analysis.recordings.matching import Match

_REGULAR = 0.75  # the share of sets that must follow the design, or of a list that two share


def with_lists(
    matches: Sequence[Match], sets: Mapping[str, str], conditions: Mapping[str, str]
) -> list[Match]:
    """With those items moved from `missing` to `unshown`. Both maps go by item id."""
    shown = [{*match.trials, *match.lost} for match in matches]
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
        unshown = _unshown(own, set().union(*alike), groups)
        changed.append(
            replace(
                match,
                missing=tuple(item for item in match.missing if item not in unshown),
                unshown=frozenset(unshown.intersection(match.missing)),
            )
        )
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
