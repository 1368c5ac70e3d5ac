"""A compiled z-buffer: which triangle each pixel shows, and the colours that follow from it."""

import math
from dataclasses import dataclass

import numba
import numpy as np

from syntrace.analysis.plots.cortex.hemispheres import AMBIENT, DIFFUSE
from syntrace.analysis.plots.cortex.layout import Placement


@dataclass(frozen=True, eq=False)
class Raster:
    corners: np.ndarray  # (triangles, 3): the mesh vertices of every placement's triangles
    triangle: np.ndarray  # (height, width): a row of `corners`, or -1 for background
    depth: np.ndarray  # (height, width) in picture pixels
    blend: np.ndarray  # (height, width, 3): the first two corners' weights, and the brightness

    def coloured(self, spread: np.ndarray, palette: np.ndarray) -> np.ndarray:
        """(height, width, 3) bytes on white, from a (vertices, 2) spread and a `palette`."""
        return _colour(self.corners, self.triangle, self.blend, spread, palette)


def rasterise(placements: list[Placement], width: int, height: int, density: float) -> Raster:
    """`width` and `height` are in rendered pixels, of which `density` make a picture pixel."""
    triangle = np.full((height, width), -1, np.int32)
    depth = np.full((height, width), np.inf, np.float32)
    blend = np.empty((height, width, 3), np.float32)
    corners = [np.empty((0, 3), np.int64)]
    for placement in placements:
        solid = placement.hemisphere
        points = placement.project(solid.points) * (density, density, 1)
        light = solid.shade * (AMBIENT + DIFFUSE * np.abs(solid.normals @ placement.rotation[2]))
        _draw(points, light, solid.triangles, sum(map(len, corners)), triangle, depth, blend)
        corners.append(solid.triangles + solid.vertices.start)
    return Raster(np.concatenate(corners), triangle, depth, blend)


@numba.njit(nogil=True, cache=True)
def _draw(
    points: np.ndarray,
    light: np.ndarray,
    triangles: np.ndarray,
    first: int,
    triangle: np.ndarray,
    depth: np.ndarray,
    blend: np.ndarray,
) -> None:
    height, width = depth.shape
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        # Less half a pixel, so that whole numbers are the centres of pixels.
        ax, bx, cx = points[a, 0] - 0.5, points[b, 0] - 0.5, points[c, 0] - 0.5
        ay, by, cy = points[a, 1] - 0.5, points[b, 1] - 0.5, points[c, 1] - 0.5
        area = (by - cy) * (ax - cx) + (cx - bx) * (ay - cy)
        if not abs(area) > 1e-12:
            continue
        inverse = 1 / area
        left, right = math.ceil(min(ax, bx, cx)), math.floor(max(ax, bx, cx))
        top, bottom = math.ceil(min(ay, by, cy)), math.floor(max(ay, by, cy))
        for y in range(max(top, 0), min(bottom + 1, height)):
            for x in range(max(left, 0), min(right + 1, width)):
                of_a = ((by - cy) * (x - cx) + (cx - bx) * (y - cy)) * inverse
                of_b = ((cy - ay) * (x - cx) + (ax - cx) * (y - cy)) * inverse
                of_c = 1 - of_a - of_b
                if min(of_a, of_b, of_c) < -1e-9:
                    continue
                z = of_a * points[a, 2] + of_b * points[b, 2] + of_c * points[c, 2]
                if z < depth[y, x]:
                    depth[y, x] = z
                    triangle[y, x] = first + index
                    blend[y, x, 0] = of_a
                    blend[y, x, 1] = of_b
                    blend[y, x, 2] = of_a * light[a] + of_b * light[b] + of_c * light[c]


@numba.njit(nogil=True, cache=True)
def _colour(
    corners: np.ndarray,
    triangle: np.ndarray,
    blend: np.ndarray,
    spread: np.ndarray,
    palette: np.ndarray,
) -> np.ndarray:
    height, width = triangle.shape
    steps = palette.shape[1]
    image = np.empty((height, width, 3), np.uint8)
    for y in range(height):
        for x in range(width):
            index = triangle[y, x]
            if index < 0:
                image[y, x, 0] = image[y, x, 1] = image[y, x, 2] = 255
                continue
            a, b, c = corners[index, 0], corners[index, 1], corners[index, 2]
            of_a, of_b = blend[y, x, 0], blend[y, x, 1]
            of_c = 1 - of_a - of_b
            level = of_a * spread[a, 0] + of_b * spread[b, 0] + of_c * spread[c, 0]
            cover = of_a * spread[a, 1] + of_b * spread[b, 1] + of_c * spread[c, 1]
            row, step = int(cover >= 0.5), min(max(int(level * steps), 0), steps - 1)
            for channel in range(3):
                image[y, x, channel] = palette[row, step, channel] * blend[y, x, 2] + 0.5
    return image
