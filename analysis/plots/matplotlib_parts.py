"""A description's axes, marks, heat maps and maps, drawn by Matplotlib."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes as Sheet
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BAND_OPACITY, ink_on
from syntrace.analysis.plots.cortex.figure import colours_of
from syntrace.analysis.plots.cortex.layout import Box, Camera
from syntrace.analysis.plots.cortex.overlay import ticks as bar_ticks
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.cortex.scene import Scene
from syntrace.analysis.plots.description import Map
from syntrace.analysis.plots.heat import Heat
from syntrace.analysis.plots.marks import Guide, Label, Mark, Picture, Rule, Series, Shade, Style
from syntrace.analysis.plots.names import brief, wrapped

# With text of 8 points, in inches:
_LINE, _LETTER, _BAR_ROOM = 0.115, 0.068, 0.66
_SCENE_PIXELS = 118  # in an inch, so that a scene's captions come out as large as a legend
_MOST_RENDERED = 4000  # pixels along a scene's longer side
_POINTS = 0.65  # on paper, for a pixel of the screen
_MARKERS = {"t": "v", "t1": "^", "t2": ">", "t3": "<", "d": "D", "+": "P", "x": "X", "star": "*"}


def text_scale() -> float:
    """Of the figure that is being drawn, against text of 8 points."""
    return float(rcParams["font.size"]) / 8


def draw_axes(sheet: Sheet, axes: Axes, width: float, height: float) -> None:
    """The width and height are about those of its cell of the grid, in inches."""
    words = {"x": list(axes.words), "y": list[str]()}
    if isinstance(axes, Heat):
        words["x"], words["y"] = _draw_cells(sheet, axes, width, height)
    for mark in axes.drawn:
        if not mark.screen_only:
            _draw_mark(sheet, axes, mark)
    across, up = axes.placed("x", "y")
    if span := axes.view(across):
        sheet.set_xlim(span)
    if span := axes.view(up):
        sheet.set_ylim(span)
    sheet.yaxis.set_inverted(axes.inverted or axes.sideways)
    for name, axis in ((across, sheet.xaxis), (up, sheet.yaxis)):
        ticks = axes.named_ticks.get(name)
        if ticks is None and words[name]:
            ticks = {at: word for at, word in enumerate(words[name]) if word}
        if ticks is not None:
            _name_ticks(axis, list(ticks), list(ticks.values()), width, axes.frame == "x")
        elif name == "x" and axes.counted:
            axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    bottom, left = axes.placed(axes.x_name, axes.y_name)
    sheet.set_xlabel(_fitted(bottom, width) if axes.shows_bottom else "")
    sheet.set_ylabel(_fitted(left, height) if axes.shows_left_name else "")
    sheet.set_title(_fitted(axes.heading, width) if axes.shows_heading else "")
    sheet.tick_params(labelbottom=axes.shows_bottom)
    sheet.set_aspect("equal" if axes.equal else "auto")
    if axes.frame == "none":
        sheet.set_axis_off()
    elif axes.frame != "both":
        (sheet.xaxis if axes.frame == up else sheet.yaxis).set_visible(False)
        sheet.spines["bottom" if axes.frame == up else "left"].set_visible(False)


def draw_brain(
    sheet: Sheet, part: Map, camera: Camera, width: float, height: float, dpi: int
) -> None:
    """With a colour bar, if the overlay has a label."""
    overlay, scene = part.overlay, _placed(part, camera, width, height - _title_height(part, width))
    fine = min(
        1.3 * dpi * text_scale() / _SCENE_PIXELS, _MOST_RENDERED / max(scene.width, scene.height)
    )
    picture = replace(scene, density=max(math.ceil(fine), 2)).picture(overlay)
    sheet.imshow(picture, extent=(0, scene.width, 0, scene.height))
    sheet.set_axis_off()
    sheet.set_title(_fitted(overlay.title, width))
    if overlay.label:
        colours = ListedColormap(colours_of(overlay)[1] / 255)
        scale = ScalarMappable(Normalize(*overlay.limits), colours)
        # Its room is inside the axes, since the layout misjudges what is beside a fixed shape.
        whole = scene.width + _BAR_ROOM * _SCENE_PIXELS
        sheet.set_xlim(0, whole)
        if not overlay.has_bar:
            return
        bar = sheet.inset_axes(((scene.width + 6) / whole, 0.18, 9 / whole, 0.7))
        drawn = sheet.figure.colorbar(scale, bar, label=_fitted(overlay.label, height))
        low, high = overlay.limits  # named as on the screen
        named = bar_ticks(low, high, int(0.7 * scene.height / _SCENE_PIXELS / _LINE))
        drawn.set_ticks([low + at * (high - low) for at, _ in named], labels=[n for _, n in named])


def brain_height(part: Map, camera: Camera, width: float, most: float) -> float:
    """In inches, of a map that fills that width, with its title."""
    picture = _placed(part, camera, width, most).height / _SCENE_PIXELS * text_scale()
    return picture + _title_height(part, width) + 0.1


def _placed(part: Map, camera: Camera, width: float, height: float) -> Scene:
    scale = text_scale()
    across = width / scale - 0.1 - (_BAR_ROOM if part.overlay.label else 0)
    room = Box(0, 0, max(across, 0.5) * _SCENE_PIXELS, max(height / scale, 0.5) * _SCENE_PIXELS)
    return scene_of(part.space, camera=camera).fitted(room)


def _title_height(part: Map, width: float) -> float:
    return 0.16 * text_scale() * len(_fitted(part.overlay.title, width).splitlines())


def _draw_cells(
    sheet: Sheet, heat: Heat, width: float, height: float
) -> tuple[list[str], list[str]]:
    """It gives the words across and down."""
    if isinstance(heat.palette, str):
        colours = colormaps[heat.palette]
    else:
        colours = LinearSegmentedColormap.from_list("own", heat.palette)
    left, right, top, bottom = heat.edges()
    sheet.set_facecolor(heat.blank)
    extent = left, right, bottom, top
    image = sheet.imshow(
        heat.values, colours, interpolation="none", extent=extent, clim=heat.levels
    )
    if heat.bar:
        side = min(width, height) if heat.equal else width
        bar = sheet.inset_axes((1 + 0.1 / side, 0, 0.13 / side, 1))
        sheet.figure.colorbar(
            image, bar, label=_fitted(heat.quantity, height) if heat.bar_named else ""
        )
    rows, columns = np.maximum(heat.values.shape, 1)
    width, height = width / text_scale(), height / text_scale()
    cell = max(width - 1.2, 0.5) / columns / _LINE, max(height - 0.5, 0.4) / rows / _LINE
    for text, x, row, share in heat.cell_texts(*cell):
        ink = ink_on(*colours(share)[:3])
        sheet.text(x, row, text, color=ink, ha="center", va="center", size=7 * text_scale())
    return heat.tick_words(*cell, range(len(heat.values)))


def _name_ticks(
    axis: Axis, places: list[float], names: list[str], width: float, alone: bool
) -> None:
    """An axis that is `alone` has the whole width, and its words may use their neighbours' room."""
    upright = axis.axis_name == "y"  # type: ignore[attr-defined]
    width /= text_scale()
    names = [brief(name, 48 if upright and width > 5 else 22) for name in names]
    start, end = axis.get_view_interval()
    letters = [(len(a) + len(b) + 1) / 2 for a, b in pairwise(names)] if alone else map(len, names)
    needed = _LETTER * max(letters, default=0) * len(names)
    if not upright and needed > max(width if alone else width - 0.7, 0.55):
        axis.set_ticks(places, names, rotation=40, ha="right", rotation_mode="anchor")
    else:
        axis.set_ticks(places, names)
    axis.set_view_interval(start, end, ignore=True)  # ticks must not widen the axis


