"""Small pictures of many maps on one cortex, each from four sides."""

import numpy as np

from syntrace.analysis.brain.mesh import Mesh
from syntrace.analysis.cortex.layout import Camera
from syntrace.analysis.cortex.overlay import Overlay, palette
from syntrace.analysis.cortex.scene import FlatRenderer, Scene
from syntrace.analysis.cortex.spreading import spread
from syntrace.analysis.progress import Progress

SIDES = ("Left lateral", "Right lateral", "Left medial", "Right medial")
LEAST_WEIGHT = 0.4  # below it lies the noise that every non-negative map has everywhere
_MANY = 16


def thumbnails(
    mesh: Mesh, vertices: np.ndarray, maps: np.ndarray, progress: Progress
) -> list[list[np.ndarray]]:
    """For each of (maps, sources) weights up to 1, (height, width, 3) bytes from each of SIDES."""
    scene = Scene(mesh, "inflated", Camera(), 440, 340, 1 if len(maps) > _MANY else 2)
    frames = []
    for placement in scene.placements:
        points = scene.density * placement.project(placement.hemisphere.points)[:, :2]
        (left, top), (right, bottom) = (
            points.min(axis=0).clip(0).astype(int),
            points.max(axis=0).astype(int) + 1,
        )
        frames.append((slice(top, bottom), slice(left, right)))
    pictures = []
    for weights, _ in progress.each(list(maps)):
        shown = np.where(weights >= LEAST_WEIGHT, weights, np.nan)
        levels = spread(mesh, Overlay(vertices, shown, LEAST_WEIGHT, 1))
        whole = FlatRenderer().render(scene, levels, palette(LEAST_WEIGHT, 1))
        pictures.append([whole[frame].copy() for frame in frames])
    return pictures
