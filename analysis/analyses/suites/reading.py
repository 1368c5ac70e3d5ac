"""SyntaxGym and BLiMP files, read as a suite and its items."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, Field, ValidationError

from syntrace.analysis.analyses.suites.formulas import WHOLE
from syntrace.analysis.analyses.suites.suite import SUITE_COLUMN, Metric, Suite
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import read_table
from syntrace.analysis.io.text_files import read_plain_text
from syntrace.analysis.stimuli import agreement_blimp
from syntrace.analysis.stimuli.agreement_gathering import Gathering
from syntrace.analysis.stimuli.editing import free_names
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.regions import end_role

_GOOD, _BAD = "acceptable", "unacceptable"
_LONGEST_ROLE = 30


class Imported(NamedTuple):
    suite: Suite
    items: ItemTable


class _Part(BaseModel, coerce_numbers_to_str=True):
    pass


class _Region(_Part):
    region_number: int = Field(ge=0, le=9999)
    content: str


class _Condition(_Part):
    condition_name: str = Field(pattern=r"\S")
    regions: list[_Region]


class _Item(_Part):
    item_number: str
    conditions: list[_Condition] = Field(min_length=1)


class _Prediction(_Part):
    formula: str


class _Meta(_Part):
    name: str = ""
    metric: str | list[str] = "sum"


class _File(_Part):
    meta: _Meta = _Meta()
    region_meta: dict[int, str]
    predictions: list[_Prediction | str] = Field(min_length=1)
    items: list[_Item] = Field(min_length=1)


def read_suites(path: Path) -> list[Imported]:
    """A BLiMP file may hold several paradigms, each of which is a suite."""
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx", ".xls", ".ods"):
        table = read_table(path, header=True)
        table = replace(table, columns=[*map(agreement_blimp.field_name, table.columns)])
        return _blimp(*agreement_blimp.table_records(table), path)
    text = read_plain_text(path)
    if '"region_meta"' in text or '"predictions"' in text:
        return [_syntaxgym(_checked(text, path.name), path)]
    if "sentence_good" not in text:
        raise InputError(
            f'{path.name} is neither a SyntaxGym suite, which has "predictions", nor a BLiMP file, '
            'which has "sentence_good" and "sentence_bad". Choose another file.'
        )
    found = Gathering()
    records, where = agreement_blimp.json_records(text, path.name, found)
    if found.faults:
        raise found.faults[0]
    return _blimp(records, where, path)


def _checked(text: str, name: str) -> _File:
    try:
        content = json.loads(text)
        json.dumps(content, ensure_ascii=False).encode()  # half a character could not be saved
        return _File.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        parts = (at + 1 if isinstance(at, int) else at for at in fault["loc"])
        place = " ".join(str(part) for part in parts if not str(part).startswith("_"))
        raise InputError(f"{name}, {place or 'at its top'}: {fault['msg']}. Correct it.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not sound JSON: {error}. Correct it.") from None


def _syntaxgym(file: _File, path: Path) -> Imported:
    name = _tidy(file.meta.name or path.stem)
    roles = {
        str(number): _tidy(f"{number} {title}".replace("=", " ")[:_LONGEST_ROLE])
        for number, title in sorted(file.region_meta.items())
    }
    suite = Suite(
        name=name,
        kind="SyntaxGym",
        predictions=tuple(p if isinstance(p, str) else p.formula for p in file.predictions),
        regions=roles,
        metric=_metric(file.meta.metric, path.name),
    )
    terms = suite.terms()
    for term in terms:
        if term.region not in (WHOLE, *roles):
            raise InputError(
                f'{path.name}: a prediction names region {term.region}, which "region_meta" lacks. '
                "Correct one of them."
            )
    factors = _factors([_tidy(c.condition_name) for item in file.items for c in item.conditions])
    items = []
    for item in file.items:
        place, label = f"{path.name}, item {item.item_number}", _tidy(f"{name}-{item.item_number}")
        names = [_tidy(each.condition_name) for each in item.conditions]
        for lacking in (term.condition for term in terms if term.condition not in names):
            raise InputError(f'{place}: a prediction needs the condition "{lacking}". Add it.')
        for condition, own in zip(names, item.conditions, strict=True):
            sentence, marks = _marked(own.regions, roles, f"{place}, {condition}")
            values = (name, *(condition.split("_") if factors else ()))
            items.append(
                Item(f"{label}-{condition}", label, condition, sentence, marks, True, values)
            )
    _check_distinct(items, path.name, "item number and condition")
    return Imported(suite, ItemTable(tuple(items), tuple(free_names([SUITE_COLUMN, *factors]))))


def _metric(given: str | list[str], name: str) -> Any:
    metrics = [given] if isinstance(given, str) else given
    if "sum" in metrics or given == "all":
        return "sum"
    if len(metrics) != 1 or metrics[0] not in get_args(Metric):
        known = ", ".join(get_args(Metric))
        raise InputError(f'{name}: the metric is "{given}". Give one of {known}.')
    return metrics[0]


def _marked(
    regions: list[_Region], roles: dict[str, str], place: str
) -> tuple[str, dict[str, int]]:
    """As in SyntaxGym, spaces join the regions, so punctuation of its own is a word."""
    numbers = [str(region.region_number) for region in regions]
    if len(set(numbers)) < len(numbers) or not set(numbers) <= roles.keys():
        raise InputError(f'{place}: give each region its own number, from those in "region_meta".')
    words: list[str] = []
    marks = {}
    for number, region in zip(numbers, regions, strict=True):
        if own := region.content.split():
            marks[roles[number]] = len(words)
            words += own
        if len(own) > 1:
            marks[end_role(roles[number])] = len(words) - 1
    if not words:
        raise InputError(f"{place}: every region is empty. Fill in the sentence.")
    return " ".join(words), marks


def _factors(conditions: Sequence[str]) -> list[str]:
    """Names of columns, if conditions such as "reduced_ambig" cross their parts fully."""
    parts = [name.split("_") for name in dict.fromkeys(conditions)]
    if len(set(map(len, parts))) > 1:
        return []
    levels = [list(dict.fromkeys(own)) for own in zip(*parts, strict=True)]
    crossed = min(map(len, levels)) > 1 and len(levels) > 1 and prod(map(len, levels)) == len(parts)
    return [" or ".join(own) for own in levels] if crossed else []


def _blimp(records: Sequence[tuple[int, int, Any]], where: str, path: Path) -> list[Imported]:
    paradigms: dict[str, list[Item]] = {}
    for nth, line, record in records:
        if not record.keys() >= {*agreement_blimp.SENTENCES}:
            raise InputError(f"{where} {line}: a sentence is blank. Fill it in.")
        name = _tidy(record.get("uid", path.stem))
        label = _tidy(f"{name}-{record.get('pairid') or record.get('pair_id', nth)}")
        paradigms.setdefault(name, []).extend(
            Item(f"{label}-{condition}", label, condition, _tidy(record[field]), values=(name,))
            for condition, field in zip((_GOOD, _BAD), agreement_blimp.SENTENCES, strict=True)
        )
    if not paradigms:
        raise InputError(f"{path.name} holds no pairs. Choose another file.")
    for items in paradigms.values():
        _check_distinct(items, path.name, "pairID")
    prediction = f"({WHOLE};%{_GOOD}%) < ({WHOLE};%{_BAD}%)"
    return [
        Imported(
            Suite(name=name, kind="BLiMP", predictions=(prediction,)),
            ItemTable(tuple(items), (SUITE_COLUMN,)),
        )
        for name, items in paradigms.items()
    ]


def _check_distinct(items: Sequence[Item], name: str, key: str) -> None:
    [(most, count)] = Counter(item.id for item in items).most_common(1)
    if count > 1:
        raise InputError(f'{name}: "{most}" occurs {count} times. Give each its own {key}.')


def _tidy(text: str) -> str:
    return " ".join(text.split())
