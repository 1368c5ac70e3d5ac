"""How long a model takes to read some texts under every lesion, known before it is loaded."""

from collections.abc import Sequence
from contextlib import suppress

from syntrace.analysis.analyses.lesion.lesioning import Lesioning
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.hub import cached_folder
from syntrace.analysis.models.units.families import FAMILIES
from syntrace.analysis.models.units.layout import UnitLayout, read_layout

_PRODUCTS_PER_SECOND = 3.5e10  # on one thread of an AMD EPYC
_PIECES_PER_WORD, _VOCABULARY = 1.2, 50_000
_SMALL_LSTM_WEIGHTS = 2e6
_LIKE_GPT2 = UnitLayout(12, 12, 3072, 768, "gpt2")  # for a model that is yet to be downloaded


def reading_seconds(
    asked: Lesioning,
    lengths: Sequence[int],
    top: int | None = None,
    *,
    every_word: bool = True,
    lstm_weights: float = _SMALL_LSTM_WEIGHTS,
) -> float:
    """On one thread. `lengths` are in words. With a `top` layer, it reads no surprisal."""
    words, readings = sum(lengths), asked.random + 2
    if asked.model.lstm:
        return readings * (0.01 + 2 * words * lstm_weights / _PRODUCTS_PER_SECOND)
    layout, lowest, model = _LIKE_GPT2, 1, asked.model
    with suppress(InputError):  # the run says what is wrong
        if folder := model.folder or cached_folder(model.model):
            layout = read_layout(folder, model.origin)
        lowest = min(unit.layer for unit in layout.read(asked.unit_text, ""))
    if every_word and FAMILIES[layout.model_type].masked:  # each word takes a reading of its own
        words = sum(length**2 for length in lengths) // (2 if top else 1)
    layer = layout.width * (4 * layout.width + 2 * layout.neurons)
    each = max(0, (top or layout.layers) - lowest + 1) * layer
    each += 0 if top else layout.width * _VOCABULARY
    products = readings * each + 2 * layout.layers * layer
    return _PIECES_PER_WORD * words * products / _PRODUCTS_PER_SECOND
