"""Any texts' words as vectors in any model's layers, from what has been heard up to each word."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from syntrace.analysis.analyses.words.scoring import model_layout, model_network
from syntrace.analysis.analyses.words.settings import WordModel, WordSettings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.words.lstm_states import lstm_states, untrained_lstm
from syntrace.analysis.models.words.scores import Words

if TYPE_CHECKING:
    from syntrace.analysis.models.words.network import WordNetwork

Point = tuple[int, int]  # a text and a word of it, both from 0


def word_states(
    model: WordModel,
    texts: Sequence[str],
    layers: Sequence[int] | None,
    settings: WordSettings,
    threads: int,
    progress: Progress,
    *,
    lstm: LstmSource | None = None,
    points: Sequence[Point] | None = None,
    random_seed: int | None = None,
    ablated: Sequence[int] = (),
    reader: "WordNetwork | None" = None,
) -> dict[int, np.ndarray]:
    """By layer, (points, width) float32. Layer 0 is the embedding, and None is all of them.

    Without `points`, the rows are every word of every text in turn. Words with the same past get
    identical vectors. With a seed the network is untrained. `ablated` numbers the LSTM's units, and
    a `reader`, such as a lesioned one, stands in for a Hugging Face model.
    """
    split = [tuple(text.split()) for text in texts]
    if points is None:
        points = [(text, word) for text, words in enumerate(split) for word in range(len(words))]
    distinct, row_of = _by_past(split, points)
    reading, message = progress.part(0.1, 1), f"{model.title} is reading"
    if model.lstm:
        assert lstm
        network = lstm.network(progress)
        if random_seed is not None:
            network = untrained_lstm(network, random_seed)
        layers = _checked(layers, len(network.layers), model)
        progress.update(0.1, message)
        found = lstm_states(
            network, lstm.warm_up, split, distinct, layers, ablated, threads, reading
        )
    else:
        reader = reader or model_network(model, progress, random_seed)
        from syntrace.analysis.models.words.states import network_states

        layers = _checked(layers, reader.depth, model)
        progress.update(0.1, message)
        found = network_states(
            reader, split, distinct, layers, settings.conventions, threads, reading
        )
    return {layer: found.pop(0)[row_of] for layer in layers}  # so that few are held twice


def unit_states(
    model: WordModel,
    texts: Sequence[str],
    points: Sequence[Point],
    labels: Sequence[str],
    settings: WordSettings,
    threads: int,
    progress: Progress,
) -> tuple[np.ndarray, list[str]]:
    """As `word_states`, of a transformer's units side by side; and what each column is."""
    units = model_layout(model, progress).read(" ".join(labels), "The measure")
    from syntrace.analysis.models.units.lesionable import Lesionable

    own = Lesionable(model_network(model, progress), model.origin, progress)
    split = [tuple(text.split()) for text in texts]
    distinct, row_of = _by_past(split, points)
    progress.update(0.1, f"{model.title} is reading")
    found = own.activity(
        units, split, distinct, settings.conventions, threads, progress.part(0.1, 1)
    )
    names = [
        unit.label if len(columns) == 1 else f"{unit} dimension {number + 1}"
        for unit in units
        for columns in [own.columns(unit)]
        for number in range(len(columns))
    ]
    return found[row_of], names


def _checked(layers: Sequence[int] | None, last: int, model: WordModel) -> list[int]:
    for layer in layers or ():
        if not 0 <= layer <= last:
            raise InputError(f"{model.title} has no layer {layer}. Choose from 0 to {last}.")
    return list(range(last + 1) if layers is None else dict.fromkeys(layers))


def _by_past(texts: Sequence[Words], points: Sequence[Point]) -> tuple[list[Point], list[int]]:
    """The first point with each past, and which of those stands for each point."""
    pasts, past_of = dict[tuple[int, str], int](), dict[Point, int]()
    for text in {text for text, _ in points}:
        past = -1
        for at, word in enumerate(texts[text]):
            past = past_of[text, at] = pasts.setdefault((past, word), len(pasts))
    first = dict[int, tuple[int, Point]]()
    rows = [first.setdefault(past_of[point], (len(first), point))[0] for point in points]
    return [point for _, point in first.values()], rows
