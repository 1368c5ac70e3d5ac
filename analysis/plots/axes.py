"""One pair of axes of a plot, and the marks on it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from syntrace.analysis.plots.colours import BLUE, GREY, INK, SKY
from syntrace.analysis.plots.marks import Guide, Label, Mark, Picture, Rule, Series, Shade, Style

Interval = tuple[ArrayLike, ArrayLike]
Span = tuple[float, float]
Cell = tuple[int, int] | tuple[int, int, int, int]  # row and column, then how many of each
Record = dict[str, str | float]
T = TypeVar("T")


@dataclass(eq=False)
class Axes:
    x_name: str = ""
    y_name: str = ""
    heading: str = ""
    at: Cell = (0, 0)
    words: Sequence[str] = ()  # they name the whole numbers along x
    counted: bool = False  # x has only whole numbers
    sideways: bool = False  # x runs down the left, and y across
    inverted: bool = False  # y runs downwards
    frame: Literal["both", "x", "y", "none"] = "both"  # which axes show
    equal: bool = False  # x and y have one scale
    drawn: list[Mark] = field(default_factory=list)
    spans: dict[str, Span] = field(default_factory=dict)  # by axis
    named_ticks: dict[str, Mapping[float, str]] = field(default_factory=dict)
    stacked: bool = False
    shows_heading: bool = True
    shows_bottom: bool = True
    shows_left_name: bool = True
    scrolls: bool = False  # the window may hide the last of its stack, so there it shows its bottom

    @property
    def marks(self) -> list[Series]:
        return [mark for mark in self.drawn if isinstance(mark, Series)]

    def add(self, mark: Mark) -> None:
        self.drawn.append(mark)

    def in_stack(self, heading: bool = True, bottom: bool = True, left_name: bool = True) -> None:
        """Only the outer plots of a grid name their axes, and all line up."""
        self.stacked = True
        self.shows_heading, self.shows_bottom, self.shows_left_name = heading, bottom, left_name

    def limits(self, x: Span | None = None, y: Span | None = None) -> None:
        self.spans |= {axis: span for axis, span in (("x", x), ("y", y)) if span}

    def ticks(
        self, x: Mapping[float, str] | None = None, y: Mapping[float, str] | None = None
    ) -> None:
        """These ticks and no others, each a place and its text."""
        self.named_ticks |= {axis: own for axis, own in (("x", x), ("y", y)) if own is not None}

    def line(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = BLUE,
        *,
        band: Interval | None = None,
        errors: Interval | None = None,
        dash: int = 0,
        width: float = 1.8,
        symbol: str | None = None,
        listed: bool = True,
        labels: Sequence[str] = (),
        keys: Sequence[object] = (),
    ) -> Series:
        style = Style(colour, width, dash, symbol)
        more = {"listed": listed, "labels": labels, "keys": keys, "banded": bool(band)}
        return self._series("line", name, x, y, style, band or errors, **more)

    def mean_line(
        self, name: str, x: ArrayLike, lines: np.ndarray, colour: str = BLUE, *, dash: int = 0
    ) -> Series:
        """The mean of (lines, marks), in a band of its standard error."""
        mean, error = lines.mean(axis=0), lines.std(axis=0, ddof=1) / np.sqrt(len(lines))
        return self.line(name, x, mean, colour, band=(mean - error, mean + error), dash=dash)

    def points(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = BLUE,
        *,
        errors: Interval | None = None,
        symbol: str = "o",
        size: float = 6,
        hollow: bool = False,
        listed: bool = True,
        labels: Sequence[str] = (),
        keys: Sequence[object] = (),
    ) -> None:
        style = Style(colour, symbol=symbol, size=size, hollow=hollow)
        listed = listed and bool(np.size(x))
        self._series("points", name, x, y, style, errors, listed=listed, labels=labels, keys=keys)

    def bars(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = BLUE,
        *,
        width: float = 0.7,
        listed: bool = True,
        labels: Sequence[str] = (),
    ) -> None:
        listed = listed and bool(np.isfinite(np.array(y, float)).any())
        more = {"listed": listed, "labels": labels, "bar_width": width}
        self._series("bars", name, x, y, Style(colour, symbol="s"), None, **more)

    def bundle(self, name: str, x: ArrayLike, lines: np.ndarray, names: Sequence[str]) -> None:
        """Many faint lines, (lines, marks), as one. `names` has one for each, or none."""
        count, length = lines.shape
        more = {"labels": [label for label in names for _ in range(length)], "length": length}
        style = Style(GREY + "50", 1)
        self._series("bundle", name, np.tile(x, count), lines.ravel(), style, None, **more)

    def arrow(
        self,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = INK,
        *,
        width: float = 1.5,
        label: str = "",
        key: object = None,
    ) -> None:
        """Along a path, with its head at the end. It is read out and picked at its points."""
        count = np.size(x)
        keys = [] if key is None else [key] * count
        style = Style(colour, width)
        self._series("arrow", name, x, y, style, None, labels=[label] * count, keys=keys)

    def segments(
        self,
        ends: ArrayLike,
        colour: str = GREY,
        *,
        width: float = 1.5,
        name: str = "",
        screen_only: bool = False,
    ) -> None:
        """Straight lines that are no data. `ends` is points (x, y), taken two by two."""
        pairs = np.array(ends, float).reshape(-1, 2, 2)
        x, y = np.pad(pairs, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
        self.add(Guide(name=name, x=x, y=y, style=Style(colour, width), screen_only=screen_only))

    def rule(
        self,
        name: str = "",
        *,
        x: float | None = None,
        y: float | None = None,
        colour: str = GREY,
        dash: int | None = None,
    ) -> None:
        """Unless `dash` is given it is dotted at an x; at a y, dashed if named and else solid."""
        if x is not None:
            style = Style(colour, 1, 2 if dash is None else dash)
            self.add(Rule(name=name, axis="x", at=x, style=style))
        elif y is not None:
            usual = 1 if name else 0
            style = Style(colour, 1, usual if dash is None else dash)
            self.add(Rule(name=name, axis="y", at=y, style=style))

    def shade(self, name: str = "", *, x: Span, colour: str = GREY + "30") -> None:
        self.add(Shade(name=name, span=x, style=Style(colour, symbol="s")))

    def ring(self, name: str, x: ArrayLike, y: ArrayLike, *, screen_only: bool = True) -> None:
        """Around marks that are selected."""
        style = Style(INK, symbol="o", size=13, hollow=True)
        across, up = np.array(x, float), np.array(y, float)
        self.add(Guide(name=name, x=across, y=up, style=style, screen_only=screen_only))

    def cursor(self, x: float) -> None:
        """The selected time, which the window can move without drawing the rest again."""
        self.add(Rule(axis="x", at=x, style=Style(SKY, 1.5), cursor=True, screen_only=True))

    def text(
        self,
        text: str,
        x: float,
        y: float,
        anchor: tuple[float, float] = (0, 0.5),
        ink: str = INK,
        boxed: bool = False,
    ) -> None:
        self.add(Label(text=text, x=x, y=y, anchor=anchor, boxed=boxed, style=Style(ink)))

    def picture(self, pixels: np.ndarray, x: Span, y: Span) -> None:
        """(rows, columns, 3 or 4) bytes, from left to right and from bottom to top."""
        self.add(Picture(pixels=pixels, x=x, y=y))

    def extent(self, axis: str) -> Span | None:
        """The lowest and highest of the series, their intervals and, along y, the rules."""
        parts = [np.empty(0), *(series.x if axis == "x" else series.y for series in self.marks)]
        if axis == "y":
            parts += [own.interval.ravel() for own in self.marks if own.interval is not None]
            parts.append(np.array(self._rule_heights()))
        values = np.concatenate(parts)
        known = values[np.isfinite(values)]
        return (float(known.min()), float(known.max())) if known.size else None

    def view(self, axis: str) -> Span | None:
        """The range that shows, unless it is left to the renderer."""
        span = self.spans.get(axis)
        if axis == "x":
            return span or ((-0.5, len(self.words) - 0.5) if self.words else None)
        if span is None and self._rule_heights():
            span = self.extent("y")
        if span is None:
            return None
        margin = 0.04 * (span[1] - span[0]) or 0.5
        return span[0] - margin, span[1] + margin

    def placed(self, x: T, y: T) -> tuple[T, T]:
        """What goes across, and what goes up."""
        return (y, x) if self.sideways else (x, y)

    def describe(self, series: Series, index: int) -> str:
        label = series.labels[index] if series.labels else ""
        if series.kind == "arrow":
            return label
        x = self._x_value(series.x[index])
        place = x if isinstance(x, str) else f"{self.x_name} {x:.4g}"
        return f"{', '.join(filter(None, [series.name, label, place]))}: {series.y[index]:.3g}"

    def records(self) -> Iterator[Record]:
        for series in self.marks:
            for index, (x, y) in enumerate(zip(series.x.tolist(), series.y.tolist(), strict=True)):
                record: Record = {"series": series.name}
                record["label"] = series.labels[index] if series.labels else ""
                if self.words:
                    record["position"] = round(x) + 1
                record |= {"x": self._x_value(x), "y": y}
                if series.interval is not None:
                    ends = series.interval[:, index].tolist()
                    record["interval_low"], record["interval_high"] = ends
                yield record

    def _rule_heights(self) -> list[float]:
        return [mark.at for mark in self.drawn if isinstance(mark, Rule) and mark.axis == "y"]

    def _x_value(self, x: float) -> str | float:
        return self.words[round(x)] if self.words else x

    def _series(
        self,
        kind: Any,
        name: str,
        x: ArrayLike,
        y: ArrayLike,
        style: Style,
        interval: Interval | None,
        **more: Any,
    ) -> Series:
        more |= {"x": np.array(x, float), "y": np.array(y, float)}
        edges = None if interval is None else np.array(interval, float)
        self.add(series := Series(kind=kind, name=name, style=style, interval=edges, **more))
        return series
