"""A lesion's cluster: both fits over time, and its loss among those of the random lesions."""

import numpy as np

from syntrace.analysis.analyses.lesion.results import Loss
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.core.wording import p_text
from syntrace.analysis.effects.lone_time import drop_lone_time
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import TIME
from syntrace.analysis.plots.axes import Axes
from syntrace.analysis.plots.colours import BLUE, GREY, INK, ORANGE
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.description import Plot


def loss_overlay(results: EffectResults) -> Overlay | None:
    """None where the data have one place, and so no map."""
    loss = results.group
    if isinstance(loss, Loss) and loss.unit:
        return lost_overlay(results, "Effect lost") if len(results.vertices) > 1 else None
    return lost_overlay(results, "Fit lost")


def lost_overlay(results: EffectResults, what: str) -> Overlay:
    """Of the significant clusters, or else of the one that is drawn below the map."""
    overlay, loss = results.mass_overlay(what), results.tested
    if len(loss.significant) or not loss.leading:
        return overlay
    return results.cluster_overlay(loss.leading, f"{overlay.title} (cluster {loss.leading[0]})")


def lesion_plot(
    results: EffectResults, lesion: Lesion, overlay: Overlay | None, cluster: int | None
) -> Plot:
    """The map of the loss, above that cluster or else the leading one."""
    loss = results.group
    assert isinstance(loss, Loss)
    overlay = overlay if loss.leading else None  # a map of no cluster would be blank
    plot = Plot(results.effect.heading, ", ".join(results.marks), 5 if overlay else 3)
    if overlay:
        plot.map(results.space, overlay, at=(0, 0, 1, 2))
    for number in [cluster] if cluster else loss.leading:
        draw_loss(plot, loss, lesion, number)
    if not loss.leading:
        _add_strongest(plot, results, loss)
    return plot.known_as("lesion", name=lesion.name, epoch=lesion.epoch, cluster=cluster)


def _add_strongest(plot: Plot, results: EffectResults, loss: Loss) -> None:
    """With no cluster to draw, this shows whether there was anything to lose."""
    sizes, heading = abs(loss.intact) if loss.is_slope else loss.intact, "No cluster"
    row = int(np.nan_to_num(sizes, nan=-np.inf).max(axis=1).argmax())
    if len(sizes) > 1:
        place = results.space.region(int(results.vertices[row]))
        heading += f". Where the intact model does best ({place})"
    axes = plot.axes(TIME, loss.fit_label, heading=heading)
    axes.line("Intact", loss.times_ms, loss.intact[row], BLUE)
    axes.line("Lesioned", loss.times_ms, loss.lesioned[row], ORANGE, dash=1)
    axes.rule(y=0)
    drop_lone_time(axes)


def draw_loss(plot: Plot, loss: Loss, lesion: Lesion, cluster: int) -> None:
    """In a new row of two, below any map."""
    row, count = len(plot.maps), len(loss.random_losses)
    heading = f"Cluster {cluster}, not tested over items"
    if p := p_text(loss.p[cluster - 1]):
        verdict = "" if cluster in loss.significant else ", not significant"
        heading = f"{'Loss' if loss.is_one_slope else f'Cluster {cluster}'}{verdict}: p = {p}"
    if loss.is_one_slope and loss.losses.item() <= 0:
        heading = "Nothing is lost"
    axes = plot.axes(
        "" if loss.is_one_slope or loss.is_gain else TIME,
        loss.fit_label,
        heading=heading,
        at=(row, 0),
    )
    if loss.is_one_slope or loss.is_gain:
        _add_slopes(axes, loss, cluster)
    else:
        _add_courses(axes, loss, lesion, cluster)

    heading = f"Against random lesions: p = {p_text(loss.random_p[cluster - 1])}" if count else ""
    label = f"{'Loss' if loss.is_one_slope else 'Summed loss'} ({loss.unit or 'ρ'})"
    axes = plot.axes("", label, words=(f"{count} random", "Chosen"), heading=heading, at=(row, 1))
    across, units = np.linspace(-0.3, 0.3, count), loss.random_labels
    axes.points("Random", across, loss.random_losses, GREY, size=5, listed=False, labels=units)
    own, labels = loss.losses[cluster - 1 : cluster], [lesion.spelled_units]
    if loss.is_one_slope:
        ends = own - loss.margin.item(), own + loss.margin.item()
        axes.points("Chosen, with 95% CI", [1], own, ORANGE, size=9, labels=labels, errors=ends)
        axes.rule(y=0)
    else:
        axes.points("Chosen", [1], own, ORANGE, size=9, listed=False, labels=labels)
        axes.limits(y=(0, max([*own, *loss.random_losses])))


def _add_courses(axes: Axes, loss: Loss, lesion: Lesion, cluster: int) -> None:
    times, (intact, lesioned) = loss.times_ms, loss.courses[cluster - 1]
    mean = axes.mean_line("Intact ± SEM", times, intact, BLUE).y
    what = "Lesioned" if lesion.method == "ablate" else "Columns dropped"
    axes.mean_line(f"{what} ± SEM", times, lesioned, ORANGE, dash=1)
    inside = (loss.labels == cluster).any(axis=0)
    axes.points("In the cluster", times[inside], mean[inside], INK, size=4)
    axes.rule(y=0)
    drop_lone_time(axes)


def _add_slopes(axes: Axes, loss: Loss, cluster: int) -> None:
    axes.words, slopes = ["Intact", "Lesioned"], loss.courses[cluster - 1, :, :, 0]
    axes.bundle("Participants", [0, 1], slopes.T, loss.participants)
    mean, sem = slopes.mean(axis=1), slopes.std(axis=1, ddof=1) / np.sqrt(slopes.shape[1])
    axes.points(
        "Mean ± SEM", [0, 1], mean, INK, errors=(mean - sem, mean + sem), symbol="s", size=8
    )
    axes.rule(y=0)
