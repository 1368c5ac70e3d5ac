"""Sensors on a head that is seen from above, the nose upwards."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np

from syntrace.analysis.plots.cortex.figure import Canvas, Patch
from syntrace.analysis.plots.cortex.layout import Box
from syntrace.analysis.plots.cortex.overlay import PALETTE_STEPS, Overlay
from syntrace.analysis.plots.cortex.scene import Renderer, Scene
from syntrace.analysis.plots.heat import Table
from syntrace.analysis.spaces.sensors import SensorLayout

_PIXELS, _COARSE_PIXELS = 480, 160  # colours change slowly, so only the edges need the finer grid
_INK = "#1c1c1c"
_TURN, _EAR_TURN = np.linspace(0, 2 * np.pi, 73), np.linspace(-1.57, 1.57, 12)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_EAR = np.column_stack([0.99 + 0.08 * np.cos(_EAR_TURN), 0.16 * np.sin(_EAR_TURN)])
_NOSE = np.array([[-0.14, 0.99], [0, 1.13], [0.14, 0.99]])


@dataclass(frozen=True)
class ScalpScene(Scene):
    prints_patch: ClassVar[bool] = False  # its rings would pass for significant sensors

    space: SensorLayout

    def fitted(self, room: Box) -> Self:
        side = round(0.85 * min(room.width, room.height))
        return replace(self, width=side, height=side)

    def spread(self, overlay: Overlay | None) -> np.ndarray:
        """(pixels, pixels) levels, and NaN where the nearest sensor has no value."""
        layout = self.space
        levels = np.full(layout.count, np.nan, np.float32)
        if overlay:
            # Paired gradiometers share a position, which shows the higher of the two.
            shared = np.unique(layout.flat, axis=0, return_inverse=True)[1].ravel()
            np.fmax.at(levels, shared[overlay.vertices], overlay.levels())
            levels = levels[shared]
        known, (owners, weights) = np.isfinite(levels), _territories(layout)
        with np.errstate(invalid="ignore"):  # no sensor may have a value
            coarse = weights @ np.nan_to_num(levels) / (weights @ known)
        nearest = np.arange(_PIXELS) * _COARSE_PIXELS // _PIXELS
        return np.where(known[owners], coarse[nearest][:, nearest], np.nan)

    def render(
        self, spread: np.ndarray, palette: np.ndarray, renderer: Renderer | None = None
    ) -> np.ndarray:
        steps = (np.nan_to_num(spread) * (PALETTE_STEPS - 1)).round().astype(int)
        pixels = palette[np.isfinite(spread).astype(int), steps]
        pixels[_territories(self.space)[0] < 0] = 255
        return pixels

    def draw(
        self, canvas: Canvas, box: Box, pixels: np.ndarray, overlay: Overlay | None, patch: Patch
    ) -> None:
        def outline(points: np.ndarray, width: float) -> None:
            canvas.lines(np.stack([points[:-1], points[1:]], axis=1), width, _INK)

        reach = _reach(self.space)
        left, top = self._placed(np.array([-reach, reach])) + box[:2]
        side = 2 * reach * self._scale
        canvas.image(pixels, Box(left, top, side, side))
        for part in (_CIRCLE, _NOSE, _EAR, -_EAR):
            outline(self._placed(part) + box[:2], 1.2)
        points = self._placed(self.space.flat) + box[:2]
        for x, y in points[overlay.vertices] if overlay else points:
            canvas.dot(x, y, max(1.2, self._scale / 90), _INK)
        for point in points[patch.members]:
            outline(point + 7 * _CIRCLE[::4], 1.5)

    def vertex_at(self, x: int, y: int) -> int | None:
        if np.hypot(x - self.width / 2, y - self.height / 2) > _reach(self.space) * self._scale:
            return None
        return int(np.hypot(*(self._placed(self.space.flat) - (x, y)).T).argmin())

    def thumbnails(self, overlay: Overlay) -> dict[str, np.ndarray]:
        small = replace(self, width=120, height=120, density=3)
        return {"Scalp from above": small.picture(overlay)}

    def read_out(self, x: int, y: int, overlay: Overlay | None) -> str:
        if overlay is None or (sensor := self.vertex_at(x, y)) is None:
            return ""
        name, values = self.space.channels[sensor], overlay.values[overlay.vertices == sensor]
        return f"{name}\n{overlay.label}: {values[0]:.3g}" if np.isfinite(values).any() else name

    def numbers(self, overlay: Overlay) -> Table:
        rows = zip(overlay.vertices, overlay.values.tolist(), strict=True)
        columns = ["channel", overlay.label, "marked"]
        return columns, [[self.space.channels[sensor], value, "no"] for sensor, value in rows]

    @property
    def _scale(self) -> float:
        """In pixels, the radius of the head's equator."""
        return min(self.width, self.height) / 2 / max(_reach(self.space), 1.15)

    def _placed(self, flat: np.ndarray) -> np.ndarray:
        return flat * (self._scale, -self._scale) + (self.width / 2, self.height / 2)


def _reach(layout: SensorLayout) -> float:
    return max(1.0, float(np.hypot(*layout.flat.T).max()) + 0.06)


@lru_cache(maxsize=2)
def _territories(layout: SensorLayout) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's sensor, or -1 beyond the head; and each coarse pixel's weight on each sensor."""
    from scipy.spatial import KDTree

    reach = _reach(layout)
    lines = (np.linspace(-reach, reach, count) for count in (_PIXELS, _COARSE_PIXELS))
    fine, coarse = (np.stack(np.meshgrid(line, -line), axis=-1) for line in lines)
    owners = np.where(np.linalg.norm(fine, axis=-1) > reach, -1, KDTree(layout.flat).query(fine)[1])
    # Inverse distance weights never overshoot, so no colour is beyond what a sensor shows.
    squares = ((coarse[:, :, None] - layout.flat) ** 2).sum(axis=-1)
    return owners, (1 / (squares + 1e-6) ** 2).astype(np.float32)
