"""Training depth probes (Hewitt and Manning 2019)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from syntrace.analysis.bert.encoder import Encoder
from syntrace.analysis.bert.treebank import ParsedSentence
from syntrace.analysis.files import digest, replacing
from syntrace.analysis.progress import Progress

_WORDS_PER_BATCH = 512
_LEARNING_RATE = 0.001


def train_probes(
    encoder: Encoder,
    treebank: Sequence[ParsedSentence],
    cache: Path,
    progress: Progress,
    *,
    rank: int,
    starts: int,
    epochs: int,
    seed: int,
) -> np.ndarray:
    """(layers, starts x rank, width) maps, rounded as they will be saved.

    The word vectors and each finished layer are kept in `cache`, so a stopped run resumes.
    """
    progress.update(0, "Encoding the treebank")
    vectors = _cached_vectors(encoder, treebank, cache, progress.part(0, 0.65))
    depths = np.concatenate([s.depths for s in treebank])
    # The loss is averaged within each sentence, so every sentence counts the same.
    weights = np.concatenate([np.full(len(s.words), 1 / len(s.words)) for s in treebank])
    settings = {"rank": rank, "starts": starts, "epochs": epochs, "seed": seed}
    key = digest([encoder.fingerprint, [(s.words, s.depths) for s in treebank], settings])
    maps = []
    for layer, part in progress.part(0.65, 1).each(range(encoder.layers)):
        part.update(0, f"Training layer {layer}")
        checkpoint = cache / f"probe-{key}-{layer}.npy"
        if not checkpoint.exists():
            fitted = fit_probe(vectors[layer], depths, weights, part, **settings)
            with replacing(checkpoint) as temporary:
                np.save(temporary, fitted.astype(np.float16))
        maps.append(np.load(checkpoint))
    return np.stack(maps).astype(np.float32)


def fit_probe(
    vectors: np.ndarray,
    depths: np.ndarray,
    weights: np.ndarray,
    progress: Progress,
    *,
    rank: int,
    starts: int,
    epochs: int,
    seed: int,
) -> np.ndarray:
    """Fit independent probes side by side under an L1 loss; return the map of their mean."""
    random = torch.Generator().manual_seed(seed)
    inputs = torch.tensor(vectors)
    targets = torch.tensor(depths, dtype=torch.float32)[:, None]
    shares = torch.tensor(weights / weights.mean(), dtype=torch.float32)[:, None]
    maps = torch.empty(starts * rank, inputs.shape[1]).uniform_(-0.01, 0.01, generator=random)
    optimiser = torch.optim.Adam([maps.requires_grad_()], lr=_LEARNING_RATE, fused=True)
    steps = epochs * -(-len(inputs) // _WORDS_PER_BATCH)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in range(epochs):
        for batch in torch.randperm(len(inputs), generator=random).split(_WORDS_PER_BATCH):
            progress.update(schedule.last_epoch / steps)
            projected = inputs[batch].float() @ maps.T
            predicted = projected.view(len(batch), starts, rank).square().sum(dim=2)
            loss = (shares[batch] * (predicted - targets[batch]).abs()).sum() / _WORDS_PER_BATCH
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return maps.detach().numpy() / np.sqrt(starts)


def _cached_vectors(
    encoder: Encoder, treebank: Sequence[ParsedSentence], cache: Path, progress: Progress
) -> np.ndarray:
    """(layers, words, width) in half precision, on disk: gigabytes for a full treebank."""
    sentences = [s.words for s in treebank]
    path = cache / f"vectors-{digest([encoder.fingerprint, sentences])}.npy"
    if not path.exists():
        edges = np.cumsum([0, *map(len, sentences)])
        shape = (encoder.layers, int(edges[-1]), encoder.width)
        with replacing(path) as temporary:
            stored = np.lib.format.open_memmap(temporary, "w+", np.float16, shape)
            for index, vectors in encoder.encode(sentences, progress):
                stored[:, edges[index] : edges[index + 1]] = vectors
            del stored  # Windows cannot rename a mapped file
    return np.load(path, mmap_mode="r")
