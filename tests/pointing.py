"""Where to point at a place of a map."""

from itertools import product

import numpy as np
from PySide6.QtCore import QPoint, QPointF

from syntrace.analysis.plots.cortex.figure import cortex_box
from syntrace.gui.views.cortex import CortexView


def pixel_of(scene, vertex):
    """None if it is hidden. That pixel picks it back, unless a pixel holds several."""
    if not scene.views:
        pixels = product(range(0, scene.width, 8), range(0, scene.height, 8))
        own = [pixel for pixel in pixels if scene.vertex_at(*pixel) == vertex]
        return np.mean(own, axis=0).astype(int).tolist()
    places = [(int(x), int(y)) for x, y in scene.places_of(vertex)]
    around = [(x + dx, y + dy) for dx, dy in product((0, -1, 1), repeat=2) for x, y in places]
    exact = (pixel for pixel in around if scene.vertex_at(*pixel) == vertex)
    near = (pixel for pixel in around if scene.vertex_at(*pixel) is not None)
    return next(exact, None) or next(near, None)


def position_of(view, vertex):
    """In a `CortexView`, or for one of a chart's maps in the chart's scene."""
    box = cortex_box(int(view.width()), int(view.height()))
    widget = isinstance(view, CortexView)
    scene = view.scene if widget else view.viewpoint.scene(view.space, box)
    if (pixel := pixel_of(scene, vertex)) is None:
        return None
    point = QPoint(int(box.x + pixel[0]), int(box.y + pixel[1]))
    return point if widget else view.mapToScene(QPointF(point))
