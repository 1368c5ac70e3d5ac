"""What every unit does at every word, and what the network expects next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas, spread
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.prefixes import Trie, build_tries
from syntrace.analysis.models.lstm.recurrence import (
    Inputs,
    Lesion,
    chosen_log_probabilities,
    last_hidden,
    log_softmax,
    read_layer,
    silenced,
    warmed_states,
    word_inputs,
)

Signal = Literal["input", "forget", "candidate", "output", "cell", "hidden"]
GATES: tuple[Signal, ...] = ("input", "forget", "candidate", "output")  # in torch's order
SIGNALS: tuple[Signal, ...] = (*GATES, "cell", "hidden")
SIGNAL_NAMES: dict[Signal, str] = {  # in the order of the paper's figure
    "candidate": "Candidate",
    "input": "Input gate",
    "forget": "Forget gate",
    "cell": "Cell",
    "output": "Output gate",
    "hidden": "Hidden",
}

MAX_BYTES = 4 * 10**9


@dataclass(frozen=True, eq=False)
class Predictions:
    """For one sentence."""

    surprisal: np.ndarray  # (words,) nats; NaN for an unknown word, or one with nothing before it
    next_words: tuple[tuple[str, ...], ...]  # after each word, the likeliest first
    next_probabilities: np.ndarray  # (words, top)
    unknown_words: tuple[str, ...]


def record(
    network: Network,
    sentences: Sequence[Sequence[str]],
    warm_up: Sequence[str],
    progress: Progress,
    ablated: Lesion = (),
    signals: Sequence[Signal] = SIGNALS,
    units: Sequence[int] | None = None,
    threads: int = 1,
) -> dict[Signal, np.ndarray]:
    """(sentences, longest, units) just after each token is read; NaN past a sentence's end.

    Every sentence starts from the same warmed state.
    """
    units = tuple(range(1, network.units + 1) if units is None else units)
    places = np.array([network.unit_place(unit) for unit in units], int).reshape(-1, 2) - 1
    shape = (len(sentences), max(map(len, sentences), default=0), len(units))
    if (size := 4 * len(signals) * shape[0] * shape[1] * shape[2]) > MAX_BYTES:
        raise InputError(
            f"The activity of {len(units):,} units in {len(sentences):,} sentences would take "
            f"{size / 1e9:.0f} GB. Choose fewer sentences or units."
        )
    values = {signal: np.full(shape, np.nan, np.float32) for signal in signals}
    with single_threaded_blas():
        [starts] = warmed_states(network, warm_up, [ablated], progress)
    silent, wants_gates = silenced(network, ablated), bool(set(signals) & set(GATES))

    def read(trie: Trie) -> None:
        inputs, nodes = word_inputs(network, trie), len(trie.word_of)
        by_node = {signal: np.empty((nodes, len(units)), np.float32) for signal in signals}
        for index, layer in enumerate(network.layers):
            gates = np.zeros((nodes, 4, layer.width), np.float32) if wants_gates else None
            state = read_layer(layer, trie, inputs, starts[index], silent[index], progress, gates)
            found: dict[Signal, np.ndarray] = {"cell": state.cell, "hidden": state.hidden}
            if gates is not None:
                found.update(zip(GATES, gates.swapaxes(0, 1), strict=True))
            here = np.flatnonzero(places[:, 0] == index)
            for signal in signals:
                by_node[signal][:, here] = found[signal][:, places[here, 1]]
            if index + 1 < len(network.layers):
                inputs = Inputs(state.hidden @ network.layers[index + 1].from_below)
        members, positions = np.nonzero(trie.paths[:, 1:] >= 0)
        for signal in signals:
            chosen = by_node[signal][trie.paths[members, positions + 1]]
            values[signal][trie.members[members], positions] = chosen

    spread(read, build_tries([network.ids(s) for s in sentences]), threads, progress)
    return values


def predict(
    network: Network,
    sentence: Sequence[str],
    warm_up: Sequence[str],
    ablated: Lesion,
    top: int,
    progress: Progress,
) -> Predictions:
    ids = network.ids(sentence)
    [trie] = build_tries([ids])
    [starts] = warmed_states(network, warm_up, [ablated], progress)
    hidden = last_hidden(network, trie, starts, ablated, progress)
    scores = log_softmax(network, hidden)
    surprisal = -scores[np.arange(len(ids)), np.array(ids, int)]
    surprisal[_undefined(network, sentence, warm_up)] = np.nan
    after, top = scores[1:], min(top, len(network.words))
    best = np.argpartition(-after, top - 1, axis=1)[:, :top]
    best = np.take_along_axis(best, np.argsort(-np.take_along_axis(after, best, 1), 1), 1)
    return Predictions(
        surprisal,
        tuple(tuple(network.words[word] for word in row) for row in best),
        np.exp(np.take_along_axis(after, best, 1)),
        network.unknown(sentence),
    )


def surprisals(
    network: Network,
    sentences: Sequence[Sequence[str]],
    warm_up: Sequence[str],
    ablated: Lesion,
    threads: int,
    progress: Progress,
) -> list[np.ndarray]:
    """`Predictions.surprisal` for many sentences."""
    with single_threaded_blas():
        [starts] = warmed_states(network, warm_up, [ablated], progress)
    found = [np.empty(len(sentence), np.float32) for sentence in sentences]

    def read(trie: Trie) -> None:
        hidden = last_hidden(network, trie, starts, ablated, progress)
        present = trie.paths[:, 1:] >= 0
        words = trie.words[trie.word_of[trie.paths[:, 1:][present]]]
        before = trie.paths[:, :-1][present]
        scores = chosen_log_probabilities(network, hidden, before, words, progress)
        parts = np.split(-scores, np.cumsum(present.sum(axis=1))[:-1])
        for member, part in zip(trie.members, parts, strict=True):
            found[member][:] = part
            found[member][_undefined(network, sentences[member], warm_up)] = np.nan

    spread(read, build_tries([network.ids(s) for s in sentences]), threads, progress)
    return found


def _undefined(network: Network, sentence: Sequence[str], warm_up: Sequence[str]) -> np.ndarray:
    undefined = np.array([not network.knows(word) for word in sentence], bool)
    undefined[:1] |= not warm_up
    return undefined


def activity_at(
    network: Network,
    sentences: Sequence[Sequence[str]],
    points: Sequence[tuple[int, int]],
    warm_up: Sequence[str],
    threads: int,
    progress: Progress,
    *,
    signal: Signal = "hidden",
    units: Sequence[int] | None = None,
    ablated: Sequence[int] = (),
) -> np.ndarray:
    """(points, units). Each sentence is read only as far as its last point."""
    needed = {s: at + 1 for s, at in sorted(points)}
    row_of = {s: row for row, s in enumerate(needed)}
    read = [sentences[s][:length] for s, length in needed.items()]
    found = record(network, read, warm_up, progress, ablated, [signal], units, threads)
    return found[signal][[row_of[s] for s, _ in points], [at for _, at in points]]
