"""Words' probabilities under the LSTM, whose tokens are whole words, clitics and punctuation."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.network import END, UNKNOWN, Network
from syntrace.analysis.models.lstm.prefixes import Trie, build_tries
from syntrace.analysis.models.lstm.recurrence import last_hidden, log_softmax, warmed_states
from syntrace.analysis.models.lstm.texts import split_text
from syntrace.analysis.models.words.scores import (
    Conventions,
    Expected,
    Procedure,
    Scores,
    Words,
    is_wordlike,
)
from syntrace.analysis.stimuli.words import is_clitic, sentence_starts

_SOFTMAX_VALUES = 2**22


class LstmScorer:
    def __init__(self, network: Network, warm_up: Words, ablated: Sequence[int] = ()) -> None:
        self._network, self._warm_up, self._ablated = network, warm_up, ablated

    def score(
        self, texts: Sequence[Words], conventions: Conventions, threads: int, progress: Progress
    ) -> Iterator[tuple[int, Scores]]:
        network, split = self._network, [lstm_tokens(self._network, words) for words in texts]
        [starts] = warmed_states(network, self._warm_up, [self._ablated], progress)
        tries = build_tries([network.ids(tokens) for tokens, _ in split])
        for trie, part in progress.each(tries):
            chosen, entropy = self._by_node(
                trie, last_hidden(network, trie, starts, self._ablated, part), part
            )
            for text, path in zip(trie.members.tolist(), trie.paths, strict=True):
                tokens, spans = split[text]
                nats = -chosen[path[1 : len(tokens) + 1]]
                nats[[at for at, token in enumerate(tokens) if not network.knows(token)]] = np.nan
                entropies = entropy[path[[*(span.start for span in spans), len(tokens)]]]
                if not self._warm_up:
                    nats[:1] = entropies[:1] = np.nan
                surprisal = np.array([nats[span].sum() for span in spans])
                procedure = Procedure("lstm", bool(self._warm_up))
                yield text, Scores(surprisal, entropies, network.unknown(tokens), procedure)

    def _by_node(
        self, trie: Trie, hidden: np.ndarray, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray]:
        """(nodes,) each: the log probability of its token, and the entropy after it."""
        parents = np.concatenate([[0], *(level.parents[level.parent_of] for level in trie.levels)])
        tokens, (chosen, entropy) = trie.words[trie.word_of], np.empty((2, len(hidden)))
        step = max(1, _SOFTMAX_VALUES // len(self._network.words))
        for first in range(0, len(hidden), step):
            progress.update(first / len(hidden))
            scores = log_softmax(self._network, hidden[first : first + step])
            entropy[first : first + step] = -(np.exp(scores) * scores).sum(axis=1)
            asked = (parents >= first) & (parents < first + step)
            chosen[asked] = scores[parents[asked] - first, tokens[asked]]
        return chosen, entropy

    def expected(
        self,
        words: Words,
        heard: int,
        top: int,
        conventions: Conventions,
        threads: int,
        progress: Progress,
    ) -> list[Expected]:
        network, (tokens, spans) = self._network, lstm_tokens(self._network, words[: heard + 1])
        context = tokens[: spans[heard].start] if heard < len(spans) else tokens
        if not (read := [*self._warm_up, *context]):
            return []
        [[*_, last]] = warmed_states(network, read, [self._ablated], progress)
        [scores] = log_softmax(network, last.hidden[None])
        marks = {network.index.get(mark) for mark in (UNKNOWN, END)}
        ranked = (row for row in np.argsort(-scores).tolist() if row not in marks)
        found = (Expected(network.words[row], float(np.exp(scores[row]))) for row in ranked)
        whole = (each for each in found if is_wordlike(each.word) and not is_clitic(each.word))
        return list(islice(whole, top))


def lstm_tokens(network: Network, words: Words) -> tuple[list[str], list[slice]]:
    """And those of each word. As in its training, a mark stands between two sentences."""
    tokens, spans, starts = list[str](), [], set(sentence_starts(words)[1:])
    for at, word in enumerate(words):
        if at in starts and network.knows(END):
            tokens.append(END)
        first = len(tokens)
        tokens += split_text([word])[0]
        spans.append(slice(first, len(tokens)))
    return tokens, spans
