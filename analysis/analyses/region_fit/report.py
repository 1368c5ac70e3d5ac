"""A measure's layers and noise ceiling in a region."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from syntrace.analysis.analyses.region_fit.circularity import circularity_mark
from syntrace.analysis.analyses.region_fit.step import COLUMNS, RegionChoice, RegionFit
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.plots.colours import BLUE, GREY, INK, PALE
from syntrace.analysis.plots.cortex.borders import borders
from syntrace.analysis.plots.drawing import legend
from syntrace.analysis.study.report_parts import Exhibit, Sheet


def region_fit_exhibit(
    choice: RegionChoice, found: RegionFit, warning: str, shows: list[str]
) -> Exhibit:
    best, times, layered = found.peak[0], found.times_ms, len(found.layers) > 1

    def draw(figure: Figure) -> None:
        *maps, course = figure.subplots(1, 1 + layered, squeeze=False, gridspec_kw={"wspace": 0.1})[
            0
        ]
        for axes in maps:
            _draw_layers(axes, found)
        mean, sem, inside = found.mean[best], found.sem[best], found.inside[best]
        name = f"Layer {found.layers[best]}" if any(found.layers) else "Mean"
        course.fill_between(times, *found.ceiling, color=PALE, alpha=0.3, lw=0)
        course.plot(times, found.ceiling[0], color=GREY, lw=0.8, label="Noise ceiling, lower bound")
        course.plot(times, found.ceiling[1], "--", color=GREY, lw=0.8, label="Upper bound")
        course.fill_between(times, mean - sem, mean + sem, color=BLUE, alpha=0.2, lw=0)
        course.plot(times, mean, color=BLUE, label=f"{name} ± SEM")
        course.plot(times[inside], mean[inside], "o", color=INK, ms=2, label="In a cluster")
        course.axhline(0, color=GREY, lw=0.6)
        course.set(xlabel="Time (ms)", ylabel=found.fit_label, title=f"{name}, the best" * layered)
        course.margins(x=0)
        legend(course)

    caption = (
        f"The region's {len(found.vertices):,} points form one pattern. {found.verdict()} "
        + "Left: the mean fit; outlines mark significant clusters. Right: the best layer. "
        * layered
        + f"The grey band runs from the noise ceiling's lower bound to its upper. {warning}"
    )
    mark = circularity_mark(choice, warning)
    title = EffectKey(choice.name, choice.epoch).heading + f" ({mark})" * bool(mark)
    sheet = Sheet("fits", COLUMNS, found.rows(choice, mark))
    return Exhibit(title, caption.strip(), [sheet], draw, 2.9, found.simulated, shows)


def _draw_layers(axes: Axes, found: RegionFit) -> None:
    times, most, count = found.times_ms, np.nanmax(np.abs(found.mean)), len(found.layers)
    step = times[1] - times[0] if len(times) > 1 else 1
    extent = times[0] - step / 2, times[-1] + step / 2, count - 0.5, -0.5
    style = {"aspect": "auto", "interpolation": "none", "clim": (-most, most)}
    image = axes.imshow(found.mean, "RdBu_r", extent=extent, **style)  # type: ignore[arg-type]
    lines = np.pad(borders(found.inside), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    axes.plot(times[0] + step * lines[..., 0].ravel(), lines[..., 1].ravel(), color=INK, lw=0.7)
    every = slice(None, None, 1 + count // 14)
    axes.set_yticks(range(count)[every], found.layers[every])
    axes.set(
        xlabel="Time (ms)", ylabel="Layer", title="Mean fit, with significant clusters outlined"
    )
    axes.figure.colorbar(image, ax=axes, label=found.fit_label, pad=0.02, ticks=MaxNLocator(5))
