"""Everything around a map: its title, its colour bar and the mark of simulated data.

It is drawn through `Canvas`, so the window and the saved picture show the same figure.
"""

import textwrap
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from syntrace.analysis.plots.cortex.layout import CAPTION_HEIGHT, Box
from syntrace.analysis.plots.cortex.overlay import Overlay, palette, ticks

SIMULATED_FILL = "#ffe2a8"
_INK, FAINT_INK = "#1c1c1c", "#555555"
_MARGIN = 6
_LINE_HEIGHT = 20
_TITLE_SIZE = 13
_TITLE_LETTER_WIDTH = 7.8
_MARK_WIDTH = 104
_BAR_ROOM = 80
_BAR_WIDTH = 12
_TICK_ROOM = 44
_TICK_HEIGHT = 15


@dataclass(frozen=True)
class Text:
    """One line of plain text. A canvas shrinks it, and only then shortens it, to fit its box."""

    text: str
    box: Box
    size: float = 11  # in pixels
    align: Literal["left", "centre"] = "centre"
    colour: str = _INK
    bold: bool = False
    upwards: bool = False


class Canvas(Protocol):
    def image(self, pixels: np.ndarray, box: Box) -> None:
        """Stretch (height, width, 3) bytes over the box."""

    def fill(self, box: Box, colour: str) -> None: ...

    def lines(self, ends: np.ndarray, width: float, colour: str) -> None:
        """`ends` is (lines, 2, 2)."""

    def dot(self, x: float, y: float, radius: float, colour: str) -> None: ...

    def text(self, text: Text) -> None: ...


@dataclass(frozen=True, eq=False)
class Patch:
    centre: int | None = None
    members: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))


def cortex_box(width: int, height: int) -> Box:
    """The part of a figure that the scene takes. It stays put as overlays come and go."""
    top = _MARGIN + _LINE_HEIGHT
    return Box(_MARGIN, top, max(width - _MARGIN - _BAR_ROOM, 1), max(height - top - _MARGIN, 1))


def framed(
    overlay: Overlay | None, width: int, height: int, spare_lines: int = 0
) -> tuple[tuple[int, int], Box, list[str]]:
    """Around a scene of that size in pixels: the figure's size, the scene's box, and the title
    in as many lines as it needs."""
    whole, title = width + _MARGIN + _BAR_ROOM, [""]
    if overlay:
        letters = max(int(_title_room(overlay, whole) / _TITLE_LETTER_WIDTH), 8)
        title = textwrap.wrap(overlay.title, letters) or [""]
    top = _MARGIN + (len(title) + spare_lines) * _LINE_HEIGHT
    return (whole, top + height + _MARGIN), Box(_MARGIN, top, width, height), title


def colours_of(overlay: Overlay | None) -> np.ndarray:
    if overlay is None:
        return palette(0.0, 0.0)
    return palette(*overlay.limits, overlay.colours, overlay.opacity)


def draw_surround(canvas: Canvas, box: Box, overlay: Overlay, title: list[str]) -> None:
    """The title, the mark and the colour bar."""
    width = box.x + box.width + _BAR_ROOM
    for number, line in enumerate(title):
        top = _MARGIN / 2 + number * _LINE_HEIGHT
        place = Box(_MARGIN, top, _title_room(overlay, width), _LINE_HEIGHT)
        canvas.text(Text(" ".join(line.split()), place, _TITLE_SIZE, "left", bold=True))
    if overlay.simulated:
        place = Box(width - _MARGIN - _MARK_WIDTH, _MARGIN - 2, _MARK_WIDTH, _LINE_HEIGHT - 2)
        canvas.fill(place, SIMULATED_FILL)
        canvas.text(Text("Simulated data", place, colour="#6b3a00", bold=True))
    if overlay.has_bar and (overlay.label or np.isfinite(overlay.values).any()):
        _draw_colour_bar(canvas, box, overlay)


def _title_room(overlay: Overlay, width: float) -> float:
    return width - 2 * _MARGIN - (_MARK_WIDTH + _MARGIN if overlay.simulated else 0)


def _draw_colour_bar(canvas: Canvas, box: Box, overlay: Overlay) -> None:
    height = round(max(0.6 * box.height, min(130, box.height - 2 * _TICK_HEIGHT), 1))
    top = round(box.y + (box.height - CAPTION_HEIGHT - height) / 2)
    bar = Box(box.x + box.width + 19, top, _BAR_WIDTH, height)
    canvas.fill(Box(bar.x - 1, bar.y - 1, bar.width + 2, bar.height + 2), FAINT_INK)
    canvas.image(colours_of(overlay)[1, ::-1, None], bar)
    edge = bar.x + bar.width + 1
    for place, text in ticks(*overlay.limits, height // _TICK_HEIGHT):
        y = round(top - 1 + (1 - place) * (height + 1))
        canvas.fill(Box(edge, y, 3, 1), FAINT_INK)
        label = Box(edge + 5, y + 0.5 - _TICK_HEIGHT / 2, _TICK_ROOM - 2, _TICK_HEIGHT)
        canvas.text(Text(text, label, align="left"))
    beside = Box(bar.x - 19, box.y, 16, box.height - CAPTION_HEIGHT)
    canvas.text(Text(" ".join(overlay.label.split()), beside, 12, upwards=True))
