"""Which sentence goes beside another, and how much of it has been heard by then."""

from difflib import SequenceMatcher

from syntrace.analysis.stimuli.items import Item
from syntrace.analysis.study.state import BaseStudy

_ALIKE = 0.5  # the share of their words that two sentences must have in common, to be lined up


def partner_of(study: BaseStudy, item: Item) -> Item | None:
    """Another analysed item of its set, in another condition if there is one."""
    sets = study.sets
    others = [
        other
        for other in study.items.analysed()
        if sets[other.id] == sets.get(item.id) and other.id != item.id and other.words
    ]
    return min(others, key=lambda other: other.condition == item.condition, default=None)


def heard_alongside(first: Item, heard: int, second: Item) -> int:
    """The two are lined up at each role that they share, or else at their common words.

    Between those they advance together, and both end together.
    """
    if heard == len(first.words):
        return len(second.words)
    anchors = [(at, second.roles[role]) for role, at in first.roles.items() if role in second.roles]
    matcher = SequenceMatcher(None, first.words, second.words, autojunk=False)
    if not anchors and matcher.ratio() >= _ALIKE:
        blocks = matcher.get_matching_blocks()
        anchors = [(a + step, b + step) for a, b, size in blocks for step in range(size)]
    own, other = max((pair for pair in anchors if pair[0] < heard), default=(0, 0))
    # It waits before the next anchor, or it would hear its disambiguating word too soon.
    waits = min((at for mine, at in anchors if mine >= heard), default=len(second.words))
    return max(1, min(other + heard - own, max(waits, other + 1)))
