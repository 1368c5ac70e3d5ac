"""Sensors in place of the cortex, for the figures that are drawn through a `Canvas`."""

from functools import lru_cache

import numpy as np

from syntrace.analysis.plots.cortex.figure import Canvas, colours_of
from syntrace.analysis.plots.cortex.layout import Box
from syntrace.analysis.plots.cortex.overlay import PALETTE_STEPS, Overlay
from syntrace.analysis.spaces.sensors import SensorLayout

_PIXELS = 480
_NOSE = np.array([[-0.14, -0.99], [0, -1.13], [0.14, -0.99]])
_INK = "#1c1c1c"


def draw_scalp(canvas: Canvas, box: Box, layout: SensorLayout, overlay: Overlay | None) -> None:
    """From above, the nose upwards. Each place has its nearest sensor's colour."""
    levels = np.full(layout.count, np.nan)
    if overlay:
        levels[overlay.vertices] = overlay.levels()
    # Paired gradiometers share a place, which shows the higher of the two.
    places = np.unique(layout.flat, axis=0, return_inverse=True)[1].ravel()
    highest = np.full(layout.count, np.nan)
    np.fmax.at(highest, places, levels)
    levels = highest[places]
    steps = (np.nan_to_num(levels) * (PALETTE_STEPS - 1)).astype(int)
    colours = colours_of(overlay)[np.isfinite(levels).astype(int), steps]
    reach, (middle, scale) = reach_of(layout), _fit(box, layout)
    left, top = middle - reach * scale
    square = Box(left, top, 2 * reach * scale, 2 * reach * scale)
    canvas.image(np.vstack([colours, np.full(3, 255, np.uint8)])[owners_of(layout)], square)
    turn = np.linspace(0, 2 * np.pi, 73)
    for outline in (np.column_stack([np.cos(turn), np.sin(turn)]), _NOSE):
        canvas.lines(middle + scale * np.stack([outline[:-1], outline[1:]], axis=1), 1.2, _INK)
    for x, y in middle + scale * layout.flat * (1, -1):
        canvas.dot(x, y, 1.2, _INK)


def sensor_at(box: Box, layout: SensorLayout, x: float, y: float) -> int | None:
    middle, scale = _fit(box, layout)
    place = ((x, y) - middle) / scale * (1, -1)
    inside = np.hypot(*place) <= reach_of(layout)
    return int(np.hypot(*(layout.flat - place).T).argmin()) if inside else None


def reach_of(layout: SensorLayout) -> float:
    return max(1.0, float(np.hypot(*layout.flat.T).max()) + 0.06)


def _fit(box: Box, layout: SensorLayout) -> tuple[np.ndarray, float]:
    middle = np.array([box.x + box.width / 2, box.y + box.height / 2])
    return middle, min(box.width, box.height) / 2 / max(reach_of(layout), 1.15)


@lru_cache(maxsize=2)
def owners_of(layout: SensorLayout) -> np.ndarray:
    """Each pixel's sensor, or -1 beyond the head."""
    from scipy.spatial import KDTree

    reach = reach_of(layout)
    line = np.linspace(-reach, reach, _PIXELS)
    pixels = np.stack(np.meshgrid(line, -line), axis=-1)
    return np.where(
        np.linalg.norm(pixels, axis=-1) > reach, -1, KDTree(layout.flat).query(pixels)[1]
    )
