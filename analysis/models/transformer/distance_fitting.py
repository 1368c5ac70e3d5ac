"""Fitting one layer's distance probe (Hewitt and Manning 2019), with near pairs weighted up."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.vector_store import Block

# These and the recipe's defaults were chosen on held-out training sentences of English EWT.
_WORDS_PER_BATCH = 512
_LEARNING_RATE = 0.0005
_WARM_UP_STEPS = 20
_FIRST_NORM = 0.3
_WORDS_FOR_SPREAD = 8000


def distance_loss(points: Tensor, distances: Tensor) -> tuple[Tensor, Tensor]:
    """The loss of (sentences, words, rank) points against true distances, and its gradient.

    A sentence's loss is its mean absolute error times its length. In that mean a pair counts by one
    over its true distance: far pairs are many, but only near ones decide the spanning tree.
    """
    products = points @ points.mT
    norms = products.diagonal(dim1=1, dim2=2)
    errors = norms[:, :, None] + norms[:, None] - 2 * products - distances
    weights = (distances > 0) / distances.clamp(min=1)
    weights *= points.shape[1] / weights.sum(dim=(1, 2), keepdim=True)
    pulls = weights * errors.sign()
    return (pulls * errors).sum(), 4 * (pulls.sum(dim=2, keepdim=True) * points - pulls @ points)


def fit_distances(
    trees: Sequence[np.ndarray],
    recipe: ProbeRecipe,
    blocks: Sequence[Block],
    progress: Progress,
    on_loss: Callable[[int, float], None],
    device: torch.device,
) -> np.ndarray:
    """(rank, width). `trees` has each sentence's (words, words) distances."""
    # Drawn on the CPU, so that a seed means the same on every device.
    random, lengths = np.random.default_rng(recipe.seed), np.array([len(tree) for tree in trees])
    starts, epochs = lengths.cumsum() - lengths, recipe.distance_epochs
    members = [
        np.flatnonzero((lengths > 1) & (words.start <= starts) & (starts < words.stop))
        for _, words in blocks
    ]
    steps, step = epochs * sum(len(_batches(own, lengths, random)) for own in members), 0
    held = blocks[0][0]() if len(blocks) == 1 else None
    # The map is learned for standardised dimensions, so that one step size suits them all.
    spread = torch.from_numpy(_spread(blocks[0][0]() if held is None else held)).to(device)
    shape = recipe.distance_rank, len(spread)
    drawn = random.normal(0, _FIRST_NORM / np.sqrt(np.prod(shape)), shape)
    maps = torch.tensor(drawn, dtype=torch.float32).to(device)
    optimiser = torch.optim.Adam([maps], betas=(0.9, 0.99), fused=True)

    def learn(vectors: np.ndarray, first: int, sentences: np.ndarray) -> float:
        nonlocal step
        total, inputs = 0.0, torch.from_numpy(vectors)
        for batch in _batches(sentences, lengths, random):
            progress.update(step / steps)
            rows = starts[batch, None] - first + np.arange(lengths[batch[0]])
            words = inputs.index_select(0, torch.from_numpy(rows.ravel())).to(device).float()
            true = torch.from_numpy(np.stack([trees[at] for at in batch])).to(device).float()
            loss, slope = distance_loss((words @ (maps / spread).T).view(*rows.shape, -1), true)
            maps.grad = slope.flatten(0, 1).T @ words / (spread * _WORDS_PER_BATCH)
            pace = min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * pace
            optimiser.step()
            step, total = step + 1, total + loss.item()
        return total

    for epoch in range(1, epochs + 1):
        errors = [
            learn(load() if held is None else held, words.start, own)
            for (load, words), own in zip(blocks, members, strict=True)
        ]
        on_loss(epoch, sum(errors) / max(lengths[lengths > 1].sum(), 1))
    return (maps / spread).cpu().numpy()


def _batches(
    sentences: np.ndarray, lengths: np.ndarray, random: np.random.Generator
) -> list[np.ndarray]:
    """Each of one length, so that nothing is padded; in random order."""
    batches = []
    for length in np.unique(lengths[sentences]):
        alike = random.permutation(sentences[lengths[sentences] == length])
        count = min(len(alike), -(-len(alike) * length // _WORDS_PER_BATCH))
        batches += np.array_split(alike, count)
    return [batches[at] for at in random.permutation(len(batches))]


def _spread(vectors: np.ndarray) -> np.ndarray:
    """(width,) standard deviations, with a floor for dimensions that hardly vary."""
    spread = vectors[:: -(-len(vectors) // _WORDS_FOR_SPREAD)].astype(np.float32).std(axis=0)
    return spread.clip(min=max(0.1 * float(np.median(spread)), 1e-4))
