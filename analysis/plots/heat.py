"""A table of numbers as colours. It is a pair of axes too, so any mark can go on top."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from syntrace.analysis.plots.axes import Axes, Record, Span
from syntrace.analysis.plots.colours import INK, WHITE
from syntrace.analysis.plots.marks import Guide, Style

Rows = Sequence[Sequence[str | float]]
Table = tuple[Sequence[str], Rows]

_MOST_NUMBERS = 400


@dataclass(frozen=True)
class Side:
    name: str
    labels: Sequence[str]
    groups: Sequence[str] = ()  # of each; runs of one group are named in place of the labels
    scale: tuple[float, float] | None = None  # across only: the first column's x, and the step
    details: Sequence[str] = ()  # down only: read out in place of the labels

    def blocks(self) -> list[tuple[str, int, int]]:
        """Each run's group, first place and size."""
        runs = groupby(enumerate(self.groups), key=lambda entry: entry[1])
        blocks = ((name, list(rows)) for name, rows in runs)
        return [(name, rows[0][0], len(rows)) for name, rows in blocks]

    def words(self, kept: Sequence[int]) -> list[str]:
        """One for each place, and empty where there is no room."""
        names = {at: self.labels[at] for at in kept}
        if self.groups:
            least = len(self.groups) / 12
            names = {at + size // 2: name for name, at, size in self.blocks() if size > least}
        return [names.get(at, "") for at in range(len(self.labels))]


@dataclass(eq=False, kw_only=True)
class Heat(Axes):
    """Row 0 is at the top. A cell is centred on its column and row, unless `across` has a scale."""

    values: np.ndarray
    across: Side
    down: Side
    quantity: str
    levels: Span
    palette: str | Sequence[str] = "viridis"  # Matplotlib's name, or colours from low to high
    numbers: str = ""
    stars: np.ndarray | None = None
    bar: bool = True
    bar_named: bool = True  # or else the heading names it
    blank: str = WHITE
    pairwise: bool = False
    numbered: bool = False

    def __post_init__(self) -> None:
        self.x_name, self.y_name, self.inverted = self.across.name, self.down.name, True
        low, high = self.levels
        # Widened only if they are as good as equal, since source estimates can all be near 1e-12.
        if not high - low > 1e-9 * abs(low):
            self.levels = low, low + 1e-9 * (abs(low) or 1)

    def outline(
        self,
        boxes: Sequence[tuple[int, int, int, int]],
        colour: str = INK,
        *,
        screen_only: bool = True,
    ) -> None:
        """Each box is a first row and column, then a height and a width."""
        for row, column, height, width in boxes:
            x = self.x_of(column - 0.5 + width * np.array([0, 1, 1, 0, 0, 1]))
            y = row - 0.5 + height * np.array([0, 0, 1, 1, 0, 0])
            self.add(Guide(x=x, y=y, style=Style(colour, 2), screen_only=screen_only))

    def contour(self, inside: np.ndarray) -> None:
        """Outline the marked cells, whatever their shape."""
        padded = np.pad(inside, 1)
        upright = np.argwhere(np.diff(padded[1:-1], axis=1))[:, None, ::-1] + [[0, 0], [0, 1]]
        level = np.argwhere(np.diff(padded[:, 1:-1], axis=0))[:, None, ::-1] + [[0, 0], [1, 0]]
        x, y = np.concatenate([upright, level]).reshape(-1, 2).T - 0.5
        self.segments(np.column_stack([self.x_of(x), y]), INK, width=1.2)

    def point_at(self, column: int) -> None:
        """Mark a selected column that may be too narrow to outline."""
        x, style = self.x_of(np.array([column])), Style(INK, symbol="t", size=16)
        self.add(Guide(x=x, y=np.array([-0.5]), style=style, screen_only=True))

    def x_of(self, columns: np.ndarray) -> np.ndarray:
        first, step = self.across.scale or (0, 1)
        return first + step * columns

    def edges(self) -> tuple[float, float, float, float]:
        """Left, right, top and bottom."""
        left, right = self.x_of(np.array([-0.5, self.values.shape[1] - 0.5])).tolist()
        return left, right, -0.5, len(self.values) - 0.5

    def extent(self, axis: str) -> Span:
        return self.edges()[:2] if axis == "x" else self.edges()[2:]

    def view(self, axis: str) -> Span:
        return self.spans.get(axis) or self.extent(axis)

    def cell_at(self, x: float, y: float) -> tuple[int, int] | None:
        first, step = self.across.scale or (0, 1)
        row, column = round(y), round((x - first) / step)
        inside = 0 <= row < self.values.shape[0] and 0 <= column < self.values.shape[1]
        return (row, column) if inside else None

    def read_out(self, cell: tuple[int, int]) -> str:
        if np.isnan(self.values[cell]):
            return ""
        down, across = (self.down.details or self.down.labels)[cell[0]], self.across.labels[cell[1]]
        if not self.pairwise:
            down, across = f"{self.down.name}: {down}", f"{self.across.name}: {across}"
        return f"{down}\n{across}\n{self.quantity}: {self.values[cell]:.3g}"

    def tick_words(self, width: float, height: float, rows: range) -> tuple[list[str], list[str]]:
        """Across and down, as many as fit. A cell's width and height are in lines of text."""
        names = self.across.labels
        kept: Sequence[int] = range(0, len(names), int(1.5 / width) + 1)
        if len(names) > 1 and all(name.removeprefix("-").isdecimal() for name in names):
            gap = max(1, int(names[1]) - int(names[0]))
            step = max(1, round_step(gap * len(names[-1]) / width))
            kept = [at for at, name in enumerate(names) if int(name) % step == 0] or kept
        down = self.down.words(rows[:: int(1 / height) + 1])
        if self.numbered:
            down = [f"{at} {name}" if name else "" for at, name in enumerate(down, 1)]
            return [name.partition(" ")[0] for name in down], down
        return [] if self.across.scale else self.across.words(kept), down

    def cell_texts(self, width: float, height: float) -> Iterator[tuple[str, float, int, float]]:
        """Text, x, row and place on the colour bar: the stars, and the numbers if they fit."""
        needed = min(2.2, 0.6 * max(len(format(level, self.numbers)) for level in self.levels))
        fits = height >= 1 and width >= needed and self.values.size <= _MOST_NUMBERS
        written = np.isfinite(self.values) & bool(self.numbers and fits)
        stars = np.zeros_like(written) if self.stars is None else self.stars
        for row, column in np.argwhere(written | stars).tolist():
            value = self.values[row, column]
            text = format(value, self.numbers).replace("-", "−") if written[row, column] else ""
            share = float(np.interp(value, self.levels, (0, 1)))
            x = float(self.x_of(np.array(column)))
            yield f"{text}•" if stars[row, column] else text, x, row, share

    def records(self) -> Iterator[Record]:
        for name, values in zip(self.down.labels, self.values.tolist(), strict=True):
            for label, value in zip(self.across.labels, values, strict=True):
                yield {"series": name, "label": "", "x": label, "y": value}
        yield from super().records()

    def table(self, note: str) -> Table:
        noted, note_column = ([note], ["note"]) if note else ([], [])
        rows = list(zip(self.down.labels, self.values.tolist(), strict=True))
        if self.pairwise:
            columns = [self.quantity, *self.down.labels, *note_column]
            return columns, [[name, *values, *noted] for name, values in rows]
        return [self.down.name, "position", self.across.name, self.quantity, *note_column], [
            [name, column + 1, self.across.labels[column], value, *noted]
            for name, values in rows
            for column, value in enumerate(values)
        ]


def round_step(least: float) -> float:
    power = 10 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
