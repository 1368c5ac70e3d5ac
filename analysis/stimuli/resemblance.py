"""Groups of sentences that share most of their words, in any language."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.stimuli.words import bare

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Of their words' weight, where rare words weigh most and a frame that all share weighs nothing.
_LOOSE_SHARE, _CLOSE_SHARE = 0.4, 0.65
_STEP = 0.025
_DESIGNED = 0.25  # of the texts; where fewer have a fellow, a loose likeness is chance
_ORDERS, _SORTING_WORDS = 16, 4
_PAIRS_PER_ORDER, _PAIRS_AT_ONCE = 40_000, 100_000
_SHORTEST_STEM, _LONGEST_ENDING = 3, 2
_HAN = "\u3400-\u9fff"
_SPACELESS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff"  # Thai to kana
_PIECE = re.compile(
    f"[{_HAN}]|[{_SPACELESS}]+|[^{_HAN}{_SPACELESS}\u3000-\u303f\uff01\uff0c\uff1f]+"
)
_UNSPACED = re.compile(f"[{_SPACELESS}]")

Words = tuple[str, ...]
Links = tuple[np.ndarray, np.ndarray, np.ndarray]  # one text, the other, and their shared weight


@lru_cache(maxsize=4)
def resembling(sentences: frozenset[str]) -> Mapping[str, int]:
    """A number for each sentence that has words, which it shares with those that it resembles."""
    words = _words_of(sentences)
    distinct = sorted(set(words.values()))  # so that the order of the rows has no say
    groups = dict(zip(distinct, _groups(distinct).tolist(), strict=True)) if distinct else {}
    return {sentence: groups[own] for sentence, own in words.items()}


def _words_of(sentences: frozenset[str]) -> dict[str, Words]:
    written = {word for sentence in sentences for word in sentence.split()}
    pieces = {word: _pieces(bare(word)) for word in written}
    known = {piece for own in pieces.values() for piece in own}
    stems = {word: [_stem(piece, known) for piece in own] for word, own in pieces.items()}
    found = {}
    for sentence in sentences:
        # With no context to agree, "car" and "cart" are only two words.
        forms = stems if len(words := sentence.split()) > 2 else pieces
        if own := tuple(piece for word in words for piece in forms[word]):
            found[sentence] = own
    return found


def _pieces(word: str) -> list[str]:
    """In scripts without spaces, a Chinese character or two letters stand for a word."""
    pieces = []
    for run in _PIECE.findall(word):
        if _UNSPACED.match(run) and len(run) > 1:
            pieces += [run[at : at + 2] for at in range(len(run) - 1)]
        else:
            pieces.append(run)
    return pieces


def _stem(word: str, known: set[str]) -> str:
    """So that "boys" counts as "boy", if that occurs too."""
    lengths = range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word))
    stem = next((word[:length] for length in lengths if word[:length] in known), word)
    return _stem(stem, known) if stem != word and word.isalpha() else word


def _groups(texts: Sequence[Words]) -> np.ndarray:
    """(texts,) numbers, alike within a group."""
    holds = _incidence(texts)
    # A word of one text weighs as a word of two, or it would outweigh what a pair shares.
    weights = np.log(max(len(texts), 2) / np.maximum(holds.sum(axis=0), 2))
    links = _links(holds, weights)
    groups = _cohesive(holds, weights, links, _LOOSE_SHARE)
    if np.mean(np.bincount(groups)[groups] > 1) >= _DESIGNED:
        return groups
    return _cohesive(holds, weights, links, _CLOSE_SHARE)


def _cohesive(holds: "csr_array", weights: np.ndarray, links: Links, least: float) -> np.ndarray:
    """Linked texts form a group if it is small and has a core of words that all of it shares.

    One that fails, as when templates chain everything together, is tried again without its
    weakest links.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    count, (one, other, shares) = holds.shape[0], links
    groups, largest = np.arange(count), max(4, math.isqrt(count))
    for step, level in enumerate(np.arange(least, 1 + _STEP, _STEP), 1):
        strong = shares >= level - 1e-9
        one, other, shares = one[strong], other[strong], shares[strong]
        if not len(shares):
            break
        _, parts = connected_components(csr_array((shares, (one, other)), (count, count)), False)
        sizes = np.bincount(parts)
        uses = csr_array((np.ones(count), (parts, np.arange(count)))) @ holds
        whole = uses @ weights / sizes
        uses.data = (uses.data == np.repeat(sizes, np.diff(uses.indptr))).astype(float)
        sound = (sizes > 1) & (sizes <= largest) & (uses @ weights >= least * whole)
        settled = sound[parts]
        groups[settled] = step * count + parts[settled]
        shares[settled[one]] = 0
    return groups


def _incidence(texts: Sequence[Words]) -> "csr_array":
    """(texts, words) of ones. A text's second "the" is another word than its first."""
    from scipy.sparse import csr_array

    numbers: dict[tuple[str, int], int] = {}
    columns = []
    for text in texts:
        seen: dict[str, int] = {}
        for word in text:
            seen[word] = times = seen.get(word, 0) + 1
            columns.append(numbers.setdefault((word, times), len(numbers)))
    holds = csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, texts)])))
    holds.sort_indices()
    return holds


def _links(holds: "csr_array", weights: np.ndarray) -> Links:
    """The pairs that share most of their words, and the share of their weight that those have."""
    one, other = _candidates(holds, weights)
    scales = np.column_stack([np.ones(len(weights)), weights])
    totals, shares = holds @ scales, np.zeros(len(one))
    for start in range(0, len(one), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        shared = holds[one[part]].multiply(holds[other[part]]) @ scales
        mean = np.maximum((totals[one[part]] + totals[other[part]]) / 2, 1e-9)
        by_count, by_weight = (shared / mean).T
        shares[part] = np.where(by_count > 0.5, by_weight, 0)
    return one, other, shares


def _candidates(holds: "csr_array", weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Neighbours in several orders, or every pair of a small table.

    Each order ranks the words by lot, rare ones likelier first, and sorts the texts by their
    first few. Texts that share most of their weight then tend to meet (Broder's min-hashing).
    """
    count, lengths = holds.shape[0], np.diff(holds.indptr)
    if count**2 <= 2 * _ORDERS * _PAIRS_PER_ORDER:
        one, other = np.triu_indices(count, 1)
        return one, other
    random, pairs = np.random.default_rng(0), []
    offsets = np.repeat(np.arange(count) * len(weights), lengths)
    first = holds.indptr[:-1] + np.minimum(np.arange(_SORTING_WORDS)[:, None], lengths - 1)
    for _ in range(_ORDERS):
        ranks = np.argsort(np.argsort(-weights / random.exponential(size=len(weights))))
        ranked = np.sort(offsets + ranks[holds.indices]) - offsets
        order = np.lexsort(ranked[first][::-1])
        for gap in range(1, 2 + _PAIRS_PER_ORDER // count):
            ends = order[:-gap], order[gap:]
            pairs.append(np.minimum(*ends) * count + np.maximum(*ends))
    every = np.sort(np.concatenate(pairs))
    return np.divmod(every[np.diff(every, prepend=-1) > 0], count)
