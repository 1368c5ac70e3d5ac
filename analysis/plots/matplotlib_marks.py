"""A description's marks, drawn by Matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes as Sheet

from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BAND_OPACITY, DASHES
from syntrace.analysis.plots.marks import Guide, Label, Mark, Picture, Rule, Series, Shade, Style

_POINTS = 0.65  # on paper, for a pixel of the screen
_MARKERS = {"t": "v", "t1": "^", "t2": ">", "t3": "<", "d": "D", "+": "P", "x": "X", "star": "*"}


def line_look(style: Style) -> dict[str, Any]:
    dashes = DASHES[style.dash % len(DASHES)]
    pattern = (0, dashes) if dashes else "-"
    return {
        "color": style.colour,
        "linewidth": _POINTS * style.width,
        "linestyle": pattern if style.width else "none",
        "marker": _MARKERS.get(style.symbol or "", style.symbol),
        "markersize": _POINTS * style.size,
        "markerfacecolor": "none" if style.hollow else style.colour,
        "markeredgewidth": 0.8 if style.hollow else 0,
    }


def draw_mark(sheet: Sheet, axes: Axes, mark: Mark) -> None:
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
            shade = sheet.axvspan if axes.placed("x", "y")[0] == mark.axis else sheet.axhspan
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
        (margin * (1 - across), 8 * (label.anchor[1] - down / 2)),
        textcoords="offset points",
        ha=("left", "center", "right")[across],
        va=("top", "center", "bottom")[down],
        color=label.style.colour,
        fontsize=7,
        bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5} if label.boxed else None,
    )
