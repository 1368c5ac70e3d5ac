"""Drawing values on the cortex or the scalp, and a word's times on a time course."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize

from syntrace.analysis.effects.word_lines import WordLine
from syntrace.analysis.plots.colours import GREY, INK
from syntrace.analysis.plots.cortex.hemispheres import hemispheres
from syntrace.analysis.plots.cortex.layout import VIEWS, Box, Camera, natural_size
from syntrace.analysis.plots.cortex.offscreen import Paper
from syntrace.analysis.plots.cortex.overlay import Overlay, palette
from syntrace.analysis.plots.cortex.picture import draw_map
from syntrace.analysis.plots.cortex.scene import Scene
from syntrace.analysis.spaces.space import Space


def draw_cortex(axes: Axes, mesh: Space, overlay: Overlay) -> None:
    """With a colour bar, if the overlay has a label."""
    size = (300.0, 300.0)
    if not mesh.from_recordings:
        size = natural_size(hemispheres(mesh, "inflated"), VIEWS[0], Box(0, 0, 620, 340))
    width, height = map(round, size)
    paper, scene = Paper(width, height, 3), Scene(mesh, "inflated", Camera(), width, height, 3)
    draw_map(paper, Box(0, 0, width, height), scene, overlay)
    axes.imshow(np.array(paper.sheet))
    axes.set_axis_off()
    if overlay.label:
        bar = axes.inset_axes((1.04, 0.2, 0.03, 0.6))
        axes.figure.colorbar(colour_scale(overlay), bar, label=overlay.label)


def colour_scale(overlay: Overlay) -> ScalarMappable:
    colours = ListedColormap(palette(*overlay.limits)[1] / 255)
    return ScalarMappable(Normalize(*overlay.limits), colours)


def draw_word_lines(axes: Axes, lines: Sequence[WordLine]) -> None:
    for line, dash in zip(lines, ("-", "--", ":"), strict=False):
        axes.axvline(line.mean_ms, color=INK, lw=0.7, ls=dash, label=line.name)
        axes.axvspan(line.mean_ms - line.sd_ms, line.mean_ms + line.sd_ms, color=GREY, alpha=0.12)
