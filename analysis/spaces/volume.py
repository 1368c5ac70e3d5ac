"""Sources on a grid inside the brain, in one or more structures, with or without a cortex.

The cortex's vertices come first. Then each voxel has four places: for its one value, or else for
its current along each of the head's three axes.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.spaces.numbering import DIRECTIONS, SLOTS, Deep, mne_estimate, split
from syntrace.analysis.spaces.space import Address, Sides, Space, round_radius
from syntrace.analysis.spaces.surface import PUBLISHED_RADIUS_MM, Surface

UNNAMED = "brain volume"
SHARE_A_GRID = (
    "Choose the source space that it was made on as the mesh. Participants must share one grid, "
    "or each be morphed to it."
)
_SLACK_MM = 1e-3  # files keep a grid's step in single precision


@dataclass(frozen=True, eq=False)
class VoxelGrid:
    shape: tuple[int, int, int]  # MNE numbers its voxels along x first
    origin: np.ndarray  # (3,) in mm, in FreeSurfer's surface coordinates, as a cortex is
    step_mm: float
    to_scanner: np.ndarray | None = None  # (4, 4) from those to the MRI's; None with no MRI

    @property
    def affine(self) -> np.ndarray:
        """(4, 4) from indices to mm: in the MRI's own coordinates, if there is an MRI."""
        own = np.diag([self.step_mm] * 3 + [1.0])
        own[:3, 3] = self.origin
        return own if self.to_scanner is None else self.to_scanner @ own

    @property
    def mark(self) -> tuple[float, ...]:
        return grid_mark(self.shape, self.affine)


def grid_mark(shape: Any, affine: np.ndarray) -> tuple[float, ...]:
    """What two grids have alike only if they are the same one."""
    return tuple(map(float, [*shape, *np.round(affine[:3].ravel(), 3)]))


