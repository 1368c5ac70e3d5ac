"""Sensors on a head that is seen from above, the nose upwards."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from syntrace.analysis.plots.cortex.figure import Canvas, Patch, Text
from syntrace.analysis.plots.cortex.layout import CAPTION_HEIGHT, Box
from syntrace.analysis.plots.cortex.overlay import PALETTE_STEPS, Overlay
from syntrace.analysis.plots.cortex.scene import Renderer, Scene
from syntrace.analysis.plots.cortex.topography import PIXELS, reach, topography
from syntrace.analysis.plots.heat import Table
from syntrace.analysis.spaces.sensors import SensorLayout

_INK, _PAPER, _CURSOR_INK = "#1c1c1c", "#ffffff", "#00a050"
_CONTOURS = 8  # bands of the colour bar
_CONTOUR_DARKENING = 0.3
_CROSS = np.array([[[-8, 0], [8, 0]], [[0, -8], [0, 8]]])
_KEY_SIZE, _KEY_LETTER_WIDTH = 12, 6.4
_TURN, _EAR_TURN = np.linspace(0, 2 * np.pi, 73), np.linspace(-1.57, 1.57, 12)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_EAR = np.column_stack([0.99 + 0.08 * np.cos(_EAR_TURN), 0.16 * np.sin(_EAR_TURN)])
_NOSE = np.array([[-0.14, 0.99], [0, 1.13], [0.14, 0.99]])


@dataclass(frozen=True)
class ScalpScene(Scene):
    space: SensorLayout

    def fitted(self, room: Box) -> Self:
        side = round(0.85 * min(room.width, room.height))
        return replace(self, width=side, height=side)

    def spread(self, overlay: Overlay | None) -> np.ndarray:
        levels = np.full(self.space.count, np.nan)
        if overlay:
            levels[overlay.vertices] = overlay.levels()
        return topography(self.space, levels)

    def render(
        self, spread: np.ndarray, palette: np.ndarray, renderer: Renderer | None = None
    ) -> np.ndarray:
        level, cover = spread[..., 0], spread[..., 1]
        steps = (level.clip(0, 1) * (PALETTE_STEPS - 1)).round().astype(int)
        bands = level * _CONTOURS
        nearest = bands.round().clip(1, _CONTOURS - 1)
        slope = _slope(bands)
        contours = (1 - np.abs(bands - nearest) / slope).clip(0, 1)
        contours[slope < 1e-4] = 0  # a flat map may lie on one throughout
        colour = palette[1].take(steps, axis=0) * (1 - _CONTOUR_DARKENING * contours)[..., None]
        covered = (0.5 + (cover - 0.5) / _slope(cover)).clip(0, 1)[..., None]
        line = np.arange(PIXELS, dtype=np.float32) - (PIXELS - 1) / 2
        on_head = (PIXELS / 2 - np.hypot(line, line[:, None])).clip(0, 1)[..., None]
        colour = covered * colour + (1 - covered) * palette[0, 0]
        return (255.5 + on_head * (colour - 255)).astype(np.uint8)

    def draw(
        self, canvas: Canvas, box: Box, pixels: np.ndarray, overlay: Overlay | None, patch: Patch
    ) -> None:
        radius = reach(self.space)
        left, top = self.placed(np.array([-radius, radius])) + box[:2]
        side = 2 * radius * self._scale
        canvas.image(pixels, Box(left, top, side, side))
        for part in (_CIRCLE, _NOSE, _EAR, -_EAR):
            line = self.placed(part) + box[:2]
            canvas.lines(np.stack([line[:-1], line[1:]], axis=1), max(1.2, side / 220), _INK)
        points = self.placed(self.space.flat) + box[:2]
        if patch.centre is not None and len(patch.members):
            _draw_cursor(canvas, points[patch.centre], points[patch.members])
            _draw_cursor_key(canvas, box, len(patch.members))
        for x, y in points[overlay.vertices] if overlay else points:
            canvas.dot(x, y, max(1.2, self._scale / 90), _INK)
        if overlay and overlay.marked is not None and overlay.marked.any():
            # Small enough to stay apart on a dense net.
            size = min(max(side / max(np.sqrt(self.space.count), 9) / 8, 2), 6)
            for x, y in points[overlay.vertices[overlay.marked]]:
                _draw_mark(canvas, x, y, size)
            wanted = _KEY_LETTER_WIDTH * len(overlay.marked_as)
            width = min(wanted, max(self.width - 16, wanted / 2))  # its letters shrink to fit
            x, y = box.x + (self.width - width) / 2 + 6, box.y + self.height - CAPTION_HEIGHT
            _draw_mark(canvas, x - 9, y + CAPTION_HEIGHT / 2, min(size, 4.5))
            room = Box(x, y, width, CAPTION_HEIGHT)
            canvas.text(Text(overlay.marked_as, room, int(_KEY_SIZE * width / wanted), "left"))

    def vertex_at(self, x: int, y: int) -> int | None:
        if np.hypot(*(self.placed(np.zeros(2)) - (x, y))) > reach(self.space) * self._scale:
            return None
        return int(np.hypot(*(self.placed(self.space.flat) - (x, y)).T).argmin())

    def thumbnails(self, overlay: Overlay) -> dict[str, np.ndarray]:
        small = replace(self, width=120, height=120, density=3)
        return {"Scalp from above": small.picture(overlay)}

    def read_out(self, x: int, y: int, overlay: Overlay | None, patch: Patch) -> str:
        if overlay is None or (sensor := self.vertex_at(x, y)) is None:
            return ""
        name, values = self.space.channels[sensor], overlay.values[overlay.vertices == sensor]
        return f"{name}\n{overlay.label}: {values[0]:.3g}" if np.isfinite(values).any() else name

    def numbers(self, overlay: Overlay) -> Table:
        marked = np.zeros(len(overlay.vertices), bool) if overlay.marked is None else overlay.marked
        rows = zip(overlay.vertices, overlay.values.tolist(), marked, strict=True)
        return ["channel", overlay.label, "marked"], [
            [self.space.channels[sensor], value, "yes" if mark else "no"]
            for sensor, value, mark in rows
        ]

    def placed(self, flat: np.ndarray) -> np.ndarray:
        """(..., 2) in the picture's pixels, from places on the flattened head."""
        middle = self.width / 2, (self.height - CAPTION_HEIGHT) / 2
        return flat * (self._scale, -self._scale) + middle

    @property
    def _scale(self) -> float:
        """In pixels, the radius of the head's equator."""
        room = max(min(self.width, self.height - CAPTION_HEIGHT), 1)
        return room / 2 / max(reach(self.space), 1.15)


