"""A Hugging Face language model, loaded and checked, and one pass of it over a batch."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from copy import copy, deepcopy
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.processor import machine_memory
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.transformer.loading import (
    Limits,
    load_config,
    load_tokenizer,
    load_weights,
    loading,
    random_weights,
    wrapping,
)
from syntrace.analysis.models.transformer.model_files import model_stamps
from syntrace.analysis.models.words.batches import Batch, packed, padded
from syntrace.analysis.models.words.cutting import Cutter
from syntrace.analysis.models.words.fast_layers import speed_up
from syntrace.analysis.models.words.head import Head

T = TypeVar("T")

# These know the order of pieces only from the positions and the mask that they are given.
PACKABLE = ("gpt2", "gpt_neox", "llama", "mistral", "olmo2", "qwen2", "qwen3")
_REMEDY = "Choose a causal or masked language model, such as openai-community/gpt2."
_UNSTATED_LIMIT, _USUAL_WINDOW = 10**9, 2048  # pieces


class WordNetwork:
    def __init__(self, folder: Path, name: str, random_seed: int | None = None) -> None:
        """With a seed it is untrained: its weights are drawn as at the start of training."""
        try:
            with loading(folder) as self.notes, torch.no_grad():
                self.tokenizer, config = load_tokenizer(folder), load_config(folder)
                _check_kind_and_size(config, folder)
                self.masked = _is_masked(config)
                auto = "AutoModelForMaskedLM" if self.masked else "AutoModelForCausalLM"
                if random_seed is None:
                    self._model, missing = load_weights(getattr(transformers, auto), folder)
                else:
                    kind = getattr(transformers, auto)
                    self._model, missing = random_weights(kind, config, random_seed), []
                self._model.config.get_text_config().use_cache = False
                self._limits = Limits(self.tokenizer, self._model)
                speed_up(self._model)
                self._check(missing)
                self.head = Head(self._model)
            self.cutter = Cutter(self.tokenizer, min(self._limits.pieces, self.head.pieces))
            self.opening, self.closing = wrapping(self.tokenizer)
            if not self.masked:
                self.opening, self.closing = self._start(), []
        except Exception as error:  # each file format fails with its own class
            reason = str(error).partition("\n")[0]
            raise InputError(f"{name} cannot give surprisal ({reason}). {_REMEDY}") from error
        self._layers, self._lock = _layers_of(self._model), threading.Lock()

    def window(self, asked: int | None) -> int:
        """The most pieces that are read at once."""
        if self._limits.length >= _UNSTATED_LIMIT:
            return asked or _USUAL_WINDOW
        return min(self._limits.length, asked or self._limits.length)

    def room(self, asked: int | None) -> int:
        """How many of a window's pieces are left for the text."""
        return self.window(asked) - len(self.opening) - len(self.closing)

    def batches(self, sequences: Sequence[Sequence[int]]) -> Iterator[Batch]:
        """For a causal model."""
        config = self._model.config
        reach = getattr(config, "sliding_window", None) or _UNSTATED_LIMIT  # a mask overrides it
        exact = config.model_type in PACKABLE and max(map(len, sequences), default=0) < reach
        return packed(sequences) if exact else padded(sequences)

    def read(
        self,
        batch: Batch,
        rows: np.ndarray,
        then: Callable[[Tensor], T],
        placement: Placement,
        progress: Progress,
    ) -> T:
        """`then` is given the states at those places of the flattened batch, for `head`."""

        def states(inputs: dict[str, Tensor]) -> T:
            found = self.head.states(inputs)
            return then(found[torch.from_numpy(rows).to(found.device)])

        return self._pass(batch, states, placement, progress)

    def layers(
        self,
        batch: Batch,
        rows: np.ndarray,
        layers: Sequence[int],
        placement: Placement,
        progress: Progress,
    ) -> list[np.ndarray]:
        """For each layer, (rows, width) at those places of the flattened batch."""

        def states(inputs: dict[str, Tensor]) -> list[np.ndarray]:
            found = self._model.base_model(**inputs, output_hidden_states=True).hidden_states
            return [found[layer].flatten(0, 1).cpu().numpy()[rows] for layer in layers]

        return self._pass(batch, states, placement, progress)

    def _pass(
        self,
        batch: Batch,
        run: Callable[[dict[str, Tensor]], T],
        placement: Placement,
        progress: Progress,
    ) -> T:
        def work(device: torch.device) -> T:
            with progress.holding(self._lock), torch.no_grad(), ExitStack() as hooks:
                for layer in self._layers:  # one pass can take longer than Cancel may
                    hooks.enter_context(
                        layer.register_forward_pre_hook(lambda *_: progress.check())
                    )
                self._model.to(device)
                return run({name: given.to(device) for name, given in _inputs(batch).items()})

        return placement.run(work, progress)

    @property
    def depth(self) -> int:
        """Its last layer, where 0 is the embedding."""
        return int(self._model.config.get_text_config().num_hidden_layers)

    def log_probabilities(self, states: Tensor) -> np.ndarray:
        """(rows, pieces). It may be given to `read`."""
        return self.head.logits(states).cpu().double().log_softmax(1).numpy()

    def own_model(self, device: torch.device, progress: Progress) -> Any:
        """The model with the same weights in memory, but its own hooks, so it needs no lock."""
        with progress.holding(self._lock):
            weights = self._model.to(device).parameters()
            return deepcopy(self._model, {id(w): nn.Parameter(w.detach(), False) for w in weights})

    def private(self, progress: Progress) -> tuple["WordNetwork", Any]:
        """A twin that reads with an `own_model`, and that model, which the caller may hook."""
        twin = copy(self)
        twin._model = model = self.own_model(torch.device("cpu"), progress)
        twin._layers, twin._lock = _layers_of(model), threading.Lock()
        with torch.no_grad():
            twin.head = Head(model)
        return twin, model

    def _start(self) -> list[int]:
        """What stood before a text in training. A bos_token alone is no sign of that."""
        opening, mark = self.opening, self.tokenizer.bos_token_id
        # GPT-2's kind adds nothing, but was trained with one mark between texts.
        if not opening and mark is not None and mark == self.tokenizer.eos_token_id:
            opening = [mark]
        # A tokenizer makes up the marks that its vocabulary lacks; the model never met those.
        return [piece for piece in opening if piece < self._limits.pieces]

    def _check(self, missing: Sequence[str]) -> None:
        """transformers loads each of these without complaint, and the numbers would be wrong."""
        if missing:
            raise ValueError(f"its file lacks weights such as {min(missing)}")
        if self.masked:
            if (mask := self.tokenizer.mask_token_id) is None or mask >= self._limits.pieces:
                raise ValueError("its tokenizer has no mask token that the model knows")
            return
        ids = torch.tensor([[1, 2, 3], [1, 4, 0]])  # with a mask, as any may be padding
        one, other = self._model(ids, attention_mask=torch.ones_like(ids)).logits[:, 0]
        if not torch.allclose(one, other, rtol=1e-5, atol=1e-5):
            raise ValueError("it sees the words that follow")


