"""The numbers and words that the window's and the report's views of the brain have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from syntrace.analysis.core.wording import counted
from syntrace.analysis.effects.cluster_figure import Peak, cohens_d
from syntrace.analysis.effects.overlap import Overlap
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.plots.cortex.layout import VIEWS, Camera
from syntrace.analysis.plots.cortex.scene import Scene
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import Surface
from syntrace.analysis.stimuli.measure import Measure

CAUTION = "A cluster's p holds for it as a whole, and not for its onset, border or regions."
TABLE_KEY = (
    "A cluster's p is that of the test that it does worst in, and its corrected p allows for the "
    "study's other tests. The effect size is the mean ρ, or difference in ρ, over its points, "
    "which were chosen for being high."
)
_FRINGE = 0.1  # the share of a cluster's sources that may lie round the edge, out of view


def distance_name(measure: Measure) -> str:
    """Of the cells of its RDM."""
    return "Absolute difference" if measure.values.ndim == 1 else "Cosine distance"


def largest_view(mesh: Space, clusters: Sequence[np.ndarray]) -> str:
    """The lateral one alone, which is twice as large, unless some cluster needs the medial one."""
    if not (isinstance(mesh, Surface) and clusters):
        return VIEWS[0]
    lateral, medial = (
        Scene(mesh, "inflated", Camera(view), 400, 200, 1) for view in ("Lateral", "Medial")
    )
    for vertices in clusters:
        missed = [len(medial.places_of(v)) > len(lateral.places_of(v)) for v in vertices.tolist()]
        if np.mean(missed) > _FRINGE:
            return VIEWS[0]
    return "Lateral"


def cluster_vertices(findings: EffectResults) -> list[np.ndarray]:
    """Of each significant cluster."""
    group = findings.group
    assert group
    return [findings.vertices[(group.labels == n).any(axis=1)] for n in group.significant]


def summed_t(t: np.ndarray) -> np.ndarray:
    """(sources,) from (sources, times) that are NaN outside clusters; NaN if it is never in one."""
    return np.where(np.isfinite(t).any(axis=1), np.nansum(t, axis=1), np.nan)


def shared_points(both: Overlap, mesh: Space, same_clock: bool) -> str:
    """The end of a sentence that begins "The clusters share"."""
    points = counted(int(both.in_space.sum()), mesh.noun)
    if len(when := both.times_ms[both.counts > 0]):
        period = f"between {when[0]:g} and {when[-1]:g} ms"
        return f"{points}; {period}, up to {both.counts.max():,} are in both at once"
    if not same_clock:
        return f"{points}; their epochs have different clocks"
    return points + ", never at once" * bool(both.in_space.any())


@dataclass(frozen=True, eq=False)
class RegionCourse:
    """Every participant's fit over time, averaged over some sources."""

    participants: list[str]
    times_ms: np.ndarray
    fits: np.ndarray  # (participants, times)
    reached: np.ndarray  # (times,): whether a significant cluster includes any of the sources

    @classmethod
    def of(cls, findings: EffectResults, sources: np.ndarray) -> "RegionCourse | None":
        """None for a lesion or a comparison, or if the fits have changed since the group test."""
        group, fits = findings.group, findings.fits_at(sources)
        if not (group and fits):
            return None
        reached = np.asarray(group.inside[sources].any(axis=0))
        return cls(list(fits), group.times_ms, np.array(list(fits.values())), reached)

    @property
    def mean(self) -> np.ndarray:
        return self.fits.mean(axis=0)

    @property
    def sem(self) -> np.ndarray:
        return self.fits.std(axis=0, ddof=1) / np.sqrt(len(self.fits))

    @property
    def peak(self) -> Peak | None:
        return Peak.of(self.fits)


def held_out_is_larger(peak: Peak) -> bool:
    """The held-out mean is never the higher, so only its SD can make its d so."""
    return cohens_d(peak.held_out) > cohens_d(peak.values) > 0
