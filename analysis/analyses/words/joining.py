"""The user's own columns, joined to the words from a table with a row for each word."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted, listed
from syntrace.analysis.io.missing_codes import code_fault, doubtful_codes
from syntrace.analysis.io.numerals import is_missing, mostly_numbers, number_text
from syntrace.analysis.io.tables import Table, column_key
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.stimuli.joining import loosened
from syntrace.analysis.stimuli.own_words import DURATION, ONSET, OwnWords
from syntrace.analysis.stimuli.word_ids import word_id
from syntrace.analysis.stimuli.words import bare

_ID_NAMES = ("id", "item id", "sentence id", "sent id", "sent nr", "sentence", "story", "item")
_POSITION_NAMES = ("position", "word position", "word pos", "word index", "word number", "zone")
# Syntrace's own columns. An onset of unknown unit and origin must not be cut at.
_TAKEN = ("id", "position", "word", "length", "frequency", "parse depth", ONSET, DURATION)


@dataclass(frozen=True)
class WordJoin:
    """The first four name the table's columns. With only `word`, rows match by spelling."""

    id: str
    position: str
    word: str  # to check the match by; blank if there is none
    columns: tuple[str, ...]  # those to add
    first_position: int = 1  # what the table calls an item's first word
    average: bool = False  # over the rows of one word, such as one for each participant
    loose: bool = False  # 001, 1 and 1.0 are one id, and letter case does not count
    keep_codes: bool = False  # a 999 that stands apart is a real value


class JoinedWords(NamedTuple):
    own_words: OwnWords  # for `Study.own_words`
    added: list[str]
    report: str
    warnings: list[str]


def suggest_join(items: ItemTable, table: Table) -> WordJoin:
    """By the columns' names and contents. One that cannot be told is left blank."""
    named = {column_key(name.replace("_", " ")): name for name in table.columns}
    ids = {item.id for item in items.items}
    words = {bare(word) for item in items.items for word in item.words}
    position = next((named[key] for key in _POSITION_NAMES if key in named), "")
    others = [name for name in table.columns if name != position]
    usual = [named[key] for key in _ID_NAMES if key in named]
    matches = {name: len(ids.intersection(table.texts(name))) for name in usual or others}
    item = max(matches, key=matches.__getitem__, default="")
    spelled = {name: _share(map(bare, table.texts(name)[:1000]), words) for name in others}
    word = named.get("word") or next((name for name in others if spelled[name] > 0.9), "")
    if word and not (position or usual or matches.get(item)):
        item = ""  # a list of words, such as norms
    first = 0 if position and "0" in table.texts(position) else 1
    columns = tuple(name for name in others if name not in (item, word))
    return WordJoin(item, position, word, columns, first)


def _share(texts: Iterable[str], known: set[str]) -> float:
    distinct = {text for text in texts if any(map(str.isalpha, text))}
    return len(distinct & known) / len(distinct) if len(distinct) > 1 else 0


def join_words(items: ItemTable, own: OwnWords, table: Table, choices: WordJoin) -> JoinedWords:
    """A column that is there already keeps its values for the words that the table lacks."""
    by_spelling = choices.word and not (choices.id or choices.position)
    if not (by_spelling or (choices.id and choices.position)):
        raise InputError(
            f"{table.name} needs a column of item ids and one of word positions. Choose them, or "
            'name them "id" and "position". For a list of words, such as norms, choose only the '
            "column of words."
        )
    if not choices.columns:
        raise InputError(f"Choose at least one column of {table.name} to add.")
    rows, strangers, faults = (
        (_rows_by_spelling(items, table, choices.word), [], {})
        if by_spelling
        else _rows_by_word(items, table, choices)
    )
    if not rows:
        raise InputError(next(iter(faults.values()), _no_match(items, table, choices)))
    warnings = []
    if faults:
        left = f"Nothing was added for {counted(len(faults), 'item')}: {listed(faults)}."
        warnings.append(f"{next(iter(faults.values()))} {left}")
    cells = {
        _free_name(name): _cells(table, name, rows, choices, warnings) for name in choices.columns
    }
    analysed = [word_id(i.id, at + 1) for i in items.analysed() for at in range(len(i.words))]
    report = [f"{len(rows.keys() & set(analysed)):,} of {counted(len(analysed), 'word')} matched."]
    if by_spelling:
        report.append("They were matched by spelling, ignoring case and punctuation.")
    if not choices.word:
        report.append("With no column of words, the match could not be checked.")
    if choices.average and (several := sum(len(each) > 1 for each in rows.values())):
        report.append(f"Averaged over several rows: {several:,}.")
    if strangers:
        report.append(f"In the file but matching no item: {listed(s[:30] for s in strangers)}.")
    return JoinedWords(own.with_cells(cells, items), list(cells), " ".join(report), warnings)


