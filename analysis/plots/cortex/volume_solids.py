"""The shapes that a volume is drawn with: the brain around it, its structures and its voxels."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from syntrace.analysis.plots.cortex.hemispheres import Hemisphere, solid_of
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.space import triangle_edges
from syntrace.analysis.spaces.volume import UNNAMED, Volume

_SMOOTHING = (0.6, -0.5) * 4  # Taubin's: each step out undoes most of the shrinking
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


class Blocks(NamedTuple):
    solid: Hemisphere
    owners: np.ndarray  # (triangles,): the row of each one's voxel


@lru_cache(maxsize=2)
def brain_of(space: Volume) -> Hemisphere | None:
    """Its own cortex, or fsaverage's if it is that brain, or else the hull of a whole volume."""
    if space.cortex:
        return solid_of(space.cortex.positions, space.cortex.triangles)
    if space.in_mni:
        return solid_of(fsaverage().surfaces["pial"], fsaverage().triangles)
    if space.structures == (UNNAMED,):
        return shell(space, UNNAMED, structure=True).solid
    return None


@lru_cache(maxsize=2)
def bounds_of(space: Volume) -> np.ndarray:
    """(2, 3) in mm: the lowest and the highest corner of all that is drawn."""
    brain, half = brain_of(space), space.grid.step_mm / 2
    corners = [space.voxel_positions - half, space.voxel_positions + half]
    every = np.concatenate([*corners, brain.bounds] if brain else corners)
    return np.array([every.min(axis=0), every.max(axis=0)])


def cubes(space: Volume, rows: np.ndarray) -> Blocks:
    """The outer faces of those voxels, each flat."""
    corners, owners = _faces(space, rows)
    return _blocks(space, corners.reshape(-1, 3), np.arange(4 * len(owners)), owners)


@lru_cache(maxsize=64)
def shell(space: Volume, name: str, structure: bool) -> Blocks:
    """The rounded surface of the structure of that name, or else of the region."""
    names = np.array(space.structures)[space.structure] if structure else space.names
    corners, owners = _faces(space, np.flatnonzero(names == name))
    points, shared = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    near = triangle_edges(_triangles(shared), len(points)).astype(float)
    mean = sparse.diags_array(1 / near.sum(axis=1)) @ near
    for share in _SMOOTHING:
        points = points + share * (mean @ points - points)
    return _blocks(space, points, shared, owners)


def _faces(space: Volume, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(faces, 4, 3) corners in steps of the grid, anticlockwise from outside, and their voxels."""
    at = space.indices[rows]
    filled = np.zeros(np.add(space.grid.shape, 2), bool)
    filled[*(at + 1).T] = True
    corners, owners = [], []
    for axis in range(3):
        for side in (0, 1):
            outer = ~filled[*(at + 1 + (2 * side - 1) * np.eye(3, dtype=int)[axis]).T]
            square = np.roll(np.column_stack([[side] * 4, _SQUARE[:: 2 * side - 1]]), axis, axis=1)
            corners.append(at[outer, None] + square - 0.5)
            owners.append(rows[outer])
    return np.concatenate(corners), np.concatenate(owners)


def _triangles(corners: np.ndarray) -> np.ndarray:
    return corners.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _blocks(space: Volume, points: np.ndarray, corners: np.ndarray, owners: np.ndarray) -> Blocks:
    in_mm = space.grid.origin + space.grid.step_mm * points
    return Blocks(solid_of(in_mm, _triangles(corners)), owners.repeat(2))


@lru_cache(maxsize=32)
def section(solid: Hemisphere, axis: int, level_mm: float) -> np.ndarray:
    """(lines, 2 ends, 3) in mm: where a plane across that axis cuts the surface."""
    height = solid.points[:, axis] - level_mm
    above = (height > 0)[solid.triangles]
    crossed = above.any(axis=1) & ~above.all(axis=1)
    triangles, above = solid.triangles[crossed], above[crossed]
    edges = above != np.roll(above, 1, axis=1)
    start, end = triangles[edges], np.roll(triangles, 1, axis=1)[edges]
    share = (height[start] / (height[start] - height[end]))[:, None]
    return ((1 - share) * solid.points[start] + share * solid.points[end]).reshape(-1, 2, 3)
