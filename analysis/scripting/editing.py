"""A study's settings and items, to and from the plain values of a script."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.numerals import beyond_doubt, sheet_numbers, to_floats
from syntrace.analysis.io.tables import Table, column_key, read_table
from syntrace.analysis.stimuli.editing import append
from syntrace.analysis.stimuli.exchange import is_export, read_export
from syntrace.analysis.stimuli.filters import TESTS
from syntrace.analysis.stimuli.importing import ImportChoices, build_items, suggest_choices
from syntrace.analysis.stimuli.items import STORED_COLUMNS, ItemTable


def with_settings(study: Study, settings: Mapping[str, Any], folder: Path | None = None) -> Study:
    """The study's items with just these settings. Paths are relative to `folder`, if given."""
    texts = {name: value for name, value in study if Study.model_fields[name].exclude}
    try:
        return Study.model_validate({**texts, **settings}, context=folder and {"folder": folder})
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "The settings"
        raise InputError(f"{place}: {fault['msg']}. Correct it; nothing was changed.") from None


def changed(study: Study, changes: Mapping[str, Any]) -> Study:
    rest = dict(changes)
    if "items" in rest:  # the study's own name for them
        raise InputError('There is no setting "items". Give the table as `stimuli`.')
    if "stimuli" in rest:
        rest["items"] = _read_items(rest.pop("stimuli"))
    rest, notes = study.with_files_read(rest)
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return with_settings(study, _merged(study.model_dump(mode="json"), rest))


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, Mapping):
        return old | {name: _merged(old.get(name), value) for name, value in new.items()}
    return new


def items_table(items: ItemTable) -> pd.DataFrame:
    columns = [*STORED_COLUMNS, *items.user_columns]
    table = pd.DataFrame(list(items.stored_rows()), columns=columns)
    for name in items.numeric_columns:
        plain, faults = sheet_numbers(table[name].tolist())
        if not faults:  # a typo stays in sight, as text
            table[name] = to_floats(plain)
    table["include"] = table["include"] == "yes"
    return table[[not item.blank for item in items.items]] if items.items else table


def with_column(items: ItemTable, name: str, values: Any) -> ItemTable:
    if column_key(name) in ("", *STORED_COLUMNS):
        raise InputError(f'"{name}" cannot name a column of your own. Choose another name.')
    given = list(values.items())
    texts = [_text(value) for _, value in given]
    if not any(isinstance(value, str) for _, value in given):
        texts = beyond_doubt(texts)
    pairs = [(str(item), text) for (item, _), text in zip(given, texts, strict=True)]
    if len(cells := dict(pairs)) < len(pairs):
        raise InputError(f'The values of "{name}" repeat an id. Give one value for each.')
    if strangers := sorted(cells.keys() - {item.id for item in items.items}):
        raise InputError(f'"{name}" has values for {listed(strangers)}, which no item has as id.')
    keys = [*map(column_key, items.user_columns), column_key(name)]
    at = keys.index(column_key(name))

    def put(row: tuple[str, ...], cell: str) -> tuple[str, ...]:
        return (*row[:at], cell, *row[at + 1 :])

    rows = (replace(i, values=put(i.values, cells.get(i.id, ""))) for i in items.items)
    return ItemTable(tuple(rows), put(items.user_columns, name))


def imported(
    source: pd.DataFrame | str | Path, sheet: str | None, given: Mapping[str, Any], kept: ItemTable
) -> tuple[ItemTable, dict[str, Any]]:
    """The items below those `kept`, and the choices: those given, and otherwise the suggested."""
    table = _table(source, sheet)
    if is_export(table.columns) and not given:
        (items, notes), used = read_export(table), {}
    else:
        suggested = suggest_choices(table)
        used = asdict(suggested) | {"marks": False}
        if unknown := sorted(given.keys() - used.keys()):
            raise InputError(f'An import has no choice "{unknown[0]}". It has: {", ".join(used)}.')
        if given.keys() & {"sentence", "versions"}:
            used |= {"sentence": "", "versions": (), "positions": ()}
        try:
            choices = TypeAdapter(ImportChoices).validate_python(used | dict(given))
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{fault['loc'][0]}: {fault['msg']}. Correct it.") from None
        if wrong := [each.test for each in choices.filters if each.test not in TESTS]:
            raise InputError(f'A filter has no test "{wrong[0]}". It has: {", ".join(TESTS)}.')
        (items, notes), used = build_items(table, choices, kept), asdict(choices)
        if suggested.marks and "marks" not in given:
            notes.append("Marks such as *word* were kept as text. For regions, give marks=True.")
    items = append(kept, items)
    items.analysed()
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return items, used


def _table(source: pd.DataFrame | str | Path, sheet: str | None = None) -> Table:
    if not isinstance(source, pd.DataFrame):
        return read_table(Path(source), sheet)
    frame = source.reset_index(drop=source.index.name in (None, *source.columns))
    if len({column_key(str(name)) for name in frame.columns}) < len(frame.columns):
        raise InputError("Two columns of the stimuli have the same name. Rename one.")
    rows = [list(map(_text, row)) for row in frame.itertuples(index=False)]
    return Table("The stimuli", list(map(str, frame.columns)), rows)


def _read_items(source: pd.DataFrame | str | Path) -> ItemTable:
    table = _table(source)
    if is_export(table.columns):
        items, notes = read_export(table)
    elif table.find("id") is None:  # a guessed id would join recordings to the wrong items
        raise InputError(f'{table.name}: there is no column "id". Add one.')
    else:
        choices = replace(suggest_choices(table, "id"), positions=(), guess=True, marks=False)
        if (named := table.find("set")) is not None:  # a script that names it means it
            choices = replace(choices, set=table.columns[named])
        items, notes = build_items(table, choices)
    items.analysed()
    for note in notes:
        warnings.warn(note, stacklevel=4)
    return items


def _text(value: Any) -> str:
    return "" if pd.isna(value) else str(value)
