"""What a trial table's columns are likely to be. Each guess is shown before it counts."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.numerals import mostly_numbers
from syntrace.analysis.io.tables import Table
from syntrace.analysis.recordings.choices import Keep, TableLayout
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.recordings.stores.trial_table import evident_signal, read_trial_table
from syntrace.analysis.stimuli.importing import holds_sentences

_NUMBER = r"(?:nr|no|num|number|id|code|name|index|idx)?"
# Each from the likeliest name, with case and punctuation left out.
_PARTICIPANT = (
    rf"(?:participant|part|ppt|ppn?|subj|sub|sbj){_NUMBER}",
    rf"subject{_NUMBER}|[ps]id",
)
_SENTENCE = (rf"sent(?:ence)?{_NUMBER}",)
_ITEM = ("id", rf"item{_NUMBER}", rf"stim(?:ulus)?{_NUMBER}", *_SENTENCE)
_POSITION = (r"(?:word|token|w)(?:pos|position|nr|no|num|number|index|idx)", "position|pos|zone")
_WORD = ("word", "token")
_VALUE = (r"[np]\d{3}\w*", r"(?:mean)?(?:amp|amplitude|voltage|uv|µv|μv|erp|eeg)\w*", "value")
SUMMARY_ROW = re.compile(r"(?:grand |overall )?(?:total|sum|mean|average)s?:?", re.IGNORECASE)
_WHOLE = re.compile(r"\d+(?:[.,]0+)?|NA|")
_FLAG = re.compile(r"reject|exclu|arti?e?fact|outlier|discard|(?<![a-z])bad(?![a-z])", re.I)
_NEGATED = re.compile(r"(?<![a-z])(?:no|not|non|un)|free|without", re.IGNORECASE)
_YES, _NO = {"true", "t", "yes", "y", "1", "1.0"}, {"false", "f", "no", "n", "0", "0.0", "", "na"}


class Flag(NamedTuple):
    """A column that marks rows to leave out."""

    keep: Keep
    marked: int  # rows


def flags_of(table: Table) -> list[Flag]:
    flags = []
    for name in table.columns:
        if _FLAG.search(name) and not _NEGATED.search(name):
            counts = Counter(table.texts(name))
            if {text.casefold() for text in counts} <= _YES | _NO:
                yes = {text for text in counts if text.casefold() in _YES}
                # This file may have no marked row, while another participant's has.
                no = counts.keys() - yes
                marks = Keep(column=name, values=tuple(sorted(yes)), all_but=True)
                keep = marks if yes else Keep(column=name, values=tuple(sorted(no)))
                flags.append(Flag(keep, sum(counts[text] for text in yes)))
    return flags


def participant_column(table: Table) -> str:
    """A column "subject" may also hold the subjects of sentences."""
    for name in _named(table, _PARTICIPANT):
        texts = [text for text in table.texts(name) if not SUMMARY_ROW.fullmatch(text)]
        distinct = set(texts)
        in_blocks = len(distinct) == sum(1 for _ in groupby(texts)) <= len(texts) / 4
        if in_blocks or all(re.search(r"\d", text) for text in distinct):
            return name
    return ""


def value_column(table: Table) -> str:
    return next((name for name in _named(table, _VALUE) if mostly_numbers(table.texts(name))), "")


def holds_stimuli(path: Path) -> bool:
    """Whether the table has sentences, and neither signals nor participants."""
    try:
        wide = read_trial_table(path)
    except InputError:  # the import of trials says why
        return False
    table = wide.table
    if evident_signal(wide) or value_column(table) or participant_column(table):
        return False
    return any(holds_sentences(table.texts(name)) for name in table.columns)


def guessed(file: Recording) -> Recording:
    """The file with its columns chosen."""
    part = (file.table or TableLayout()).part
    wide = read_trial_table(file.path, part)
    table = wide.table
    value = "" if evident_signal(wide) else value_column(table)
    whose = participant_column(table)
    counting = (
        n for n in _named(table, _POSITION) if all(map(_WHOLE.fullmatch, {*table.texts(n)}))
    )
    position = next(counting, "")
    # Where a trial is a word, a column "item" may number the words and not their sentences.
    spanning = (n for n in _named(table, (*_SENTENCE, *_ITEM)) if _spans_words(table, n, position))
    sentence = next(spanning, "") if position else ""
    return file.changed(
        table=TableLayout(
            part=part, participant_column=whose, value_columns=(value,) if value else ()
        ),
        id_column=sentence or next(iter(_named(table, _ITEM)), ""),
        more_id_columns=(),
        position_column=position if sentence else "",
        set_column=next(iter(_named(table, ["set"])), ""),
        keep_events=tuple(flag.keep for flag in flags_of(table)),
        word_column=next(iter(_named(table, _WORD)), None) if sentence else None,
    )


def _named(table: Table, patterns: Iterable[str]) -> list[str]:
    plain = {name: re.sub(r"[\W_]", "", name).casefold() for name in table.columns}
    return [name for each in patterns for name in plain if re.fullmatch(each, plain[name])]


def _spans_words(table: Table, column: str, position: str) -> bool:
    ids = table.texts(column)
    return len({*zip(ids, table.texts(position), strict=True)}) >= 1.5 * len({*ids})
