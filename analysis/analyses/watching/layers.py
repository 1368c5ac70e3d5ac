"""The subject's number, decoded from the residual stream after each layer at each word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from syntrace.analysis.analyses.decoding.live import numbered_items
from syntrace.analysis.analyses.decoding.plots import pairs_plot
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.units.model import Transformer
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.heat import Side
from syntrace.analysis.stimuli.sets import AgreementSet

COLUMNS = ("layer", "trained_at", "tested_at", "auc")


@dataclass(frozen=True, eq=False)
class LayerDecoding:
    model: str
    items: AgreementSet  # those that were decoded
    words: Sequence[str]
    auc: np.ndarray  # (1 + layers, trained word, tested word); the first is the embedding

    @property
    def title(self) -> str:
        return f"{self.model}: the subject's number decoded in {self.items.items[0].task}"

    @property
    def rows(self) -> list[list[Any]]:
        """In the `COLUMNS`."""
        return [[a, b + 1, c + 1, float(auc)] for (a, b, c), auc in np.ndenumerate(self.auc)]


def decode_layers(
    model: Transformer, items: AgreementSet, threads: int, progress: Progress
) -> LayerDecoding:
    """In every condition. In the incongruent ones alone, the next noun would give it away."""
    items = numbered_items(items)
    auc = model.decode_layers(items.sentences, items.plural, threads, progress)
    words = (*items.items[0].context, "[MASK]") if model.masked else items.sentences[0]
    return LayerDecoding(model.name, items, words, auc)


def layers_plot(found: LayerDecoding, layer: int | None) -> Plot:
    """Between every pair of words after that layer, or with none at each word of every layer."""
    if layer is not None:
        after = f"after layer {layer}" if layer else "from the embedding"
        return pairs_plot(f"{found.title}, {after}", found.words, found.auc[layer], None)
    plot = Plot(found.title, height=max(2.4, 1.3 + 0.17 * len(found.auc)))
    down = Side("After layer (0: embedding)", [str(at) for at in range(len(found.auc))])
    same_word, across = found.auc.diagonal(axis1=1, axis2=2), Side("Decoded at", found.words)
    plot.heat(same_word, across, down, "AUC", (0, 1), diverging=True, numbers=".2f")
    return plot
