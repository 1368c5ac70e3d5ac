"""A map on its cortex or scalp, as a widget: arrays in, signals out.

The picture is rendered off screen and painted like any image. With no OpenGL surface of its own
the widget can be docked and floated freely, and a bad driver cannot blacken the window.
"""

import math
import sys
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from syntrace.analysis.plots.cortex import figure
from syntrace.analysis.plots.cortex.layout import Box, Camera
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.picture import scene_of
from syntrace.analysis.plots.cortex.scene import Renderer, Scene
from syntrace.analysis.plots.cortex.surface_scene import specimen
from syntrace.analysis.spaces.space import Space
from syntrace.gui.views import opengl
from syntrace.gui.views.cortex_canvas import PainterCanvas
from syntrace.gui.widgets import tooltip

_NOTE = "Drawn in 2D because OpenGL is unavailable"
_NOTE_HEIGHT = 12
_RADIANS_PER_PIXEL = 0.01
_ZOOM_PER_NOTCH = 1.2
_NOTCH = 120
_MOST_SUPERSAMPLED_PIXELS = 3e6


def prepare() -> bool:
    """Do everything slow that a first picture needs; meant for a worker. True if 3D works."""
    three_d = opengl.usable()
    if three_d:
        _gl_renderer()
    specimen().pixels(None)
    return three_d


def _gl_renderer() -> Renderer:
    """It has no OpenGL context until it first renders."""
    # Loading triton, as transformers does beside a CUDA torch, crashes once a context exists.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    from syntrace.gui.views.cortex_gl import GlRenderer

    return GlRenderer()


def _same_colours(one: Overlay, other: Overlay) -> bool:
    return (
        (one.limits, one.colours, one.opacity) == (other.limits, other.colours, other.opacity)
        and np.array_equal(one.vertices, other.vertices)
        and np.array_equal(one.values, other.values, equal_nan=True)
    )


class CortexView(QWidget):
    """Setters only note the change. The next paint renders, so a burst of them costs one frame."""

    picked = Signal(int)
    missed = Signal()  # a click beside the map

    def __init__(self, three_d: bool) -> None:
        super().__init__()
        self.three_d = three_d
        self._renderer = _gl_renderer() if three_d else None
        self._space: Space | None = None
        self._camera = Camera()
        self._overlay: Overlay | None = None
        self._patch = figure.Patch()
        self._scene: Scene | None = None
        self._spread: np.ndarray | None = None
        self._pixels: np.ndarray | None = None
        self._held_at: QPointF | None = None
        self._dragging = False
        self.setMinimumSize(300, 220)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAccessibleName("Cortex")
        self.setMouseTracking(True)
        if renderer := self._renderer:
            self.destroyed.connect(lambda: renderer.close())

    def set_space(self, space: Space) -> None:
        """Another space drops the overlay and the patch, whose numbers were the old one's."""
        if space is not self._space:
            self._space, self._patch = space, figure.Patch()
            self.set_overlay(None)

    def set_surface(self, name: str) -> None:
        """A key of the mesh's surfaces; for one that it lacks, the white surface is shown."""
        if name != self._camera.surface:
            self._look(replace(self._camera, surface=name))

    def set_view(self, name: str) -> None:
        """One of its scene's views. It undoes any turning and zooming."""
        self._look(Camera(name, self._camera.surface))

    def set_overlay(self, overlay: Overlay | None) -> None:
        before, self._overlay = self._overlay, overlay
        # A run offers the same map after each of its steps, and rendering would stall the window.
        if not (before and overlay and _same_colours(before, overlay)):
            self._spread = self._pixels = None
        self.update()

    def set_patch(self, centre: int | None, members: np.ndarray) -> None:
        """Mark one mesh vertex and outline a set of them."""
        self._patch = figure.Patch(centre, np.array(members, np.int64))
        self.update()

    def release(self) -> None:
        """Free the OpenGL context and the pictures. Painting again makes new ones."""
        if self._renderer:
            self._renderer.close()
        self._scene = self._pixels = None

    def sizeHint(self) -> QSize:
        return QSize(700, 400)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            if self._space is None:
                return
            scene, overlay = self.scene, self._overlay
            if self._spread is None:
                self._spread = scene.spread(overlay)
            if self._pixels is None:
                self._pixels = scene.render(
                    self._spread, figure.colours_of(overlay), self._renderer
                )
            canvas, box = PainterCanvas(painter), self._box()
            scene.draw(canvas, box, self._pixels, overlay, self._patch)
            if overlay:
                figure.draw_surround(canvas, box, overlay, [overlay.title])
            if scene.views and not self.three_d:
                below = Box(box.x, box.y + box.height, self.width() - 2 * box.x, _NOTE_HEIGHT + 4)
                canvas.text(figure.Text(_NOTE, below, 10, "left", figure.FAINT_INK))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._held_at, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held_at is None:
            if self._space:
                told = self.scene.read_out(*self._pixel(event), self._overlay, self._patch)
                self.setToolTip(tooltip(told))
            return
        moved = event.position() - self._held_at
        if self._dragging or moved.manhattanLength() >= QApplication.startDragDistance():
            self._held_at, self._dragging = event.position(), True
            angle = _RADIANS_PER_PIXEL / math.sqrt(self._camera.zoom)
            self._look(self._camera.turned(angle * moved.x(), angle * moved.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._held_at is None:
            return
        self.mouseMoveEvent(event)
        dragged, self._dragging, self._held_at = self._dragging, False, None
        if dragged:
            self.update()
        elif (vertex := self._under(event)) is not None:
            self.picked.emit(vertex)
        else:
            self.missed.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        box, place = self._box(), event.position()
        about = ((place.x() - box.x) / box.width, (place.y() - box.y) / box.height)
        self._look(self._camera.zoomed(_ZOOM_PER_NOTCH ** (event.angleDelta().y() / _NOTCH), about))

    def held(self, overlay: Overlay) -> Scene:
        """For paper, which has no cursor: any slices stay where the cursor has put them."""
        return self.scene.held(overlay, self._patch)

    def _under(self, event: QMouseEvent) -> int | None:
        if self._space is None:
            return None
        return self.scene.pick(*self._pixel(event), self._overlay, self._patch)

    def _look(self, camera: Camera) -> None:
        self._camera = camera
        self.update()

    def _box(self) -> Box:
        note = 0 if self.three_d else _NOTE_HEIGHT
        return figure.cortex_box(self.width(), self.height() - note)

    def _pixel(self, event: QMouseEvent) -> tuple[int, int]:
        box, place = self._box(), event.position()
        return math.floor(place.x() - box.x), math.floor(place.y() - box.y)

    @property
    def scene(self) -> Scene:
        """As the user has left it."""
        if self._space is None:
            raise RuntimeError("The cortex view has no space yet.")
        box = self._box()
        density = self.devicePixelRatioF()
        # On a coarse screen, twice the pixels smooth the edges. During a drag speed matters more.
        affordable = box.width * box.height * (2 * density) ** 2 <= _MOST_SUPERSAMPLED_PIXELS
        if density < 2 and affordable and not self._dragging:
            density *= 2
        size = {"width": int(box.width), "height": int(box.height), "density": density}
        wanted = scene_of(self._space, camera=self._camera, **size)
        if self._scene is None or wanted != self._scene:
            self._scene, self._pixels = wanted, None
        return self._scene
