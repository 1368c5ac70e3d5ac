"""The whole words that a causal model expects next, however many pieces they have."""

from collections.abc import Iterator

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.words.network import WordNetwork
from syntrace.analysis.models.words.scores import Expected, is_wordlike

_MOST_ROUNDS, _LONGEST_WORD = 10, 8  # pieces
_TRIED_PER_WORD = 3

Pieces = tuple[int, ...]


def likeliest_words(
    network: WordNetwork,
    context: list[int],
    room: int,
    starts: np.ndarray,
    ends: np.ndarray,
    top: int,
    progress: Progress,
) -> list[Expected]:
    """A best-first search, until no unfinished word could still be among the `top`.

    `starts` and `ends` are (pieces,): those that may begin this word, and those that follow a word.
    """
    longest, placement = min(_LONGEST_WORD, room // 2), Placement()
    if not (context := [*network.opening, *context[-(room - longest) :]]):
        return []
    ordinary = np.isin(range(len(starts)), [*network.cutter.ordinary])
    unfinished: dict[Pieces, float] = {(): 1.0}  # each with a bound on its words' probabilities
    found: dict[str, float] = {}
    at_once = _TRIED_PER_WORD * top
    for _ in range(_MOST_ROUNDS):
        least = sorted(found.values())[-top] if len(found) >= top else 0
        best = sorted(unfinished, key=unfinished.__getitem__, reverse=True)[:at_once]
        if not (tried := [pieces for pieces in best if unfinished[pieces] > least]):
            break
        for pieces, following in _following(network, context, tried, placement, progress):
            so_far = unfinished.pop(pieces)
            if not pieces:
                following = following / following[starts].sum()
            elif is_wordlike(word := network.cutter.spell(pieces)):
                # Of two ways to spell a word, the tokenizer's own is far the likelier.
                found[word] = max(found.get(word, 0), so_far * float(following[ends].sum()))
            if len(pieces) < longest:
                onward = following * (ordinary & (~ends if pieces else starts))
                count = min(len(onward), at_once * (1 if pieces else _MOST_ROUNDS))
                for piece in np.argpartition(-onward, count - 1)[:count].tolist():
                    unfinished[(*pieces, piece)] = so_far * float(onward[piece])
    ranked = sorted(found, key=found.__getitem__, reverse=True)
    return [Expected(word, found[word]) for word in ranked[:top]]


def _following(
    network: WordNetwork,
    context: list[int],
    tried: list[Pieces],
    placement: Placement,
    progress: Progress,
) -> Iterator[tuple[Pieces, np.ndarray]]:
    """Each with the probabilities of the piece after it."""
    for batch in network.batches([[*context, *pieces] for pieces in tried]):
        lasts = np.array([places[-1] for places in batch.places.values()])
        found = network.read(batch, lasts, network.log_probabilities, placement, progress)
        yield from zip((tried[each] for each in batch.places), np.exp(found), strict=True)
