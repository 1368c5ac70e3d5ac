"""Opening a saved LSTM: safetensors, a state dict or a whole pickled module."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import deserialize, safe_open

from syntrace import resources
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.archives import MAX_GROWTH, TooLarge
from syntrace.analysis.io.text_files import cannot_read
from syntrace.analysis.models.lstm.architecture import find_parts
from syntrace.analysis.models.lstm.network import Network
from syntrace.analysis.models.lstm.pickle_limits import MAX_NESTING, MAX_OBJECTS
from syntrace.analysis.models.lstm.pickles import MAX_BYTES, read_tensors, widen_bfloat16
from syntrace.analysis.models.lstm.texts import read_vocabulary

BUNDLED_MODEL = resources.FOLDER / "lstm" / "small.safetensors"

_STORED_AS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2", "I64": "<i8", "I32": "<i4"}


class NeedsVocabulary(InputError):
    """The model is sound, but its words are in another file."""


def open_network(model: Path | None, vocabulary: Path | None = None) -> Network:
    """No model means the bundled one. A model trained by Syntrace holds its own vocabulary."""
    if model is None:
        if vocabulary is not None:
            raise InputError(
                f"{vocabulary.name} was given without a model, and the bundled model has its own "
                "vocabulary. Choose the model that goes with it."
            )
        return _bundled()
    tensors, words, card = _read(model)
    if vocabulary is None and words:
        return Network.from_state_dict(tensors, words, model.name, card)
    size = len(find_parts(tensors, model.name).embedding)
    if vocabulary is None:
        raise NeedsVocabulary(
            f"{model.name} does not hold its vocabulary. Choose the file that lists its "
            f"{size:,} words, one a line (--vocab on the command line)."
        )
    words = read_vocabulary(vocabulary, size)
    return Network.from_state_dict(tensors, words, model.name, card, vocabulary.name)


@cache
def _bundled() -> Network:
    return replace(open_network(BUNDLED_MODEL), name="the bundled LSTM")


def _read(path: Path) -> tuple[dict[str, np.ndarray], tuple[str, ...], dict[str, str]]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise cannot_read(path, error) from error
    try:
        with file:
            if path.stat().st_size > MAX_BYTES:
                raise TooLarge
            if file.read(9)[8:] == b"{":  # the header's length, then the header
                return _read_safetensors(path)
            file.seek(0)
            return read_tensors(file), (), {}
    except TooLarge as error:
        raise InputError(
            f"{path.name} is too large. The limits are {MAX_BYTES // 10**9} GB, {MAX_GROWTH} times "
            f"the file's size once unpacked, and {MAX_OBJECTS:,} objects, nested {MAX_NESTING} "
            "deep. Save only the model's state dict."
        ) from error
    except Exception as error:  # unpickling a damaged file can raise any kind
        raise InputError(
            f"{path.name} is not a saved model, or is damaged or cut short. "
            "Choose a .safetensors file or one written by torch.save, or copy it again."
        ) from error


def _read_safetensors(path: Path) -> tuple[dict[str, np.ndarray], tuple[str, ...], dict[str, str]]:
    with safe_open(path, "numpy") as file:
        metadata = file.metadata() or {}
    tensors = {}
    for key, stored in deserialize(path.read_bytes()):  # get_tensor cannot give bfloat16
        values = np.frombuffer(stored["data"], _STORED_AS[stored["dtype"]]).reshape(stored["shape"])
        if not values.size:
            raise ValueError("an empty tensor may claim any shape")
        tensors[key] = widen_bfloat16(values) if stored["dtype"] == "BF16" else values
    words = tuple(map(str, json.loads(metadata.get("vocabulary", "[]"))))
    card = json.loads(metadata.get("card", "{}"))
    return tensors, words, {key: str(value) for key, value in card.items()}