def _rows_by_spelling(items: ItemTable, table: Table, column: str) -> dict[str, list[int]]:
    """By word id."""
    spelled: dict[str, list[int]] = {}
    for row, word in enumerate(table.texts(column)):
        spelled.setdefault(bare(word), []).append(row)
    # An analysed item has the say where an unticked one shares its id.
    by_id = {item.id: item for item in sorted(items.items, key=lambda item: item.included)}
    found = {
        word_id(item.id, at): spelled[bare(word)]
        for item in by_id.values()
        for at, word in enumerate(item.words, 1)
        if bare(word) in spelled
    }
    if not found:
        raise InputError(
            f'{table.name}: no value of "{column}" is a word of the items. Choose another column.'
        )
    return found


def _rows_by_word(
    items: ItemTable, table: Table, choices: WordJoin
) -> tuple[dict[str, list[int]], list[str], dict[str, str]]:
    """By word id; the ids that no item has; and by item, why none of its rows can be trusted."""
    key = loosened if choices.loose else str
    known = {key(item.id): item for item in sorted(items.items, key=lambda item: item.included)}
    for name, count in Counter(key(item.id) for item in items.analysed()).items():
        if count > 1:
            raise InputError(f'Several ids are "{name}" but for case or zeros. Match them exactly.')
    words = table.texts(choices.word) if choices.word else [""] * len(table.rows)
    ours = {item.id: item.words for item in known.values()}
    found: dict[str, dict[str, list[int]]] = {}
    strangers, faults = dict[str, None](), dict[str, str]()
    cells = zip(table.texts(choices.id), table.numbers(choices.position), strict=True)
    for row, (name, position) in enumerate(cells):
        if not (name and (item := known.get(key(name)))):
            strangers[name or "(blank)"] = None
            continue
        at = position - choices.first_position
        if fault := _misfit(item.id, ours[item.id], at, words[row]):
            faults.setdefault(item.id, f"{table.name}, line {table.lines[row]}: {fault}")
        else:
            found.setdefault(item.id, {}).setdefault(word_id(item.id, int(at) + 1), []).append(row)
    sound = (own for item, own in found.items() if item not in faults)
    return {word: rows for own in sound for word, rows in own.items()}, list(strangers), faults


def _misfit(item: str, words: Sequence[str], at: float, word: str) -> str:
    remedy = "Check that positions count the words between spaces, and where they start."
    if not (at.is_integer() and 0 <= at < len(words)):
        return f'item "{item}" has {counted(len(words), "word")}, and none there. {remedy}'
    if word and bare(word) != bare(words[int(at)]):
        ours = words[int(at)][:40]
        return f'the word is "{word[:40]}", but item "{item}" has "{ours}" there. {remedy}'
    return ""


def _no_match(items: ItemTable, table: Table, choices: WordJoin) -> str:
    near = {loosened(item.id) for item in items.items} & {*map(loosened, table.texts(choices.id))}
    remedy = (
        "Some would match if case and zeros were ignored." if near else "Choose another column."
    )
    return f'{table.name}: no value of "{choices.id}" is the id of an item. {remedy}'


def _free_name(name: str) -> str:
    key = column_key(name)
    taken = key in map(column_key, _TAKEN) or key.startswith(("surprisal (", "entropy ("))
    return f"{name} (own)" if taken else name


def _cells(
    table: Table, name: str, rows: dict[str, list[int]], choices: WordJoin, warnings: list[str]
) -> dict[str, str]:
    texts, numbers = table.texts(name), list[float]()
    if mostly_numbers(texts):
        numbers = table.numbers(name)
        for code, coded in ({} if choices.keep_codes else doubtful_codes(numbers)).items():
            blank = f"It was left blank in {counted(len(coded), 'row')}."
            warnings.append(f"{table.place(coded[0], name)}: {code_fault(code)} {blank}")
            for row in coded:
                numbers[row] = math.nan
        texts = [number_text(number) for number in numbers]
    elif all(map(is_missing, texts)):
        texts = [""] * len(texts)

    def cell(own: Sequence[int]) -> str:
        if numbers and choices.average:
            filled = [numbers[row] for row in own if not math.isnan(numbers[row])]
            return number_text(mean(filled)) if filled else ""
        for other in (row for row in own if texts[row] != texts[own[0]]):
            remedy = "choose to average them" if numbers else "leave this column out"
            raise InputError(
                f"{table.name}: lines {table.lines[own[0]]} and {table.lines[other]} are of the "
                f'same word but differ in "{name}". Keep one row for each word, or {remedy}.'
            )
        return texts[own[0]]

    return {word: cell(own) for word, own in rows.items()}
