"""Spatiotemporal searchlight RSA: how well each model RDM fits each patch of cortex over time."""

from collections.abc import Callable, Iterator
from typing import Literal, get_args

import numpy as np
from scipy import sparse

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.core.threads import single_threaded_blas, spread
from syntrace.analysis.stats.ranking import ranking_space
from syntrace.analysis.stats.simd import aligned_zeros, padded
from syntrace.analysis.stats.spearman import RankedModels
from syntrace.analysis.stats.whitening import standardise, whitener
from syntrace.analysis.stats.windows import slide, window_space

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
    walk = _Walk(data, patches, radius_samples, noise, progress)
    with single_threaded_blas():
        ranked = RankedModels(models, controls, len(data))
    fits = np.full((ranked.count, len(walk.members), walk.windows), np.nan, np.float32)

    def fit_patches(centres: list[int]) -> None:
        sums = np.array([own for own, _ in walk.through(centres, ranked, keep_ranks=False)])
        fits[:, centres] = np.moveaxis(ranked.correlations(sums), -1, 0)

    spread(fit_patches, walk.tasks(), threads, progress)
    return fits


def stream_fits(
    data: np.ndarray,
    patches: sparse.csr_array,
    radius_samples: int,
    directions: np.ndarray,
    controls: RankedModels,
    take: Callable[[int, np.ndarray], None],
    *,
    noise: Noise,
    threads: int,
    progress: Progress,
) -> None:
    """The searchlight for hundreds of models, whose maps would not fit in memory.

    directions: float32 (models, pairs), from `controls.direction`. Any thread calls `take` with a
    centre and its (windows, models) fits. A matrix product in single precision gives them, many
    times faster than a model at a time and equal to about 1e-6.
    """
    walk = _Walk(data, patches, radius_samples, noise, progress)

    def fit_patches(centres: list[int]) -> None:
        found = walk.through(centres, controls, keep_ranks=True)
        for centre, (sums, ranks) in zip(centres, found, strict=True):
            take(centre, ranks @ directions.T / controls.lengths(sums).astype(np.float32)[:, None])

    spread(fit_patches, walk.tasks(), threads, progress)


def stream_ranks(
    data: np.ndarray,
    patches: sparse.csr_array,
    radius_samples: int,
    windows: np.ndarray,
    controls: RankedModels,
    take: Callable[[int, np.ndarray], None],
    *,
    noise: Noise,
    threads: int,
    progress: Progress,
) -> None:
    """The data RDMs themselves, at some of the windows.

    Any thread calls `take` with a centre and its float32 (windows, pairs) ranks less the controls,
    of length 1; zeros where there is no RDM.
    """
    walk = _Walk(data, patches, radius_samples, noise, progress, windows)
    no_models = RankedModels(np.empty((0, 0)), None, len(data))

    def rank_patches(centres: list[int]) -> None:
        found = walk.through(centres, no_models, keep_ranks=True)
        for centre, (sums, ranks) in zip(centres, found, strict=True):
            ranks[np.isnan(sums[:, -1])] = 0
            take(centre, controls.direction_of_ranks(ranks))

    spread(rank_patches, walk.tasks(), threads, progress)


def normalised(data: np.ndarray, noise: Noise) -> np.ndarray:
    """One patch's (items, vertices, samples) as the searchlight sees it, up to scale."""
    items, size, samples = data.shape
    signals, usable = _signals(data, np.arange(size), noise)
    values = signals[usable, :, :items]
    if noise == "covariance":
        mixing = whitener(signals, np.arange(size), items, [(0, samples)])
        values = np.tensordot(mixing[:, :size], values, 1)
    return np.moveaxis(values, -1, 0)


class _Walk:
    """One participant's patches, to be taken a few at a time by any thread."""

    def __init__(
        self,
        data: np.ndarray,
        patches: sparse.csr_array,
        radius_samples: int,
        noise: Noise,
        progress: Progress,
        wanted: np.ndarray | None = None,
    ) -> None:
        self._data, self._noise, self._progress = data, noise, progress
        self._items, _, self._samples = data.shape
        self._window = 2 * radius_samples + 1
        _check(data, patches, self._window, noise)
        self._pairs = self._items * (self._items - 1) // 2
        patches = sparse.csr_array(patches != 0).sorted_indices()
        self.members = np.split(patches.indices, patches.indptr[1:-1])[: patches.shape[0]]
        self._rows = np.full(self._samples - self._window + 1, -1)
        self.windows = len(self._rows if wanted is None else wanted)
        self._rows[slice(None) if wanted is None else wanted] = np.arange(self.windows)

    def tasks(self) -> list[list[int]]:
        vertex_bytes = 8 * self._samples * padded(self._items)
        return _nearby_groups(self.members, _TASK_BYTES // vertex_bytes)

    def through(
        self, centres: list[int], ranked: RankedModels, keep_ranks: bool
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each patch's `sums` and `kept`, as `slide` fills them. `kept` is reused."""
        items, members, models, rows = self._items, self.members, ranked.ranks, self._rows
        used = np.unique(np.concatenate([members[centre] for centre in centres]))
        signals, usable = _signals(self._data, used, self._noise)
        space = window_space(items, max(len(members[centre]) for centre in centres), self._window)
        ranking = ranking_space(self._pairs)
        kept = np.zeros((self.windows, self._pairs if keep_ranks else 0), np.float32)
        for centre in centres:
            sums = np.full((self.windows, len(models) + 1), np.nan)
            patch = np.searchsorted(used, members[centre])
            if len(patch := patch[usable[patch]]):
                mixing = _NO_WHITENER
                if self._noise == "covariance":
                    mixing = whitener(signals, patch, items, self._spans(len(patch), len(models)))
                for span in self._spans(len(patch), len(models)):
                    slide(signals, patch, mixing, *span, models, space, ranking, rows, sums, kept)
            yield sums, kept

    def _spans(self, size: int, models: int) -> Iterator[tuple[int, int]]:
        work = self._pairs * (size + self._window + models + _RANKING_WORK) + self._items * size**2
        step = max(1, _SPAN_WORK // work)
        for start in range(0, self._samples, step):
            self._progress.check()
            yield start, min(start + step, self._samples)


def _signals(data: np.ndarray, used: np.ndarray, noise: Noise) -> tuple[np.ndarray, np.ndarray]:
    """Those vertices as the kernels want them, and which of them are usable."""
    items, _, samples = data.shape
    signals = aligned_zeros(len(used), samples, padded(items))
    for row, vertex in enumerate(used):
        signals[row, :, :items] = data[:, vertex].T
    return signals, standardise(signals, items) if noise == "variance" else np.ones(len(used), bool)


def _nearby_groups(members: list[np.ndarray], most_vertices: int) -> list[list[int]]:
    """The centres of all patches that have members, grouped without regard to threads."""
    # Patches with the same lowest vertex overlap, however the space is numbered.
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
