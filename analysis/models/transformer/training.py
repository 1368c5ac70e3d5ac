"""Fitting depth probes (Hewitt and Manning 2019) to the word vectors of a treebank."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import digest, replacing
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.treebank import ParsedSentence
from syntrace.analysis.models.transformer.vector_store import VectorStore

_WORDS_PER_BATCH = 512
_LEARNING_RATE = 0.001

# The words that fit in memory together: how to load their vectors, and where they are among all.
Block = tuple[Callable[[], np.ndarray], slice]
OnLoss = Callable[[int, float], None]


def train_probes(
    encoder: Encoder,
    treebank: Sequence[ParsedSentence],
    cache: Path,
    recipe: ProbeRecipe,
    progress: Progress,
    on_loss: OnLoss = lambda epoch, loss: None,
) -> np.ndarray:
    """(layers, starts x rank, width) maps, rounded as they will be saved.

    Word vectors and finished layers are kept in `cache`, so a stopped run resumes. `on_loss` hears
    each epoch, counted on through the layers, and its mean error in depth.
    """
    store = VectorStore(encoder, treebank, cache)
    groups = store.groups(recipe.memory_gb)
    depths = np.concatenate([s.depths for s in treebank])
    # The loss is averaged within each sentence, so every sentence counts the same.
    weights = np.concatenate([np.full(len(s.words), 1 / len(s.words)) for s in treebank])
    key = digest([store.key, depths.tolist(), recipe.fitting, len(groups)])
    checkpoints = [cache / f"probe-{key}-{layer}.npy" for layer in range(encoder.layers)]
    if missing := [layer for layer, file in enumerate(checkpoints) if not file.exists()]:
        progress.update(0, "Encoding the treebank")
        store.fill(progress.part(0, 0.65))
    for layer, part in progress.part(0.65, 1).each(missing):
        part.update(0, f"Training layer {layer}")
        blocks = [(partial(store.read, layer, group), store.words_of(group)) for group in groups]
        before = layer * recipe.epochs
        fitted = fit_probe(blocks, encoder.width, depths, weights, recipe, part, on_loss, before)
        with replacing(checkpoints[layer]) as temporary:
            np.save(temporary, fitted.astype(np.float16))
    store.clear()
    return np.stack([np.load(file) for file in checkpoints]).astype(np.float32)


def fit_probe(
    blocks: Sequence[Block],
    width: int,
    depths: np.ndarray,
    weights: np.ndarray,
    recipe: ProbeRecipe,
    progress: Progress,
    on_loss: OnLoss = lambda epoch, loss: None,
    epochs_before: int = 0,
) -> np.ndarray:
    """(starts x rank, width): the mean of independent probes, fitted side by side by an L1 loss."""
    heard = 0

    def hear_once(epoch: int, loss: float) -> None:  # a fit that leaves the GPU starts again
        nonlocal heard
        if epoch > heard:
            heard = epoch
            on_loss(epochs_before + epoch, loss)

    work = partial(_fit, blocks, width, depths, weights, recipe, progress, hear_once)
    return Placement().run(work, progress)


def _fit(
    blocks: Sequence[Block],
    width: int,
    depths: np.ndarray,
    weights: np.ndarray,
    recipe: ProbeRecipe,
    progress: Progress,
    on_loss: OnLoss,
    device: torch.device,
) -> np.ndarray:
    # Drawn on the CPU, so that a seed means the same on every device.
    random, starts = torch.Generator().manual_seed(recipe.seed), recipe.starts
    targets = torch.tensor(depths, dtype=torch.float32)[:, None].to(device)
    shares = torch.tensor(weights / weights.mean(), dtype=torch.float32)[:, None].to(device)
    drawn = torch.empty(starts * recipe.rank, width).uniform_(-0.01, 0.01, generator=random)
    maps = drawn.to(device)
    optimiser = torch.optim.Adam([maps.requires_grad_()], lr=_LEARNING_RATE, fused=True)
    steps = recipe.epochs * sum(-(-len(depths[words]) // _WORDS_PER_BATCH) for _, words in blocks)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)

    def learn(inputs: torch.Tensor, words: slice) -> float:
        total, order = 0.0, torch.randperm(len(inputs), generator=random).to(device)
        for batch in order.split(_WORDS_PER_BATCH):
            progress.update(schedule.last_epoch / steps)
            projected = inputs[batch].float() @ maps.T
            predicted = projected.view(len(batch), starts, recipe.rank).square().sum(dim=2)
            error = (shares[words][batch] * (predicted - targets[words][batch]).abs()).sum()
            optimiser.zero_grad()
            (error / _WORDS_PER_BATCH).backward()
            optimiser.step()
            schedule.step()
            total += error.item()
        return total

    def fetch(load: Callable[[], np.ndarray]) -> torch.Tensor:
        return torch.from_numpy(load()).to(device)

    held = fetch(blocks[0][0]) if len(blocks) == 1 else None
    for epoch in range(1, recipe.epochs + 1):
        errors = [learn(fetch(load) if held is None else held, words) for load, words in blocks]
        on_loss(epoch, sum(errors) / starts / len(depths))
    return maps.detach().cpu().numpy() / np.sqrt(starts)
