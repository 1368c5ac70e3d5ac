"""A plot as plain data: a title, and a grid of axes, heat maps and maps of the brain."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from syntrace.analysis.core.wording import counted
from syntrace.analysis.plots.axes import Axes, Cell, Record, Span
from syntrace.analysis.plots.colours import DIVERGING, INK, WHITE
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.heat import Heat, Side, Table
from syntrace.analysis.plots.marks import Mark, Series, Style
from syntrace.analysis.plots.reference import Reference
from syntrace.analysis.spaces.space import Space

_INTERVAL = ("interval_low", "interval_high")
_FIELDS = ("panel", "quantity", "series", "label", "position", "x", "y", *_INTERVAL, "note")


@dataclass(frozen=True, eq=False)
class Map:
    """Values on the cortex or the sensors. The overlay holds the heading and the bar's caption."""

    space: Space
    overlay: Overlay
    at: Cell = (0, 0)

    def lit(self) -> Iterator[tuple[str, float]]:
        """Each place that has a value, in words."""
        for vertex, value in zip(self.overlay.vertices, self.overlay.values.tolist(), strict=True):
            if math.isfinite(value):
                yield self.space.describe(vertex), value


@dataclass(eq=False)
class Plot:
    title: str = ""
    note: str = ""  # such as "simulated"; it joins the title and every exported row
    height: float | None = None  # in inches, on paper
    row_ratios: Sequence[float] = ()
    column_ratios: Sequence[float] = ()
    camera: Camera = field(default_factory=Camera)  # of all its maps
    # To export in place of those that are drawn. A function spares each redraw a large table.
    numbers: Table | Callable[[], Table] | None = None
    parts: list[Axes | Map] = field(default_factory=list)
    explained: dict[str, Style] = field(default_factory=dict)  # further entries of the legend
    reference: Reference | None = None  # if a figure can make it again from the study

    def known_as(self, kind: str, **options: Any) -> Self:
        """By a kind in some `Analysis.figures`, with that function's options."""
        self.reference = Reference(kind=kind, options=options)
        return self

    @property
    def full_title(self) -> str:
        return f"{self.title} ({self.note})" if self.note else self.title

    @property
    def caption(self) -> str:
        """For a list, where plots that share a title must be told apart."""
        first = [p.overlay.title if isinstance(p, Map) else p.heading for p in self.parts[:1]]
        return ". ".join(filter(None, [self.title, *first]))

    @property
    def all_axes(self) -> list[Axes]:
        return [part for part in self.parts if isinstance(part, Axes)]

    @property
    def maps(self) -> list[Map]:
        return [part for part in self.parts if isinstance(part, Map)]

    @property
    def simulated(self) -> bool:
        return "simulated" in self.note.lower() or any(m.overlay.simulated for m in self.maps)

    @property
    def shape(self) -> tuple[int, int]:
        """How many rows and columns the grid has."""
        cells = [spanned(part.at) for part in self.parts] or [(0, 0, 1, 1)]
        return max(c[0] + c[2] for c in cells), max(c[1] + c[3] for c in cells)

    def axes(self, x: str, y: str, **options: Any) -> Axes:
        """`x` and `y` name them. The options are the fields of `Axes`."""
        axes = Axes(x, y, **options)
        self.parts.append(axes)
        return axes

    def heat(
        self,
        values: np.ndarray,
        across: Side,
        down: Side,
        quantity: str,
        limits: Span,
        *,
        diverging: bool = False,
        **options: Any,
    ) -> Heat:
        """`values` is (down, across). The options are `heading`, `at`, `equal`, `palette`, and:

        `numbers`, a format for writing values in their cells; `stars`, flags for cells to dot;
        `bar`, whether it has a colour bar; `blank`, the colour of NaN; `pairwise`, if both sides
        are the same things, to export as a square; `numbered`, to name its columns by number.
        """
        if diverging:
            options["palette"] = DIVERGING
        heat = Heat(
            values=values, across=across, down=down, quantity=quantity, levels=limits, **options
        )
        self.parts.append(heat)
        return heat

    def rdm(
        self,
        rdm: np.ndarray,
        ids: Sequence[str],
        conditions: Sequence[str],
        unit: str,
        caption: str,
        **options: Any,
    ) -> Heat:
        """In blocks by condition. The diagonal stays blank, so its zeros take no colours."""
        values = np.where(np.eye(len(ids), dtype=bool), np.nan, rdm)
        known = values[np.isfinite(values)]
        limits = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
        if blank := int(np.isnan(values).all(axis=1).sum()):
            name = f"White stripes: {counted(blank, 'item')} with no trial or no value"
            self.explained[name] = Style(INK, symbol="s", hollow=True)
        sides = Side(caption, ids, conditions), Side("", ids, conditions)
        heat = self.heat(values, *sides, unit, limits, pairwise=True, equal=True, **options)
        if len(blocks := heat.down.blocks()) > 1:
            heat.outline([(at, at, size, size) for _, at, size in blocks], WHITE, screen_only=False)
        return heat

    def map(self, space: Space, overlay: Overlay, *, at: Cell = (0, 0)) -> None:
        self.parts.append(Map(space, overlay, at))

    def share(self, axis: Literal["x", "y"], *axes: Axes) -> None:
        """Once they are drawn, give these axes, or else all, the range that holds them all."""
        sharing = axes or self.all_axes
        if spans := [s for own in sharing if (s := own.spans.get(axis) or own.extent(axis))]:
            low, high = min(span[0] for span in spans), max(span[1] for span in spans)
            for own in sharing:
                own.spans[axis] = (low, high) if low < high else (low - 0.5, high + 0.5)

    def legend(self, on_paper: bool = False) -> dict[str, Style]:
        entries: dict[str, Style] = {}
        for mark in (mark for axes in self.all_axes for mark in axes.drawn):
            if mark.name and mark.listed and not (on_paper and mark.screen_only):
                entries.setdefault(mark.name, legend_style(mark))
        return entries | self.explained

    def table(self) -> Table:
        """The numbers drawn: column names and rows."""
        if self.numbers:
            return self.numbers() if callable(self.numbers) else self.numbers
        if self.maps:
            return self._table_with_maps()
        shown = self.all_axes
        if len(shown) == 1 and isinstance(shown[0], Heat):
            return shown[0].table(self.note)
        several = len(set(map(_quantity, shown))) > 1
        records: list[Record] = []
        for axes in shown:
            about = {"panel": axes.heading, "quantity": _quantity(axes) if several else ""}
            records += [{**about, **record, "note": self.note} for record in axes.records()]
        fields = [name for name in _FIELDS if any(r.get(name, "") != "" for r in records)]
        names = {"y": "value"}
        for axes in shown[:1]:
            names = {"x": axes.x_name or "group", "y": "value" if several else _quantity(axes)}
        columns = [names.get(name, name) for name in fields]
        return columns, [[record.get(name, "") for name in fields] for record in records]

    def _table_with_maps(self) -> Table:
        rows: list[list[str | float]] = [
            [
                *(axes.heading, r["series"], _quantity(axes)),
                *(r["label"], "" if axes.words else r["x"], r["y"]),
                *(*(r.get(end, "") for end in _INTERVAL), self.note),
            ]
            for axes in self.all_axes
            for r in axes.records()
        ]
        for own in self.maps:
            about = "", own.overlay.title, own.overlay.label
            rows += [[*about, at, "", value, "", "", self.note] for at, value in own.lit()]
        columns = ["panel", "series", "quantity", "place", "time_ms", "value", *_INTERVAL, "note"]
        return columns, rows


def joined(
    title: str, plots: Mapping[Cell, Plot], height: float, column_ratios: Sequence[float] = ()
) -> Plot:
    """Plots of one part each, as one figure. Their own titles are dropped."""
    whole = Plot(title, height=height, column_ratios=column_ratios)
    for at, plot in plots.items():
        whole.parts += [replace(part, at=at) for part in plot.parts]
        whole.explained |= plot.explained
    return whole


def spanned(at: Cell) -> tuple[int, int, int, int]:
    return at if len(at) == 4 else (at[0], at[1], 1, 1)


def legend_style(mark: Mark) -> Style:
    """One line of a bundle would be too faint to see, and a symbol would hide a line's dashes."""
    if isinstance(mark, Series) and mark.kind == "bundle":
        return replace(mark.style, colour=mark.style.colour[:7])
    return replace(mark.style, symbol=None) if mark.style.dashes else mark.style


def _quantity(axes: Axes) -> str:
    return axes.quantity if isinstance(axes, Heat) else axes.y_name
