"""From one value per sensor to a smooth map over the head, seen from above."""

from functools import lru_cache

import numpy as np

from syntrace.analysis.spaces.sensors import SensorLayout

PIXELS = 480
_COARSE_PIXELS = 160  # a map changes slowly, so it is worked out on this grid and then enlarged


def reach(layout: SensorLayout) -> float:
    """The radius of the map, which passes the head's equator if sensors lie below that."""
    return max(1.0, float(np.hypot(*layout.flat.T).max()) + 0.06)


def topography(layout: SensorLayout, levels: np.ndarray) -> np.ndarray:
    """(PIXELS, PIXELS, 2): the level, and a cover that is above one half where colour is drawn.

    `levels` is (sensors,), NaN where there is none. The cover is 0 at such a sensor and 1 at any
    other, so a cluster's colour never reaches a sensor outside it.
    """
    return _interpolator(layout).spread(levels)


class _Interpolator:
    """As MNE's scalp maps: cubic, out to a ring of points that take their neighbours' mean."""

    def __init__(self, layout: SensorLayout) -> None:
        from scipy.spatial import Delaunay

        points, place = np.unique(layout.flat, axis=0, return_inverse=True)
        self._place, radius = place.ravel(), reach(layout)
        line = np.linspace(-radius, radius, _COARSE_PIXELS)
        self._grid = np.stack(np.meshgrid(line, -line), axis=-1)
        self._between, self._nearness = _nearness(points, points), _nearness(self._grid, points)

        corners = layout.flat[layout.triangles]
        spacing = np.median(np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=-1))
        count = max(12, round(2 * np.pi / np.arcsin(min(spacing / radius, 1))))
        turn = np.linspace(0, 2 * np.pi, count, endpoint=False)
        ring = (1.1 * radius + spacing) * np.column_stack([np.cos(turn), np.sin(turn)])
        self._mesh = Delaunay(np.concatenate([points, ring]))
        near = np.zeros((len(points) + count,) * 2)
        near[self._mesh.simplices[:, :, None], self._mesh.simplices[:, None, :]] = 1
        self._ring = near[len(points) :, : len(points)]
        self._ring[~self._ring.any(axis=1)] = 1
        self._ring /= self._ring.sum(axis=1, keepdims=True)

    def spread(self, levels: np.ndarray) -> np.ndarray:
        from scipy.interpolate import CloughTocher2DInterpolator

        # Paired gradiometers share a position, which shows the higher of the two.
        values = np.full(len(self._between), np.nan)
        np.fmax.at(values, self._place, levels)
        if not (known := np.isfinite(values)).any():
            return np.zeros((PIXELS, PIXELS, 2), np.float32)
        # Bare sensors borrow from the nearest others, or they would tint a cluster's edge.
        weights = self._between[~known][:, known]
        values[~known] = weights @ values[known] / weights.sum(axis=1)
        cubic = CloughTocher2DInterpolator(self._mesh, np.append(values, self._ring @ values))
        level = np.nan_to_num(cubic(self._grid), nan=values.mean())  # in the square's corners
        # Inverse distance weights never overshoot, as cubics do, so no island can appear.
        cover = self._nearness @ known.astype(np.float32)
        return np.stack([_enlarged(level), _enlarged(cover)], axis=-1)


@lru_cache(maxsize=2)
def _interpolator(layout: SensorLayout) -> _Interpolator:
    return _Interpolator(layout)


def _nearness(places: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(..., points) weights that sum to 1, from (..., 2) places."""
    squares = (places[..., :1] - points[:, 0]) ** 2 + (places[..., 1:] - points[:, 1]) ** 2
    weights = 1 / (squares + 1e-6) ** 2
    return (weights / weights.sum(axis=-1, keepdims=True)).astype(np.float32)


def _enlarged(coarse: np.ndarray) -> np.ndarray:
    at = np.linspace(0, _COARSE_PIXELS - 1, PIXELS)
    below = at.astype(int).clip(max=_COARSE_PIXELS - 2)
    share, image = (at - below).astype(np.float32)[:, None], coarse.astype(np.float32)
    for _ in range(2):
        image = (image[below] + share * (image[below + 1] - image[below])).T
    return image
