"""Training a word-level LSTM language model on text files."""

import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn
from torch.nn import functional

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.wording import listed
from syntrace.analysis.io.files import digest, replacing
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.lstm.architecture import Layer
from syntrace.analysis.models.lstm.corpus import END_ROW, Corpus, read_corpus
from syntrace.analysis.models.lstm.network import Network, write_network
from syntrace.analysis.models.lstm.recipe import Recipe

_DECAY_SHARE = 0.3
_EXTRA_SHARE = 0.2  # of the tokens, where extra sentences are given
_SECONDS_BETWEEN_CHECKPOINTS = 30
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")
_CPU = torch.device("cpu")


def train_lstm(
    texts: Sequence[Path],
    target: Path,
    checkpoints: Path,
    recipe: Recipe,
    progress: Progress,
    *,
    on_loss: Callable[[int, float], None] = lambda step, loss: None,
    extra_sentences: Iterable[Sequence[str]] = (),
    required_words: Iterable[str] = (),
    excluded_beginnings: Iterable[Sequence[str]] = (),
    card: Mapping[str, str] | None = None,
    half_precision: bool = False,
) -> dict[str, str]:
    """Write the model to `target` and return its card.

    `on_loss` hears each step, counted from 1, and its cross-entropy in nats. A stopped run leaves
    a file in `checkpoints`; the same call then replays the losses and goes on from there.
    """
    corpus = read_corpus(
        texts,
        progress.part(0, 0.05),
        vocabulary_size=recipe.vocabulary_size,
        extra_sentences=extra_sentences,
        extra_share=_EXTRA_SHARE,
        required_words=required_words,
        excluded_beginnings=excluded_beginnings,
    )
    run = _Run(corpus, recipe)
    checkpoint = checkpoints / f"lstm-{digest([corpus.digest, dict(recipe)])}.safetensors"
    run.restore(checkpoint)
    for step, loss in enumerate(run.losses, 1):
        on_loss(step, loss)
    placement = Placement()
    _take_steps(run, placement, checkpoint, on_loss, progress.part(0.05, 0.98))
    if half_precision:
        run.model_on(_CPU).half().float()  # so that the card describes the weights as saved
    progress.update(0.98, "Scoring held-out text")
    scoring = progress.part(0.98, 1)
    perplexity = placement.run(
        lambda device: _perplexity(run.model_on(device), corpus.held_out.rows, scoring), scoring
    )
    facts = {
        **{name: str(value) for name, value in recipe},
        "texts": listed(path.name for path in texts),
        "training_tokens": str(len(corpus.training.rows)),
        "excluded_sentences": str(corpus.excluded),
        "held_out_tokens": str(len(corpus.held_out.rows)),
        "held_out_unknown_share": f"{np.mean(corpus.held_out.rows == 0):.3f}",
        "held_out_perplexity": f"{perplexity:.1f}",
        **(card or {}),
    }
    write_network(target, _network(run.model_on(_CPU), corpus, target.name, half_precision), facts)
    checkpoint.unlink(missing_ok=True)
    return facts


class _Model(nn.Module):
    def __init__(self, frequencies: np.ndarray, recipe: Recipe) -> None:
        super().__init__()
        inputs = [recipe.embedding] + [recipe.width] * (recipe.layers - 1)
        # Built empty, because torch would draw the first weights from its global generator.
        layers = (nn.LSTM(size, recipe.width, device="meta") for size in inputs)
        self.layers = nn.ModuleList(layer.to_empty(device="cpu") for layer in layers)
        self.embedding = nn.Parameter(torch.empty(len(frequencies), recipe.embedding))
        self.output = nn.Parameter(torch.empty(len(frequencies), recipe.width))
        random, bound = torch.Generator().manual_seed(recipe.seed), recipe.width**-0.5
        for weights in self.parameters():
            nn.init.uniform_(weights, -bound, bound, generator=random)
        self.bias = nn.Parameter(torch.tensor(np.log(frequencies), dtype=torch.float32))

    def forward(
        self, rows: Tensor, state: Tensor, drop: Callable[[Tensor], Tensor] = lambda kept: kept
    ) -> tuple[Tensor, Tensor]:
        """`rows` is (time, batch); `state` is (layers, hidden and cell, 1, batch, width)."""
        activity = drop(functional.embedding(rows, self.embedding))
        after = []
        for layer, (hidden, cell) in zip(self.layers, state, strict=True):
            activity, last = layer(activity, (hidden, cell))
            activity = drop(activity)
            after.append(torch.stack(last).detach())
        return activity.flatten(0, 1), torch.stack(after)

    def zero_state(self, batch: int) -> Tensor:
        return self.output.new_zeros(len(self.layers), 2, 1, batch, self.output.shape[1])

    def outgoing_norms(self) -> Tensor:
        """Summed over units: the norms of their weights to their own layer and to the next."""
        matrices = [
            weights
            for name, weights in self.layers.named_parameters()
            if "weight" in name and name != "0.weight_ih_l0"
        ]
        return torch.cat([matrix.norm(dim=0) for matrix in matrices]).sum()


