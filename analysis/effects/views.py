"""What the figures of effects have in common."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.plots.cortex.layout import VIEWS, Camera
from syntrace.analysis.plots.cortex.scene import Scene
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.spaces.regions import read_regions, rows_of
from syntrace.analysis.spaces.space import Space
from syntrace.analysis.spaces.surface import Surface

TIME = "Time (ms)"
CAUTION = "A cluster's p holds for it as a whole, and not for its onset, border or regions."
TABLE_KEY = (
    "A cluster's p is that of the test that it does worst in, and its corrected p allows for the "
    "study's other tests. The effect size is the mean ρ, or difference in ρ, over its points, "
    "which were chosen for being high."
)
_FRINGE = 0.1  # the share of a cluster's sources that may lie round the edge, out of view


def titled_plot(findings: EffectResults, *marks: str) -> Plot:
    """An empty one, with the marks that the effect's figures must carry, and any further ones."""
    return Plot(findings.effect.heading, ", ".join([*findings.marks, *marks]))


def region_rows(findings: EffectResults, atlas: Sequence[Path]) -> dict[str, np.ndarray]:
    """Each region's rows in the group's map. With no files, of the mesh's own regions."""
    return rows_of(read_regions(atlas, findings.mesh), findings.vertices)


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
