"""The maps that the cortex can show of an effect or a file, in the window and in a figure."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.effects.slopes import Slopes
from syntrace.analysis.effects.state import EffectsStudy
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.spaces.anatomy import load_mesh
from syntrace.analysis.spaces.maps import SourceMap, read_stc, stc_stem
from syntrace.analysis.spaces.space import Space

Source = tuple[str, str]  # a kind, and a participant or a path
CLUSTERS: Source = ("clusters", "")
GROUP_T: Source = ("t", "")
MASS: Source = ("mass", "")  # it has no time
MARGINAL: Source = ("marginal", "")
ESTIMATE: Source = ("estimate", "")  # of a signed effect, in its own unit
OF_GROUP = (CLUSTERS, GROUP_T, MASS, MARGINAL, ESTIMATE)


@dataclass(frozen=True, eq=False)
class Shown:
    """A map on the cortex."""

    source: Source
    title: str
    label: str  # what the values are
    map: SourceMap
    space: Space
    radius_mm: float = 0  # of the patch behind each value
    stale: str = ""
    about: dict[str, object] = field(default_factory=dict)
    signed: bool = False  # then its colours diverge, even if all its values have one sign
    marks: Sequence[str] = ()
    vertices: np.ndarray = field(init=False)
    nearest: np.ndarray = field(init=False)  # see Space.nearest_source
    limits: tuple[float, float] = field(init=False)

    def __post_init__(self) -> None:
        vertices = self.space.sources_of(self.map, self.title)
        finite = self.map.values[np.isfinite(self.map.values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        limits = (
            (-max(-low, high), max(-low, high)) if self.signed or low < 0 < high else (low, high)
        )
        object.__setattr__(self, "vertices", vertices)
        object.__setattr__(self, "nearest", self.space.nearest_source(vertices))
        object.__setattr__(self, "limits", limits)

    @property
    def is_file(self) -> bool:
        return self.source[0] == "file"

    @property
    def file_name(self) -> str:
        marks = ["simulated", *self.marks] if self.map.simulated else self.marks
        return self.title.replace(":", ",") + "".join(f" ({mark})" for mark in marks)

    def source_at(self, vertex: int | None) -> int | None:
        """The row of the map that stands for a mesh vertex."""
        if vertex is None or vertex >= self.space.count or self.nearest[vertex] < 0:
            return None
        return int(self.nearest[vertex])

    def patch(self, source: int) -> np.ndarray:
        """The rows that the searchlight pooled for this one."""
        return self.space.within(self.vertices[[source]], self.radius_mm)[:, self.vertices].indices

    def when(self, sample: int) -> str:
        if self.source == MASS:
            return "all times"
        return f"{round(self.map.times_ms[sample], 1):g} ms" if len(self.map.times_ms) > 1 else ""

    def overlay(self, results: EffectResults | None, samples: int | list[int]) -> Overlay:
        """Of one time, or of a film's several."""
        when = self.when(samples) if isinstance(samples, int) else ""
        title = ", ".join(filter(None, [self.title, when, *self.marks]))
        title += " (stale)" if self.stale else ""
        values = self.map.values[:, samples]
        overlay = Overlay(
            self.vertices, values, *self.limits, self.label, title, self.map.simulated
        )
        if not (results and self.source in OF_GROUP):
            return overlay
        whole = self.source in (GROUP_T, ESTIMATE)
        marked = results.tested.inside[:, samples] if whole else np.isfinite(values)
        kind = "marginal" if self.source == MARGINAL else "significant"
        return replace(overlay, marked=marked, marked_as=f"In a {kind} cluster")

    def plot(self, overlay: Overlay, sample: int, camera: Camera) -> Plot:
        """For paper, with no cursor. Its marks are in the note, which stays if the title goes."""
        marks = {
            "simulated": overlay.simulated,
            "marginal": self.source == MARGINAL,
            "stale": self.stale,
        }
        title = ", ".join(filter(None, [self.title, self.when(sample)]))
        note = ", ".join([*(mark for mark, holds in marks.items() if holds), *self.marks])
        plot = Plot(title, note, camera=camera, numbers=scene_of(self.space).numbers(overlay))
        plot.map(self.space, replace(overlay, title=""))
        return plot


def sources_of(results: EffectResults | None, study: EffectsStudy) -> dict[Source, str]:
    sources = {}
    if results and (group := results.group):
        sources = {CLUSTERS: "Significant clusters"}
        if len(group.significant):
            sources[MASS] = "Their t-mass"
        if len(group.marginal(study.reporting.marginal_p)):
            sources[MARGINAL] = "Marginal clusters"
        sources[GROUP_T] = "Group t" if len(group.participants) > 1 else "t"
        if isinstance(group, Slopes):
            sources[ESTIMATE] = group.label
    sources |= {("fit", name): f"Fit of {name}" for name in (results.fits if results else ())}
    return sources | {("file", str(path)): f"File {stc_stem(path)}" for path in study.maps}


def shown_map(source: Source, results: EffectResults | None, study: EffectsStudy) -> Shown:
    kind, name = source
    if kind == "file":
        path = Path(name)
        return Shown(source, stc_stem(path), "Value", read_stc(path), load_mesh(study.mesh))
    assert results
    result = results.fits[name] if kind == "fit" else results.group
    assert result
    some_fit = results.fits.get(name) or next(iter(results.fits.values()), None)
    what, label, values = (
        (name, results.fit_label, result)
        if kind == "fit"
        else _of_group(source, results, study.reporting.marginal_p)
    )
    return Shown(
        source,
        f"{results.effect.name}: {what}",
        label,
        values,
        results.space,
        radius_mm=some_fit.radius_mm if some_fit else 0,
        stale=results.stale.get(name, ""),
        about=result.about(results.effect.name, results.methods),
        signed=isinstance(result, Slopes) and result.signed,
        marks=result.marks if isinstance(result, Slopes) else (),
    )


def _of_group(
    source: Source, results: EffectResults, marginal_p: float
) -> tuple[str, str, SourceMap]:
    group = results.group
    assert group
    if source == MASS:
        mass = group.vertex_mass(group.significant.tolist())
        return "significant clusters", "t-mass", group.with_values(mass[:, None])
    if source == MARGINAL:
        what = f"marginal clusters ({group.cluster_p:g} ≤ p < {marginal_p:g})"
        return what, "t", results.t_inside(group.marginal(marginal_p).tolist())
    if source == CLUSTERS:
        what = "significant clusters" if len(group.significant) else "no significant cluster"
        return what if group.is_tested else "not tested over items", "t", results.significant
    if source == ESTIMATE and isinstance(group, Slopes):
        return "estimate", group.label, group.with_values(group.estimates)
    return "group t" if len(group.participants) > 1 else "t", "t", group
