"""Fitting structural probes (Hewitt and Manning 2019) to the word vectors of a treebank."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import digest, replacing
from syntrace.analysis.machine.devices import Placement
from syntrace.analysis.models.transformer.distance_fitting import fit_distances
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.treebank import ParsedSentence
from syntrace.analysis.models.transformer.trees import tree_distances
from syntrace.analysis.models.transformer.vector_store import Block, VectorStore

_WORDS_PER_BATCH = 512
_LEARNING_RATE = 0.001

OnLoss = Callable[[int, float], None]
# Given one layer's vectors, it returns that layer's (rows, width) map.
Fit = Callable[[Sequence[Block], Progress, OnLoss, torch.device], np.ndarray]


class Fitting(NamedTuple):
    """One kind of probe, to be fitted in every layer."""

    name: str
    fit: Fit
    epochs: int
    identity: list[object]  # with the vectors, all that the maps depend on


def depth_fitting(treebank: Sequence[ParsedSentence], recipe: ProbeRecipe) -> Fitting:
    depths = np.concatenate([s.depths for s in treebank])
    # The loss is averaged within each sentence, so every sentence counts the same.
    weights = np.concatenate([np.full(len(s.words), 1 / len(s.words)) for s in treebank])
    fit = partial(fit_depths, depths, weights, recipe)
    return Fitting("depth", fit, recipe.epochs, [depths.tolist(), recipe.fitting])


def distance_fitting(treebank: Sequence[ParsedSentence], recipe: ProbeRecipe) -> Fitting:
    heads = [s.heads for s in treebank]
    fit = partial(fit_distances, [*map(tree_distances, heads)], recipe)
    return Fitting("distance", fit, recipe.distance_epochs, [heads, recipe.distance_fitting])


def train_probes(
    encoder: Encoder,
    treebank: Sequence[ParsedSentence],
    fittings: Sequence[Fitting],
    cache: Path,
    memory_gb: float,
    progress: Progress,
    on_loss: OnLoss = lambda epoch, loss: None,
) -> list[np.ndarray]:
    """For each fitting, (layers, rows, width) maps in half precision, from one encoding.

    Word vectors and finished layers are kept in `cache`, so a stopped run resumes. `on_loss` hears
    each epoch, counted on through the layers and the fittings, and its mean error.
    """
    store = VectorStore(encoder, treebank, cache)
    groups, layers = store.groups(memory_gb), range(encoder.layers)
    checkpoints, missing, epochs = [], [], 0
    for fitting in fittings:
        key = digest([store.key, *fitting.identity, len(groups)])
        checkpoints.append([cache / f"probe-{key}-{layer}.npy" for layer in layers])
        for layer, file in enumerate(checkpoints[-1]):
            if not file.exists():
                missing.append((fitting, layer, file, epochs))
            epochs += fitting.epochs
    if missing:
        progress.update(0, "Encoding the treebank")
        store.fill(progress.part(0, 0.6))
    shares = pairwise(np.cumsum([0, *(fitting.epochs for fitting, *_ in missing)]).tolist())
    total = sum(fitting.epochs for fitting, *_ in missing)
    for (fitting, layer, file, before), (start, stop) in zip(missing, shares, strict=True):
        part = progress.part(0.6, 1).part(start / total, stop / total)
        part.update(0, f"Training layer {layer} for {fitting.name}")
        blocks = [(partial(store.read, layer, group), store.words_of(group)) for group in groups]
        fitted = fit_probe(fitting.fit, blocks, part, on_loss, before)
        with replacing(file) as temporary:
            np.save(temporary, fitted.astype(np.float16))
    store.clear()
    return [np.stack([np.load(file) for file in own]).astype(np.float32) for own in checkpoints]


def fit_probe(
    fit: Fit,
    blocks: Sequence[Block],
    progress: Progress,
    on_loss: OnLoss = lambda epoch, loss: None,
    epochs_before: int = 0,
) -> np.ndarray:
    """On the GPU, where there is one."""
    heard = 0

    def hear_once(epoch: int, loss: float) -> None:  # a fit that leaves the GPU starts again
        nonlocal heard
        if epoch > heard:
            heard = epoch
            on_loss(epochs_before + epoch, loss)

    return Placement().run(partial(fit, blocks, progress, hear_once), progress)


def fit_depths(
    depths: np.ndarray,
    weights: np.ndarray,
    recipe: ProbeRecipe,
    blocks: Sequence[Block],
    progress: Progress,
    on_loss: OnLoss,
    device: torch.device,
) -> np.ndarray:
    """(starts x rank, width): the mean of independent probes, fitted side by side by an L1 loss."""

    def fetch(load: Callable[[], np.ndarray]) -> torch.Tensor:
        return torch.from_numpy(load()).to(device)

    held = fetch(blocks[0][0]) if len(blocks) == 1 else None
    width = (blocks[0][0]() if held is None else held).shape[1]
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

    for epoch in range(1, recipe.epochs + 1):
        errors = [learn(fetch(load) if held is None else held, words) for load, words in blocks]
        on_loss(epoch, sum(errors) / starts / len(depths))
    return maps.detach().cpu().numpy() / np.sqrt(starts)
