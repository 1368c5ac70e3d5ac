"""One vector per word and layer from a Hugging Face encoder."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import torch
import transformers
from torch.nn import functional

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.transformer.hidden_states import hidden_states
from syntrace.analysis.models.transformer.loading import (
    Limits,
    load_config,
    load_tokenizer,
    load_weights,
    loading,
    random_weights,
)
from syntrace.analysis.models.transformer.model_files import splits_like_bert
from syntrace.analysis.models.transformer.pieces import PieceCutter, Pieces
from syntrace.analysis.models.transformer.probes import AS_WRITTEN
from syntrace.analysis.stimuli.words import as_written, split_words

# Enough to keep the matrix products efficient. Cancel is heard between layers.
_PIECES_PER_BATCH = 1024
_REMEDY = "Choose a folder with config.json, the tokenizer's files and model.safetensors."


class Encoder:
    def __init__(self, folder: Path, random_seed: int | None = None) -> None:
        """With a seed, only the architecture and the tokenizer are read: the weights are random."""
        if not (folder / "config.json").is_file():
            raise InputError(f"{folder} has no config.json. {_REMEDY}")
        try:
            with loading(folder) as self.notes:
                config = load_config(folder)
                if config.is_encoder_decoder:
                    raise ValueError("it has a decoder, and probes need a plain encoder")
                tokenizer = load_tokenizer(folder)
                if random_seed is None:
                    self._model, missing = load_weights(transformers.AutoModel, folder)
                    # They would be random. The pooler is never used.
                    if lacking := [key for key in missing if not key.startswith("pooler.")]:
                        raise ValueError(f"it lacks weights, such as {lacking[0]}")
                else:
                    self._model = random_weights(transformers.AutoModel, config, random_seed)
            self._like_bert = splits_like_bert(folder)
            self._cutter = PieceCutter(tokenizer, self._like_bert)
            self._limits = Limits(tokenizer, self._model)
        except Exception as error:  # each file format fails with its own class
            reason = str(error).partition("\n")[0]
            message = f"{folder} could not be read as a model ({reason}). {_REMEDY}"
            raise InputError(message) from error
        self.bytes = sum(weights.nbytes for weights in self._model.parameters())
        self.layers: int = config.num_hidden_layers + 1  # layer 0 is the embedding
        self.width: int = config.hidden_size
        # The capture of hidden states is not documented as thread-safe.
        self._running = threading.Lock()

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the weights and the word pieces, whatever the folder or file format."""
        digest = hashlib.sha256()
        for name, weights in sorted(self._model.named_parameters()):
            if not name.startswith("pooler."):  # unused, and random where a checkpoint lacks it
                digest.update(weights.detach().flatten()[::97].contiguous().cpu().numpy().tobytes())
        digest.update(repr(self._owned(["The", "Naïve", "dogs", "unfolded", "."])).encode())
        return ("" if self._like_bert else AS_WRITTEN) + digest.hexdigest()[:20]

    def encode(
        self, sentences: Sequence[Sequence[str]], progress: Progress, texts: Sequence[str] = ()
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each sentence's index and its (layers, tokens, width) vectors, shortest first.

        A token is the mean of its pieces. `texts` are the sentences as they were written, which
        matters where no space stood between two tokens.
        """
        pieces = [*map(self._cutter.cut, sentences, texts or [""] * len(sentences))]
        if not pieces:
            return
        for tokens, (ids, _) in zip(sentences, pieces, strict=True):
            self._limits.check(ids, " ".join(tokens[:8])[:80] + "…")
        lengths = np.array([len(ids) for ids, _ in pieces])
        order = np.argsort(lengths, kind="stable")
        # Of even size, since a small last batch would read all the weights for little.
        count = -(-lengths.sum() // _PIECES_PER_BATCH)
        batch_of = (lengths[order].cumsum() - 1) * count // lengths.sum()
        batches = np.split(order, np.flatnonzero(np.diff(batch_of)) + 1)
        placement = Placement()
        for batch, part in progress.each(batches):
            work = partial(self._encode, [pieces[index] for index in batch], part)
            yield from zip(batch.tolist(), placement.run(work, part), strict=True)

    @staticmethod
    def use_threads(threads: int) -> None:
        torch.set_num_threads(threads)

    def check_length(self, words: Sequence[str], name: str) -> None:
        """Of words as they stand between spaces."""
        self._limits.check(self._cutter.cut(split_words(words)[0], as_written(words)).ids, name)

    def unknown(self, words: Sequence[str]) -> list[str]:
        """Those with a part that the tokenizer has no piece for."""
        pieces = zip(words, self._owned(words), strict=True)
        return [word for word, own in pieces if self._cutter.unknown in own]

    def _owned(self, tokens: Sequence[str]) -> list[list[int]]:
        ids, owned = self._cutter.cut(tokens)
        return [[ids[place] for place in own] for own in owned]

    def _encode(
        self, batch: list[Pieces], progress: Progress, device: torch.device
    ) -> list[np.ndarray]:
        ids, owned = zip(*batch, strict=True)
        groups = [torch.tensor(list(alike)).to(device) for _, alike in groupby(ids, len)]
        starts = np.cumsum([0, *map(len, ids[:-1])])
        rows = [at + np.concatenate(own) for at, own in zip(starts, owned, strict=True)]
        edges = np.cumsum([0, *map(len, chain.from_iterable(owned))])
        bags, firsts = (torch.tensor(a).to(device) for a in (np.concatenate(rows), edges[:-1]))
        vectors = torch.empty(self.layers, len(firsts), self.width)
        with progress.holding(self._running), torch.no_grad():
            states = hidden_states(self._model.to(device), groups, progress)
            for layer, hidden in zip(vectors, states, strict=True):
                layer.copy_(functional.embedding_bag(bags, hidden, firsts, mode="mean"))
        return np.split(vectors.numpy(), np.cumsum([*map(len, owned[:-1])]), axis=1)
