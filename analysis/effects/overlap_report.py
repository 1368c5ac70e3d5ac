"""Two effects side by side, and where they overlap."""

import numpy as np
from matplotlib.figure import Figure

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.overlap import overlap
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import CAUTION, shared_points, summed_t
from syntrace.analysis.plots.colours import BLUE, INK, ORANGE
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.drawing import legend, wrapped
from syntrace.analysis.plots.map_drawing import draw_cortex
from syntrace.analysis.study.report_parts import Exhibit, Sheet


def overlap_exhibit(one: EffectResults, other: EffectResults, chosen: bool) -> Exhibit:
    """Both need a significant cluster. `chosen`: by the user, and not by default."""
    if (mesh := one.mesh).digest != other.mesh.digest:
        raise InputError("they were not tested on one mesh.")
    pair, noun = {"A": one, "B": other}, mesh.noun
    same_clock = one.effect.epoch == other.effect.epoch
    both = overlap(one.significant, other.significant, mesh, same_clock)
    masses = {name: (f.vertices, summed_t(f.significant.values)) for name, f in pair.items()}
    counts = {
        name: (f.significant.times_ms, np.isfinite(f.significant.values).sum(axis=0))
        for name, f in pair.items()
    }
    if len(both.times_ms):
        masses["Both at once"] = both.vertices, summed_t(both.lesser_t)
        counts["Both at once"] = both.times_ms, both.counts
        shared = "the lesser of the two t, summed over the times in both"
    else:
        first, second = (mass[np.isin(own, both.vertices)] for own, mass in masses.values())
        masses["Both, at any times"] = both.vertices, np.minimum(first, second)
        shared = "the lesser of the two sums"
    high = max(np.nanmax(mass, initial=1) for _, mass in masses.values())

    def draw(figure: Figure) -> None:
        *maps, axes = figure.subplots(2, 2).flat
        for at, (place, name) in enumerate(zip(maps, masses, strict=True)):
            draw_cortex(place, mesh, Overlay(*masses[name], 0, high, "t-mass" * (at == 1)))
            place.set_title(wrapped(f"{name}: {pair[name].effect.name}", 50) if at < 2 else name)
        for name, ink, dash in zip(counts, (BLUE, ORANGE, INK), ("-", "-", "--"), strict=False):
            axes.plot(*counts[name], color=ink, ls=dash, label=name)
        clock = "Time (ms)" if same_clock else "Time in each epoch (ms)"
        axes.set(xlabel=clock, ylabel=f"{noun.capitalize()}s in a cluster")
        axes.margins(x=0)
        legend(axes)

    over_time = [[name, *row] for name, own in counts.items() for row in zip(*own, strict=True)]
    points = [
        [name, mesh.region(vertex), mesh.address(vertex).vertex, mass]
        for name, own in masses.items()
        for vertex, mass in zip(*own, strict=True)
        if np.isfinite(mass)
    ]
    sheets = [
        Sheet("counts", ("effect", "time_ms", f"{noun}s"), over_time),
        Sheet("maps", ("effect", "region", "vertex_in_hemisphere", "t_mass"), points),
    ]
    found = f"Their significant clusters share {shared_points(both, mesh, same_clock)}"
    caption = (
        f"A is {one.effect.name}, and B is {other.effect.name}"
        + ": no pair was chosen, so they are the study's first" * (not chosen)
        + f". {found}. The maps show t summed over the times in a cluster, and for both, {shared}. "
        f"This tests neither their overlap nor a difference in place or time. {CAUTION}"
    )
    simulated = any(findings.significant.simulated for findings in pair.values())
    return Exhibit("Two effects and their overlap", caption, sheets, draw, 5.2, simulated)
