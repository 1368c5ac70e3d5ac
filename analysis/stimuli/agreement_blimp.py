"""Pairs of whole sentences with BLiMP's fields, as JSON Lines, a JSON list or a table."""

import json
from collections.abc import Mapping, Sequence

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table, column_key
from syntrace.analysis.io.text_files import below_title, filled_lines
from syntrace.analysis.stimuli.agreement_gathering import Gathering
from syntrace.analysis.stimuli.agreement_items import (
    NO_CONDITION,
    NUMBERED_AUXILIARIES,
    AgreementFile,
    AgreementItem,
    number_of_shared_verb,
    number_of_verb,
)
from syntrace.analysis.stimuli.agreement_pairs import (
    Contrast,
    Unscorable,
    one_prefix,
    sentence_tokens,
    sentence_words,
    two_prefixes,
    unmarked,
)
from syntrace.analysis.stimuli.words import split_words

SENTENCES = ("sentence_good", "sentence_bad")
_METHODS = ("one_prefix_method", "two_prefix_method")
_ONE_PREFIX = ("one_prefix_prefix", "one_prefix_word_good", "one_prefix_word_bad")
_TWO_PREFIXES = ("two_prefix_prefix_good", "two_prefix_prefix_bad", "two_prefix_word")
_FLAGS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}

_Record = Mapping[str, str]  # by field_name, without the blank fields
_Numbered = tuple[int, int, _Record]  # which pair it is, and its line


def field_name(heading: str) -> str:
    """`pair_id` for "Pair ID", as a header may spell it."""
    return column_key(heading).replace(" ", "_")


def from_json(text: str, name: str, task: str) -> AgreementFile:
    found = Gathering()
    return _gather(found, *json_records(text, name, found), task)


def json_records(text: str, name: str, found: Gathering) -> tuple[list[_Numbered], str]:
    """The records, and what their second number counts, as in "pairs.jsonl, line"."""
    records = []
    if isinstance(whole := _loaded(text), list):
        unit, values = "entry", [*enumerate(whole, 1)]
    else:
        rows = below_title(filled_lines(text, name), lambda row: "{" in row or "sentence_" in row)
        unit, values = "line", [(line, _loaded(row.removesuffix(","))) for line, row in rows]
    for nth, (line, value) in enumerate(values, 1):
        with found.attempt(place := f"{name}, {unit} {line}"):
            fields = value if isinstance(value, dict) else {}
            if not all(isinstance(fields.get(key), str) for key in SENTENCES):
                raise InputError(
                    f'{place}: expected one JSON object with "sentence_good" and "sentence_bad". '
                    "Correct it or delete it."
                )
            records.append((nth, line, _record(fields)))
    return records, f"{name}, {unit}"


def from_sentence_table(table: Table, task: str) -> AgreementFile:
    return _gather(Gathering(), *table_records(table), task)


def table_records(table: Table) -> tuple[list[_Numbered], str]:
    for column in SENTENCES:
        table.texts(column)  # refuses a table that lacks one
    records = [
        (nth, line, _record(dict(zip(table.columns, row, strict=True))))
        for nth, (line, row) in enumerate(zip(table.lines, table.rows, strict=True), 1)
    ]
    return records, f"{table.name}, line"


def _gather(found: Gathering, records: Sequence[_Numbered], where: str, task: str) -> AgreementFile:
    joined = len({record.get("uid") for *_, record in records}) > 1
    for nth, line, record in records:
        with found.attempt(place := f"{where} {line}"):
            contrast = _contrast(record, place)
            pair_id = record.get("pairid") or record.get("pair_id", str(nth))
            own_task = record.get("uid", task) if joined else task
            item = AgreementItem(pair_id, own_task, _condition(record, contrast), *contrast)
            found.add(item, line, place)
    return found.finish()


def _contrast(record: _Record, place: str) -> Contrast:
    if not record.keys() >= {*SENTENCES}:
        raise InputError(f"{place}: a sentence is blank. Fill it in.")
    good, bad = (sentence_tokens(record[key], place) for key in SENTENCES)
    one, two = (_FLAGS.get(record.get(key, "").casefold()) for key in _METHODS)
    if one is not False and record.keys() >= {*_ONE_PREFIX}:
        prefix, *forms = (sentence_tokens(record[key], place) for key in _ONE_PREFIX)
        return one_prefix(prefix + forms[0], prefix + forms[1])
    if one:
        return one_prefix(good, bad)
    if two is not False and record.keys() >= {*_TWO_PREFIXES}:
        *prefixes, shared = (sentence_words(record[key], place) for key in _TWO_PREFIXES)
        if len(shared) != 1:
            raise Unscorable(f'"{" ".join(shared)}" is to be scored, which is not one word')
        parts, (first,) = split_words(shared)
        good, bad = (split_words(prefix)[0] + parts[:first] for prefix in prefixes)
        return two_prefixes(good, bad, parts[first])
    if two:
        raise InputError(f"{place}: a two-prefix pair needs {', '.join(_TWO_PREFIXES)}. Add them.")
    if one is False:
        raise Unscorable(
            "it is marked as neither a one-prefix nor a two-prefix pair, so only its whole "
            "sentences can be compared, and Syntrace scores one word"
        )
    return unmarked(good, bad)


def _condition(record: _Record, contrast: Contrast) -> str:
    # In other paradigms a final -s marks a plural noun, not a singular verb.
    term = record.get("linguistics_term")
    of_verbs, number = term == "subject_verb_agreement", None
    if not contrast.wrong_context:
        number = number_of_verb(contrast.correct, contrast.wrong) if of_verbs else None
    elif of_verbs or (not term and contrast.correct in NUMBERED_AUXILIARIES):
        number = number_of_shared_verb(contrast.correct, contrast.context, contrast.wrong_context)
    return number or NO_CONDITION


def _loaded(text: str) -> object:
    try:
        value = json.loads(text)
        json.dumps(value, ensure_ascii=False).encode()  # half a character could not be saved
    except (ValueError, RecursionError):
        return None
    return value


def _record(fields: Mapping[str, object]) -> _Record:
    texts = {field_name(k): str(value).strip() for k, value in fields.items() if value is not None}
    return {key: text for key, text in texts.items() if text}
