"""The plots of any effect in a saved figure, made again from the results as they are now."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.cluster_plot import cluster_plot, cluster_sums
from syntrace.analysis.effects.course_plots import effect_at_place, peak_plot, region_plot
from syntrace.analysis.effects.map_figure import Limits, Opacity, course, styled, view
from syntrace.analysis.effects.pair import pair_of, pair_plot
from syntrace.analysis.effects.region_course import region_course
from syntrace.analysis.effects.results import EffectResults, current_effect
from syntrace.analysis.effects.views import region_rows
from syntrace.analysis.effects.word_lines import WordLine, word_lines
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.study.snapshot import Snapshot


def clusters(
    snapshot: Snapshot,
    *,
    measure: str,
    epoch: str,
    numbers: list[int],
    limits: Limits = None,
    colours: str = "",
    opacity: Opacity = 1,
    borders: bool = False,
) -> Plot:
    """With no numbers, of those that are significant now."""
    results, study = current_effect(snapshot, measure, epoch), snapshot.study
    if lacking := set(numbers) - set(results.reported(study.reporting.marginal_p)):
        raise InputError(f"Cluster {min(lacking)} is no longer significant or marginal.")
    if not (numbers := numbers or results.tested.significant.tolist()):
        raise InputError(f"{results.effect.name} no longer has a significant cluster.")
    sums = cluster_sums(results, numbers, study.regions)
    overlay = styled(snapshot, results.space, sums.overlay, limits, colours, opacity, borders)
    return cluster_plot(replace(sums, overlay=overlay), _lines(snapshot, results))


def region(snapshot: Snapshot, *, measure: str, epoch: str, name: str, peak: bool) -> Plot:
    results = current_effect(snapshot, measure, epoch)
    if (rows := region_rows(results, snapshot.study.regions).get(name)) is None:
        raise InputError(f'The atlas no longer has a region "{name}" that holds a source.')
    if not ((course := region_course(results, rows)) and course.peak):
        raise InputError(f'No time has a fit in "{name}" for every participant.')
    if peak:
        return peak_plot(results, name, course, course.peak)
    return region_plot(results, name, course, _lines(snapshot, results))


def place(
    snapshot: Snapshot, *, measure: str, epoch: str, space: str, vertex: int, as_t: bool
) -> Plot:
    results = current_effect(snapshot, measure, epoch)
    rows = np.flatnonzero(results.vertices == vertex)
    if space != results.space.digest or not len(rows):  # elsewhere its number is another place
        raise InputError(f"{results.effect.name} no longer has a source at this place.")
    return effect_at_place(results, int(rows[0]), results.space.region(vertex), as_t=as_t)


def two_effects(
    snapshot: Snapshot,
    *,
    measure: str,
    other: str,
    epochs: tuple[str, str],
    marginal: bool,
    time_ms: float | None,
) -> Plot:
    both = [current_effect(snapshot, *key) for key in zip((measure, other), epochs, strict=True)]
    pair = pair_of(both, snapshot.study.reporting.marginal_p if marginal else 0)
    if time_ms is not None:
        time_ms = float(pair.maps[0].times_ms[pair.maps[0].sample_at(time_ms)])
    return pair_plot(pair, Camera(), time_ms)


def _lines(snapshot: Snapshot, results: EffectResults) -> list[WordLine]:
    try:
        return word_lines(snapshot.study.items, results.effect.epoch)
    except InputError:  # the plot's own panel says why they are not drawn
        return []


EFFECT_FIGURES: dict[str, Callable[..., Plot]] = {
    "cortex": view,
    "map course": course,
    "clusters": clusters,
    "region": region,
    "place": place,
    "two effects": two_effects,
}
