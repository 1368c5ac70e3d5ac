"""A word's surprisal under a Hugging Face model that reads from left to right, such as GPT-2."""

import math
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
import transformers

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.transformer.loading import (
    Limits,
    load_tokenizer,
    load_weights,
    loading,
    wrapping,
)
from syntrace.analysis.stimuli.words import core_span, plain

_REMEDY = "Choose a causal language model, such as openai-community/gpt2."


class CausalModel:
    def __init__(self, folder: Path, name: str) -> None:
        try:
            with loading(folder) as self.notes:
                self._tokenizer = load_tokenizer(folder)
                self._model, missing = load_weights(transformers.AutoModelForCausalLM, folder)
                self._check(missing)
            self._limits = Limits(self._tokenizer, self._model)
            self._opening = self._start()
        except Exception as error:  # each file format fails with its own class
            reason = str(error).partition("\n")[0]
            raise InputError(f"{name} cannot give surprisal ({reason}). {_REMEDY}") from error
        self._lock = threading.Lock()

    def _start(self) -> list[int]:
        """What stood before a text in training. A bos_token alone is no sign of that."""
        opening, mark = wrapping(self._tokenizer)[0], self._tokenizer.bos_token_id
        # GPT-2's kind adds nothing, but was trained with one mark between texts.
        if not opening and mark is not None and mark == self._tokenizer.eos_token_id:
            opening = [mark]
        # A tokenizer makes up the marks that its vocabulary lacks; the model never met those.
        return [piece for piece in opening if piece < self._limits.pieces]

    def _check(self, missing: Sequence[str]) -> None:
        """transformers loads each of these without complaint, and the numbers would be wrong."""
        with torch.inference_mode():
            ids = torch.tensor([[1, 2, 3], [1, 4, 0]])  # with a mask, as any may be padding
            one, other = self._model(ids, attention_mask=torch.ones_like(ids)).logits[:, 0]
        if not torch.allclose(one, other, rtol=1e-5, atol=1e-5):
            raise ValueError("it sees the words that follow")
        if missing:
            raise ValueError(f"its file lacks weights such as {min(missing)}")

    @staticmethod
    def use_threads(threads: int) -> None:
        torch.set_num_threads(threads)

    def surprisal(
        self, words: Sequence[str], name: str, placement: Placement, progress: Progress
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
            # Not verbose, since a sentence that is too long is refused below.
            encoded = self._tokenizer(
                text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )
        pieces, spans = encoded["input_ids"], encoded["offset_mapping"]
        ids = [*self._opening, *pieces]
        self._limits.check(ids, name)
        lost = [at for at, piece in enumerate(pieces) if piece == self._tokenizer.unk_token_id]
        unknown = [text[slice(*spans[at])] for at in lost]
        own = [at for at, (_, end) in enumerate(spans) if end > border]
        if not own or set(own) & set(lost) or not (first := len(self._opening) + own[0]):
            return math.nan, unknown
        work = partial(self._surprisal, ids, first)
        return placement.run(work, progress), unknown

    def _surprisal(self, ids: list[int], first: int, device: torch.device) -> float:
        with self._lock, torch.no_grad():
            logits = self._model.to(device)(torch.tensor([ids]).to(device), use_cache=False).logits
            scores = logits[0, first - 1 : -1].cpu().double()
        return -float(scores.log_softmax(1).gather(1, torch.tensor(ids[first:])[:, None]).sum())