def _slope(image: np.ndarray) -> np.ndarray:
    """Per pixel. Dividing by it turns a difference in value into a distance, for smooth edges."""
    down, across = np.gradient(image)
    return np.sqrt(down**2 + across**2) + 1e-9


def _draw_mark(canvas: Canvas, x: float, y: float, radius: float) -> None:
    canvas.dot(x, y, radius, _INK)
    canvas.dot(x, y, 0.7 * radius, _PAPER)


def _draw_cursor(canvas: Canvas, centre: np.ndarray, patch: np.ndarray) -> None:
    """A cross, with spokes to its patch. Anything round would pass for a cluster's mark."""
    canvas.lines(np.stack([np.broadcast_to(centre, patch.shape), patch], axis=1), 0.9, _CURSOR_INK)
    canvas.lines(centre + _CROSS, 4, _PAPER)
    canvas.lines(centre + _CROSS, 2, _CURSOR_INK)


def _draw_cursor_key(canvas: Canvas, box: Box, sensors: int) -> None:
    """In the corner beside the nose, which the head leaves free."""
    keys = {"Cursor": (0.7 * _CROSS, 2.0), "Its searchlight": (0.7 * _CROSS[:1], 0.9)}
    for line, (name, (mark, weight)) in enumerate([*keys.items()][: 2 if sensors > 1 else 1]):
        x, y = box.x + 22, box.y + line * CAPTION_HEIGHT
        canvas.lines(np.array([x - 10, y + CAPTION_HEIGHT / 2]) + mark, weight, _CURSOR_INK)
        room = Box(x, y, _KEY_LETTER_WIDTH * (len(name) + 2), CAPTION_HEIGHT)
        canvas.text(Text(name, room, _KEY_SIZE, "left"))