def other_grids(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    """By their marks, where both are known."""
    return bool(one and other) and not np.allclose(one, other, rtol=0, atol=0.05)


def with_direction(name: str, direction: int) -> str:
    return f"{name} ({DIRECTIONS[direction]})" if direction else name


@dataclass(frozen=True, eq=False, kw_only=True)
class Volume(Space):
    place_noun: ClassVar[str] = "source"
    map_noun: ClassVar[str] = "brain map"
    place_plural: ClassVar[str] = "sources"
    map_ending: ClassVar[str] = "-stc.h5"

    grid: VoxelGrid
    structures: tuple[str, ...]  # as the source space divides and labels them
    voxels: np.ndarray  # (voxels,): MNE's numbers, rising within each structure
    structure: np.ndarray  # (voxels,): rising indices of `structures`
    names: np.ndarray  # (voxels,): each one's region, which is its structure unless an atlas says
    cortex: Surface | None = None
    in_mni: bool = False  # it is fsaverage's, which lies in MNI305

    @property
    def first(self) -> int:
        """The first place in the volume."""
        return self.cortex.count if self.cortex else 0

    @cached_property
    def indices(self) -> np.ndarray:
        """(voxels, 3) on the grid."""
        return np.column_stack(np.unravel_index(self.voxels, self.grid.shape, order="F"))

    @cached_property
    def voxel_positions(self) -> np.ndarray:
        """(voxels, 3) in mm."""
        return self.grid.origin + self.grid.step_mm * self.indices

    @cached_property
    def rows(self) -> np.ndarray:
        """Of the grid's shape: each voxel's row in `voxels`, or -1 where there is no source."""
        rows = np.full(self.grid.shape, -1)
        rows[*self.indices.T] = np.arange(len(self.voxels))
        return rows

    @cached_property
    def positions(self) -> np.ndarray:
        deep = self.voxel_positions.repeat(SLOTS, axis=0)
        return np.concatenate([self.cortex.positions, deep]) if self.cortex else deep

    def place_of(self, rows: Any) -> Any:
        """That of these voxels' one value. Their directions' places follow it."""
        return self.first + SLOTS * rows

    def row_of(self, places: Any) -> Any:
        """In `voxels`; negative on the cortex."""
        return (places - self.first) // SLOTS

    def centre_of(self, places: np.ndarray) -> np.ndarray:
        return np.where(places < self.first, places, self.place_of(self.row_of(places)))

    def adjacency(self, sources: np.ndarray) -> sparse.csr_array:
        """Voxels that share a face, as in MNE, if they are of one structure and direction."""
        cortical, deep = self._halves(sources)
        rows, direction = np.divmod(deep - self.first, SLOTS)
        one, other = self._pairs(rows, self.grid.step_mm)
        other = super().nearest_source(deep)[self.place_of(other) + direction[one]]
        kept = (other >= 0) & (other != one)
        near = _marks(one[kept], other[kept], len(deep), len(deep))
        if not (self.cortex and len(cortical)):
            return near
        return sparse.block_diag([self.cortex.adjacency(cortical), near], format="csr")

    def within(self, centres: np.ndarray, radius_mm: float) -> sparse.csr_array:
        """Along the cortex; or in a straight line within one structure, in every direction."""
        deep = np.flatnonzero(centres >= self.first)
        one, other = self._pairs(self.row_of(centres[deep]), radius_mm)
        rows = deep[one].repeat(SLOTS)
        columns = (self.place_of(other)[:, None] + np.arange(SLOTS)).ravel()
        if self.cortex and len(cortical := np.flatnonzero(centres < self.first)):
            found = self.cortex.within(centres[cortical], radius_mm).tocoo()
            rows, columns = np.append(rows, cortical[found.row]), np.append(columns, found.col)
        return _marks(rows, columns, len(centres), self.count)

    def usual_radius_mm(self, sources: np.ndarray) -> float:
        ring = max(PUBLISHED_RADIUS_MM, round_radius(self.grid.step_mm - _SLACK_MM))
        if self.cortex and len(cortical := self._halves(sources)[0]):
            return max(ring, self.cortex.automatic_radius_mm(cortical))
        return ring

    def nearest_source(self, sources: np.ndarray) -> np.ndarray:
        """Where a voxel lacks the very direction, its first source stands for it."""
        nearest = super().nearest_source(sources)
        slots = nearest[self.first :].reshape(-1, SLOTS)
        some = np.take_along_axis(slots, (slots >= 0).argmax(axis=1, keepdims=True), axis=1)
        slots[:] = np.where(slots >= 0, slots, some)
        if self.cortex and len(cortical := self._halves(sources)[0]):
            nearest[: self.first] = self.cortex.nearest_source(cortical)
        return nearest

    def region(self, place: int) -> str:
        """Each direction is a region of its own, since a mean across them would be of nothing."""
        if self.cortex and place < self.first:
            return self.cortex.region(place)
        row, direction = divmod(int(place) - self.first, SLOTS)
        return with_direction(str(self.names[row]), direction)

    def address(self, place: int) -> Address:
        if self.cortex and place < self.first:
            return self.cortex.address(place)
        return Address("", int(self.voxels[self.row_of(place)]))

    def place_name(self, place: int) -> str:
        return f"{'Vertex' if place < self.first else 'Voxel'} {self.address(place).vertex}"

    def mni(self, place: int) -> np.ndarray | None:
        return self.positions[place] if self.in_mni else None

    def find(self, vertex: int, hemisphere: str = "") -> int:
        if hemisphere and self.cortex:
            return self.cortex.find(vertex, hemisphere)
        if hemisphere or vertex not in self.voxels:
            raise InputError(
                f"{self.name} has no {f'{hemisphere} vertex'.strip()} {vertex}. Give a voxel by "
                "its number in the source space, with no hemisphere."
            )
        return int(self.place_of((self.voxels == vertex).argmax()))

    def locate(self, left: np.ndarray, right: np.ndarray, owner: str) -> np.ndarray:
        right, deep = split(right)
        own = Deep(self.structure, self.voxels, np.array(0)).numbers
        rows = np.searchsorted(own, deep.numbers - deep.direction).clip(max=len(own) - 1)
        if strays := int((own[rows] != deep.numbers - deep.direction).sum()):
            raise InputError(
                f"{strays:,} of the {len(rows):,} volume sources of {owner} are not among those "
                f"of {self.name}, so it lies on another grid or in other structures. {SHARE_A_GRID}"
            )
        places = self.place_of(rows) + deep.direction
        if not len(left) + len(right):
            return places
        if not self.cortex:
            raise InputError(
                f"{owner} has sources on a cortex, but {self.name} is only a volume. Choose the "
                "source space that it was made on as the mesh."
            )
        return np.concatenate([self.cortex.locate(left, right, owner), places])

    def check_unnamed(self, sources: np.ndarray, owner: str) -> None:
        """Of a file that names no brain: a smaller one's voxel numbers can all be among these."""
        own, every = len(np.unique(self.row_of(self._halves(sources)[1]))), len(self.voxels)
        if self.subject and 0 < own < every:
            raise InputError(
                f"{owner} has only {own:,} of the {every:,} volume sources of {self.name}, and "
                f'names no brain, so it may lie on another. If it is of "{self.subject}", save it '
                f'again with that subject and ftype="h5". {SHARE_A_GRID}'
            )

    def stored(self, sources: np.ndarray) -> Sides:
        cortical, deep = self._halves(sources)
        sides = self.cortex.stored(cortical) if self.cortex else super().stored(cortical)
        rows, direction = np.divmod(deep - self.first, SLOTS)
        numbers = Deep(self.structure[rows], self.voxels[rows], direction).numbers
        return {"left": sides["left"], "right": np.concatenate([sides["right"], numbers])}

    def to_mne(self, sources: np.ndarray, values: np.ndarray, start: float, step: float) -> Any:
        sides, count = self.stored(sources), len(self.structures)
        return mne_estimate(sides["left"], sides["right"], values, start, step, self.subject, count)

    def _halves(self, sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sources = np.asarray(sources, np.int64)
        return sources[sources < self.first], sources[sources >= self.first]

    def _pairs(self, rows: np.ndarray, radius_mm: float) -> tuple[np.ndarray, np.ndarray]:
        """Indices of `rows`, each with a voxel of the same structure that lies so near."""
        from scipy.spatial import KDTree

        near = KDTree(self.voxel_positions[rows]).sparse_distance_matrix(
            KDTree(self.voxel_positions), radius_mm + _SLACK_MM, output_type="ndarray"
        )
        near = near[self.structure[rows[near["i"]]] == self.structure[near["j"]]]
        return near["i"], near["j"]


def _marks(rows: np.ndarray, columns: np.ndarray, *shape: int) -> sparse.csr_array:
    indices = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), bool), indices), shape=shape)