class _Run:
    """Whatever is random in a step derives from the seed and the step's number."""

    _state: Tensor
    _optimiser: torch.optim.Adam

    def __init__(self, corpus: Corpus, recipe: Recipe) -> None:
        self.recipe, self._corpus = recipe, corpus
        tokens, per_step = len(corpus.training.rows), recipe.batch_size * recipe.window
        self._steps_per_epoch = (tokens // recipe.batch_size - 1) // recipe.window
        if self._steps_per_epoch < 1:
            raise InputError(
                f"The text is too short for one step: it has {tokens:,} tokens to train on, and a "
                f"step takes more than {per_step:,}. Add text, or lower the batch size or window."
            )
        counts = corpus.counts + 1.0
        self._model = _Model(counts / counts.sum(), recipe)
        self.losses: list[float] = []
        # Adam's moments are made now, or running out of memory could leave only some of them.
        tensors = {"state": self._model.zero_state(recipe.batch_size)}
        for name, weights in self._model.state_dict().items():
            moments = torch.zeros(()), torch.zeros_like(weights), torch.zeros_like(weights)
            tensors[name] = weights
            tensors |= {f"{name}.{key}": m for key, m in zip(_MOMENTS, moments, strict=True)}
        self._load(tensors, _CPU)
        self._chances = counts**0.75 / np.sum(counts**0.75)
        self._epoch, self._stream = -1, np.empty((0, 0), np.int32)

    def model_on(self, device: torch.device) -> _Model:
        """Moves the whole run there."""
        if device != self._state.device:
            self._load(self._tensors(), device)
        return self._model

    def step(self, device: torch.device) -> None:
        """Changes nothing until all its memory has been found, so a failed step can be repeated."""
        model, recipe, step = self.model_on(device), self.recipe, len(self.losses)
        random = np.random.default_rng([recipe.seed, step, 1])

        def drop(activity: Tensor) -> Tensor:
            if not recipe.dropout:
                return activity
            kept = random.random(tuple(activity.shape), np.float32) >= recipe.dropout
            return activity * torch.from_numpy(kept).to(device) / (1 - recipe.dropout)

        rows = self._batch(step).to(device)
        activity, state = model(rows[:-1], self._state, drop)
        loss = self._cross_entropy(activity, rows[1:].flatten(), random)
        if not math.isfinite(nats := loss.item()):
            raise InputError(f"Training diverged at step {step + 1:,}. Lower the learning rate.")
        self._optimiser.zero_grad()
        (loss + recipe.penalty * model.outgoing_norms()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), recipe.clipping)
        decay = min(1, (1 - step / recipe.steps) / _DECAY_SHARE)
        self._optimiser.param_groups[0]["lr"] = recipe.learning_rate * decay
        self._optimiser.step()
        self._state = state
        self.losses.append(nats)

    def _batch(self, step: int) -> Tensor:
        """(window + 1, batch) rows, each column going on from the step before."""
        size, window = self.recipe.batch_size, self.recipe.window
        epoch, within = divmod(step, self._steps_per_epoch)
        if epoch != self._epoch:
            rows = self._corpus.shuffled(self.recipe.seed, epoch)
            self._epoch, self._stream = epoch, rows[: len(rows) // size * size].reshape(size, -1)
        stretch = self._stream[:, within * window : (within + 1) * window + 1]
        return torch.from_numpy(stretch.T.astype(np.int64, order="C"))

    def _cross_entropy(
        self, activity: Tensor, targets: Tensor, random: np.random.Generator
    ) -> Tensor:
        """With the softmax's denominator estimated by importance sampling, if that saves work."""
        output, bias, count = self._model.output, self._model.bias, self.recipe.sampled_words
        if len(bias) <= count:
            return functional.cross_entropy(functional.linear(activity, output, bias), targets)
        drawn, times = np.unique(
            random.choice(len(bias), count, p=self._chances), return_counts=True
        )
        rivals = torch.from_numpy(drawn).to(bias.device)
        stands_for = torch.from_numpy(np.log(times / (count * self._chances[drawn]))).to(bias)
        rows, sizes = torch.cat([targets, rivals]), [len(targets), len(rivals)]
        own_weights, rival_weights = output.index_select(0, rows).split(sizes)
        own_bias, rival_bias = bias.index_select(0, rows).split(sizes)
        own = (activity * own_weights).sum(dim=1) + own_bias
        others = functional.linear(activity, rival_weights, rival_bias + stands_for)
        others = others.masked_fill(targets[:, None] == rivals, -math.inf)
        return -torch.cat([own[:, None], others], dim=1).log_softmax(dim=1)[:, 0].mean()

    def store(self, path: Path) -> None:
        if not self.losses:
            return
        tensors = self._tensors() | {"losses": torch.tensor(self.losses)}
        with replacing(path) as temporary:
            temporary.write_bytes(save(tensors))

    def restore(self, path: Path) -> None:
        try:
            tensors = load(path.read_bytes())
        except (OSError, SafetensorError):
            return  # missing or damaged: starting again leads to the same weights
        self.losses = tensors["losses"].tolist()
        self._load(tensors, _CPU)

    def _tensors(self) -> dict[str, Tensor]:
        tensors = {"state": self._state}
        for name, weights in self._model.named_parameters():
            tensors[name] = weights.detach()
            tensors |= {f"{name}.{key}": self._optimiser.state[weights][key] for key in _MOMENTS}
        return {name: tensor.cpu() for name, tensor in tensors.items()}

    def _load(self, tensors: Mapping[str, Tensor], device: torch.device) -> None:
        """Replaces the run only once the whole of it is on the device."""
        model = _Model(np.ones(len(self._corpus.words)), self.recipe)
        model.load_state_dict({name: tensors[name] for name in model.state_dict()})
        optimiser = torch.optim.Adam(model.to(device).parameters(), fused=True)
        for name, weights in model.named_parameters():
            moments = {key: tensors[f"{name}.{key}"].to(device, copy=True) for key in _MOMENTS}
            optimiser.state[weights] = moments
        state = tensors["state"].to(device, copy=True)
        self._model, self._optimiser, self._state = model, optimiser, state


def _take_steps(
    run: _Run,
    placement: Placement,
    checkpoint: Path,
    on_loss: Callable[[int, float], None],
    progress: Progress,
) -> None:
    steps, stored_at = run.recipe.steps, time.monotonic()
    try:
        for done in range(len(run.losses), steps):
            progress.update(done / steps, f"Training step {done + 1:,} of {steps:,}")
            placement.run(run.step, progress)
            on_loss(done + 1, run.losses[-1])
            if time.monotonic() - stored_at > _SECONDS_BETWEEN_CHECKPOINTS:
                run.store(checkpoint)
                stored_at = time.monotonic()
    except Cancelled:
        run.store(checkpoint)
        raise
    run.store(checkpoint)


@torch.no_grad()
def _perplexity(model: _Model, held_out: np.ndarray, progress: Progress) -> float:
    """Under the full softmax. Unknown words count, as `<unk>`."""
    rows = torch.from_numpy(np.concatenate([[END_ROW], held_out]).astype(np.int64))
    rows = rows.to(model.bias.device)
    state, total = model.zero_state(1), 0.0
    for start in range(0, len(held_out), 256):
        progress.update(start / len(held_out))
        stretch = rows[start : start + 257]
        activity, state = model(stretch[:-1, None], state)
        scores = functional.linear(activity, model.output, model.bias)
        total += functional.cross_entropy(scores, stretch[1:], reduction="sum").item()
    return math.exp(min(total / len(held_out), 700))  # exp overflows beyond


def _network(model: _Model, corpus: Corpus, name: str, half_precision: bool) -> Network:
    kind = np.float16 if half_precision else np.float32
    arrays = {key: weights.numpy().astype(kind) for key, weights in model.state_dict().items()}

    def layer(index: int) -> Layer:
        w_ih, w_hh, b_ih, b_hh = (
            arrays[f"layers.{index}.{part}_l0"]
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        return Layer(w_ih, w_hh, b_ih.astype(np.float32) + b_hh)

    layers = tuple(map(layer, range(len(model.layers))))
    ends = arrays["output"], arrays["bias"], corpus.counts.astype(np.float32)
    return Network(name, corpus.words, arrays["embedding"], layers, *ends)
