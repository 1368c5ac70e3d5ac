"""Words' vectors in the LSTM: the hidden state just after each word. Layer 0 is the embedding."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.activity import record
from syntrace.analysis.models.lstm.architecture import Layer
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.texts import split_text
from syntrace.analysis.models.words.lstm import lstm_tokens
from syntrace.analysis.models.words.scores import Words

_TOKENS_AT_ONCE = 20_000  # texts that are read together are padded to the longest


def lstm_states(
    network: Network,
    warm_up: Words,
    texts: Sequence[Words],
    points: Sequence[tuple[int, int]],
    layers: Sequence[int],
    ablated: Sequence[int],
    threads: int,
    progress: Progress,
) -> list[np.ndarray]:
    """For each layer, (points, width), at the token that stands for the word, not its marks."""
    split = [lstm_tokens(network, words) for words in texts]
    of_text = np.array([text for text, _ in points], int)
    standing = np.array(
        [split[t][1][word].start + split_text([texts[t][word]])[1][0] for t, word in points], int
    )
    units = [unit for layer in layers if layer for unit in network.layer_units(layer)]
    hidden = np.empty((len(points), len(units)), np.float32)
    step = max(1, _TOKENS_AT_ONCE // max([1, *(len(tokens) for tokens, _ in split)]))
    for first, part in progress.each(range(0, len(texts), step) if units else ()):
        some = [tokens for tokens, _ in split[first : first + step]]
        found = record(network, some, warm_up, part, ablated, ["hidden"], units, threads)["hidden"]
        here = (of_text >= first) & (of_text < first + step)
        hidden[here] = found[of_text[here] - first, standing[here]]
    widths = [network.widths[layer - 1] if layer else 0 for layer in layers]
    ids = network.ids([split[text][0][at] for text, at in zip(of_text, standing, strict=True)])
    return [
        own if layer else network.embedding[ids]
        for layer, own in zip(layers, np.split(hidden, np.cumsum(widths), 1), strict=False)
    ]


def untrained_lstm(network: Network, seed: int) -> Network:
    """With its embedding and layers drawn as torch draws an LSTM's before training."""
    random = np.random.default_rng(seed)

    def drawn(like: np.ndarray, width: int) -> np.ndarray:
        return random.uniform(-(width**-0.5), width**-0.5, like.shape).astype(np.float32)

    layers = tuple(
        Layer(*(drawn(weights, layer.width) for weights in (layer.w_ih, layer.w_hh, layer.bias)))
        for layer in network.layers
    )
    return replace(network, embedding=drawn(network.embedding, network.widths[0]), layers=layers)
