"""Joining the edits that two windows or scripts made to one study."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ValidationError

from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.state import S


def merged(before: S, ours: S, theirs: S) -> tuple[S, list[str]]:
    """With the edits of both, and in words what both changed, where ours is taken."""
    clashes: list[str] = []
    return _merged(before, ours, theirs, "", clashes), clashes


def _merged(before: Any, ours: Any, theirs: Any, name: str, clashes: list[str]) -> Any:
    if ours in (before, theirs):
        return theirs
    if theirs == before:
        return ours
    if isinstance(ours, BaseModel) and type(before) is type(ours) is type(theirs):
        fields = {
            field: _merged(
                old, getattr(ours, field), getattr(theirs, field), f"{name} {field}", clashes
            )
            for field, old in before
        }
        try:
            return type(ours)(**fields)
        except ValidationError:  # each side's choices rule out the other's
            name = name or "all settings"
    elif isinstance(ours, ItemTable) and _rows_line_up(before, ours, theirs):
        rows = [
            _merged(*row, f"item {row[0].id}", clashes)
            for row in zip(before.items, ours.items, theirs.items, strict=False)
        ]
        added = _joined(theirs.items[len(rows) :], ours.items[len(rows) :])
        return replace(ours, items=(*rows, *added))
    elif _only_added_to(before, ours) and _only_added_to(before, theirs):
        return (*before, *_joined(theirs[len(before) :], ours[len(before) :]))
    clashes.append(name.strip().replace("_", " "))
    return ours


def _rows_line_up(before: ItemTable, *edited: ItemTable) -> bool:
    ids = [item.id for item in before.items]
    return all(
        each.user_columns == before.user_columns and [i.id for i in each.items[: len(ids)]] == ids
        for each in edited
    )


def _only_added_to(before: Any, edited: Any) -> bool:
    return type(before) is type(edited) is tuple and edited[: len(before)] == before


def _joined(one: tuple[Any, ...], other: tuple[Any, ...]) -> tuple[Any, ...]:
    return (*one, *(each for each in other if each not in one))
