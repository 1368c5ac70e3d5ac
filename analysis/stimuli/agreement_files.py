"""Agreement items in tables: the published four columns, or a row per item under a header."""

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table
from syntrace.analysis.stimuli.agreement_gathering import Gathering
from syntrace.analysis.stimuli.agreement_items import (
    NO_CONDITION,
    AgreementFile,
    AgreementItem,
    condition_numbers,
    number_of_shared_verb,
    number_of_verb,
)
from syntrace.analysis.stimuli.agreement_pairs import only_difference, sentence_words, unmarked
from syntrace.analysis.stimuli.words import split_words

_VERDICTS = ("correct", "wrong")
_BOTH_DIFFER = "both the contexts and the forms differ. Make one of them the same."
_NEITHER_DIFFERS = "both forms are the same. Change one of them, or give a wrong_context."
_Pair = dict[str, tuple[int, list[str], str]]  # by verdict: the line, the words and the condition


def from_four_columns(table: Table, task: str) -> AgreementFile:
    """Sentence, condition, `correct` or `wrong`, and the id that a pair shares."""
    if len(table.columns) < 4:
        raise InputError(
            f"{table.name}, line {table.lines[0]}: expected four tab-separated columns (sentence, "
            'number, "correct" or "wrong", id), or a header that names the columns context, '
            "correct and wrong. Correct the file, or choose a .text, .gold or .jsonl file."
        )
    found, repeated = Gathering(), set()
    pairs: dict[str, _Pair] = {}
    for line, (sentence, condition, verdict, pair_id, *_) in zip(
        table.lines, table.rows, strict=True
    ):
        has_verdict = verdict.casefold() in _VERDICTS
        if line == table.lines[0] and (not has_verdict or sentence.casefold() == "sentence"):
            continue  # a header; were it data, its partner would be reported
        with found.attempt(place := f"{table.name}, line {line}"):
            if not has_verdict:
                raise InputError(
                    f'{place}: the third column says "{verdict[:40]}". Write "correct" or "wrong".'
                )
            if not (sentence and condition and pair_id):
                raise InputError(f"{place}: the sentence, number or id is blank. Fill it in.")
            if earlier := pairs.get(pair_id, {}).get(verdict.casefold()):
                repeated.add(pair_id)  # which lines belong together is then a guess
                raise InputError(
                    f'{place}: "{pair_id}" already has a {verdict} sentence, on line '
                    f"{earlier[0]}. Give each pair its own id."
                )
            words = sentence_words(sentence, place)
            pairs.setdefault(pair_id, {})[verdict.casefold()] = (line, words, condition)
    for pair_id, pair in pairs.items():
        if pair_id not in repeated:
            lines = [line for line, *_ in pair.values()]
            noun = "lines" if len(lines) > 1 else "line"
            place = f"{table.name}, {noun} {' and '.join(map(str, lines))}"
            with found.attempt(place):
                found.add(_paired(place, task, pair_id, pair), lines[0], place)
    return found.finish()


def from_headed_table(table: Table, task: str, *, stored: bool = False) -> AgreementFile:
    """Columns context, correct and wrong; id, task, condition and wrong_context are optional.

    A study's `stored` items are split into tokens already, and none of them may be skipped.
    """

    def optional(column: str) -> list[str]:
        return [""] * len(table.rows) if table.find(column) is None else table.texts(column)

    def tokens(row: int, column: str, text: str) -> tuple[str, ...]:
        words = sentence_words(text, table.place(row, column))
        return tuple(words if stored else split_words(words)[0])

    columns = [*map(optional, ("id", "task", "condition", "wrong_context"))]
    columns += map(table.texts, ("context", *_VERDICTS))
    found = Gathering()
    for row, (given_id, own_task, condition, bad, good, *verbs) in enumerate(
        zip(*columns, strict=True)
    ):
        with found.attempt(place := table.place(row, "id")):
            for column, verb in zip(_VERDICTS, verbs, strict=True):
                if len(verb.split()) != 1:
                    raise InputError(
                        f"{table.place(row, column)}: write one word, the verb's form."
                    )
            context, other = tokens(row, "context", good), tokens(row, "wrong_context", bad)
            other = () if other == context else other
            if not stored:
                firsts = [parts[first] for parts, (first,) in (split_words([v]) for v in verbs)]
                verbs = firsts if other or firsts[0] != firsts[1] else verbs
                if other and verbs[0].casefold() == verbs[1].casefold():
                    verbs = [max(verbs)] * 2  # the one in lower case
            if (verbs[0] == verbs[1]) != bool(other):
                fault = _BOTH_DIFFER if other else _NEITHER_DIFFERS
                raise InputError(f"{table.place(row, 'wrong')}: {fault}")
            number = (
                number_of_shared_verb(verbs[0], context, other) if other else number_of_verb(*verbs)
            )
            key = given_id or str(row + 1), own_task or task, condition or number or NO_CONDITION
            item = AgreementItem(*key, context, verbs[0], verbs[1], other)
            found.add(item, table.lines[row], place)
    if stored and found.faults:
        raise found.faults[0]
    return found.finish()


def _paired(place: str, task: str, pair_id: str, pair: _Pair) -> AgreementItem:
    for verdict in _VERDICTS:
        if verdict not in pair:
            raise InputError(
                f'{place}: "{pair_id}" has no {verdict} sentence. Add a line for it with the same '
                "id, or delete this one."
            )
    (_, good, condition), (_, bad, other_condition) = pair["correct"], pair["wrong"]
    if condition.casefold() != other_condition.casefold():
        raise InputError(
            f'{place}: "{pair_id}" is both {condition} and {other_condition}. '
            "Give both lines the subject's number."
        )
    if only_difference(good, bad) is None:
        raise InputError(f'{place}: make the sentences of "{pair_id}" differ in one word alone.')
    subject = next(iter(condition_numbers(condition)), None)
    return AgreementItem(pair_id, task, condition, *unmarked(good, bad, subject))
