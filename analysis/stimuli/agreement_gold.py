"""Linzen's form: sentences in a `.text` file, and their verbs in a `.gold` file beside it."""

import re
from collections.abc import Sequence
from pathlib import Path

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.io.text_files import (
    MAX_TITLE_LINES,
    NumberedLine,
    below_title,
    filled_lines,
    read_plain_text,
    unquoted,
)
from syntrace.analysis.stimuli.agreement_gathering import Gathering
from syntrace.analysis.stimuli.agreement_items import (
    NO_CONDITION,
    AgreementFile,
    AgreementItem,
    number_of_verb,
)
from syntrace.analysis.stimuli.agreement_pairs import sentence_words
from syntrace.analysis.stimuli.words import plain


def from_text_and_gold(path: Path, task: str) -> AgreementFile:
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
    found = Gathering()
    for nth, ((text_line, sentence), (line, answer)) in enumerate(
        zip(sentences, answers, strict=True), 1
    ):
        with found.attempt(place := f"{gold_path.name}, line {line}"):
            text_place = f"{text_path.name}, line {text_line}"
            words, cells = sentence_words(_unquoted(sentence), text_place), _answer_cells(answer)
            if not cells:
                raise InputError(
                    f"{place}: write the verb's position from 0, its correct form, its wrong form "
                    "and the number of attractors, with tabs between them."
                )
            if _key(cells[1]) == _key(cells[2]):
                raise InputError(f'{place}: both forms are "{cells[1]}". Change one of them.')
            position = int(cells[0])
            if not (forms := _as_in_sentence(words, position, cells[1], cells[2])):
                raise InputError(
                    f'{place}: word {position} of {text_place}, is not "{cells[1]}". Count words '
                    "from 0, and keep both files in the same order."
                )
            condition = number_of_verb(*forms) or NO_CONDITION
            if cells[3:] and cells[3].isdecimal():
                condition += f"_{cells[3]}-attractors"
            context = tuple(words[:position])
            found.add(AgreementItem(str(nth), task, condition, context, *forms), line, place)
    return found.finish()


def _as_in_sentence(
    words: Sequence[str], position: int, correct: str, wrong: str
) -> tuple[str, str] | None:
    """Both forms in the letter case of the sentence's own verb, which the model would read."""
    if position == len(words):  # a sentence may stop just before its verb
        return correct, wrong
    if position > len(words) or _key(verb := words[position]) not in map(_key, (correct, wrong)):
        return None
    if verb in (correct, wrong) and correct[0].isupper() == wrong[0].isupper():
        return correct, wrong
    case = str.capitalize if verb.istitle() else str.upper if verb.isupper() else str.lower
    return (verb, case(wrong)) if _key(verb) == _key(correct) else (case(correct), verb)


def _key(word: str) -> str:
    return plain(word).casefold()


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
