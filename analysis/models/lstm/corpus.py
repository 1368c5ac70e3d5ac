"""From a user's text files to the stream of word rows on which an LSTM is trained."""

import hashlib
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.text_files import read_plain_text
from syntrace.analysis.models.lstm.network import END, UNKNOWN
from syntrace.analysis.models.lstm.texts import split_text

MAX_TOKENS = 100_000_000
MIN_TOKENS = 2_000
MIN_SENTENCES = 20
END_ROW = 1

_HELD_OUT_SHARE, _HELD_OUT_TOKENS = 0.05, 30_000
_DOCUMENT_MARK = re.compile(r"</?doc\b")
_BREAK = re.compile(r"""[.!?]["'”’)\]]{0,3}\s+(?=["'“‘(\[]?(\w))""")
_ABBREVIATION = re.compile(r"\b([A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|vs|cf|e\.g|i\.e)\.$")


@dataclass(frozen=True, eq=False)
class Sentences:
    rows: np.ndarray  # of the vocabulary; every sentence is closed by END_ROW

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(np.flatnonzero(self.rows == END_ROW), prepend=-1)

    def take(self, order: np.ndarray) -> "Sentences":
        lengths = self.lengths
        starts, taken = (np.cumsum(lengths) - lengths)[order], lengths[order]
        sources = np.repeat((starts - np.cumsum(taken) + taken).astype(np.int32), taken)
        sources += np.arange(len(sources), dtype=np.int32)
        return Sentences(self.rows[sources])


@dataclass(frozen=True, eq=False)
class Corpus:
    words: tuple[str, ...]
    training: Sentences  # the text, with extra sentences repeated or cut to their share
    held_out: Sentences  # of the text only
    excluded: int  # sentences left out for how they begin

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.training.rows, minlength=len(self.words))

    @property
    def digest(self) -> str:
        hashed = hashlib.sha256("\n".join(self.words).encode())
        hashed.update(self.training.rows.data)
        return hashed.hexdigest()

    def shuffled(self, seed: int, epoch: int) -> np.ndarray:
        """One pass over the training sentences."""
        order = np.random.default_rng([seed, epoch]).permutation(len(self.training.lengths))
        return self.training.take(order).rows


class Beginnings:
    """Runs of words, such as test items, that no sentence may start with in any letter case."""

    def __init__(self, beginnings: Iterable[Sequence[str]]) -> None:
        self._runs = {tuple(map(str.casefold, run)) for run in beginnings if run}
        self._lengths = sorted(set(map(len, self._runs)))
        self._firsts = {run[0] for run in self._runs}

    def start(self, sentence: Sequence[str]) -> bool:
        if sentence[0].casefold() not in self._firsts:
            return False
        words = tuple(map(str.casefold, sentence[: self._lengths[-1]]))
        return any(words[:length] in self._runs for length in self._lengths)


def read_corpus(
    paths: Sequence[Path],
    progress: Progress,
    *,
    vocabulary_size: int,
    extra_sentences: Iterable[Sequence[str]] = (),
    extra_share: float = 0.0,
    required_words: Iterable[str] = (),
    excluded_beginnings: Iterable[Sequence[str]] = (),
) -> Corpus:
    """The vocabulary is the required words, however many, then the commonest up to its size.

    Extra sentences come split into tokens, and make up `extra_share` of the training tokens.
    """
    numbering = _Numbering(Beginnings(excluded_beginnings))
    required = numbering.numbers(required_words)
    text = numbering.sentences(_sentences_of_files(paths, progress))
    lengths = text.lengths
    if len(text.rows) < MIN_TOKENS or len(lengths) < MIN_SENTENCES:
        raise InputError(
            f"The text is too short to train on: it has {len(text.rows) - len(lengths):,} words "
            f"and marks in {len(lengths):,} sentences. Choose files with at least {MIN_TOKENS:,} "
            f"in {MIN_SENTENCES}; a useful model takes millions of words."
        )
    # Not the run's seed: every model of one text is scored on the same sentences.
    random = np.random.default_rng(0)
    order = random.permutation(len(lengths))
    held = max(1, round(len(order) * min(_HELD_OUT_SHARE, _HELD_OUT_TOKENS / len(text.rows))))
    held_out, training = text.take(order[:held]).rows, text.take(order[held:]).rows
    extra = numbering.sentences(filter(None, extra_sentences))
    if extra_share and len(extra.rows):
        wanted = min(len(training) * extra_share / (1 - extra_share), MAX_TOKENS)
        count = round(wanted / extra.lengths.mean())
        repeated = np.resize(random.permutation(len(extra.lengths)), count)
        training = np.concatenate([training, extra.take(repeated).rows])
    words, rows = _vocabulary(list(numbering.known), training, required, vocabulary_size)
    return Corpus(words, Sentences(rows[training]), Sentences(rows[held_out]), numbering.excluded)


