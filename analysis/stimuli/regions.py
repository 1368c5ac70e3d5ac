"""Regions of a sentence: a role's word or span, or the words beside it.

A span is kept as two roles, such as "critical" and "critical end", so it follows an edit.
"""

import re

from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.roles import STANDARD_ROLES, end_role

CRITICAL = "critical"
_BESIDE = re.compile(r"(.+?)([+-][1-9][0-9]{0,2})")
_ONWARDS = re.compile(r"(.+) to \+([1-9][0-9]{0,2})")
_NEIGHBOURS = ("+1", "+2", "+3", "-1", " to +1", " to +2")


def regions_of(table: ItemTable) -> list[str]:
    """What can be chosen: "critical" and the user's other roles with the words beside them, and
    then the standard roles. Of those only the main verb has neighbours without a role.
    """
    roles = sorted(table.role_names, key=lambda role: (role != CRITICAL, role in STANDARD_ROLES))
    regions = []
    for role in roles:
        regions.append(role)
        if role == "MV" or role not in STANDARD_ROLES:
            beside = (role + step for step in _NEIGHBOURS)
            regions += [r for r in beside if any(region_words(item, r) for item in table.items)]
    return list(dict.fromkeys(regions))


def is_span(table: ItemTable, region: str) -> bool:
    """Whether it is several words in any item."""
    return any(len(region_words(item, region)) > 1 for item in table.items)


def region_words(item: Item, region: str) -> range:
    """The indices of its words, from 0; none unless the item has the whole region.

    "critical+1" is the word after that role's word or span, "critical-1" the word before it, and
    "critical to +2" the role's own words with the two after them.
    """
    if region in item.roles:
        first = item.roles[region]
        return range(first, max(first, item.roles.get(end_role(region), first)) + 1)
    if (match := _ONWARDS.fullmatch(region)) and match[1] in item.roles:
        own = region_words(item, match[1])
        start, stop = own.start, own.stop + int(match[2])
    elif (match := _BESIDE.fullmatch(region)) and match[1] in item.roles:
        own, step = region_words(item, match[1]), int(match[2])
        start = (own[-1] if step > 0 else own[0]) + step
        stop = start + 1
    else:
        return range(0)
    return range(start, stop) if start >= 0 and stop <= len(item.words) else range(0)
