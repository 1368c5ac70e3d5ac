"""Telling sentences from the names of columns, with or without a final stop, in any script."""

import re
from collections.abc import Sequence
from statistics import median_low

from syntrace.analysis.io.numerals import is_number

_SENTENCE = re.compile(r"\S+\s+\S+\s.*\w[.!]['\"’”]?", re.DOTALL)
_STOP = re.compile(r"[.!?…。\uff01\uff1f؟\u06d4।]['\"’”»」]?\Z")
# About a word of the scripts that have no spaces: Chinese and Japanese; Thai, Lao, Burmese, Khmer.
_UNSPACED = re.compile(
    "[\u3040-\u30ff\u3400-\u9fff]{1,2}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,4}"
)
_NAMING = re.compile(
    r"ids?|items?|names?|labels?|words?|lists?|conditions?|trials?|experiment(al)?|sentences?"
    r"|stim(ul\w+)?|te[xk]st\w?|textes?|utterances?|phrases?|questions?|prompts?|targets?"
    r"|materials?|satz|sätze|zin(nen)?|frase?[si]?|oraci[oó]n(es)?|estímulos?|zdani[ae]|cümle\w*"
    r"|предложени\w+|стимул\w*|текст|\w{0,4}(句子|文本|刺激文?|例文|文章|材料)|문장|자극|ประโยค"
)
_LONGEST_NAME = 5


def word_count(text: str) -> int:
    return len((text if text.isascii() else _UNSPACED.sub(" x ", text)).split())


def is_sentence(text: str) -> bool:
    """Beyond doubt, whatever lies below it. A question may be a column's name."""
    return text.endswith(tuple(".!'\"’”")) and bool(_SENTENCE.fullmatch(text))


def is_name(text: str) -> bool:
    """Whether half of its words are those that columns are called by."""
    naming = _naming(text)
    return 0 < len(naming) <= min(2 * sum(naming), _LONGEST_NAME)


def starts_with_sentence(column: Sequence[str], *, alone: bool) -> bool:
    """Whether its first cell is one more of the sentences below it.

    In doubt it is: a name among the items is seen, and an item taken for a name is lost.
    """
    top, *below = filter(None, column)
    words, lengths = word_count(top), [word_count(cell) for cell in below] or [word_count(top)]
    least, usual = 2 if alone else 3, median_low(lengths)
    if min(words, usual) < least:
        return alone and bool(below) and all(map(_STOP.search, (top, below[0])))
    if _STOP.search(top):
        return True
    if is_name(top) or (any(_naming(top)[:1]) and words <= min(usual - 1, _LONGEST_NAME)):
        return False
    return words > 2 or (bool(below) and min(lengths) <= 2 * words)


def is_punctuated(rows: Sequence[Sequence[str]], mark: str, text: str) -> bool:
    """Whether these rows of the text are sentences that were cut at their commas or the like."""
    lines = [f"{mark} ".join(row) for row in rows]
    if lines[0] not in text:  # a separator seldom has a space after it
        return False
    stopped = is_sentence(lines[0]) or lines[0].endswith("?")
    if stopped and (any(map(is_sentence, rows[-1])) or all(map(_STOP.search, lines))):
        return True
    wordy = [word_count(line) > len(row) for line, row in zip(lines, rows, strict=True)]
    return (
        mark != "|"
        and lines[-1] in text
        and not any(map(is_name, rows[0]))
        and not all(any(map(is_number, row)) for row in rows[1:] or rows)
        and 2 * sum(wordy) > len(wordy)
    )


def _naming(text: str) -> list[bool]:
    return [bool(_NAMING.fullmatch(word)) for word in re.findall(r"[^\s_():]+", text.casefold())]
