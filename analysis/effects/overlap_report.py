"""Two effects and their overlap, in the report."""

import numpy as np

from syntrace.analysis.effects.pair import Pair, pair_plot
from syntrace.analysis.effects.views import CAUTION
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.study.report_parts import Exhibit, Sheet


def overlap_exhibit(pair: Pair, chosen: bool) -> Exhibit:
    """Both need a significant cluster. `chosen`: by the user, and not by default."""
    plot, space = pair_plot(pair, Camera()), pair.space
    names = "A", "B", plot.maps[2].overlay.title
    over_time = [
        [name, *row]
        for name, counts in zip(names, pair.counts, strict=False)
        for row in zip(*counts, strict=True)
    ]
    points = [
        [name, space.region(vertex), space.address(vertex).vertex, mass]
        for name, own in zip(names, plot.maps, strict=True)
        for vertex, mass in zip(own.overlay.vertices, own.overlay.values, strict=True)
        if np.isfinite(mass)
    ]
    sheets = [
        Sheet("counts", ("effect", "time_ms", f"{space.noun}s"), over_time),
        Sheet("maps", ("effect", "region", "vertex_in_hemisphere", "t_mass"), points),
    ]
    one, other = (each.effect.name for each in pair.results)
    why = "" if chosen else ": no pair was chosen, so they are the study's first"
    lesser = "t, summed over the times in both" if len(pair.both.times_ms) else "sums"
    caption = (
        f"A is {one}, and B is {other}{why}. Their significant clusters share {pair.shared}. The "
        "maps show t summed over the times in a cluster, and for both, the lesser of the two "
        f"{lesser}. This tests neither their overlap nor a difference in place or time. {CAUTION}"
    )
    return Exhibit(plot.title, caption, sheets, simulated=plot.simulated, plot=plot)
