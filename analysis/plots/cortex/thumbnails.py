"""Small pictures of many maps: on one cortex from four sides, or on a scalp from above."""

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.spaces.space import Space

LEAST_WEIGHT = 0.4  # below it lies the noise that every non-negative map has everywhere
_MANY = 16


def thumbnails(
    mesh: Space, vertices: np.ndarray, maps: np.ndarray, progress: Progress
) -> list[dict[str, np.ndarray]]:
    """For each of (maps, sources) weights up to 1, (height, width, 3) bytes by their caption."""
    scene = scene_of(mesh, width=440, height=340, density=1 if len(maps) > _MANY else 2)
    pictures = []
    for weights, _ in progress.each(list(maps)):
        shown = np.where(weights >= LEAST_WEIGHT, weights, np.nan)
        pictures.append(scene.thumbnails(Overlay(vertices, shown, LEAST_WEIGHT, 1)))
    return pictures


def whereabouts(mesh: Space, vertices: np.ndarray, weights: np.ndarray) -> str:
    """The peak of a map that covers most sources, as the noise's does, says nothing."""
    if (weights >= LEAST_WEIGHT).mean() > 0.5:
        return "widespread"
    return mesh.region(vertices[weights.argmax()])
