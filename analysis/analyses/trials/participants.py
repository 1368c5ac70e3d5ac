"""The table of participants: who counts, and each one's groups and covariates."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from syntrace.analysis.analyses.trials.state import TrialsStudy
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.numerals import is_missing
from syntrace.analysis.io.tables import Table, column_key
from syntrace.analysis.recordings.matching import plain_form
from syntrace.analysis.stimuli.filters import plain_columns
from syntrace.analysis.study.enrolment import ENROLMENT_COLUMNS, Enrolment

INCLUDED = "Included"
Covariates = dict[str, dict[str, str]]
_KEY = re.compile(r"participant|subj|^sub$|^id$|^name$", re.IGNORECASE)


def participants_table(
    study: TrialsStudy, enrolments: Sequence[Enrolment]
) -> tuple[list[str], list[list[str]]]:
    """The columns, and a row for each recording."""
    rows = []
    for each in enrolments:
        title, *counts = each.summary()
        own = (cells.get(each.recording.participant, "") for cells in study.covariates.values())
        rows.append([title, "no" if each.left_out else "yes", *own, *counts])
    return [ENROLMENT_COLUMNS[0], INCLUDED, *study.covariates, *ENROLMENT_COLUMNS[1:]], rows


def ticking(
    study: TrialsStudy, enrolments: Sequence[Enrolment], name: str, included: bool
) -> dict[str, object]:
    """The changes by which someone counts, even with few items, or is left out."""
    few = [bool(e.admission.shortfall) for e in enrolments if e.recording.participant == name]
    excluded, anyway = {*study.excluded} - {name}, {*study.included_anyway} - {name}
    if included and any(few):
        anyway.add(name)
    elif not (included or all(few)):
        excluded.add(name)
    return {"excluded": sorted(excluded), "included_anyway": sorted(anyway)}


def only_of(study: TrialsStudy, names: Collection[str]) -> dict[str, object]:
    """The changes that forget everyone else, so that a later namesake inherits nothing."""
    return {
        "excluded": [name for name in study.excluded if name in names],
        "included_anyway": [name for name in study.included_anyway if name in names],
        "covariates": {
            column: {name: text for name, text in cells.items() if name in names}
            for column, cells in study.covariates.items()
        },
    }


def with_cells(covariates: Covariates, cells: Mapping[str, Mapping[str, str]]) -> Covariates:
    """`cells` is by column, then by participant. Everyone else keeps what they had."""
    grown, known = dict(covariates), {column_key(name): name for name in covariates}
    for name, own in cells.items():
        if column_key(name) in ("", *map(column_key, (INCLUDED, *ENROLMENT_COLUMNS))):
            raise InputError(f'"{name}" cannot name a column of your own. Choose another name.')
        column = known.setdefault(column_key(name), " ".join(name.split()))
        every = {**grown.get(column, {}), **own}
        grown[column] = {person: text.strip() for person, text in every.items() if text.strip()}
    return grown


class Joined(NamedTuple):
    cells: Covariates
    keys: dict[str, str]  # by participant, the table's name for them
    told: str


def _last_number(text: str) -> str:
    return str(int(found[-1])) if (found := re.findall(r"[0-9]{1,18}", text)) else ""


# From the surest way of matching names to the loosest, with what must then be said.
_FORMS: tuple[tuple[Callable[[str], str], str], ...] = (
    (str, ""),
    (lambda name: plain_form(name).removeprefix("sub-"), "Case, zeros and sub- were ignored."),
    (lambda name: _last_number(plain_form(name)), "They were matched by number; check the pairs."),
)


def _rows_of(names: Sequence[str], keys: Sequence[str]) -> tuple[dict[str, list[int]], str]:
    best: tuple[dict[str, list[int]], str] = {}, ""
    for form, caveat in _FORMS:
        rows, forms = defaultdict(list), {name: form(name) for name in names}
        for row, key in enumerate(keys):
            rows[form(key)].append(row)
        found = {name: rows[own] for name, own in forms.items() if own and own in rows}
        alike = Counter(forms[name] for name in found)
        if len(found) > len(best[0]) and max(alike.values()) == 1:
            best = found, caveat
    return best


def likely_key(table: Table, names: Sequence[str]) -> str:
    """Small numbers such as ages match numbered people by chance, so a fitting heading wins."""

    def merit(column: str) -> tuple[bool, int]:
        matched = len(_rows_of(names, table.texts(column))[0])
        return bool(matched and _KEY.search(column)), matched

    return max(table.columns, key=merit)


def likely_filter(table: Table, key: str) -> str:
    """A column that tells apart the rows of one name, such as the experiment; else ""."""
    keys = table.texts(key)
    if len({*keys}) == len(keys):
        return ""
    telling = (
        c for c in table.columns if len({*zip(keys, table.texts(c), strict=True)}) == len(keys)
    )
    return min(telling, key=lambda column: len({*table.texts(column)}), default="")


def join_covariates(names: Sequence[str], table: Table, key: str, columns: Sequence[str]) -> Joined:
    keys = table.texts(key)
    rows, caveat = _rows_of(names, keys)
    if not rows:
        raise InputError(
            f'No value of "{key}" in {table.name} names a participant: they are like '
            f"{listed(keys, 3) or '(none)'}, and the participants {listed(names, 3)}. "
            "Choose another column, or keep other rows."
        )
    texts, warnings = plain_columns(table, columns)
    cells: Covariates = {}
    for column, own in zip(columns, texts, strict=True):
        for name, found in rows.items():
            if len({own[row] for row in found}) > 1:
                by = f' by "{telling}"' if (telling := likely_filter(table, key)) else ""
                raise InputError(
                    f'{table.name} has {len(found)} rows for {name}, which differ in "{column}". '
                    f"Keep the right ones{by}."
                )
        blank = {text for text in own if is_missing(text) and text.casefold() != "none"}
        cells[column] = {n: "" if own[r[0]] in blank else own[r[0]] for n, r in rows.items()}
    told = [f"{len(rows):,} of {counted(len(names), 'participant')} have a row.", caveat]
    if lacking := [name for name in names if name not in rows]:
        told.append(f"There is none for {listed(lacking)}.")
    matched = {name: keys[found[0]] for name, found in rows.items()}
    return Joined(cells, matched, " ".join(filter(None, [*told, *warnings])))
