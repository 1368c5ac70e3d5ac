"""Channels that have no place on a head, as a tile each with its name and value."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from syntrace.analysis.core.wording import short
from syntrace.analysis.plots.cortex.figure import Canvas, Patch, Text
from syntrace.analysis.plots.cortex.layout import CAPTION_HEIGHT, Box
from syntrace.analysis.plots.cortex.overlay import PALETTE_STEPS, Overlay
from syntrace.analysis.plots.cortex.scalp import ScalpScene
from syntrace.analysis.plots.cortex.scene import Renderer

_INK, _CURSOR_INK = "#1c1c1c", "#00a050"
_LARGEST, _LEAST_FOR_A_VALUE = 150, 48  # pixels


@dataclass(frozen=True)
class TileScene(ScalpScene):
    def fitted(self, room: Box) -> Self:
        side = round(min(0.85 * min(room.width, room.height), _LARGEST * self._across + 40))
        return replace(self, width=side, height=side)

    def spread(self, overlay: Overlay | None) -> np.ndarray:
        levels = np.full((1, self.space.count), np.nan)
        if overlay:
            levels[0, overlay.vertices] = overlay.levels()
        return levels

    def render(
        self, spread: np.ndarray, palette: np.ndarray, renderer: Renderer | None = None
    ) -> np.ndarray:
        """A pixel for each channel."""
        steps = (np.nan_to_num(spread) * (PALETTE_STEPS - 1)).round().astype(int)
        return palette[np.isfinite(spread).astype(int), steps]

    def draw(
        self, canvas: Canvas, box: Box, pixels: np.ndarray, overlay: Overlay | None, patch: Patch
    ) -> None:
        values, marked = np.full(self.space.count, np.nan), np.zeros(self.space.count, bool)
        if overlay:
            values[overlay.vertices] = overlay.values
            marked[overlay.vertices] = False if overlay.marked is None else overlay.marked
        side = 0.92 * self._pitch
        for place, (x, y) in enumerate(self._corners + box[:2]):
            red, green, blue = pixels[0, place].tolist()
            canvas.fill(Box(x, y, side, side), f"#{red:02x}{green:02x}{blue:02x}")
            ink = _INK if 0.3 * red + 0.6 * green + 0.1 * blue > 130 else "#ffffff"
            lines = [self.space.channels[place]]
            if side > _LEAST_FOR_A_VALUE and np.isfinite(values[place]):
                lines.append(short(values[place]).replace("-", "−"))
            for number, line in enumerate(lines):
                top = y + side / 2 + 18 * (number - len(lines) / 2)
                canvas.text(Text(line, Box(x, top, side, 18), 13, colour=ink))
            edge = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * side + (x, y)
            ends = np.stack([edge[:-1], edge[1:]], axis=1)
            if marked[place]:
                canvas.lines(ends, 3, _INK)
            if place == patch.centre and self.space.count > 1:
                canvas.lines(ends, 1.5, _CURSOR_INK)
        key = f"Outlined: {overlay.marked_as.lower()}" if overlay and marked.any() else ""
        caption = Box(box.x, box.y + self.height - CAPTION_HEIGHT, self.width, CAPTION_HEIGHT)
        canvas.text(Text(key or "No scalp positions", caption, 12))

    def vertex_at(self, x: int, y: int) -> int | None:
        offsets = (x, y) - self._corners
        inside = np.flatnonzero(((offsets >= 0) & (offsets < self._pitch)).all(axis=1))
        return int(inside[0]) if len(inside) else None

    def thumbnails(self, overlay: Overlay) -> dict[str, np.ndarray]:
        return {"Channels": replace(self, width=120, height=120, density=3).picture(overlay)}

    @property
    def _across(self) -> int:
        return math.ceil(math.sqrt(self.space.count))

    @property
    def _pitch(self) -> float:
        room = max(min(self.width, self.height - CAPTION_HEIGHT), 1)
        return min(room / self._across, _LARGEST)

    @property
    def _corners(self) -> np.ndarray:
        """(channels, 2): each tile's top left, in the picture's pixels."""
        down, across = np.divmod(np.arange(self.space.count), self._across)
        grid = np.column_stack([across, down]) * self._pitch
        room = np.array([self.width, self.height - CAPTION_HEIGHT])
        return grid + (room - grid.max(axis=0) - 0.92 * self._pitch) / 2
