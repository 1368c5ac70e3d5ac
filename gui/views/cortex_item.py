"""A map as one part of a larger figure. It needs no OpenGL."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsSceneWheelEvent

from syntrace.analysis.plots.cortex import figure
from syntrace.analysis.plots.cortex.layout import Box, Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.cortex.scene import Scene
from syntrace.analysis.spaces.space import Space
from syntrace.gui.views.cortex_canvas import PainterCanvas

_RADIANS_PER_PIXEL = 0.015
_DENSITY = 3  # as exported pictures have it


class Viewpoint(QObject):
    """Items that share one turn and zoom together."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.camera, self.moving = Camera(), False
        self._scenes: list[Scene] = []

    def look(self, camera: Camera, moving: bool = False) -> None:
        self.camera, self.moving, self._scenes = camera, moving, []
        self.changed.emit()

    def scene(self, space: Space, box: Box) -> Scene:
        """Items of one size share a scene, which is then rasterised once."""
        density = 1 if self.moving else _DENSITY
        wanted = scene_of(
            space, camera=self.camera, width=int(box.width), height=int(box.height), density=density
        )
        if wanted not in self._scenes:
            self._scenes = [*self._scenes[-2:], wanted]
        return self._scenes[self._scenes.index(wanted)]


class CortexItem(pg.GraphicsWidget):
    picked = Signal(int)

    def __init__(self, viewpoint: Viewpoint) -> None:
        super().__init__()
        self.viewpoint = viewpoint
        self.space: Space | None = None
        self.overlay: Overlay | None = None
        self._patch = figure.Patch()
        self._drawn: tuple[Scene, Any] | None = None
        self.setPreferredSize(20, 20)
        viewpoint.changed.connect(self.update)

    def show_map(self, space: Space, overlay: Overlay) -> None:
        if space is not self.space or overlay is not self.overlay:
            self.space, self.overlay, self._drawn = space, overlay, None
        self.mark(None)

    def mark(self, vertex: int | None) -> None:
        self._patch = figure.Patch(vertex)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.space is None or self.overlay is None:
            return
        box, canvas = self._box(), PainterCanvas(painter)
        scene = self.viewpoint.scene(self.space, box)
        # The figure is painted whole whenever a cursor moves, and the cortex is its slow part.
        if not (self._drawn and self._drawn[0] is scene):
            self._drawn = scene, scene.pixels(self.overlay)
        scene.draw(canvas, box, self._drawn[1], self.overlay, self._patch)
        figure.draw_surround(canvas, box, self.overlay, [self.overlay.title])

    def mouseClickEvent(self, event: Any) -> None:
        if self.space is None or event.button() != Qt.MouseButton.LeftButton:
            return
        scene, x, y = self._under(event.pos())
        if (vertex := scene.pick(x, y, self.overlay, self._patch)) is not None:
            self.picked.emit(vertex)

    def read_out(self, position: QPointF) -> str:
        """Of a point in the figure's scene."""
        scene, x, y = self._under(self.mapFromScene(position))
        return scene.read_out(x, y, self.overlay, self._patch)

    def mouseDragEvent(self, event: Any) -> None:
        event.accept()
        moved, camera = (event.pos() - event.lastPos()) * _RADIANS_PER_PIXEL, self.viewpoint.camera
        self.viewpoint.look(camera.turned(moved.x(), moved.y()), moving=not event.isFinish())

    def wheelEvent(self, event: QGraphicsSceneWheelEvent) -> None:
        box, place = self._box(), event.pos()
        about = ((place.x() - box.x) / box.width, (place.y() - box.y) / box.height)
        self.viewpoint.look(self.viewpoint.camera.zoomed(1.2 ** (event.delta() / 120), about))

    def _under(self, point: QPointF) -> tuple[Scene, int, int]:
        assert self.space
        box = self._box()
        return self.viewpoint.scene(self.space, box), int(point.x() - box.x), int(point.y() - box.y)

    def _box(self) -> Box:
        return figure.cortex_box(int(self.width()), int(self.height()))
