"""Small pictures of many maps: on one cortex from four sides, or on a scalp from above."""

import numpy as np

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.plots.cortex.layout import Box, Camera
from syntrace.analysis.plots.cortex.overlay import Overlay, palette
from syntrace.analysis.plots.cortex.scalp import draw_scalp
from syntrace.analysis.plots.cortex.scene import FlatRenderer, Scene
from syntrace.analysis.plots.cortex.smoothing import spread
from syntrace.analysis.spaces.sensors import SensorLayout
from syntrace.analysis.spaces.space import Space

LEAST_WEIGHT = 0.4  # below it lies the noise that every non-negative map has everywhere
_MANY = 16
_SCALP = Box(0, 0, 120, 120)


def thumbnails(
    mesh: Space, vertices: np.ndarray, maps: np.ndarray, progress: Progress
) -> list[dict[str, np.ndarray]]:
    """For each of (maps, sources) weights up to 1, (height, width, 3) bytes by their caption."""
    scene = Scene(mesh, "inflated", Camera(), 440, 340, 1 if len(maps) > _MANY else 2)
    pictures = []
    for weights, _ in progress.each(list(maps)):
        shown = np.where(weights >= LEAST_WEIGHT, weights, np.nan)
        overlay = Overlay(vertices, shown, LEAST_WEIGHT, 1)
        sensors = isinstance(mesh, SensorLayout) and _from_above(mesh, overlay)
        pictures.append(sensors or _from_four_sides(scene, overlay))
    return pictures


def whereabouts(mesh: Space, vertices: np.ndarray, weights: np.ndarray) -> str:
    """The peak of a map that covers most sources, as the noise's does, says nothing."""
    if (weights >= LEAST_WEIGHT).mean() > 0.5:
        return "widespread"
    return mesh.region(vertices[weights.argmax()])


def _from_four_sides(scene: Scene, overlay: Overlay) -> dict[str, np.ndarray]:
    whole = FlatRenderer().render(scene, spread(scene.mesh, overlay), palette(*overlay.limits))
    pictures = {}
    for placement in scene.placements:
        points = scene.density * placement.project(placement.hemisphere.points)[:, :2]
        left, top = points.min(axis=0).clip(0).astype(int)
        right, bottom = points.max(axis=0).astype(int) + 1
        pictures[placement.caption] = whole[top:bottom, left:right].copy()
    return pictures


def _from_above(layout: SensorLayout, overlay: Overlay) -> dict[str, np.ndarray]:
    from syntrace.analysis.plots.cortex.offscreen import Paper

    paper = Paper(int(_SCALP.width), int(_SCALP.height), 3)
    draw_scalp(paper, _SCALP, layout, overlay)
    return {"Scalp from above": np.array(paper.sheet)}
