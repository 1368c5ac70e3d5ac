"""What can be drawn on a pair of axes. Widths and sizes are in pixels of the screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from syntrace.analysis.plots.colours import DASHES, INK


@dataclass(frozen=True)
class Style:
    colour: str = INK  # "#rrggbb", or with two more digits of opacity
    width: float = 0  # of the line; 0 for none
    dash: int = 0
    symbol: str | None = None  # o, s, d, t, t1, +, x or star
    size: float = 6
    hollow: bool = False

    @property
    def dashes(self) -> tuple[float, ...]:
        return DASHES[self.dash % len(DASHES)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    name: str = ""
    style: Style = Style()
    listed: bool = True  # in the legend, if it has a name
    screen_only: bool = False  # a selection, which on paper would pass for a result


@dataclass(frozen=True, eq=False, kw_only=True)
class Series(Mark):
    """Numbers, which can be read out, picked and exported."""

    kind: Literal["line", "points", "bars", "bundle", "arrow"]
    x: np.ndarray
    y: np.ndarray
    interval: np.ndarray | None = None  # (2, marks)
    banded: bool = False  # the interval is a band, and not error bars
    labels: Sequence[str] = ()  # what each mark is, such as an item's id
    keys: Sequence[object] = ()  # what a click on each picks
    length: int = 0  # of each line of a bundle
    bar_width: float = 0.7

    def path(self) -> tuple[np.ndarray, np.ndarray]:
        """The line's x and y, with NaN where it breaks."""
        if self.kind == "bundle" and self.length:
            return _broken(self.x, self.length), _broken(self.y, self.length)
        return self.x, self.y

    def error_bars(self) -> tuple[np.ndarray, np.ndarray]:
        assert self.interval is not None
        return _broken(self.x.repeat(2), 2), _broken(self.interval.T, 2)


@dataclass(frozen=True, eq=False, kw_only=True)
class Guide(Mark):
    """Lines or symbols that are no data: links, outlines, rings. NaN breaks a line."""

    x: np.ndarray
    y: np.ndarray


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule(Mark):
    axis: Literal["x", "y"]
    at: float
    cursor: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Shade(Mark):
    span: tuple[float, float]  # of x


@dataclass(frozen=True, eq=False, kw_only=True)
class Label(Mark):
    text: str
    x: float
    y: float
    anchor: tuple[float, float]  # the text's own point at x and y, from its top left corner
    boxed: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Picture(Mark):
    pixels: np.ndarray  # (rows from the top, columns, 3 or 4) bytes
    x: tuple[float, float]  # left and right
    y: tuple[float, float]  # bottom and top


def _broken(values: np.ndarray, length: int) -> np.ndarray:
    return np.pad(values.reshape(-1, length), ((0, 0), (0, 1)), constant_values=np.nan).ravel()
