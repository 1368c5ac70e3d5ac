"""From one value per source to a smooth map over every vertex of the mesh."""

from functools import lru_cache

import numpy as np
from scipy import sparse

from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.spaces.surface import Surface

_VERTICES_PER_PASS = 4  # blur grows with the root of the passes, as spacing does with density
_MOST_PASSES = 12
_SHARPENING_ROUNDS = 4


class Spreader:
    """What is worked out once for a set of sources, so that each time point is a few products."""

    def __init__(self, mesh: Surface, sources: np.ndarray) -> None:
        self._sources = sources
        self._nearest = mesh.nearest_source(sources)
        owned = np.flatnonzero(self._nearest >= 0)
        weights = sparse.csr_array(
            (np.ones(len(owned)), (owned, self._nearest[owned])), shape=(mesh.count, len(sources))
        )
        blur = _blur(mesh)
        for _ in range(min(round(len(owned) / len(sources) / _VERTICES_PER_PASS), _MOST_PASSES)):
            weights = blur @ weights
        self._weights = weights
        self._at_sources = weights[sources]
        self._blur = blur

    def spread(self, levels: np.ndarray) -> np.ndarray:
        """(vertices, 2): the level, and a cover that is above one half where colour is drawn.

        `levels` is (sources,), from 0 to 1 or NaN.
        Renderers interpolate both across a triangle before they look up a colour. That is what
        makes borders sharp curves, where blended colours would give a blurred saw edge.
        """
        known = ~np.isnan(levels)
        if not known.any():
            return np.zeros((len(self._nearest), 2), np.float32)
        present = known.astype(np.float64)
        target = np.where(known, levels, 0.0)
        # Blurring flattens peaks, so feed it values that come out right at the sources.
        fed, share = target.copy(), self._at_sources @ present
        for _ in range(_SHARPENING_ROUNDS):
            fed += present * (target - _ratio(self._at_sources @ fed, share))
        total, share = self._weights @ fed, self._weights @ present
        cover = self._blur @ share
        # Triangles on a border need a level at their outer corners too.
        level = np.where(share > 0, _ratio(total, share), _ratio(self._blur @ total, cover))
        level = level.clip(levels[known].min(), levels[known].max())
        lit = self._sources[known]
        level[lit] = levels[known]

        outside = (self._nearest < 0) | ~known[self._nearest]
        cover[outside] = np.minimum(cover[outside], 0.45)
        cover[lit] = np.maximum(cover[lit], np.where(cover[lit] < 0.35, 0.9, 0.6))  # a lone source
        return np.column_stack([level, cover]).astype(np.float32)


def spread(mesh: Surface, overlay: Overlay | None) -> np.ndarray:
    """See `Spreader.spread`. The first call for a mesh and a set of sources is the slow one."""
    if overlay is None or not len(overlay.vertices):
        return np.zeros((mesh.count, 2), np.float32)
    sources = np.asarray(overlay.vertices, np.int64).tobytes()
    return _spreader(mesh, sources).spread(overlay.levels())


@lru_cache(maxsize=4)
def _spreader(mesh: Surface, sources: bytes) -> Spreader:
    return Spreader(mesh, np.frombuffer(sources, np.int64))


@lru_cache(maxsize=2)
def _blur(mesh: Surface) -> sparse.csr_array:
    """Averages each vertex with its neighbours."""
    near = mesh.adjacency(np.arange(mesh.count)).astype(np.float64) + sparse.eye_array(mesh.count)
    return sparse.csr_array(sparse.diags_array(1 / near.sum(axis=1)) @ near)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)
