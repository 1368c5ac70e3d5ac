"""The look of the report's figures, and their files."""

import textwrap
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.image import AxesImage
from matplotlib.text import Text

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.colours import CONDITION_COLOURS, INK, PALE
from syntrace.analysis.plots.cortex.figure import SIMULATED_FILL
from syntrace.analysis.plots.cortex.offscreen import font_file
from syntrace.analysis.study.report_parts import Exhibit

FORMATS = ("png", "svg", "pdf")
DPI = 300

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


def save_figure(exhibit: Exhibit, stem: Path, progress: Progress) -> None:
    assert exhibit.draw
    with _styling, matplotlib.rc_context():
        matplotlib.rcdefaults()  # a user's own settings could ask for TeX
        matplotlib.rcParams.update(_STYLE)  # type: ignore[arg-type]
        title = textwrap.fill(exhibit.title, 75, max_lines=3, placeholder="…")
        figure = Figure((_WIDTH, exhibit.height + 0.15 * title.count("\n")), layout="constrained")
        exhibit.draw(figure)
        figure.suptitle(title, x=0.006, ha="left", fontsize=9, fontweight="bold")
        if exhibit.simulated:
            box = {"facecolor": SIMULATED_FILL, "edgecolor": "none", "pad": 2}
            top = 1 - 0.05 / exhibit.height
            figure.text(0.992, top, "Simulated data", ha="right", va="top", bbox=box)
        for text in figure.findobj(Text):
            _find_font(text)
        for kind in FORMATS:
            progress.check()
            figure.savefig(f"{stem}.{kind}", dpi=DPI, metadata=_UNDATED.get(kind))
            figure.set_layout_engine("none")  # laid out once, so that the files agree


def _find_font(text: Text) -> None:
    """Further fonts, for scripts that Matplotlib's own lacks."""
    files = {font_file(letter, False) for letter in text.get_text() if not letter.isascii()}
    if files := files - {font_file("", False)}:
        text.set_fontfamily(["DejaVu Sans", *map(_family, sorted(files))])


@cache
def _family(file: str) -> str:
    fontManager.addfont(file)  # its list may be older than the font
    return get_font(file).family_name


def brief(text: str, most: int = 32) -> str:
    """A name short enough for an axis. Both ends stay, since names often differ at the last."""
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(brief(text, 2 * width - 6), width)


def colour(index: int) -> str:
    return CONDITION_COLOURS[index % len(CONDITION_COLOURS)]


def bundle(axes: Axes, x: np.ndarray, lines: np.ndarray, ink: str, label: str) -> None:
    """Many faint lines as one, so that a thousand of them stay quick to draw and to edit."""
    broken = np.pad(lines.astype(float), ((0, 0), (0, 1)), constant_values=np.nan)
    across = np.tile(np.append(x, np.nan), len(lines))
    axes.plot(across, broken.ravel(), color=ink, lw=0.5, zorder=1, label=label)


def strips(axes: Axes, values: np.ndarray, conditions: dict[str, np.ndarray]) -> None:
    """Each of (items, places) as a point, and each condition's median as a line."""
    reach = 0.25 / len(conditions)
    for at, (name, rows) in enumerate(conditions.items()):
        for column, own in enumerate(values[rows].T):
            place, known = (
                column + 0.8 * ((at + 0.5) / len(conditions) - 0.5),
                own[np.isfinite(own)],
            )
            across = place + np.linspace(-reach, reach, len(known))
            axes.plot(across, known, "o", color=colour(at), alpha=0.6, mew=0, label=name)
            if len(known):
                axes.plot([place - reach, place + reach], [np.median(known)] * 2, color=INK)


def legend(axes: Axes, columns: int = 4, *others: Axes) -> None:
    """Below the whole figure, where it hides no data."""
    marks: list[Any] = [m for own in (axes, *others) for m in (*own.lines, *own.containers)]
    # By hand, since Matplotlib would drop a user's name that starts with an underscore.
    named = {str(m.get_label()): m for m in marks}
    named = {n: m for n, m in named.items() if not n.startswith(("_child", "_nol", "_container"))}
    if named and (figure := axes.get_figure(root=True)):
        names = [brief(name, 60) for name in named]
        figure.legend(named.values(), names, loc="outside lower center", ncols=columns)


def heat_map(
    axes: Axes,
    values: np.ndarray,
    across: Sequence[str],
    down: Sequence[str],
    limits: tuple[float, float],
    dots: np.ndarray,
) -> AxesImage:
    """Grey where a value is undefined."""
    palette = "RdBu_r" if limits[0] < 0 else "Oranges"
    axes.set_facecolor(PALE)
    image = axes.imshow(values, palette, aspect="auto", interpolation="none", clim=limits)
    axes.set_xticks(range(len(across)), [brief(name, 10) for name in across])
    axes.set_yticks(range(len(down)), [brief(name) for name in down])
    axes.plot(*np.nonzero(dots)[::-1], "o", color=INK, markeredgecolor="white", markersize=4.5)
    return image
