"""A text's word pieces, which of them each word has, and the windows in which they are read."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.words.scores import Words
from syntrace.analysis.stimuli.words import plain, rejoined

_SPACES = (" ", "Ġ", "▁", "<0x20>")  # as tokenizers spell it: plainly, in bytes, SentencePiece


class Cut(NamedTuple):
    words: Words
    ids: list[int]
    edges: list[int]  # (words + 1,): word n has ids[edges[n] : edges[n + 1]]
    blank: set[int]  # the words that have no probability of their own
    unknown: Words


class Window(NamedTuple):
    """In words."""

    first: int
    scored: range  # it ends where these do


class Cutter:
    def __init__(self, tokenizer: Any, pieces: int) -> None:
        self._tokenizer, self._pieces = tokenizer, pieces
        self._lock = threading.Lock()  # a tokenizer is not documented as thread-safe
        spelled = {row: text for text, row in tokenizer.get_vocab().items() if row < pieces}
        self.spaced = {row for row, text in spelled.items() if text.startswith(_SPACES)}
        self.continuing = {row for row, text in spelled.items() if text.startswith("##")}
        self._marks = set(tokenizer.all_special_ids)
        self.ordinary = spelled.keys() - self._marks
        [trial] = self.cut([("a", "a")], checked=False)
        # Otherwise nothing in a piece says that the word before it has ended at a space.
        self.marks_spaces = bool(self.spaced & set(trial.ids[trial.edges[1] :][:1]))
        self.spaces_first_word = bool(self.spaced & set(trial.ids[:1]))  # the "dummy prefix"

    def cut(self, texts: Sequence[Words], checked: bool = True, rejoin: bool = False) -> list[Cut]:
        """`rejoin` is for a treebank's tokens, whose punctuation and clitics were split off."""
        if not texts:
            return []
        written = [rejoined(words) if rejoin else _spaced(words) for words in texts]
        with self._lock:
            # Not verbose, since a long text is read in windows.
            encoded = self._tokenizer(
                ["".join(words) for words in written],
                add_special_tokens=False,
                return_offsets_mapping=True,
                verbose=False,
            )
        pieces = zip(texts, written, encoded["input_ids"], encoded["offset_mapping"], strict=True)
        cuts = [self._owned(*each) for each in pieces]
        for cut in cuts if checked else ():
            if max(cut.ids, default=0) >= self._pieces:
                raise InputError(
                    f'"{" ".join(cut.words)[:60]}" has word piece {max(cut.ids):,}, and the model '
                    f"has only {self._pieces:,}. Put the model's own tokenizer in its folder."
                )
        return cuts

    def spell(self, ids: Sequence[int]) -> str:
        with self._lock:
            return str(self._tokenizer.decode(ids, clean_up_tokenization_spaces=False)).strip()

    def _owned(
        self, words: Words, written: list[str], ids: list[int], spans: list[tuple[int, int]]
    ) -> Cut:
        starts = [0, *accumulate(map(len, written))]
        stops = [at + len(own.removesuffix(" ")) for at, own in zip(starts, written, strict=False)]
        counts, blank, unknown = [0] * len(words), set[int](), set[int]()
        for piece, (start, stop) in zip(ids, spans, strict=True):
            # A piece that is only a space goes with the word after it.
            owner = min(bisect_right(stops, start), len(words) - 1)
            counts[owner] += 1
            if (after := bisect_left(starts, stop)) > owner + 1:  # one piece for several words
                blank.update(range(owner, after))
            if piece in self._marks:  # text gives a mark only in place of what is unknown
                unknown.add(owner)
        unknown.update(at for at, count in enumerate(counts) if not count)
        named = tuple(words[at] for at in sorted(unknown))
        return Cut(words, ids, [0, *accumulate(counts)], blank | unknown, named)


def _spaced(words: Words) -> list[str]:
    return [*(f"{plain(word)} " for word in words[:-1]), *map(plain, words[-1:])]


def following_windows(cut: Cut, room: int, overlap: float) -> Iterator[Window]:
    """Each word is scored once, within one window, and no window depends on later words."""
    edges, done = cut.edges, 0
    while done < len(cut.words):
        check_fits(cut, done, room)
        earliest = max(edges[done] - int(overlap * room), edges[done + 1] - room)
        first = bisect_left(edges, earliest)
        stop = bisect_right(edges, edges[first] + room) - 1
        yield Window(first, range(done, stop))
        done = stop


def words_around(cut: Cut, word: int, room: int) -> range:
    """As many as fit, with that word as near their middle as the text's ends allow."""
    check_fits(cut, word, room)
    edges = cut.edges
    middle = (edges[word] + edges[word + 1] - room + 1) // 2
    first = bisect_left(edges, min(middle, edges[-1] - room))
    return range(first, bisect_right(edges, edges[first] + room) - 1)


def words_before(cut: Cut, word: int, room: int) -> range:
    """As many as fit, ending with that word."""
    check_fits(cut, word, room)
    return range(bisect_left(cut.edges, cut.edges[word + 1] - room), word + 1)


def check_fits(cut: Cut, word: int, room: int) -> None:
    if (count := cut.edges[word + 1] - cut.edges[word]) > room:
        raise InputError(
            f'The word "{cut.words[word][:40]}" has {count:,} pieces, and a window holds '
            f"{max(room, 0):,}. Put spaces between the words, or allow a longer window."
        )