def _fitted(text: str, inches: float) -> str:
    letters = max(16, int(inches / _LETTER / text_scale()))
    return "\n".join(wrapped(line, letters) for line in text.splitlines())


def line_look(style: Style) -> dict[str, Any]:
    pattern = (0, style.dashes) if style.dashes else "-"
    return {
        "color": style.colour,
        "linewidth": _POINTS * style.width,
        "linestyle": pattern if style.width else "none",
        "marker": _MARKERS.get(style.symbol or "", style.symbol),
        "markersize": _POINTS * style.size,
        "markerfacecolor": "none" if style.hollow else style.colour,
        "markeredgewidth": 0.8 if style.hollow else 0,
    }


def _draw_mark(sheet: Sheet, axes: Axes, mark: Mark) -> None:
    colour = mark.style.colour
    match mark:
        case Series():
            _draw_series(sheet, axes, mark)
        case Guide():
            sheet.plot(*axes.placed(mark.x, mark.y), **line_look(mark.style))
        case Rule():
            rule = sheet.axvline if axes.placed("x", "y")[0] == mark.axis else sheet.axhline
            rule(mark.at, zorder=0.9, **line_look(mark.style))
        case Shade():
            shade = sheet.axhspan if axes.sideways else sheet.axvspan
            shade(*mark.span, color=colour, linewidth=0, zorder=0.5)
        case Label():
            _draw_label(sheet, axes, mark)
        case Picture():
            sheet.imshow(mark.pixels, extent=(*mark.x, *mark.y), aspect=sheet.get_aspect())
            sheet.update_datalim(list(zip(mark.x, mark.y, strict=True)))
            sheet.set_autoscale_on(True)


def _draw_series(sheet: Sheet, axes: Axes, series: Series) -> None:
    colour = series.style.colour
    if series.kind == "bars":
        shown, bars = np.isfinite(series.y), sheet.barh if axes.sideways else sheet.bar
        bars(series.x[shown], series.y[shown], series.bar_width, color=colour, label=series.name)
        return
    if series.interval is not None and series.banded:
        fill = sheet.fill_betweenx if axes.sideways else sheet.fill_between
        fill(series.x, *series.interval, color=colour[:7] + BAND_OPACITY, linewidth=0)
    elif series.interval is not None:
        sheet.plot(*axes.placed(*series.error_bars()), **line_look(Style(colour, 1.5)))
    x, y = axes.placed(*series.path())
    sheet.plot(x, y, label=series.name, **line_look(series.style))
    if series.kind == "arrow":
        size = 8 + 2 * series.style.width
        head = {"arrowstyle": "-|>", "color": colour, "mutation_scale": size, "shrinkB": 0}
        sheet.annotate("", (x[-1], y[-1]), (x[-2], y[-2]), arrowprops=head)


def _draw_label(sheet: Sheet, axes: Axes, label: Label) -> None:
    """An anchor beyond the text's own box becomes an offset."""
    across, down = (min(max(round(2 * share), 0), 2) for share in label.anchor)
    margin = 0 if label.boxed else 2 if 0 <= label.anchor[0] <= 1 else 4
    sheet.annotate(
        label.text,
        axes.placed(label.x, label.y),
        (margin * (1 - across), margin * (down - 1) + 8 * (label.anchor[1] - down / 2)),
        textcoords="offset points",
        ha=("left", "center", "right")[across],
        va=("top", "center", "bottom")[down],
        color=label.style.colour,
        fontsize=7 * text_scale(),
        bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5} if label.boxed else None,
    )
