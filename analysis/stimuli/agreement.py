"""Reading and writing agreement items."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.files import write_text
from syntrace.analysis.io.tables import exported_line, read_table
from syntrace.analysis.io.text_files import read_plain_text
from syntrace.analysis.stimuli import agreement_blimp, agreement_files, agreement_gold
from syntrace.analysis.stimuli.agreement_items import AgreementFile, AgreementItem

_COLUMNS = ("id", "task", "condition", "context", "correct", "wrong", "wrong_context")


def read_agreement(path: Path) -> AgreementFile:
    """The published four columns, `.text` + `.gold`, BLiMP's JSON Lines, or a headed table."""
    found = _read(path)
    if not found.items:
        reason = f" ({found.skipped[0]})" if found.skipped else ""
        raise InputError(
            f"{path.name} holds no pair that can be scored{reason}. Choose another file."
        )
    return found


def write_agreement(path: Path, items: Sequence[AgreementItem]) -> None:
    """The published four columns. They have no task, so it joins ids that tasks share."""
    if any(item.wrong_context for item in items):
        raise InputError(
            "The four columns cannot say which word is scored in pairs that differ before it. "
            "Export these items as a table (.tsv, .csv or .xlsx)."
        )
    clash = len({item.id for item in items}) < len(items)
    lines = []
    for item in items:
        pair_id = f"{item.task}-{item.id}" if clash else item.id
        for verdict, verb in (("correct", item.correct), ("wrong", item.wrong)):
            sentence = " ".join((*item.context, verb))
            lines.append(exported_line([sentence, item.condition, verdict, pair_id]))
    write_text(path, "".join(lines))


def agreement_table(items: Sequence[AgreementItem]) -> tuple[Sequence[str], list[Sequence[str]]]:
    """The last column is there only if it is used, since results' keys digest this table."""
    width = None if any(item.wrong_context for item in items) else -1
    text = " ".join
    rows = (
        (i.id, i.task, i.condition, text(i.context), i.correct, i.wrong, text(i.wrong_context))
        for i in items
    )
    return _COLUMNS[:width], [row[:width] for row in rows]


def _read(path: Path) -> AgreementFile:
    suffix, task = path.suffix.lower(), path.stem  # for items that name no task
    if suffix in (".text", ".gold"):
        return agreement_gold.from_text_and_gold(path, task)
    if suffix in (".jsonl", ".json", ".ndjson", ".txt"):
        text = read_plain_text(path)
        if suffix != ".txt" or text.lstrip().startswith('{"'):
            return agreement_blimp.from_json(text, path.name, task)
    table = read_table(path, header=False)
    names = set(map(agreement_blimp.field_name, table.rows[0]))
    of_sentences = not names.isdisjoint(agreement_blimp.SENTENCES)
    if of_sentences or "context" in names or {"correct", "wrong"} <= names:
        table = read_table(path, header=True)
        table = replace(table, columns=[*map(agreement_blimp.field_name, table.columns)])
        if of_sentences:
            return agreement_blimp.from_sentence_table(table, task)
        return agreement_files.from_headed_table(table, task)
    return agreement_files.from_four_columns(table, task)
