"""How long an encoding model takes on one thread, known before its network is loaded."""

from contextlib import suppress

from syntrace.analysis.analyses.encoding.model import Encoding, Fit
from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.hub import cached_folder
from syntrace.analysis.models.units.families import FAMILIES
from syntrace.analysis.models.units.layout import read_layout

_PRODUCTS_PER_SECOND = 3e10
_SECONDS_PER_VALUE, _SECONDS_PER_TRIAL, _SECONDS_PER_FIT = 1e-8, 1e-4, 7e-4
_PIECES_PER_WORD, _WINDOW_WORDS, _READINGS_IN_WINDOWS = 1.2, 850, 4
_LSTM_WEIGHTS, _GPT2_WEIGHTS = 2e6, 85e6


def usual_layers(asked: Encoding) -> int:
    """How many it has, if its model is like GPT-2 or the usual LSTMs. Keys may depend on this."""
    usual = 2 if asked.model.lstm else 12
    return max(1, 1 + (usual if asked.last_layer is None else asked.last_layer) - asked.first_layer)


def reading_seconds(model: WordModel, lengths: list[int], layers: int) -> float:
    """`lengths` are the items', in words."""
    if model.lstm:
        return 0.1 * layers + sum(lengths) * _LSTM_WEIGHTS / _PRODUCTS_PER_SECOND
    weights, masked = _GPT2_WEIGHTS, False
    with suppress(InputError):  # one of another family is taken to be like GPT-2
        if folder := model.folder or cached_folder(model.model):
            layout = read_layout(folder, model.origin)
            weights = layout.layers * layout.width * (4 * layout.width + 2 * layout.neurons)
            masked = FAMILIES[layout.model_type].masked
    if masked:
        words = sum(n * min(n, _WINDOW_WORDS) / 2 for n in lengths)
    else:
        words = sum(n * (_READINGS_IN_WINDOWS if n > _WINDOW_WORDS else 1) for n in lengths)
    return 3 + 0.5 * layers + _PIECES_PER_WORD * words * weights / _PRODUCTS_PER_SECOND


def fitting_seconds(asked: Fit, trials: list[int], points: int, values: int, fits: int) -> float:
    """Of that many sets of vectors. Each trial has `points` to predict, and `values` to read."""
    columns, folds = 1 + len(asked.controls) + asked.components, asked.folds
    products = folds * points * columns * (1.5 * sum(trials) + 4 * len(trials) * folds * columns)
    each = products / _PRODUCTS_PER_SECOND + len(trials) * folds**2 * _SECONDS_PER_FIT
    return fits * each + sum(trials) * (_SECONDS_PER_TRIAL + values * _SECONDS_PER_VALUE)
