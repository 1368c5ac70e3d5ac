"""The look of the report's figures, and their files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.colours import CONDITION_COLOURS, INK, PALE
from syntrace.analysis.plots.matplotlib_renderer import (
    journal_style,
    save_plot,
    titled_figure,
    write_figure,
)
from syntrace.analysis.plots.names import brief, wrapped
from syntrace.analysis.study.report_parts import Exhibit

FORMATS = ("png", "svg", "pdf")
DPI = 300

__all__ = ["brief", "wrapped"]


def save_figure(exhibit: Exhibit, stem: Path, progress: Progress) -> None:
    paths = [Path(f"{stem}.{kind}") for kind in FORMATS]
    if exhibit.plot:
        save_plot(exhibit.plot, paths, progress, exhibit.simulated, DPI)
        return
    assert exhibit.draw
    with journal_style():
        figure = titled_figure(exhibit.title, exhibit.height, exhibit.simulated)
        exhibit.draw(figure)
        write_figure(figure, paths, progress, DPI)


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
