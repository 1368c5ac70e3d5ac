"""A folder's tokenizer and weights, refused where transformers would only warn, or say nothing.

A refusal is a ValueError with the cause, to which the caller adds the model and a remedy.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.library_warnings import hearing
from syntrace.analysis.models.transformer.model_files import lacking

_OPTIONS: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
# config.json may name kernels, which transformers would download from the hub and run.
_BUILT_IN: dict[str, Any] = {"attn_implementation": None, "experts_implementation": None}
_HANDLED = (
    "LOAD REPORT",  # `load_weights` judges each of its rows
    "as a standalone, add `is_decoder=True",  # a causal model that sees later words is refused
    "Could not extract SentencePiece model",  # the fallback works, or raises the refusal
    "incorrect regex pattern",  # `load_tokenizer` takes its advice
    "generation flags are not valid",  # no text is generated
)
_drawing = threading.Lock()  # torch's generator is the whole process's


@contextmanager
def loading(folder: Path) -> Iterator[list[str]]:
    """Gives the other warnings, as notes for the user, once it is left."""
    if missing := lacking(folder):
        raise ValueError(f"it has no {missing}")
    transformers.logging.disable_progress_bar()  # Syntrace shows its own
    notes: list[str] = []
    with hearing("transformers", _HANDLED) as heard:
        yield notes
    notes += (f"transformers warns: {warning}" for warning in heard)


def load_config(folder: Path) -> Any:
    config = transformers.AutoConfig.from_pretrained(folder, **_OPTIONS, **_BUILT_IN)
    # Their weights, too, are read by downloaded code.
    if any(
        getattr(part, "quantization_config", None) for part in (config, config.get_text_config())
    ):
        raise ValueError("it is quantised, and only a model's full weights are read")
    return config


def load_tokenizer(folder: Path) -> Any:
    # split_special_tokens: "[MASK]" typed in a sentence is text, not an instruction.
    options = _OPTIONS | {"split_special_tokens": True}
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **options)
    # False where transformers warns that a Mistral tokenizer was published with a fault.
    if not getattr(getattr(tokenizer, "backend_tokenizer", None), "fix_mistral_regex", True):
        options["fix_mistral_regex"] = True
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **options)
    if len(tokenizer) <= len(set(tokenizer.all_special_ids)):
        raise ValueError("its tokenizer's files are missing; it may need a tokenizer.json")
    if not tokenizer.is_fast:
        raise ValueError("its tokenizer does not say which pieces make a word")
    return tokenizer


def load_weights(kind: Any, folder: Path) -> tuple[Any, list[str]]:
    """The model, and the weights that its file lacks, which are random."""
    model, report = kind.from_pretrained(
        folder,
        dtype=torch.float32,
        weights_only=True,
        output_loading_info=True,
        ignore_mismatched_sizes=True,  # or the error would only point to the report
        **_OPTIONS,
        **_BUILT_IN,
    )
    if report["mismatched_keys"]:
        name, stored, expected = min(report["mismatched_keys"])
        raise ValueError(f"{name} is {[*stored]} in its file, but {[*expected]} by config.json")
    # A head for another task is rightly left unread, but a part of the body is not.
    body = tuple(f"{name}." for name, _ in model.base_model.named_children())
    unread = (key.removeprefix(f"{model.base_model_prefix}.") for key in report["unexpected_keys"])
    if extra := [key for key in unread if key.startswith(body) and key.endswith(".weight")]:
        raise ValueError(f"config.json has no place for weights such as {min(extra)}")
    return model.eval(), sorted(report["missing_keys"])


def random_weights(kind: Any, config: Any, seed: int) -> Any:
    """The model as transformers would start to train it."""
    with _drawing, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return kind.from_config(config, dtype=torch.float32, trust_remote_code=False).eval()


def wrapping(tokenizer: Any) -> tuple[list[int], list[int]]:
    """The pieces that the tokenizer puts before and after a text."""
    wrapped = tokenizer("a")
    inside = [place for place, word in enumerate(wrapped.word_ids()) if word is not None]
    return wrapped["input_ids"][: inside[0]], wrapped["input_ids"][inside[-1] + 1 :]


class Limits:
    """What a model can read."""

    def __init__(self, tokenizer: Any, model: Any) -> None:
        self.pieces: int = model.get_input_embeddings().weight.shape[0]
        self.length: int = tokenizer.model_max_length
        if (positions := getattr(model.config, "max_position_embeddings", None) or 0) > 0:
            # RoBERTa's family counts positions from after its padding piece.
            table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", 0)
            padding = getattr(table, "padding_idx", None)
            self.length = min(self.length, positions - (0 if padding is None else padding + 1))

    def check(self, ids: list[int], name: str) -> None:
        if len(ids) > self.length:
            raise InputError(
                f'Sentence "{name}" has {len(ids):,} word pieces, and the model reads at most '
                f"{self.length}. Shorten it or leave it out."
            )
        if max(ids, default=0) >= self.pieces:
            raise InputError(
                f'Sentence "{name}" has word piece {max(ids):,}, and the model has only '
                f"{self.pieces:,}. Put the model's own tokenizer in its folder."
            )
