"""Spatiotemporal searchlight RSA: how well each model RDM fits each patch of cortex over time."""

from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np
from scipy import sparse

from syntrace.analysis.brain.ranking import ranking_space
from syntrace.analysis.brain.simd import aligned_zeros, padded
from syntrace.analysis.brain.spearman import RankedModels
from syntrace.analysis.brain.whitening import standardise, whitener
from syntrace.analysis.brain.windows import slide, window_space
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress
from syntrace.analysis.threads import single_threaded_blas, spread

Noise = Literal["none", "variance", "covariance"]

# A task is a few nearby patches, which share one float64 copy of their vertices.
_TASK_PATCHES = 32
_TASK_BYTES = 64 * 2**20
# Multiplications between two looks at Cancel, about a tenth of a second's worth.
_SPAN_WORK = 10**9
_RANKING_WORK = 500  # per pair, at worst
_NO_WHITENER = np.zeros((0, 0))


def searchlight(
    data: np.ndarray,
    patches: sparse.csr_array,
    radius_samples: int,
    models: np.ndarray,
    *,
    controls: np.ndarray | None = None,
    noise: Noise,
    threads: int,
    progress: Progress,
) -> np.ndarray:
    """Spearman fits, float32 (models, centres, samples - 2 * radius_samples); NaN if undefined.

    data: (items, vertices, samples), finite. patches: (centres, vertices), true for members.
    models, controls: (RDMs, pairs), condensed and unranked; controls make the fits partial.
    """
    items, _, samples = data.shape
    window = 2 * radius_samples + 1
    _check(data, patches, window, noise)
    with single_threaded_blas():
        ranked = RankedModels(models, controls, items)
    patches = sparse.csr_array(patches != 0).sorted_indices()
    members = np.split(patches.indices, patches.indptr[1:-1])[: patches.shape[0]]
    fits = np.full((ranked.count, len(members), samples - window + 1), np.nan, np.float32)
    pairs = items * (items - 1) // 2

    def spans(size: int) -> Iterator[tuple[int, int]]:
        work = pairs * (size + window + len(ranked.ranks) + _RANKING_WORK) + items * size**2
        step = max(1, _SPAN_WORK // work)
        for start in range(0, samples, step):
            progress.check()
            yield start, min(start + step, samples)

    def fit_patches(centres: list[int]) -> None:
        used = np.unique(np.concatenate([members[centre] for centre in centres]))
        signals = aligned_zeros(len(used), samples, padded(items))
        for row, vertex in enumerate(used):
            signals[row, :, :items] = data[:, vertex].T
        usable = standardise(signals, items) if noise == "variance" else np.ones(len(used), bool)
        space = window_space(items, max(len(members[centre]) for centre in centres), window)
        ranking = ranking_space(pairs)
        sums = np.full((len(centres), fits.shape[2], len(ranked.ranks) + 1), np.nan)
        for centre, own_sums in zip(centres, sums, strict=True):
            patch = np.searchsorted(used, members[centre])
            patch = patch[usable[patch]]
            if not len(patch):
                continue
            mixing = _NO_WHITENER
            if noise == "covariance":
                mixing = whitener(signals, patch, items, spans(len(patch)))
            for start, stop in spans(len(patch)):
                slide(signals, patch, mixing, start, stop, ranked.ranks, space, ranking, own_sums)
        fits[:, centres] = np.moveaxis(ranked.correlations(sums), -1, 0)

    tasks = _nearby_groups(members, _TASK_BYTES // (8 * samples * padded(items)))
    spread(fit_patches, tasks, threads, progress)
    return fits


def _nearby_groups(members: list[np.ndarray], most_vertices: int) -> list[list[int]]:
    """The centres of all patches that have members, grouped without regard to threads."""
    # Patches with the same lowest vertex overlap, however the mesh is numbered.
    centres = sorted(
        (c for c, patch in enumerate(members) if len(patch)), key=lambda c: members[c][0]
    )
    groups: list[list[int]] = []
    used: set[int] = set()
    for centre in centres:
        patch = members[centre].tolist()
        used.update(patch)
        if not groups or len(groups[-1]) == _TASK_PATCHES or len(used) > most_vertices:
            groups.append([])
            used = set(patch)
        groups[-1].append(centre)
    return groups


def _check(data: np.ndarray, patches: sparse.csr_array, window: int, noise: str) -> None:
    items, vertices, samples = data.shape
    if noise not in get_args(Noise):
        raise ValueError(f"noise must be one of {get_args(Noise)}, not {noise!r}")
    if patches.shape[1] != vertices:
        raise ValueError(f"patches cover {patches.shape[1]} vertices, but data has {vertices}")
    if items < 3:
        raise InputError(f"A searchlight needs at least 3 items, but has {items}. Choose more.")
    if not 0 < window <= samples:
        raise InputError(
            f"The searchlight's window of {window} samples does not fit an epoch of {samples}. "
            "Choose a smaller time radius or a longer epoch."
        )