def _layers_of(model: Any) -> list[nn.Module]:
    lists = (part for part in model.modules() if isinstance(part, nn.ModuleList))
    return [layer for layers in lists for layer in layers]


def _inputs(batch: Batch) -> dict[str, Tensor]:
    ids = torch.from_numpy(batch.ids).long()
    if batch.visible is None or batch.positions is None:
        return {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    hidden = np.where(batch.visible, np.float32(0), np.finfo(np.float32).min)
    return {
        "input_ids": ids,
        "attention_mask": torch.from_numpy(hidden)[None, None],
        "position_ids": torch.from_numpy(batch.positions).long()[None],
    }


def _is_masked(config: Any) -> bool:
    one_way = getattr(config, "is_decoder", False) or getattr(config, "causal", False)
    return config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not one_way


def _check_kind_and_size(config: Any, folder: Path) -> None:
    if getattr(config, "is_encoder_decoder", False):
        raise ValueError("it turns one text into another")
    halved = getattr(config, "dtype", None) in (torch.float16, torch.bfloat16)
    needed = sum(stamp.size for stamp in model_stamps(folder)) * (2 if halved else 1)
    if needed > (memory := machine_memory()):
        raise ValueError(
            f"it needs {needed / 1e9:.0f} GB of memory, and this computer has {memory / 1e9:.0f}"
        )
