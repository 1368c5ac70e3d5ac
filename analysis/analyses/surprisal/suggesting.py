"""A first guess at how a table of people's data matches the items. The user checks it."""

import re
from collections.abc import Iterable, Sequence

from syntrace.analysis.analyses.surprisal.choices import CurveChoices
from syntrace.analysis.analyses.surprisal.design import design_of
from syntrace.analysis.analyses.surprisal.units import column_cells
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.numerals import is_number, mostly_numbers
from syntrace.analysis.io.tables import Table, column_key
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.joining import loosened
from syntrace.analysis.stimuli.people_data import WHOLE_SENTENCE, Difference, Key, Matching
from syntrace.analysis.stimuli.regions import CRITICAL
from syntrace.analysis.study.state import BaseStudy

MOST_MAPPED = 30  # labels of one column, that are mapped one by one
_MOST_COLUMNS = 40
_POSITION = re.compile(
    r"(word|token)?[ _.]?(pos|position)|(word|token)[ _.]?(n\w*|index|id)|zone|ia_id"
)
_REGION = re.compile(r"roi|region\w*")
_VALUE = re.compile(r"(?<![a-z])(mean|rt|cloze|rating|effect|estimate|n400|time|gaze|duration)")
_PERSON = re.compile(r"subj|partic|reader|worker|trial|list")


def suggest(study: BaseStudy, table: Table) -> Matching:
    items, names = study.items, table.columns[:_MOST_COLUMNS]
    placing = (n for n in names if _POSITION.fullmatch(k := column_key(n)) or _REGION.fullmatch(k))
    place = next(placing, "")
    word = next((name for name in names if column_key(name) in ("word", "token")), "")
    free = [name for name in names if name not in (place, word)]
    keys = _keys(items, table, free) or [Key(theirs=names[0], ours="id")]
    numeric = [n for n in free if mostly_numbers(table.texts(n))]
    numeric = [name for name in numeric if name not in (key.theirs for key in keys)] or numeric
    if not numeric:
        raise InputError(f"{table.name} has no column of numbers. Choose another file.")
    value = min(
        numeric, key=lambda n: (not _VALUE.search(k := column_key(n)), bool(_PERSON.match(k)))
    )
    labels = labels_of(table, place) if place else []
    by_region = bool(_REGION.fullmatch(column_key(place))) and len(labels) <= MOST_MAPPED
    return Matching(
        value=value,
        keys=tuple(keys),
        place=place,
        regions=suggest_regions(labels, items) if by_region else None,
        first_position=0 if "0" in map(loosened, labels) else 1,
        word=word,
        region=CRITICAL if CRITICAL in items.role_names else WHOLE_SENTENCE,
        difference=_difference(study, keys),
    )


def labels_of(table: Table, column: str) -> list[str]:
    return _distinct(table.texts(column))


def our_labels(items: ItemTable, column: str) -> list[str]:
    return _distinct(column_cells(items, items.analysed(), column))


def suggest_labels(
    theirs: Sequence[str], ours: Sequence[str], exact: bool = False
) -> dict[str, str]:
    """Those that are the same, or that alone share the parts that set them apart."""
    same = {loosened(label): label for label in ours}
    found = {label: same[key] for label in theirs if (key := loosened(label)) in same}
    if exact or len(theirs) > MOST_MAPPED or len(ours) > 10 * MOST_MAPPED:
        return found
    our_parts = {k: v for k, v in _telling(ours).items() if k not in found.values()}
    for label, parts in _telling(theirs).items():
        equal = [own for own, other in our_parts.items() if parts == other]
        sharing = equal or [own for own, other in our_parts.items() if parts & other]
        if label not in found and parts and len(sharing) == 1:
            found[label] = sharing[0]
    return found


def suggest_regions(labels: Sequence[str], items: ItemTable) -> dict[str, str]:
    """Numbers that include 0 count words from the critical one."""
    regions = items.role_names
    steps = {label: loosened(label) for label in labels}
    counting = all(re.fullmatch(r"[-+]?[0-9]{1,2}", step) for step in steps.values())
    anchor = next((role for role in (CRITICAL, "MV") if role in regions), "")
    if counting and anchor and "0" in steps.values():
        return {k: f"{anchor}{int(step):+}" if int(step) else anchor for k, step in steps.items()}
    return suggest_labels(labels, regions)


def _keys(items: ItemTable, table: Table, names: Sequence[str]) -> list[Key]:
    """The best pairs of columns, as long as each tells more items apart."""
    ours = {name: our_labels(items, name) for name in items.columns[:_MOST_COLUMNS]}
    ranked = []
    for name in (name for name in names if not _PERSON.match(column_key(name))):
        theirs = labels_of(table, name)
        numbers = all(map(is_number, theirs[:100]))
        for own, labels in ours.items():
            named = column_key(own) == column_key(name)
            # Numbers agree by chance, unless they are many or ids.
            if (
                numbers
                and not named
                and (own not in ("id", "set") or _VALUE.search(column_key(name)))
            ):
                continue
            found = suggest_labels(theirs, labels)
            count = len(set(found.values()))
            share = max(count / max(len(labels), 1), len(found) / max(len(theirs), 1))
            if count > 1 and share >= 0.6:
                unlike = {a: b for a, b in found.items() if loosened(a) != loosened(b)}
                rank = (-count, not named, len(unlike), len(labels))
                ranked.append((rank, Key(theirs=name, ours=own, labels=unlike)))
    keys: list[Key] = []
    for _, key in sorted(ranked, key=lambda pair: pair[0]):
        fresh = key.theirs not in (each.theirs for each in keys)
        if fresh and _kinds(items, [*keys, key]) > _kinds(items, keys):
            keys.append(key)
    return keys


def _kinds(items: ItemTable, keys: Sequence[Key]) -> int:
    columns = (column_cells(items, items.analysed(), key.ours) for key in keys)
    return len(set(zip(*columns, strict=True)))


def _difference(study: BaseStudy, keys: Sequence[Key]) -> Difference | None:
    """One value for the items of two conditions is likely the effect of the one over the other."""
    try:
        design = design_of(study, CurveChoices(units="set"))
    except InputError:
        return None
    if len(design.compared) != 2:
        return None
    columns = [column_cells(study.items, design.items, key.ours) for key in keys]
    levels = column_cells(study.items, design.items, design.choices.compare)
    if len(set(zip(*columns, levels, strict=True))) < 1.5 * len(set(zip(*columns, strict=True))):
        return None
    baseline, level = design.compared
    return Difference(factor=design.choices.compare, level=level, baseline=baseline)


def _distinct(cells: Iterable[str]) -> list[str]:
    return list({loosened(cell): cell for cell in dict.fromkeys(cells) if cell}.values())


def _telling(labels: Sequence[str]) -> dict[str, set[str]]:
    """Each label's parts, less those that all have."""
    parts = {
        label: set(map(loosened, re.findall(r"[^\W\d_]+|\d+", loosened(label).replace("/", ""))))
        for label in labels
    }
    common = set.intersection(*parts.values()) if len(parts) > 1 else set()
    return {label: own - common for label, own in parts.items()}
