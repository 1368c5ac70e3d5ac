"""Two effects side by side, and where they overlap: the maps, the counts and their figure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.lone_time import drop_lone_time
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.views import TIME
from syntrace.analysis.plots.colours import BLUE, INK, ORANGE
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.spaces.space import Space


@dataclass(frozen=True, eq=False)
class Overlap:
    """Where and when the clusters of two effects meet. It describes, and tests nothing."""

    vertices: np.ndarray  # the sources that both effects have
    in_space: np.ndarray  # (sources,): in a cluster of each, at any times
    times_ms: np.ndarray  # that both have; none if their clocks differ
    lesser_t: np.ndarray  # (sources, times): NaN unless in a cluster of each at that time

    @property
    def counts(self) -> np.ndarray:
        """Of shared sources, at each time."""
        return np.isfinite(self.lesser_t).sum(axis=0)


def overlap(one: SourceMap, other: SourceMap, space: Space, same_clock: bool) -> Overlap:
    """The maps hold t inside their clusters and NaN elsewhere."""
    # By voxel, since a searchlight has one fit where a regression has a slope for each direction.
    own, values = zip(
        *(space.pooled(space.sources_of(each), each.values) for each in (one, other)), strict=True
    )
    vertices, rows, other_rows = np.intersect1d(own[0], own[1], return_indices=True)
    first, second = values[0][rows], values[1][other_rows]
    in_space = np.isfinite(first).any(axis=1) & np.isfinite(second).any(axis=1)
    other_times = other.times_ms if same_clock else np.empty(0)
    times, samples, other_samples = np.intersect1d(one.times_ms, other_times, return_indices=True)
    return Overlap(
        vertices, in_space, times, np.minimum(first[:, samples], second[:, other_samples])
    )


@dataclass(frozen=True, eq=False)
class Pair:
    results: Sequence[EffectResults]  # A and B
    maps: list[SourceMap]  # t inside the clusters
    marginal: list[bool]  # whether any of those is
    same_clock: bool
    both: Overlap

    @property
    def space(self) -> Space:
        return self.results[0].space

    @property
    def counts(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Times, and how many points are in a cluster then: of A, of B and, on one clock, both."""
        own = [(each.times_ms, np.isfinite(each.values).sum(axis=0)) for each in self.maps]
        return [*own, (self.both.times_ms, self.both.counts)] if len(self.both.times_ms) else own

    @property
    def empty(self) -> list[str]:
        """The effects that have no cluster to show."""
        sides = zip(self.results, self.maps, strict=True)
        return [each.effect.name for each, t in sides if np.isnan(t.values).all()]

    @property
    def shared(self) -> str:
        """The end of a sentence that begins "The clusters share"."""
        both = self.both
        points = counted(int(both.in_space.sum()), self.space.noun)
        if len(when := both.times_ms[both.counts > 0]):
            period = f"between {when[0]:g} and {when[-1]:g} ms"
            return f"{points}; {period}, up to {both.counts.max():,} are in both at once"
        if not self.same_clock:
            return f"{points}; their epochs have different clocks"
        return f"{points}, never at once" if both.in_space.any() else points

    def overlays(self, time: float | None = None) -> list[Overlay]:
        """A, B and their overlap, on one scale: t at that time, or t-mass over the whole period."""
        both, masses = self.both, [_summed(each.values) for each in self.maps]
        most_mass = max(np.nanmax(mass, initial=1) for mass in masses)
        most_t = max(np.nanmax(each.values, initial=1) for each in self.maps)

        def overlay(vertices: np.ndarray, t: np.ndarray, times: np.ndarray, title: str) -> Overlay:
            if time is None:
                return Overlay(vertices, _summed(t), 0, most_mass, "t-mass", title)
            at = np.flatnonzero(np.abs(times - time) <= self.maps[0].step_ms / 2)
            values = t[:, at[0]] if len(at) else np.full(len(vertices), np.nan)
            when = times[at[0]] if len(at) else time
            return Overlay(vertices, values, 0, most_t, "t", f"{title}, {when:g} ms")

        overlays, in_both = [], []
        for at, (each, own) in enumerate(zip(self.results, self.maps, strict=True)):
            title = "with marginal clusters" if self.marginal[at] else "significant clusters"
            title = "none significant" if np.isnan(own.values).all() else title
            title = f"{'AB'[at]}: {title}"
            overlays.append(overlay(each.vertices, own.values, own.times_ms, title))
            centres, mass = self.space.pooled(each.vertices, masses[at])
            in_both.append(mass[np.isin(centres, both.vertices)])
        if len(both.times_ms):
            shared = overlay(both.vertices, both.lesser_t, both.times_ms, "Both at once")
        else:
            lesser = np.minimum(*in_both)
            shared = Overlay(both.vertices, lesser, 0, most_mass, "t-mass", "Both, at any times")
        overlays.append(replace(shared, label=f"Lesser {shared.label}", marked_as="In both"))
        return [replace(each, marked=np.isfinite(each.values)) for each in overlays]


def pair_of(results: Sequence[EffectResults], marginal_p: float = 0) -> Pair:
    """Of two effects' significant clusters, and any others below that p."""
    one, other = results
    if one.space.digest != other.space.digest or not (one.group and other.group):
        raise InputError(
            "The two effects were not tested on one mesh. Run the study, or choose others."
        )
    maps = [each.t_inside(each.reported(marginal_p)) for each in results]
    marginal = [any(map(each.is_marginal, each.reported(marginal_p))) for each in results]
    same_clock = one.effect.epoch == other.effect.epoch
    both = overlap(maps[0], maps[1], one.space, same_clock)
    return Pair(results, maps, marginal, same_clock, both)


def pair_plot(pair: Pair, camera: Camera, time: float | None = None) -> Plot:
    """The maps are of that time, or else of the whole period."""
    marks = [mark for each in pair.results for mark in each.marks]
    if any(pair.marginal):
        marks.append("with marginal clusters")
    plot = Plot(
        "Two effects and their overlap", ", ".join(dict.fromkeys(marks)), 5.2, camera=camera
    )
    for overlay, cell in zip(pair.overlays(time), ((0, 0), (0, 1), (1, 0)), strict=True):
        plot.map(pair.space, overlay, at=cell)
    clock = TIME if pair.same_clock else "Time in each epoch (ms)"
    axes = plot.axes(clock, f"{pair.space.noun.capitalize()}s in a cluster", at=(1, 1))
    one, other = (each.effect.name for each in pair.results)
    looks = (f"A: {one}", BLUE, 0), (f"B: {other}", ORANGE, 0), ("Both", INK, 1)
    for (name, colour, dash), (times, counts) in zip(looks, pair.counts, strict=False):
        axes.line(name, times, counts, colour, dash=dash)
    axes.limits(y=(0, max(4, *(line.y.max() for line in axes.marks))))
    if time is not None:
        axes.cursor(time)
    drop_lone_time(axes)
    first, second = (each.effect for each in pair.results)
    return plot.known_as(
        "two effects",
        measure=first.measure,
        other=second.measure,
        epochs=[first.epoch, second.epoch],
        marginal=any(pair.marginal),
        time_ms=time,
    )


def _summed(t: np.ndarray) -> np.ndarray:
    """(sources,) from (sources, times) that are NaN outside clusters; NaN if it is never in one."""
    return np.where(np.isfinite(t).any(axis=1), np.nansum(t, axis=1), np.nan)
