"""One vector per word and layer from a Hugging Face encoder."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn import functional

from syntrace.analysis.bert.hidden_states import hidden_states
from syntrace.analysis.devices import Placement
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress

# Enough to keep the matrix products efficient. Cancel is heard between layers.
_PIECES_PER_BATCH = 1024
_REMEDY = "Choose a folder with config.json, the tokenizer's files and model.safetensors."


class Encoder:
    def __init__(self, folder: Path, random_seed: int | None = None) -> None:
        """With a seed, only the architecture and the tokenizer are read: the weights are random."""
        if not (folder / "config.json").is_file():
            raise InputError(f"{folder} has no config.json. {_REMEDY}")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        options: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        try:
            # split_special_tokens: "[MASK]" typed in a sentence is text, not an instruction.
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                folder, split_special_tokens=True, add_prefix_space=True, **options
            )
            config = transformers.AutoConfig.from_pretrained(folder, **options)
            if config.is_encoder_decoder:
                raise ValueError("it has a decoder, and probes need a plain encoder")
            if random_seed is None:
                options |= {"weights_only": True, "output_loading_info": True}
                model, loading = transformers.AutoModel.from_pretrained(
                    folder, dtype=torch.float32, **options
                )
                # They would be random. The pooler is never used.
                if lacking := [k for k in loading["missing_keys"] if not k.startswith("pooler.")]:
                    raise ValueError(f"it lacks weights, such as {min(lacking)}")
            else:
                with torch.random.fork_rng(devices=[]):
                    torch.manual_seed(random_seed)
                    model = transformers.AutoModel.from_config(
                        config, dtype=torch.float32, trust_remote_code=False
                    )
            self._model = model.eval()
        except Exception as error:  # each file format fails with its own class
            raise InputError(
                f"{folder} could not be read as a model ({str(error).partition(chr(10))[0]}). "
                + _REMEDY
            ) from error
        self.bytes = sum(weights.nbytes for weights in self._model.parameters())
        self.layers: int = config.num_hidden_layers + 1  # layer 0 is the embedding
        self.width: int = config.hidden_size
        self._limit = self._tokenizer.model_max_length
        self._limit = min(self._limit, getattr(config, "max_position_embeddings", self._limit))
        wrapped = self._tokenizer("a")
        inside = [place for place, word in enumerate(wrapped.word_ids()) if word is not None]
        self._opening = wrapped["input_ids"][: inside[0]]
        self._closing = wrapped["input_ids"][inside[-1] + 1 :]
        # Neither the tokenizer nor the capture of hidden states is documented as thread-safe.
        self._tokenizing, self._running = threading.Lock(), threading.Lock()

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the weights and the word pieces, whatever the folder or file format."""
        digest = hashlib.sha256()
        for name, weights in sorted(self._model.named_parameters()):
            if not name.startswith("pooler."):  # unused, and random where a checkpoint lacks it
                digest.update(weights.detach().flatten()[::97].contiguous().cpu().numpy().tobytes())
        digest.update(repr(self._pieces(["The", "Naïve", "dogs", "unfolded", "."])).encode())
        return digest.hexdigest()[:20]

    def encode(
        self, sentences: Sequence[Sequence[str]], progress: Progress
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each sentence's index and its (layers, words, width) vectors, shortest first.

        A word is the mean of its pieces.
        """
        pieces = [self._pieces(words) for words in sentences]
        lengths = np.array([self._length(sentence) for sentence in pieces], dtype=int)
        if not len(lengths):
            return
        longest = sentences[int(lengths.argmax())]
        self.check_length(longest, " ".join(longest[:8])[:80] + "…")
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
        if (length := self._length(self._pieces(words))) > self._limit:
            raise InputError(
                f'Sentence "{name}" has {length:,} word pieces, and the model reads at most '
                f"{self._limit}. Shorten it or leave it out."
            )

    def unknown(self, words: Sequence[str]) -> list[str]:
        """Those with a part that the tokenizer has no piece for."""
        mark, pieces = self._tokenizer.unk_token_id, self._pieces(words)
        return [word for word, own in zip(words, pieces, strict=True) if mark in own]

    def _length(self, pieces: list[list[int]]) -> int:
        return len(self._opening) + sum(map(len, pieces)) + len(self._closing)

    def _pieces(self, words: Sequence[str]) -> list[list[int]]:
        with self._tokenizing:
            encoded = self._tokenizer(
                list(words), is_split_into_words=True, add_special_tokens=False
            )
        pieces: list[list[int]] = [[] for _ in words]
        for piece, word in zip(encoded["input_ids"], encoded.word_ids(), strict=True):
            pieces[word].append(piece)
        # The tokenizer drops some characters; a word made only of them still needs a vector.
        return [word or [self._tokenizer.unk_token_id] for word in pieces]

    def _encode(
        self, batch: list[list[list[int]]], progress: Progress, device: torch.device
    ) -> list[np.ndarray]:
        ids = [[*self._opening, *chain.from_iterable(words), *self._closing] for words in batch]
        groups = [torch.tensor(list(alike)).to(device) for _, alike in groupby(ids, len)]
        starts = np.cumsum([len(self._opening), *map(len, ids[:-1])])
        rows = [at + np.arange(sum(map(len, s))) for at, s in zip(starts, batch, strict=True)]
        edges = np.cumsum([0, *(len(word) for words in batch for word in words)])
        bags, firsts = (torch.tensor(a).to(device) for a in (np.concatenate(rows), edges[:-1]))
        vectors = torch.empty(self.layers, len(firsts), self.width)
        with progress.holding(self._running), torch.no_grad():
            states = hidden_states(self._model.to(device), groups, progress)
            for layer, hidden in zip(vectors, states, strict=True):
                layer.copy_(functional.embedding_bag(bags, hidden, firsts, mode="mean"))
        return np.split(vectors.numpy(), np.cumsum([len(words) for words in batch[:-1]]), axis=1)
