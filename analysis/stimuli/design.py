"""An experiment's design: each item's condition, the fillers, and which sets are alike."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.stimuli.factors import levels_by_id
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.ordering import natural_key

Versions = tuple[Item, ...]  # the experimental items of one set
Kind = tuple[str, ...]  # the conditions that a set's versions have, sorted


@dataclass(frozen=True, eq=False)
class Design:
    conditions: Mapping[str, str]  # of each experimental item, by id
    sets: Sequence[Versions]  # in the order of their ids, so the sheet's order matters to nothing
    fillers: Sequence[Item]

    @property
    def names(self) -> list[str]:
        """The conditions, in the sheet's order."""
        return list(dict.fromkeys(self.conditions.values()))

    @property
    def in_sets(self) -> bool:
        """Whether most items have another version."""
        return 2 * sum(len(own) for own in self.sets if len(own) > 1) >= len(self.conditions)

    def kinds(self, sets: Iterable[Versions]) -> dict[Kind, list[Versions]]:
        found = defaultdict(list)
        for versions in sets:
            found[tuple(sorted(self.conditions[item.id] for item in versions))].append(versions)
        return dict(sorted(found.items()))


def design_of(
    table: ItemTable, sets: Mapping[str, str], factors: Sequence[str], fillers: Sequence[str] | None
) -> Design:
    """An item is a filler if its condition is among the `fillers`, or one of its factors blank."""
    if not factors:
        raise InputError("Tick at least one column that gives the conditions.")
    levels, apart = levels_by_id(table, factors), filler_labels(table, fillers)
    conditions = {x.id: levels[x.id] for x in table.analysed() if x.condition not in apart}
    conditions = {name: level for name, level in conditions.items() if level}
    if not conditions:
        raise InputError(
            f"No ticked item, apart from fillers, has a value for {listed(factors)}. "
            "Fill that in on the sheet, or choose another column."
        )
    members, others = defaultdict[str, list[Item]](list), list[Item]()
    for item in sorted(table.analysed(), key=lambda item: (natural_key(item.id), item.id)):
        (members[sets[item.id]] if item.id in conditions else others).append(item)
    return Design(conditions, [tuple(own) for own in members.values()], others)


def filler_labels(table: ItemTable, chosen: Sequence[str] | None) -> list[str]:
    """Until the user has chosen, the conditions with "filler" in their name."""
    labels = dict.fromkeys(item.condition for item in table.items if item.condition)
    return [n for n in labels if ("filler" in n.casefold() if chosen is None else n in chosen)]


def odd_kinds(kinds: Mapping[Kind, Sequence[Versions]]) -> dict[Kind, Kind]:
    """Each kind of set that is a commoner kind with a version lost or gained, and that kind."""
    odd: dict[Kind, Kind] = {}
    usual: list[Kind] = []
    for kind in sorted(kinds, key=lambda kind: (len(kinds[kind]), len(kind)), reverse=True):
        own = Counter(kind)
        if like := next((k for k in usual if own < Counter(k) or own > Counter(k)), None):
            odd[kind] = like
        else:
            usual.append(kind)
    return odd


def describe_odd(sets: Sequence[Versions], kind: Kind, usual: Kind) -> str:
    lacking, extra = Counter(usual) - Counter(kind), Counter(kind) - Counter(usual)
    fault = "lacks" if lacking else "also has"
    more = f" So it is with {counted(len(sets) - 1, 'more set')}." if sets[1:] else ""
    return (
        f'Unlike others, the set of "{sets[0][0].id}" {fault} a version in '
        f"{listed(f'“{name}”' for name in lacking or extra)}.{more}"
    )
