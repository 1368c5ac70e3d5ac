"""Drawing values on the cortex or the scalp, and a word's times on a time course."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize

from syntrace.analysis.effects.word_lines import WordLine
from syntrace.analysis.plots.colours import GREY, INK
from syntrace.analysis.plots.cortex.layout import Box
from syntrace.analysis.plots.cortex.overlay import Overlay, palette
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.spaces.space import Space


def draw_cortex(axes: Axes, mesh: Space, overlay: Overlay) -> None:
    """With a colour bar, if the overlay has a label."""
    axes.imshow(scene_of(mesh, density=3).fitted(Box(0, 0, 620, 340)).picture(overlay))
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
