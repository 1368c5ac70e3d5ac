"""How the sources of a volume are kept in a map's two lists, and how MNE keeps them.

They follow the right hemisphere's vertices, as they do in MNE. Each one's number holds its
structure, its voxel as MNE numbers it, and its direction, so a file is read without its space.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# A voxel has one value, or else one along each of the head's axes.
DIRECTIONS = ("", "rightward", "forward", "upward")
SLOTS = len(DIRECTIONS)
_FIRST, _MOST_VOXELS = 2**32, 2**26


class Deep(NamedTuple):
    """Each array has an entry for each source of the volume."""

    structure: np.ndarray
    voxel: np.ndarray
    direction: np.ndarray  # an index of DIRECTIONS

    @property
    def numbers(self) -> np.ndarray:
        return _FIRST + (self.structure * _MOST_VOXELS + self.voxel) * SLOTS + self.direction

    @property
    def directed(self) -> bool:
        return bool(self.direction.any())


def split(right: ArrayLike) -> tuple[np.ndarray, Deep]:
    """A second list as the right hemisphere's vertices, and the volume's sources."""
    numbers = np.asarray(right, np.int64)
    place, direction = np.divmod(numbers[numbers >= _FIRST] - _FIRST, SLOTS)
    return numbers[numbers < _FIRST], Deep(*np.divmod(place, _MOST_VOXELS), direction)


def has_volume(right: ArrayLike) -> bool:
    return len(split(right)[1].voxel) > 0


def two_lists(
    vertices: Sequence[ArrayLike], kind: str, directed: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """From MNE's list for each part of a source space of that kind, such as "mixed"."""
    parts = [np.asarray(each, np.int64) for each in vertices]
    if kind not in ("surface", "mixed"):
        parts = [np.empty(0, np.int64)] * 2 + parts
    directions = np.arange(1, SLOTS) if directed else np.zeros(1, np.int64)
    deep = [
        Deep(np.array(structure), voxels[:, None], directions).numbers.ravel()
        for structure, voxels in enumerate(parts[2:])
    ]
    return parts[0], np.concatenate([parts[1], *deep])


def mne_estimate(
    left: np.ndarray,
    right: np.ndarray,
    values: np.ndarray,
    start: float,
    step: float,
    subject: str | None = None,
    structures: int = 0,
) -> Any:
    """Of (sources, times) values, with times in seconds and at least so many structures.

    MNE has no type with directions in the volume alone, so the cortex's value is then the third.
    """
    import mne

    right, deep = split(right)
    if not len(deep.voxel):
        return mne.SourceEstimate(values, [left, right], start, step, subject)
    count = max(structures, int(deep.structure.max()) + 1)
    voxels = [np.unique(deep.voxel[deep.structure == each]) for each in range(count)]
    cortical = len(left) + len(right)
    if deep.directed:
        rows = cortical + np.unique(deep.numbers // SLOTS, return_inverse=True)[1]
        vectors = np.zeros((rows.max() + 1, 3, values.shape[1]), values.dtype)
        vectors[cortical:] = np.nan if values.dtype.kind == "f" else 0
        vectors[:cortical, 2] = values[:cortical]
        vectors[rows, deep.direction - 1] = values[cortical:]
        values = vectors
    if cortical:
        kind = mne.MixedVectorSourceEstimate if deep.directed else mne.MixedSourceEstimate
        return kind(values, [left, right, *voxels], start, step, subject)
    kind = mne.VolVectorSourceEstimate if deep.directed else mne.VolSourceEstimate
    return kind(values, voxels, start, step, subject)
