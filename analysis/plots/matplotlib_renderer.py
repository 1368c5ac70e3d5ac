"""Any plot as PNG, SVG or PDF, at the size and in the style of a journal."""

import math
import textwrap
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.lines import Line2D
from matplotlib.text import Text

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.files import replacing
from syntrace.analysis.plots.cortex.figure import SIMULATED_FILL
from syntrace.analysis.plots.cortex.offscreen import font_file
from syntrace.analysis.plots.description import Map, Plot, spanned
from syntrace.analysis.plots.matplotlib_parts import draw_axes, draw_brain, line_look
from syntrace.analysis.plots.names import wrapped

_LEGEND_LETTERS = 118  # across the figure
_WIDTH = 7.1  # inches: two columns of a journal
_STYLE = {
    "text.parse_math": False,  # or a user's "$" would start a formula
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "lines.markersize": 3,
    "lines.linewidth": 1.2,
    "svg.fonttype": "none",
    "svg.hashsalt": "syntrace",
    "pdf.fonttype": 42,
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_styling = threading.Lock()  # Matplotlib's style is global


def save_plot(
    plot: Plot, paths: Sequence[Path], progress: Progress, simulated: bool = False
) -> None:
    """Each path's suffix gives its format. `simulated` marks a plot whose note does not say so."""
    with journal_style():
        figure = render(plot, simulated)
        for text in figure.findobj(Text):
            _find_font(text)
        for path in paths:
            progress.check()
            with replacing(path) as temporary:
                figure.savefig(temporary, dpi=300, metadata=_UNDATED.get(path.suffix[1:].lower()))
            figure.set_layout_engine("none")  # laid out once, so that the files agree


def render(plot: Plot, simulated: bool = False) -> Figure:
    rows, columns = plot.shape
    height = plot.height or min(1.6 + 1.4 * rows, 9.5)
    figure = _titled_figure(plot.full_title, height, simulated or plot.simulated)
    downs, acrosses = _ratios(plot.row_ratios, rows), _ratios(plot.column_ratios, columns)
    grid = figure.add_gridspec(rows, columns, height_ratios=downs, width_ratios=acrosses)
    for part in plot.parts:
        row, column, down, across = spanned(part.at)
        own_rows, own_columns = slice(row, row + down), slice(column, column + across)
        sheet = figure.add_subplot(grid[own_rows, own_columns])
        width = _WIDTH * sum(acrosses[own_columns]) / sum(acrosses)
        if isinstance(part, Map):
            draw_brain(sheet, part, plot.camera, width)
        else:
            draw_axes(sheet, part, width, (height - 0.3) * sum(downs[own_rows]) / sum(downs))
    _add_legend(figure, plot)
    return figure


@contextmanager
def journal_style() -> Iterator[None]:
    with _styling, matplotlib.rc_context():
        matplotlib.rcdefaults()  # a user's own settings could ask for TeX
        matplotlib.rcParams.update(_STYLE)  # type: ignore[arg-type]
        yield


def _titled_figure(title: str, height: float, simulated: bool) -> Figure:
    lines = textwrap.wrap(title, 75)
    if len(lines) > 3:
        lines = [*lines[:2], f"…{title[-74:]}"]  # its end holds the note
    figure = Figure((_WIDTH, height + 0.15 * len(lines[1:])), layout="constrained")
    figure.suptitle("\n".join(lines), x=0.006, ha="left", fontsize=9, fontweight="bold")
    if simulated:
        box = {"facecolor": SIMULATED_FILL, "edgecolor": "none", "pad": 2}
        figure.text(0.992, 1 - 0.05 / height, "Simulated data", ha="right", va="top", bbox=box)
    return figure


def _ratios(given: Sequence[float], count: int) -> list[float]:
    return [*given, *[1.0] * count][:count]


def _add_legend(figure: Figure, plot: Plot) -> None:
    """Below the whole figure, where it hides no data. The figure grows to hold it."""
    if not (entries := plot.legend(on_paper=True)):
        return
    names = [wrapped(name, _LEGEND_LETTERS - 8) for name in entries]
    keys = [Line2D([], [], **line_look(style)) for style in entries.values()]
    columns = len(names)
    while columns > 1 and _legend_width(names, columns) > _LEGEND_LETTERS:
        columns -= 1
    # Matplotlib fills columns first, and the window's legend reads along its rows.
    order = sorted(range(len(names)), key=lambda at: at % columns)
    keys, names = [keys[at] for at in order], [names[at] for at in order]
    figure.legend(keys, names, loc="outside lower center", ncols=columns)
    figure.set_figheight(figure.get_figheight() + 0.15 * (math.ceil(len(names) / columns) - 1))


def _legend_width(names: Sequence[str], columns: int) -> int:
    return sum(8 + max(map(len, names[first::columns])) for first in range(columns))


def _find_font(text: Text) -> None:
    """Further fonts, for scripts that Matplotlib's own lacks."""
    files = {font_file(letter, False) for letter in text.get_text() if not letter.isascii()}
    if files := files - {font_file("", False)}:
        text.set_fontfamily(["DejaVu Sans", *map(_family, sorted(files))])


@cache
def _family(file: str) -> str:
    fontManager.addfont(file)  # its list may be older than the font
    return get_font(file).family_name
