"""Curves by condition, and the differences between them."""

from collections import Counter

import numpy as np

from syntrace.analysis.analyses.surprisal.choices import BY_POSITION, EVERY_REGION
from syntrace.analysis.analyses.surprisal.curves import Curves, Effect
from syntrace.analysis.analyses.surprisal.design import Design
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, SKY, YELLOW
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.plots.marks import Style
from syntrace.analysis.plots.names import brief

SYMBOLS = ("o", "s", "t1", "d", "t", "star", "+", "x")
# Groups start with other colours than levels do, since the two plots stand side by side.
GROUP_COLOURS = (GREEN, PURPLE, YELLOW, SKY, INK, GREY, BLUE, ORANGE)
_LEVEL_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, YELLOW, SKY, INK, GREY)
_ACROSS = 4
ALPHA = 0.05


def curves_plot(found: Curves) -> Plot:
    design, groups = found.design, found.design.groups
    within = " within sets" if found.paired else ""
    across = min(len(groups), _ACROSS)
    plot = Plot(f"{found.values.name}, with 95% intervals{within}")
    plot.height = 0.8 + 1.9 * -(-len(groups) // across)
    for at, group in enumerate(groups):
        cell = divmod(at, across)
        axes = _axes(plot, design, found.values.label, heading=brief(group), at=cell)
        axes.shows_left_name = not cell[1]
        for index, level in enumerate(design.compared):
            mean, margin = found.means[:, at, index], found.margins[:, at, index]
            x, errors = _dodged(design, index, len(design.compared)), (mean - margin, mean + margin)
            colour, symbol = _LEVEL_COLOURS[index], SYMBOLS[index]
            axes.line(brief(level), x, mean, colour, errors=errors, symbol=symbol)
    plot.share("y")
    return plot


def differences_plot(found: Curves) -> Plot:
    design, lines = found.design, dict[tuple[str, str], list[Effect]]()
    for effect in found.differences():
        lines.setdefault((effect.group, effect.name), []).append(effect)
    alone = len(design.compared) == 2
    plot = Plot(next(iter(lines))[1] if alone else f"Differences from {design.compared[0]}")
    axes = _axes(plot, design, f"Difference in {found.values.label}")
    axes.rule(y=0)
    for index, ((group, name), effects) in enumerate(lines.items()):
        title = group if alone and group else ": ".join(filter(None, [group, name]))
        numbers = [(e.found.estimate, e.found.low, e.found.high, e.p_holm) for e in effects]
        (y, low, high, p), x = np.array(numbers).T, _dodged(design, index, len(lines))
        dash, colour = divmod(index, len(GROUP_COLOURS))
        ink, symbol = GROUP_COLOURS[colour], SYMBOLS[colour]
        axes.line(brief(title, 48), x, y, ink, errors=(low, high), dash=dash, symbol=symbol)
        axes.ring("", x[p < ALPHA], y[p < ALPHA], screen_only=False)
    _mark_untested(axes, design)
    if any(effect.p_holm < ALPHA for effect in found.differences()):
        plot.explained[f"corrected p < {ALPHA}"] = Style(INK, symbol="o", size=13, hollow=True)
    return plot


def _mark_untested(axes: Axes, design: Design) -> None:
    """Above their intervals, or the lack of a ring would read as "not significant"."""
    untested = [at for at, place in enumerate(design.places) if place not in design.tested]
    if untested and (extent := axes.extent("y")):
        low, high = extent
        top = high + 0.1 * (high - low or 1)
        axes.spans["y"] = (low, top)
        axes.text("not tested", float(np.mean(untested)), top, anchor=(0.5, 0))


def _axes(plot: Plot, design: Design, quantity: str, **options: object) -> Axes:
    region, places = design.choices.region, design.places
    if region == BY_POSITION:
        return plot.axes("Word position", quantity, words=places, **options)
    if region == EVERY_REGION:
        return plot.axes("Region", quantity, words=places, **options)
    steps = [place.removeprefix(region).replace("-", "−") or "0" for place in places]
    axes = plot.axes(f"Words from {_anchor(design)}", quantity, words=steps, **options)
    axes.shade(x=(places.index(region) - 0.4, places.index(region) + 0.4), colour=GREY + "20")
    return axes


def _anchor(design: Design) -> str:
    region = design.choices.region
    sizes = Counter(len(design.words(item, region)) for item in design.items)
    return f"the {region} {'word' if max(sizes) == 1 else 'region'}" if region.islower() else region


def _dodged(design: Design, index: int, count: int) -> np.ndarray:
    """So that the intervals of several lines do not hide each other."""
    return np.arange(len(design.places)) + (index - (count - 1) / 2) * min(0.08, 0.5 / count)
