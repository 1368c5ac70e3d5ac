"""A canvas that needs no display."""

from functools import lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

from syntrace.analysis.plots.cortex.figure import Text
from syntrace.analysis.plots.cortex.layout import Box


class ImageCanvas:
    """Draws in picture pixels on an image that is `density` times finer."""

    def __init__(self, width: int, height: int, density: int) -> None:
        self._density = density
        self.sheet = Image.new("RGB", (width * density, height * density), "white")
        self._draw = ImageDraw.Draw(self.sheet)

    def image(self, pixels: np.ndarray, box: Box) -> None:
        x, y, width, height = self._fine(box)
        self.sheet.paste(
            Image.fromarray(np.ascontiguousarray(pixels)).resize((width, height)), (x, y)
        )

    def fill(self, box: Box, colour: str) -> None:
        x, y, width, height = self._fine(box)
        self.sheet.paste(colour, (x, y, x + width, y + height))

    def lines(self, ends: np.ndarray, width: float, colour: str) -> None:
        for line in ends:
            fine = (line * self._density).ravel().tolist()
            self._draw.line(fine, colour, round(width * self._density))
            for x, y in line:
                self.dot(x, y, width / 2, colour)

    def dot(self, x: float, y: float, radius: float, colour: str) -> None:
        fine = self._density
        self._draw.circle((x * fine, y * fine), max(radius * fine - 0.5, 0), colour)

    def text(self, text: Text) -> None:
        x, y, width, height = self._fine(text.box)
        length, across = (height, width) if text.upwards else (width, height)
        if not text.text or length < 1:
            return
        file, size = font_file(text.text, text.bold), text.size * self._density
        needed = ImageFont.truetype(file, size).getlength(text.text)
        font = ImageFont.truetype(file, max(size * min(0.98 * length / max(needed, 1), 1), 1))
        ink = Image.new("L", (length, across))
        start, anchor = (0.0, "lm") if text.align == "left" else (length / 2, "mm")
        ImageDraw.Draw(ink).text((start, across / 2), text.text, 255, font, anchor)
        self.sheet.paste(text.colour, (x, y), ink.rotate(90 if text.upwards else 0, expand=True))

    def _fine(self, box: Box) -> list[int]:
        return [round(side * self._density) for side in box]


@lru_cache(maxsize=64)
def font_file(text: str, bold: bool) -> str:
    """Matplotlib's own font; for a script that it lacks, such as Chinese, one of the system's."""
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    usual = str(Path(matplotlib.get_data_path(), "fonts", "ttf", name))
    if _can_write(usual, text):
        return usual
    from matplotlib.font_manager import findSystemFonts

    return next((file for file in sorted(findSystemFonts()) if _can_write(file, text)), usual)


def _can_write(file: str, text: str) -> bool:
    try:
        font = FT2Font(file)
    except (OSError, RuntimeError):
        return False
    return font.scalable and all(font.get_char_index(ord(letter)) for letter in text)
