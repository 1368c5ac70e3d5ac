"""What the figures of effects have in common."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from syntrace.analysis.effects.gains import Gains
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.results import EffectResults
from syntrace.analysis.plots.cortex.layout import Camera
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.description import Plot
from syntrace.analysis.spaces.regions import read_regions, rows_of

TIME = "Time (ms)"
CAUTION = "A cluster's p holds for it as a whole, and not for its onset, border or regions."
TABLE_KEY = (
    "A cluster's p is that of the test that it does worst in, and its corrected p allows for the "
    "study's other tests. The effect size is the mean ρ, or difference in ρ, over its points, "
    "which were chosen for being high."
)


def table_key(group: Group) -> str:
    if isinstance(group, Gains):
        return (
            "Tests are one-tailed. A cluster's p is the largest of its tests, and its corrected p "
            "allows for the study's other tests. The effect size is the mean gain over its points, "
            "which were chosen for being high."
        )
    if not group.signed:
        has_unit = "unit" in group.further_columns
        return TABLE_KEY.replace("ρ, or difference in ρ,", "loss") if has_unit else TABLE_KEY
    return (
        "Tests are two-tailed. A cluster's p is the largest of its tests, and its corrected p "
        "allows for the study's other tests. The effect size is the mean estimate over its points, "
        "which were chosen for being far from zero."
    )


def titled_plot(results: EffectResults, *marks: str) -> Plot:
    """An empty one, with the marks that the effect's figures must carry, and any further ones."""
    return Plot(results.effect.heading, ", ".join([*results.marks, *marks]))


def region_rows(results: EffectResults, atlas: Sequence[Path]) -> dict[str, np.ndarray]:
    """Each region's rows in the group's map. With no files, of the mesh's own regions."""
    return rows_of(read_regions(atlas, results.space), results.vertices)


def opening_camera(*tests: EffectResults) -> Camera:
    """The view that shows their significant clusters best."""
    clusters = [
        each.vertices[(each.tested.labels == number).any(axis=1)]
        for each in tests
        for number in each.tested.significant
    ]
    return Camera(scene_of(tests[0].space).largest_view(clusters))
