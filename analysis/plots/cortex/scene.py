"""The cortex as placed in one picture, and what can be seen where. Both renderers draw this."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from syntrace.analysis.plots.cortex.hemispheres import hemispheres
from syntrace.analysis.plots.cortex.layout import Camera, Placement, arrange
from syntrace.analysis.spaces.surface import Surface

if TYPE_CHECKING:
    from syntrace.analysis.plots.cortex.raster import Raster

# How far behind its pixel's depth a point may lie and still be on that surface. A pixel's centre
# is not quite where the point is, which matters on a steep slope.
_SLACK_MM, _SLACK_PIXELS = 0.5, 1.5


@dataclass(frozen=True)
class Scene:
    mesh: Any
    surface: str
    camera: Camera
    width: int
    height: int
    density: float  # rendered pixels per picture pixel

    @property
    def rendered_size(self) -> tuple[int, int]:
        return round(self.width * self.density), round(self.height * self.density)

    @cached_property
    def placements(self) -> list[Placement]:
        return arrange(hemispheres(self.mesh, self.surface), self.camera, self.width, self.height)

    @cached_property
    def raster(self) -> "Raster":
        from syntrace.analysis.plots.cortex.raster import rasterise  # numba is slow to import

        return rasterise(self.placements, *self.rendered_size, self.density)

    def vertex_at(self, x: int, y: int) -> int | None:
        """The mesh vertex that this picture pixel shows."""
        if not (0 <= x < self.width and 0 <= y < self.height):
            return None
        row, column = self._pixels(np.array([[x + 0.5, y + 0.5]]))
        triangle = self.raster.triangle[row[0], column[0]]
        if triangle < 0:
            return None
        first, second, _ = self.raster.blend[row[0], column[0]]
        return int(self.raster.corners[triangle, np.argmax([first, second, 1 - first - second])])

    def pixel_of(self, vertex: int) -> tuple[int, int] | None:
        """Where the vertex shows. That pixel picks it back, unless a pixel holds several."""
        places = [(int(x), int(y)) for x, y in self.places_of(vertex)]
        around = [(x + dx, y + dy) for dx, dy in product((0, -1, 1), repeat=2) for x, y in places]
        exact = (pixel for pixel in around if self.vertex_at(*pixel) == vertex)
        near = (pixel for pixel in around if self.vertex_at(*pixel) is not None)
        return next(exact, None) or next(near, None)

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
        inside = np.zeros(self.mesh.count, bool)
        inside[np.asarray(members, np.int64)] = True
        lines = [np.empty((0, 2, 2))]
        for placement in self.placements:
            solid = placement.hemisphere
            if inside[solid.vertices].any():
                ends = placement.project(
                    _border(solid.points, solid.triangles, inside[solid.vertices])
                )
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


class Renderer(Protocol):
    def render(self, scene: Scene, spread: np.ndarray, palette: np.ndarray) -> np.ndarray:
        """(rendered height, rendered width, 3) bytes, on white."""

    def close(self) -> None:
        """Free what it holds. It may be used again afterwards."""


class FlatRenderer:
    """Needs no OpenGL. A scene is rasterised once, so a new time point is only a look-up."""

    def render(self, scene: Scene, spread: np.ndarray, palette: np.ndarray) -> np.ndarray:
        return scene.raster.coloured(spread, palette)

    def close(self) -> None:
        pass


def specimen() -> Scene:
    """Two octahedra: enough to try a renderer out, or to have it compiled."""
    points = 50.0 * np.concatenate([np.eye(3), -np.eye(3)])
    faces = np.array(list(product((0, 3), (1, 4), (2, 5))))
    mirrored = (faces >= 3).sum(axis=1) % 2 == 1
    faces[mirrored] = faces[mirrored, ::-1]
    surfaces = {"white": np.concatenate([points, points])}
    mesh = Surface(
        name="two octahedra",
        digest="",
        left_count=6,
        triangles=np.concatenate([faces, faces + 6]),
        surfaces=surfaces,
    )
    return Scene(mesh, "white", Camera(), 160, 160, 1.0)


def _border(points: np.ndarray, triangles: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """(lines, 2, 3): in each triangle that the border crosses, a line between two of its edges."""
    corners = inside[triangles]
    leaves = corners != np.roll(corners, 1, axis=1)
    crossed = leaves.any(axis=1)
    triangles, leaves = triangles[crossed], leaves[crossed]
    starts, stops = triangles[leaves], np.roll(triangles, 1, axis=1)[leaves]
    ends = ((points[starts] + points[stops]) / 2).reshape(-1, 2, 3)
    # Two lines meet on each crossed edge. Moving that joint to the mean of their middles irons
    # out the zigzag of the mesh.
    edges = np.minimum(starts, stops) * len(points) + np.maximum(starts, stops)
    _, joint, meeting = np.unique(edges, return_inverse=True, return_counts=True)
    joints = np.zeros((len(meeting), 3))
    np.add.at(joints, joint, ends.mean(axis=1).repeat(2, axis=0))
    return (joints / meeting[:, None])[joint].reshape(-1, 2, 3)
