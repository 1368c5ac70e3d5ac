"""A word's surprisal under a Hugging Face model that reads from left to right, such as GPT-2."""

import math
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers

from syntrace.analysis.devices import Placement
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.words import core_span, plain

_REMEDY = "Choose a causal language model, such as openai-community/gpt2."


class CausalModel:
    def __init__(self, folder: Path, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        options: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        try:
            # split_special_tokens: "<|endoftext|>" typed in a sentence is text.
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, split_special_tokens=True, **options
            )
            loaded: Any = transformers.AutoModelForCausalLM.from_pretrained(
                folder, dtype=torch.float32, weights_only=True, output_loading_info=True, **options
            )
            self._model = loaded[0].eval()
            self._check(loaded[1]["missing_keys"])
        except Exception as error:  # each file format fails with its own class
            reason = str(error).partition("\n")[0]
            raise InputError(f"{name} cannot give surprisal ({reason}). {_REMEDY}") from error
        start = self._tokenizer.bos_token_id
        self._opening = [] if start is None else [start]
        limit = self._tokenizer.model_max_length
        self._limit = min(limit, getattr(self._model.config, "max_position_embeddings", limit))
        self._lock = threading.Lock()

    def _check(self, missing: Sequence[str]) -> None:
        """transformers loads each of these without complaint, and the numbers would be wrong."""
        with torch.inference_mode():
            one, other = self._model(torch.tensor([[1, 2, 3], [1, 4, 0]])).logits[:, 0]
        if not torch.allclose(one, other, rtol=1e-5, atol=1e-5):
            raise ValueError("it sees the words that follow")
        if missing:
            raise ValueError(f"its file lacks weights such as {min(missing)}")
        if len(self._tokenizer) <= len(set(self._tokenizer.all_special_ids)):
            raise ValueError("its tokenizer's files are missing")
        if not self._tokenizer.is_fast:
            raise ValueError("its tokenizer does not say which pieces make a word")

    @staticmethod
    def use_threads(threads: int) -> None:
        torch.set_num_threads(threads)

    def surprisal(
        self,
        words: Sequence[str],
        name: str,
        placement: Placement | None = None,
        progress: Progress | None = None,
    ) -> tuple[float, list[str]]:
        """Of the last word in nats, summed over its pieces; and what the tokenizer does not know.

        The text is read as it was typed, as in training. Punctuation after the word is dropped,
        and any before it is context. NaN for a word that is unknown or has nothing before it.
        """
        context, word = " ".join(map(plain, words[:-1])), plain(words[-1])
        start, stop = core_span(word)
        lead = f"{context} " if context else ""
        text = lead + word[:stop]
        border = len(lead) + start if start else len(context)  # its space is part of a word
        with self._lock:
            encoded = self._tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        pieces, spans = encoded["input_ids"], encoded["offset_mapping"]
        ids = [*self._opening, *pieces]
        if len(ids) > self._limit:
            raise InputError(
                f'Sentence "{name}" has {len(ids):,} word pieces, and the model reads at most '
                f"{self._limit}. Shorten it or leave it out."
            )
        lost = [at for at, piece in enumerate(pieces) if piece == self._tokenizer.unk_token_id]
        unknown = [text[slice(*spans[at])] for at in lost]
        own = [at for at, (_, end) in enumerate(spans) if end > border]
        if not own or set(own) & set(lost) or not (first := len(self._opening) + own[0]):
            return math.nan, unknown
        work = partial(self._surprisal, ids, first)
        return (placement or Placement()).run(work, progress or Progress()), unknown

    def _surprisal(self, ids: list[int], first: int, device: torch.device) -> float:
        with self._lock, torch.no_grad():
            logits = self._model.to(device)(torch.tensor([ids]).to(device), use_cache=False).logits
            scores = logits[0, first - 1 : -1].cpu().double()
        return -float(scores.log_softmax(1).gather(1, torch.tensor(ids[first:])[:, None]).sum())
