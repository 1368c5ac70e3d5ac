"""Words' probabilities under a model that reads from left to right, such as GPT-2.

With the boundary, a word's probability is that of its pieces, times B after it, over B before it.
B is the summed probability of the end token and of every piece that begins with a space.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.words.cutting import Cut, Window, following_windows
from syntrace.analysis.models.words.head import Summary
from syntrace.analysis.models.words.network import WordNetwork
from syntrace.analysis.models.words.next_words import likeliest_words
from syntrace.analysis.models.words.scores import Conventions, Expected, Procedure, Scores, Words

_BOUNDARY, _UNSPACED = 0, 1  # the groups of pieces whose probabilities are summed


class CausalScorer:
    def __init__(self, network: WordNetwork) -> None:
        self._network = network
        self._groups = np.zeros((network.head.pieces, 2), bool)
        self._groups[[*network.cutter.spaced], _BOUNDARY] = True
        self._groups[:, _UNSPACED] = ~self._groups[:, _BOUNDARY]
        if (end := network.tokenizer.eos_token_id) is not None and end < len(self._groups):
            self._groups[end, _BOUNDARY] = True

    def score(
        self, texts: Sequence[Words], conventions: Conventions, threads: int, progress: Progress
    ) -> Iterator[tuple[int, Scores]]:
        torch.set_num_threads(threads)
        network, placement = self._network, Placement()
        cuts, room = network.cutter.cut(texts), network.room(conventions.window)
        windows = [list(following_windows(cut, room, conventions.overlap)) for cut in cuts]
        found = [self._blank(*each, conventions) for each in zip(cuts, windows, strict=True)]
        waiting = [len(own) if cut.ids else 0 for cut, own in zip(cuts, windows, strict=True)]
        yield from ((text, found[text]) for text, count in enumerate(waiting) if not count)
        short = [text for text, count in enumerate(waiting) if count == 1]
        stories = [[text] for text, count in enumerate(waiting) if count > 1]
        total, done = sum(len(cut.words) for cut in cuts), 0
        for some in (short, *stories):  # a story on its own, so that it is kept before the next
            parts = [(text, window) for text in some for window in windows[text]]
            sequences = [self._sequence(cuts[text], window) for text, window in parts]
            skipped = [self._place(cuts[t], window, window.scored.start) for t, window in parts]
            for part, summary in self._read(sequences, skipped, placement, progress):
                text, window = parts[part]
                self._fill(found[text], cuts[text], window, summary)
                waiting[text] -= 1
                if not waiting[text]:
                    yield text, found[text]
                done += len(window.scored)
                progress.update(done / total)

    def _blank(self, cut: Cut, windows: list[Window], conventions: Conventions) -> Scores:
        network, words = self._network, len(cut.words)
        procedure = Procedure(
            "causal",
            bool(network.opening),
            conventions.boundary and network.cutter.marks_spaces,
            network.window(conventions.window) if len(windows) > 1 else 0,
            tuple(network.notes),
        )
        return Scores(np.full(words, np.nan), np.full(words + 1, np.nan), cut.unknown, procedure)

    def _sequence(self, cut: Cut, window: Window) -> list[int]:
        own = cut.ids[cut.edges[window.first] : cut.edges[window.scored.stop]]
        return [*self._network.opening, *own]

    def _place(self, cut: Cut, window: Window, word: int) -> int:
        """Of its first piece in the window's sequence."""
        return len(self._network.opening) + cut.edges[word] - cut.edges[window.first]

    def _read(
        self,
        sequences: list[list[int]],
        skipped: list[int],
        placement: Placement,
        progress: Progress,
    ) -> Iterator[tuple[int, Summary]]:
        """For each sequence, what was expected at each place and after the last; NaN in context."""
        network = self._network
        for batch in network.batches(sequences):
            firsts = {each: max(skipped[each], 1) for each in batch.places}
            before = [places[firsts[each] - 1 :] for each, places in batch.places.items()]
            rows, row_of = np.unique(np.concatenate(before), return_inverse=True)
            # The last row of each has nothing to predict; any piece will do.
            pieces = np.concatenate([[*sequences[each][firsts[each] :], 0] for each in firsts])
            choices = np.column_stack([row_of, pieces])
            summarise = partial(
                network.head.summarise, choices=choices, groups=self._groups, progress=progress
            )
            summary, taken = network.read(batch, rows, summarise, placement, progress), 0
            table = np.column_stack(
                [summary.chosen, summary.entropy[row_of], summary.masses[row_of]]
            )
            for (each, first), own in zip(firsts.items(), before, strict=True):
                context = np.full((first, table.shape[1]), np.nan)
                whole = np.vstack([context, table[taken : taken + len(own)]])
                taken += len(own)
                yield each, Summary(whole[:, 0], whole[:, 1], whole[:, 2:])

    def _fill(self, scores: Scores, cut: Cut, window: Window, summary: Summary) -> None:
        spaced = self._network.cutter.spaced
        for word in window.scored:
            start, stop = self._place(cut, window, word), self._place(cut, window, word + 1)
            scores.entropies[word] = summary.entropy[start]
            if word in cut.blank:
                continue
            nats = -summary.chosen[start:stop].sum()
            if scores.procedure.boundary:
                # A first word has no space, unless its tokenizer puts one before every text.
                before = _BOUNDARY if word or cut.ids[0] in spaced else _UNSPACED
                nats += summary.masses[start, before] - summary.masses[stop, _BOUNDARY]
            scores.surprisal[word] = nats
        if window.scored.stop == len(cut.words):
            scores.entropies[-1] = summary.entropy[-1]

    def expected(
        self,
        words: Words,
        heard: int,
        top: int,
        conventions: Conventions,
        threads: int,
        progress: Progress,
    ) -> list[Expected]:
        torch.set_num_threads(threads)
        network, cutter = self._network, self._network.cutter
        [cut] = cutter.cut([words[:heard]])
        if cutter.marks_spaces:
            ends = self._groups[:, _BOUNDARY]
            spaced = heard or cutter.spaces_first_word
            starts = self._groups[:, _BOUNDARY if spaced else _UNSPACED]
        else:
            starts = ends = ~np.isin(range(len(self._groups)), [*cutter.continuing])
        room = network.room(conventions.window)
        return likeliest_words(network, cut.ids, room, starts, ends, top, progress)
