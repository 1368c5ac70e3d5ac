"""One surface of a mesh as the two shaded solids that are drawn."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from syntrace.analysis.spaces.surface import Surface

# Both renderers light a point by AMBIENT + DIFFUSE * how squarely it faces the viewer.
AMBIENT, DIFFUSE = 0.52, 0.48
_SULCUS_DARKENING = 0.22
_SULCUS_SHARPNESS = 3.0
_HALF_GAP_MM = 2.0


@dataclass(frozen=True, eq=False)
class Hemisphere:
    side: str  # "Left" or "Right"
    vertices: slice  # its part of the mesh's shared numbering
    points: np.ndarray  # (vertices, 3) in mm: right, anterior, superior
    triangles: np.ndarray  # (triangles, 3), numbered within it, anticlockwise from outside
    normals: np.ndarray
    shade: np.ndarray  # 1 on gyri, less in sulci

    @cached_property
    def bounds(self) -> np.ndarray:
        """(2, 3): the lowest and the highest corner of its box."""
        return np.array([self.points.min(axis=0), self.points.max(axis=0)])


@lru_cache(maxsize=4)
def hemispheres(mesh: Surface, surface: str) -> tuple[Hemisphere, Hemisphere]:
    """Left and right. A mesh that lacks the surface gives its white one."""
    points = mesh.surfaces.get(surface, mesh.surfaces["white"])
    shade = np.ones(mesh.count)
    if mesh.sulc is not None and mesh.sulc.std() > 0:
        shade -= (
            _SULCUS_DARKENING * (1 + np.tanh(_SULCUS_SHARPNESS * mesh.sulc / mesh.sulc.std())) / 2
        )

    def build(side: str, part: slice) -> Hemisphere:
        own = points[part].astype(np.float64)
        # Inflated hemispheres are both stored around x = 0, one inside the other.
        if side == "Left":
            own[:, 0] -= own[:, 0].max() + _HALF_GAP_MM
        else:
            own[:, 0] -= own[:, 0].min() - _HALF_GAP_MM
        first = mesh.triangles[:, 0]
        triangles = mesh.triangles[(first >= part.start) & (first < part.stop)] - part.start
        triangles = _facing_out(own, triangles.astype(np.int64))
        return Hemisphere(side, part, own, triangles, _normals(own, triangles), shade[part])

    return (
        build("Left", slice(0, mesh.left_count)),
        build("Right", slice(mesh.left_count, mesh.count)),
    )


def solid_of(points: np.ndarray, triangles: np.ndarray) -> Hemisphere:
    """Any other surface, unshaded and where it lies."""
    points, triangles = points.astype(np.float64), np.ascontiguousarray(triangles, np.int64)
    count = len(points)
    return Hemisphere(
        "", slice(0, count), points, triangles, _normals(points, triangles), np.ones(count)
    )


def _facing_out(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Programs differ in which way round they list corners. The volume's sign tells."""
    a, b, c = (points - points.mean(axis=0))[triangles.T]
    return triangles if (np.cross(a, b) * c).sum() >= 0 else triangles[:, ::-1].copy()


def _normals(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b, c = points[triangles.T]
    faces = np.cross(b - a, c - a)
    corners = triangles.ravel()
    summed = np.column_stack(
        [np.bincount(corners, axis.repeat(3), len(points)) for axis in faces.T]
    )
    return summed / np.linalg.norm(summed, axis=1, keepdims=True).clip(1e-12)