def _vocabulary(
    words: Sequence[str], training: np.ndarray, required: Sequence[int], size: int
) -> tuple[tuple[str, ...], np.ndarray]:
    """The words kept, commonest first, and the row for each of `words`."""
    counts = np.bincount(training, minlength=len(words))
    ranked = np.argsort(-counts, kind="stable")
    ranked = ranked[ranked > END_ROW]
    needed = np.isin(ranked, required)
    optional = ~needed & (counts[ranked] > 0)
    room = size - 2 - needed.sum()
    kept = [0, END_ROW, *ranked[needed | (optional & (np.cumsum(optional) <= room))]]
    rows = np.zeros(len(words), np.int32)
    rows[kept] = np.arange(len(kept))
    return tuple(words[number] for number in kept), rows


class _Numbering:
    """Holds text as integers, numbering words as they come."""

    def __init__(self, unwanted: Beginnings) -> None:
        self.known = {UNKNOWN: 0, END: END_ROW}
        self.excluded = 0
        self._unwanted = unwanted

    def numbers(self, words: Iterable[str]) -> list[int]:
        known = self.known
        return [known.setdefault(word, len(known)) for word in words]

    def sentences(self, sentences: Iterable[Sequence[str]]) -> Sentences:
        numbers = array("i")
        for sentence in sentences:
            if self._unwanted.start(sentence):
                self.excluded += 1
                continue
            numbers.extend(self.numbers(sentence))
            if numbers[-1] != END_ROW:
                numbers.append(END_ROW)
            if len(numbers) > MAX_TOKENS:
                raise InputError(f"The text has more than {MAX_TOKENS:,} words. Use fewer files.")
        return Sentences(np.array(numbers, np.int32))


def _sentences_of_files(paths: Sequence[Path], progress: Progress) -> Iterator[list[str]]:
    tokens_of = cache(_tokens)  # each distinct word is split once
    for path, part in progress.each(paths):
        part.update(0, f"Reading {path.name}")
        for count, sentence in enumerate(split_sentences(read_plain_text(path))):
            if count % 1000 == 0:
                part.check()
            yield [token for word in sentence.split() for token in tokens_of(word)]


def _tokens(word: str) -> list[str]:
    # No word is this long, and the time to split grows faster than the length.
    return split_text([word])[0] if len(word) <= 100 else [UNKNOWN]


def split_sentences(text: str) -> Iterator[str]:
    """A line's end closes a sentence too, unless the text is wrapped at a fixed width."""
    lines = [line.strip() for line in text.replace(END, "\n").splitlines()]
    lines = ["" if _DOCUMENT_MARK.match(line) else line for line in lines]
    if _is_wrapped(lines):
        lines = " ".join(line or "\n" for line in lines).split("\n")
    for line in filter(None, map(str.strip, lines)):
        start = 0
        for stop in _sentence_starts(line):
            yield line[start:stop].rstrip()
            start = stop
        yield line[start:]


def _sentence_starts(line: str) -> Iterator[int]:
    for match in _BREAK.finditer(line):
        mark = match.start() + 1
        if match[1].isupper() and not _ABBREVIATION.search(line, max(mark - 6, 0), mark):
            yield match.end()


def _is_wrapped(lines: Sequence[str]) -> bool:
    """Whether sentences often run on to the next line, and also begin within lines."""
    sample = lines[:5000]
    filled = sum(map(bool, sample))
    run_on = sum(a[-1:] not in ".!?" and b[:1].islower() for a, b in pairwise(sample))
    within = sum(any(_sentence_starts(line)) for line in sample)
    return run_on > filled / 4 and within > filled / 20
