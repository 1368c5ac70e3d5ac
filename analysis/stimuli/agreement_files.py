"""The four formats in which agreement items come."""

import json
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from syntrace.analysis.errors import InputError
from syntrace.analysis.stimuli.agreement_items import AgreementFile, AgreementItem, number_of_verb
from syntrace.analysis.tables import Table
from syntrace.analysis.text_files import (
    MAX_TITLE_LINES,
    NumberedLine,
    below_title,
    filled_lines,
    read_plain_text,
    unquoted,
)
from syntrace.analysis.wording import counted
from syntrace.analysis.words import split_words

MAX_WORDS = 500  # in a sentence
NO_CONDITION = "all"
_VERDICTS = ("correct", "wrong")


def from_four_columns(table: Table, task: str) -> list[AgreementItem]:
    """Sentence, condition, `correct` or `wrong`, and the id that a pair shares."""
    if len(table.columns) < 4:
        raise InputError(
            f"{table.name}, line {table.lines[0]}: expected four tab-separated columns (sentence, "
            'number, "correct" or "wrong", id), or a header that names the columns context, '
            "correct and wrong. Correct the file, or choose a .text, .gold or .jsonl file."
        )
    pairs: dict[str, dict[str, tuple[int, list[str], str]]] = {}
    for line, (sentence, condition, verdict, pair_id, *_) in zip(
        table.lines, table.rows, strict=True
    ):
        place = f"{table.name}, line {line}"
        has_verdict = verdict.casefold() in _VERDICTS
        if line == table.lines[0] and (not has_verdict or sentence.casefold() == "sentence"):
            continue  # a header; were it data, its partner would be reported
        if not has_verdict:
            raise InputError(
                f'{place}: the third column says "{verdict[:40]}". Write "correct" or "wrong".'
            )
        if not (sentence and condition and pair_id):
            raise InputError(f"{place}: the sentence, number or id is blank. Fill it in.")
        pair = pairs.setdefault(pair_id, {})
        if earlier := pair.get(verdict.casefold()):
            raise InputError(
                f'{place}: "{pair_id}" already has a {verdict} sentence, on line {earlier[0]}. '
                "Give each pair its own id."
            )
        pair[verdict.casefold()] = (line, _words(sentence, place), condition)
    return [_paired(table.name, task, pair_id, pair) for pair_id, pair in pairs.items()]


def from_headed_table(table: Table, task: str, *, split: bool = True) -> list[AgreementItem]:
    """Columns context, correct and wrong; id, task and condition are optional."""

    def optional(column: str) -> list[str]:
        return [""] * len(table.rows) if table.find(column) is None else table.texts(column)

    columns = [*map(optional, ("id", "task", "condition"))]
    columns += map(table.texts, ("context", *_VERDICTS))
    items = []
    first_lines: dict[tuple[str, str], int] = {}
    for row, (given_id, own_task, condition, context, *verbs) in enumerate(
        zip(*columns, strict=True)
    ):
        for column, verb in zip(_VERDICTS, verbs, strict=True):
            if len(verb.split()) != 1:
                raise InputError(f"{table.place(row, column)}: write one word, the verb's form.")
        if verbs[0] == verbs[1]:
            raise InputError(
                f"{table.place(row, 'wrong')}: both forms are the same. Change one of them."
            )
        words = _words(context, table.place(row, "context"))
        if split:
            words = split_words(words)[0]
            firsts = [parts[first] for parts, (first,) in (split_words([verb]) for verb in verbs)]
            verbs = firsts if firsts[0] != firsts[1] else verbs
        key = (given_id or str(row + 1), own_task or task)
        if first_lines.setdefault(key, table.lines[row]) != table.lines[row]:
            raise InputError(
                f'{table.place(row, "id")}: the id "{key[0]}" is also on line '
                f"{first_lines[key]}. Give each row its own id."
            )
        condition = condition or number_of_verb(*verbs) or NO_CONDITION
        items.append(AgreementItem(*key, condition, tuple(words), *verbs))
    return items


def from_text_and_gold(path: Path, task: str) -> list[AgreementItem]:
    """Ids count the sentences from 1. The condition is the verb's number and any attractors."""
    text_path, gold_path = (_beside(path, suffix) for suffix in (".text", ".gold"))
    sentences, answers = _without_titles(
        *(filled_lines(read_plain_text(file), file.name) for file in (text_path, gold_path))
    )
    if len(sentences) != len(answers):
        raise InputError(
            f"{text_path.name} has {counted(len(sentences), 'line')} but {gold_path.name} has "
            f"{len(answers):,}. Give each sentence one line in both files."
        )
    items: list[AgreementItem] = []
    for (text_line, sentence), (gold_line, answer) in zip(sentences, answers, strict=True):
        words = _words(_unquoted(sentence), f"{text_path.name}, line {text_line}")
        place = f"{gold_path.name}, line {gold_line}"
        cells = _answer_cells(answer)
        if not cells or cells[1] == cells[2]:
            raise InputError(
                f"{place}: write the verb's position from 0, its correct form, its wrong form and "
                "the number of attractors, with tabs between them."
            )
        position, correct, wrong = int(cells[0]), cells[1], cells[2]
        # A sentence may stop just before its verb.
        if position > len(words) or words[position : position + 1] not in ([], [correct], [wrong]):
            raise InputError(
                f'{place}: word {position} of {text_path.name}, line {text_line}, is not "{correct}'
                '". Count words from 0, and keep both files in the same order.'
            )
        condition = number_of_verb(correct, wrong) or NO_CONDITION
        if cells[3:] and cells[3].isdecimal():
            condition += f"_{cells[3]}-attractors"
        context = tuple(words[:position])
        items.append(AgreementItem(str(len(items) + 1), task, condition, context, correct, wrong))
    return items


