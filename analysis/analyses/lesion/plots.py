"""A lesion's cluster: both fits over time, and its loss among those of the random lesions."""

import numpy as np

from syntrace.analysis.analyses.lesion.layer import Lesion
from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.analyses.measures.lstm import spelled_units
from syntrace.analysis.core.wording import p_text
from syntrace.analysis.effects.lone_time import drop_lone_time
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.description import Plot


def lesion_plot(
    results: EffectResults, lesion: Lesion, overlay: Overlay, cluster: int | None
) -> Plot:
    """The map of the loss, above that cluster or else the leading one."""
    loss = results.group
    assert isinstance(loss, Loss)
    plot = Plot(results.effect.heading, ", ".join(results.marks), 5)
    plot.map(results.space, overlay, at=(0, 0, 1, 2))
    for number in [cluster] if cluster else loss.leading:
        draw_loss(plot, loss, lesion, number)
    return plot.known_as("lesion", name=lesion.name, epoch=lesion.epoch, cluster=cluster)


def draw_loss(plot: Plot, loss: Loss, lesion: Lesion, cluster: int) -> None:
    """In a new row of two, below any map."""
    row, times, count = len(plot.maps), loss.times_ms, len(loss.random_losses)
    heading = f"Cluster {cluster}, not tested over items"
    if p := p_text(loss.p[cluster - 1]):
        verdict = "" if cluster in loss.significant else ", not significant"
        heading = f"Cluster {cluster}{verdict}: p = {p}"
    axes = plot.axes("Time (ms)", loss.fit_label, heading=heading, at=(row, 0))
    intact, lesioned = loss.courses[cluster - 1]
    mean = axes.mean_line("Intact ± SEM", times, intact, BLUE).y
    what = "Lesioned" if lesion.method == "ablate" else "Columns dropped"
    axes.mean_line(f"{what} ± SEM", times, lesioned, ORANGE, dash=1)
    inside = (loss.labels == cluster).any(axis=0)
    axes.points("In the cluster", times[inside], mean[inside], INK, size=4)
    axes.rule(y=0)
    drop_lone_time(axes)

    heading = f"Against random lesions: p = {p_text(loss.random_p[cluster - 1])}" if count else ""
    words = f"{count} random", "Chosen"
    axes = plot.axes("", "Summed loss (ρ)", words=words, heading=heading, at=(row, 1))
    units = [spelled_units(each) for each in loss.random_units.tolist()]
    across = np.linspace(-0.3, 0.3, count)
    axes.points("Random", across, loss.random_losses, GREY, size=5, listed=False, labels=units)
    own, labels = [loss.losses[cluster - 1]], [spelled_units(lesion.units)]
    axes.points("Chosen", [1], own, ORANGE, size=9, listed=False, labels=labels)
    axes.limits(y=(0, max([*own, *loss.random_losses])))
