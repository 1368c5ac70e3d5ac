"""The cortex as placed in one picture, and what can be seen where. Both renderers draw this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Self

import numpy as np

from syntrace.analysis.plots.cortex.borders import borders
from syntrace.analysis.plots.cortex.figure import Canvas, Patch, Text
from syntrace.analysis.plots.cortex.hemispheres import Hemisphere, hemispheres
from syntrace.analysis.plots.cortex.layout import (
    CAPTION_HEIGHT,
    VIEWS,
    Box,
    Camera,
    Placement,
    arrange,
    natural_size,
)
from syntrace.analysis.plots.cortex.overlay import Overlay
from syntrace.analysis.plots.cortex.scene import Renderer, Scene
from syntrace.analysis.plots.cortex.smoothing import spread
from syntrace.analysis.spaces.surface import Surface

if TYPE_CHECKING:
    from syntrace.analysis.plots.cortex.raster import Raster

# How far behind its pixel's depth a point may lie and still be on that surface. A pixel's centre
# is not quite where the point is, which matters on a steep slope.
_SLACK_MM, _SLACK_PIXELS = 0.5, 1.5
_FRINGE = 0.1  # the share of a cluster's sources that may lie round the edge, out of view
_PATCH_INK, _PAPER = "#000000", "#ffffff"
_BORDER_INK, _BORDER_RIM = "#383838", "#d8d8d8"


@dataclass(frozen=True)
class SurfaceScene(Scene):
    space: Surface

    @property
    def views(self) -> tuple[str, ...]:
        return VIEWS

    @property
    def surfaces(self) -> list[str]:
        return list(self.space.surfaces)

    @property
    def rendered_size(self) -> tuple[int, int]:
        return round(self.width * self.density), round(self.height * self.density)

    @property
    def _pair(self) -> tuple[Hemisphere, Hemisphere]:
        return hemispheres(self.space, self.camera.surface)

    @cached_property
    def placements(self) -> list[Placement]:
        return arrange(self._pair, self.camera, self.width, self.height)

    @cached_property
    def raster(self) -> "Raster":
        from syntrace.analysis.plots.cortex.raster import rasterise  # numba is slow to import

        return rasterise(self.placements, *self.rendered_size, self.density)

    def fitted(self, room: Box) -> Self:
        width, height = natural_size(self._pair, self.camera.view, room)
        return replace(self, width=round(width), height=round(height))

    def largest_view(self, clusters: Sequence[np.ndarray]) -> str:
        """The lateral one alone, which is twice as large, unless a cluster needs the medial one."""
        lateral, medial = (
            replace(self, camera=Camera(view), width=400, height=200, density=1)
            for view in ("Lateral", "Medial")
        )
        for cluster in clusters:
            missed = [
                len(medial.places_of(v)) > len(lateral.places_of(v)) for v in cluster.tolist()
            ]
            if np.mean(missed) > _FRINGE:
                return VIEWS[0]
        return "Lateral" if clusters else VIEWS[0]

    def warm_up(self, overlay: Overlay | None) -> None:
        super().warm_up(overlay)
        specimen().pixels(None)

    def spread(self, overlay: Overlay | None) -> np.ndarray:
        return spread(self.space, overlay)

    def render(
        self, spread: np.ndarray, palette: np.ndarray, renderer: Renderer | None = None
    ) -> np.ndarray:
        """Without OpenGL the scene is rasterised once, so a new time point is only a look-up."""
        if renderer:
            return renderer.render(self, spread, palette)
        return self.raster.coloured(spread, palette)

    def draw(
        self, canvas: Canvas, box: Box, pixels: np.ndarray, overlay: Overlay | None, patch: Patch
    ) -> None:
        canvas.image(pixels, box)
        self.draw_marks(canvas, box, overlay, patch)

    def draw_marks(self, canvas: Canvas, box: Box, overlay: Overlay | None, patch: Patch) -> None:
        if overlay and overlay.regions is not None:
            lines = self._borders(overlay.regions) + box[:2]
            canvas.lines(lines, 1.6, _BORDER_RIM)  # so that they show on dark colours too
            canvas.lines(lines, 0.7, _BORDER_INK)
        _draw_patch(canvas, box, self, patch)
        _draw_captions(canvas, box, self)

    def thumbnails(self, overlay: Overlay) -> dict[str, np.ndarray]:
        whole, pictures = self.pixels(overlay), {}
        for placement in self.placements:
            points = self.density * placement.project(placement.hemisphere.points)[:, :2]
            left, top = points.min(axis=0).clip(0).astype(int)
            right, bottom = points.max(axis=0).astype(int) + 1
            pictures[placement.caption] = whole[top:bottom, left:right].copy()
        return pictures

    def vertex_at(self, x: int, y: int) -> int | None:
        if not (0 <= x < self.width and 0 <= y < self.height):
            return None
        row, column = self._pixels(np.array([[x + 0.5, y + 0.5]]))
        triangle = self.raster.triangle[row[0], column[0]]
        if triangle < 0:
            return None
        first, second, _ = self.raster.blend[row[0], column[0]]
        return int(self.raster.corners[triangle, np.argmax([first, second, 1 - first - second])])

    def places_of(self, vertex: int) -> np.ndarray:
        """(places, 2): every pane's x and y for the vertex, except where it is hidden."""
        places = [np.empty((0, 2))]
        for placement in self.placements:
            solid = placement.hemisphere
            if solid.vertices.start <= vertex < solid.vertices.stop:
                point = placement.project(solid.points[[vertex - solid.vertices.start]])
                places.append(point[self._seen(point, placement), :2])
        return np.concatenate(places)

    def outline(self, members: np.ndarray) -> np.ndarray:
        """(lines, 2 ends, x and y): the visible border of a set of mesh vertices."""
        inside = np.zeros(self.space.count, bool)
        inside[np.asarray(members, np.int64)] = True
        return self._borders(inside)

    def _borders(self, regions: np.ndarray) -> np.ndarray:
        lines = [np.empty((0, 2, 2))]
        for placement in self.placements:
            solid = placement.hemisphere
            if len(found := borders(solid, regions[solid.vertices])):
                ends = placement.project(found)
                lines.append(ends[self._seen(ends.mean(axis=1), placement), :, :2])
        return np.concatenate(lines)

    def _seen(self, points: np.ndarray, placement: Placement) -> np.ndarray:
        framed = ((points[:, :2] >= 0) & (points[:, :2] < (self.width, self.height))).all(axis=1)
        slack = _SLACK_MM * placement.pixels_per_mm + _SLACK_PIXELS / self.density
        return framed & (points[:, 2] <= self.raster.depth[self._pixels(points)] + slack)

    def _pixels(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        last = np.array(self.rendered_size) - 1
        columns, rows = (points[:, :2] * self.density).clip(0, last).astype(int).T
        return rows, columns


def specimen() -> SurfaceScene:
    """Two octahedra: enough to try a renderer out, or to have it compiled."""
    points = 50.0 * np.concatenate([np.eye(3), -np.eye(3)])
    faces = np.array(list(product((0, 3), (1, 4), (2, 5))))
    mirrored = (faces >= 3).sum(axis=1) % 2 == 1
    faces[mirrored] = faces[mirrored, ::-1]
    surfaces = {"white": np.concatenate([points, points])}
    space = Surface(
        name="two octahedra",
        digest="",
        left_count=6,
        triangles=np.concatenate([faces, faces + 6]),
        surfaces=surfaces,
    )
    return SurfaceScene(space, Camera(surface="white"), 160, 160, 1.0)


def _draw_patch(canvas: Canvas, box: Box, scene: SurfaceScene, patch: Patch) -> None:
    # Black on a white rim shows on every colour of both maps.
    border = scene.outline(patch.members) + box[:2]
    canvas.lines(border, 3.2, _PAPER)
    canvas.lines(border, 1.4, _PATCH_INK)
    if patch.centre is not None:
        for x, y in scene.places_of(patch.centre) + box[:2]:
            canvas.dot(x, y, 3.8, _PAPER)
            canvas.dot(x, y, 2.6, _PATCH_INK)


def _draw_captions(canvas: Canvas, box: Box, scene: SurfaceScene) -> None:
    """Under each hemisphere that shows, wherever turning and zooming have taken it."""
    projected = [each.project(each.hemisphere.points).T.copy() for each in scene.placements]
    pairs = list(zip(scene.placements, projected, strict=True))
    taken: list[Box] = []
    # Nearest first: when one hemisphere hides the other, the caption names the one in front.
    for placement, (xs, ys, _) in sorted(pairs, key=lambda pair: pair[1][2].mean()):
        shown = (xs >= 0) & (xs < box.width) & (ys >= 0) & (ys < box.height)
        if not shown.any():
            continue
        left, right = xs[shown].min(), xs[shown].max()
        bottom = max(points[1].max() for other, points in pairs if other.pane == placement.pane)
        caption = _fitting(placement.caption, right - left)
        width = _caption_width(caption)
        x = min(max((left + right - width) / 2, 0), box.width - width)
        y = min(bottom + 2, box.height - CAPTION_HEIGHT + 2)
        place = Box(box.x + x, box.y + y, width, CAPTION_HEIGHT - 3)
        if not any(_overlap(place, other) for other in taken):
            taken.append(place)
            canvas.fill(place, _PAPER)
            canvas.text(Text(caption, place))


def _fitting(caption: str, room: float) -> str:
    """Its side is shortened before its view, since "Right" alone could be either of two."""
    side, _, view = caption.partition(" ")
    forms = [caption, f"{side[0]} {view}", f"{side[0]} {view[:3]}."] if view else [caption]
    return next((form for form in forms if _caption_width(form) <= room), forms[-1])


def _caption_width(caption: str) -> float:
    return 5.6 * len(caption) + 6


def _overlap(a: Box, b: Box) -> bool:
    across = a.x < b.x + b.width and b.x < a.x + a.width
    return across and a.y < b.y + b.height and b.y < a.y + a.height
