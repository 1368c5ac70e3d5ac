"""The lines between regions of a hemisphere."""

from functools import lru_cache

import numpy as np

from syntrace.analysis.plots.cortex.hemispheres import Hemisphere


def borders(solid: Hemisphere, regions: np.ndarray) -> np.ndarray:
    """(lines, 2 ends, 3) in mm, from the number of each of its vertices' region."""
    return _borders(solid, regions.astype(np.int32).tobytes())


@lru_cache(maxsize=8)
def _borders(solid: Hemisphere, packed: bytes) -> np.ndarray:
    points, corners = solid.points, np.frombuffer(packed, np.int32)[solid.triangles]
    leaves = corners != np.roll(corners, 1, axis=1)
    starts, stops = solid.triangles[leaves], np.roll(solid.triangles, 1, axis=1)[leaves]
    owners = np.nonzero(leaves)[0]
    middles = (points[starts] + points[stops]) / 2
    # A border crosses two edges of a triangle, or all three where three regions meet.
    centres = _means(middles, owners)
    # Moving each crossing to between the centres on its two sides irons out the mesh's zigzag.
    crossings = _means(centres, np.minimum(starts, stops) * len(points) + np.maximum(starts, stops))
    forks = leaves.all(axis=1)[owners]
    spokes = np.stack([crossings[forks], centres[forks]], axis=1)
    return np.concatenate([crossings[~forks].reshape(-1, 2, 3), spokes])


def _means(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """(points, 3): for each point, the mean of its group."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), 3))
    np.add.at(sums, group, points)
    return (sums / sizes[:, None])[group]