def _answer_cells(line: str) -> list[str]:
    """Empty unless the line has a position and two forms."""
    cells = [cell.removesuffix(".0") for cell in re.findall(r'[^\s,;|"]+', line)]
    return cells if len(cells) >= 3 and re.fullmatch(r"[0-9]{1,9}", cells[0]) else []


def _without_titles(
    sentences: Sequence[NumberedLine], answers: Sequence[NumberedLine]
) -> tuple[Sequence[NumberedLine], Sequence[NumberedLine]]:
    """Only if the files then pair up. A title can pass for a sentence, so one must stand apart."""
    data = below_title(answers, _answer_cells)
    extra = len(sentences) - len(data)
    if data and 0 < extra <= MAX_TITLE_LINES:
        (last, title), (first, _) = sentences[extra - 1 : extra + 1]
        if first > last + 1 or len(title.split()) == 1:  # an empty row, or the column's name
            return sentences[extra:], data
    return sentences, answers if extra else data


def from_blimp(text: str, name: str, task: str) -> AgreementFile:
    rows = below_title(filled_lines(text, name), lambda row: "{" in row or "sentence_" in row)
    records = [(line, _record(row, f"{name}, line {line}")) for line, row in rows]
    joined = len({str(record.get("UID")) for _, record in records}) > 1
    items, skipped = [], []
    first_lines: dict[tuple[str, str], int] = {}
    for nth, (line, record) in enumerate(records, 1):
        place = f"{name}, line {line}"
        texts = record["sentence_good"], record["sentence_bad"]
        good, bad = (split_words(_words(sentence, place))[0] for sentence in texts)
        position = _only_difference(good, bad)
        if position is None:
            skipped.append(f'{place}: "{texts[0]}" and "{texts[1]}" do not differ in just one word')
            continue
        key = (str(record.get("pairID", nth)), str(record.get("UID", task)) if joined else task)
        if first_lines.setdefault(key, line) != line:
            raise InputError(
                f'{place}: the pairID "{key[0]}" is also on line {first_lines[key]}. '
                "Give each pair its own."
            )
        # In other paradigms a final -s marks a plural noun, not a singular verb.
        of_verbs = record.get("linguistics_term") == "subject_verb_agreement"
        number = number_of_verb(good[position], bad[position]) if of_verbs else None
        context = tuple(good[:position])
        items.append(
            AgreementItem(*key, number or NO_CONDITION, context, good[position], bad[position])
        )
    return AgreementFile(tuple(items), tuple(skipped))


def _record(row: str, place: str) -> dict:
    try:
        record = json.loads(row)
        json.dumps(record, ensure_ascii=False).encode()  # half a character could not be saved
    except (ValueError, RecursionError):
        record = None
    keys = ("sentence_good", "sentence_bad")
    if not isinstance(record, dict) or not all(isinstance(record.get(key), str) for key in keys):
        raise InputError(
            f'{place}: expected one JSON object with "sentence_good" and "sentence_bad". '
            "Correct the line or delete it."
        )
    return record


def _paired(
    name: str, task: str, pair_id: str, pair: dict[str, tuple[int, list[str], str]]
) -> AgreementItem:
    for verdict in _VERDICTS:
        if verdict not in pair:
            raise InputError(
                f'{name}, line {next(iter(pair.values()))[0]}: "{pair_id}" has no {verdict} '
                "sentence. Add a line for it with the same id, or delete this one."
            )
    (line, good, condition), (other_line, bad, other_condition) = pair["correct"], pair["wrong"]
    place = f"{name}, lines {line} and {other_line}"
    if condition != other_condition:
        raise InputError(
            f'{place}: "{pair_id}" is both {condition} and {other_condition}. '
            "Give both lines the subject's number."
        )
    position = _only_difference(good, bad)
    if position is None:
        raise InputError(f'{place}: make the sentences of "{pair_id}" differ in the verb alone.')
    context = tuple(good[:position])
    return AgreementItem(pair_id, task, condition, context, good[position], bad[position])


def _only_difference(good: Sequence[str], bad: Sequence[str]) -> int | None:
    if len(good) != len(bad):
        return None
    differing = [position for position, word in enumerate(good) if word != bad[position]]
    return differing[0] if len(differing) == 1 else None


def _words(sentence: str, place: str) -> list[str]:
    words = unicodedata.normalize("NFC", sentence).split(maxsplit=MAX_WORDS)
    if len(words) > MAX_WORDS:
        raise InputError(f"{place}: the sentence has more than {MAX_WORDS} words. Shorten it.")
    return words


def _unquoted(line: str) -> str:
    """Without a spreadsheet's quoting. A sentence's own quotation marks stand apart as words."""
    if re.fullmatch(r'"(?! )([^"]|"")*+"[,;]*', line):
        return unquoted(line.rstrip(",;"))
    return re.sub(r"(?<=\w)[,;]+$", "", line)


def _beside(path: Path, suffix: str) -> Path:
    if path.suffix.lower() == suffix:
        return path
    for spelling in (suffix, suffix.upper()):
        if path.with_suffix(spelling).is_file():
            return path.with_suffix(spelling)
    raise InputError(
        f"{path.name} goes with {path.with_suffix(suffix).name}, which is not in {path.parent}. "
        "Put both files in one folder."
    )
