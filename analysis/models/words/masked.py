"""Words' pseudo-probabilities under a model that reads both ways, such as BERT.

Each piece is scored with it and the later pieces of its word masked (Kauf and Ivanova 2023).
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
import torch

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.words.batches import PIECES_PER_BATCH, Batch
from syntrace.analysis.models.words.cutting import Cut, words_around
from syntrace.analysis.models.words.network import WordNetwork
from syntrace.analysis.models.words.scores import (
    Conventions,
    Expected,
    Procedure,
    Scores,
    Words,
    is_wordlike,
)


class _Question(NamedTuple):
    text: int
    word: int
    is_first: bool  # of its word's pieces
    piece: int
    place: int  # in `ids`
    ids: list[int]


class MaskedScorer:
    def __init__(self, network: WordNetwork) -> None:
        self._network, self._mask = network, network.tokenizer.mask_token_id

    def score(
        self, texts: Sequence[Words], conventions: Conventions, threads: int, progress: Progress
    ) -> Iterator[tuple[int, Scores]]:
        torch.set_num_threads(threads)
        network, placement = self._network, Placement()
        cuts, room = network.cutter.cut(texts), network.room(conventions.window)
        found = [self._start(cut, conventions) for cut in cuts]
        waiting = [len(cut.ids) for cut in cuts]
        yield from ((text, found[text]) for text, count in enumerate(waiting) if not count)
        total, done, none = sum(waiting), 0, np.empty((network.head.pieces, 0))
        order = sorted(range(len(cuts)), key=waiting.__getitem__)
        questions = (each for text in order for each in self._questions(text, cuts[text], room))
        for length, alike in groupby(questions, lambda each: len(each.ids)):  # so none is padded
            while some := list(islice(alike, max(1, PIECES_PER_BATCH // length))):
                rows = np.array([row * length + each.place for row, each in enumerate(some)])
                choices = np.array([(row, each.piece) for row, each in enumerate(some)])
                summarise = partial(
                    network.head.summarise, choices=choices, groups=none, progress=progress
                )
                batch = Batch(np.array([each.ids for each in some]), {})
                summary = network.read(batch, rows, summarise, placement, progress)
                for each, chosen, entropy in zip(
                    some, summary.chosen, summary.entropy, strict=True
                ):
                    found[each.text].surprisal[each.word] -= chosen
                    if each.is_first:
                        found[each.text].entropies[each.word] = entropy
                    waiting[each.text] -= 1
                    if not waiting[each.text]:
                        yield each.text, found[each.text]
                done += len(some)
                progress.update(done / total)

    def _start(self, cut: Cut, conventions: Conventions) -> Scores:
        network, surprisal = self._network, np.zeros(len(cut.words))
        surprisal[[*cut.blank]] = np.nan
        is_long = len(cut.ids) > network.room(conventions.window)
        window = network.window(conventions.window) if is_long else 0
        procedure = Procedure("masked", True, False, window, tuple(network.notes))
        return Scores(surprisal, np.full(len(cut.words) + 1, np.nan), cut.unknown, procedure)

    def _questions(self, text: int, cut: Cut, room: int) -> Iterator[_Question]:
        opening, closing, edges = self._network.opening, self._network.closing, cut.edges
        for word in range(len(cut.words)):
            around, stop = words_around(cut, word, room), edges[word + 1]
            for at in range(edges[word], stop):
                before = [*opening, *cut.ids[edges[around.start] : at]]
                after = [*cut.ids[stop : edges[around.stop]], *closing]
                ids = [*before, *[self._mask] * (stop - at), *after]
                yield _Question(text, word, at == edges[word], cut.ids[at], len(before), ids)

    def expected(
        self,
        words: Words,
        heard: int,
        top: int,
        conventions: Conventions,
        threads: int,
        progress: Progress,
    ) -> list[Expected]:
        """For one mask in the next word's place, so only words of one piece can be named."""
        torch.set_num_threads(threads)
        network, cutter = self._network, self._network.cutter
        # With nothing after it, the mask could only be a full stop.
        [cut] = cutter.cut([(*words[:heard], "a", *(words[heard + 1 :] or ["."]))])
        around, edges = words_around(cut, heard, network.room(conventions.window)), cut.edges
        before = [*network.opening, *cut.ids[edges[around.start] : edges[heard]]]
        ids = [*before, self._mask, *cut.ids[edges[heard + 1] : edges[around.stop]]]
        batch, place = Batch(np.array([[*ids, *network.closing]]), {}), np.array([len(before)])
        [scores] = network.read(batch, place, network.log_probabilities, Placement(), progress)
        if not cutter.marks_spaces:
            whole = cutter.ordinary - cutter.continuing
        elif heard or cutter.spaces_first_word:
            whole = cutter.ordinary & cutter.spaced
        else:
            whole = cutter.ordinary - cutter.spaced
        ranked = (piece for piece in np.argsort(-scores).tolist() if piece in whole)
        found = (Expected(cutter.spell([piece]), float(np.exp(scores[piece]))) for piece in ranked)
        return list(islice((each for each in found if is_wordlike(each.word)), top))
