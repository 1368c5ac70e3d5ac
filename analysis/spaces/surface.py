"""A cortex of two hemispheres, and the geometry of sources that lie on it.

Both hemispheres share one numbering: the right one's vertices follow the left one's.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table
from syntrace.analysis.spaces.numbering import has_volume
from syntrace.analysis.spaces.space import Address, Sides, Space, round_radius, triangle_edges
from syntrace.analysis.spaces.territories import Territories, territories

# Rows of distances held at once: all of fsaverage5's would take 3 GB.
_DISTANCE_ROWS = 256
PUBLISHED_RADIUS_MM = 10.0
_FINE_SPACING_MM = 8.0  # up to here the published radius holds a ring: ico-4 on a large brain
_RING_SPACINGS = 1.5  # folding stretches some of a source's ring this far
_WHOLE_SHARE = 0.9  # of sources that are corners of whole triangles, where they fill a grid
_COARSEST_MM = 40.0  # as oct-3; sources further apart are scattered, and cover no surface
SIDES = {"lh": "left", "left": "left", "l": "left", "rh": "right", "right": "right", "r": "right"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Surface(Space):
    place_noun: ClassVar[str] = "vertex"
    place_plural: ClassVar[str] = "vertices"

    left_count: int
    triangles: np.ndarray  # (triangles, 3)
    surfaces: dict[str, np.ndarray]  # (vertices, 3) in mm; always "white"
    # The triangles of each sparser set of sources that the mesh knows, coarsest first.
    grids: tuple[np.ndarray, ...] = ()
    sulc: np.ndarray | None = None  # positive in sulci
    regions: np.ndarray | None = None  # a name per vertex
    in_mni: bool = False  # its white surface is fsaverage's, which lies in MNI305

    @property
    def positions(self) -> np.ndarray:
        return self.surfaces["white"]

    def span(self, side: str) -> tuple[int, int]:
        """A hemisphere's first vertex, and how many it has."""
        if side == "left":
            return 0, self.left_count
        return self.left_count, self.count - self.left_count

    def locate(self, left: np.ndarray, right: np.ndarray, owner: str) -> np.ndarray:
        if has_volume(right):
            raise InputError(
                f"{owner} has sources in a volume, but {self.name} is only a cortex. Choose their "
                "source space (NAME-src.fif) as the mesh."
            )
        remedy = "Choose the mesh that the sources were made on, or morph them to this one."
        for side, numbers in (("left", left), ("right", right)):
            _, count = self.span(side)
            if len(numbers) and numbers.max() >= count:
                raise InputError(
                    f"{owner} has a source at {side} vertex {numbers.max()}, but {self.name} "
                    f"has only {count} vertices there. {remedy}"
                )
        vertices = np.concatenate([left, right + self.left_count]).astype(np.int64)
        # A mask removes coarse and fine vertices alike. Numbers that fill one grid and part of
        # the next merely count up from zero on some other mesh.
        fine = self._members[self._level(vertices)]
        if coarser := [grid for grid in self._members if grid.sum() < fine.sum()]:
            present = np.zeros(self.count, bool)
            present[vertices] = True
            coarse_share = present[coarser[-1]].mean()
            if coarse_share > 0.45 and present[fine & ~coarser[-1]].mean() < 0.75 * coarse_share:
                raise InputError(
                    f"{owner} has {len(vertices):,} sources that form no regular grid on "
                    f"{self.name}, so they belong to another mesh. {remedy}"
                )
        return vertices

    def stored(self, vertices: np.ndarray) -> Sides:
        right = vertices >= self.left_count
        return {"left": vertices[~right], "right": vertices[right] - self.left_count}

    def to_mne(self, vertices: np.ndarray, values: np.ndarray, start: float, step: float) -> Any:
        import mne

        sides = list(self.stored(vertices).values())
        return mne.SourceEstimate(values, sides, start, step, self.subject)

    def adjacency(self, vertices: np.ndarray) -> sparse.csr_array:
        """(sources, sources): which are neighbours on their grid, or else along the surface.

        Give all the sources of a map: a scattered few would be taken for a sparser set.
        """
        on_grid, sparser = self.grid_adjacency(vertices), self._sparser(vertices)
        return on_grid + sparser.neighbours if sparser else on_grid

    def grid_adjacency(self, vertices: np.ndarray) -> sparse.csr_array:
        """(sources, sources): which share an edge of the coarsest grid that holds them all."""
        return triangle_edges(self._grid_of(vertices), self.count)[vertices][:, vertices]

    def usual_radius_mm(self, vertices: np.ndarray) -> float:
        grid = np.flatnonzero(self._members[self._level(vertices)])
        whole = self._sparser(vertices) or _territories(self, grid)
        if whole.spacing_mm <= _FINE_SPACING_MM:
            return PUBLISHED_RADIUS_MM
        return round_radius(_RING_SPACINGS * whole.spacing_mm)

    def within(self, centres: np.ndarray, radius_mm: float) -> sparse.csr_array:
        """(centres, all vertices): true within that path length along the white surface."""
        from scipy.sparse.csgraph import dijkstra

        blocks = [
            sparse.csr_array(dijkstra(self._edge_lengths, indices=some, limit=radius_mm) < np.inf)
            for some in np.split(centres, range(_DISTANCE_ROWS, len(centres), _DISTANCE_ROWS))
        ]
        return sparse.vstack(blocks, format="csr")

    def automatic_radius_mm(self, vertices: np.ndarray) -> float:
        """The published radius, wherever that pools several sources."""
        some = vertices[:: max(1, len(vertices) // 64)]
        sizes = np.diff(self.within(some, PUBLISHED_RADIUS_MM)[:, vertices].indptr)
        return PUBLISHED_RADIUS_MM if np.median(sizes) > 1 else self.usual_radius_mm(vertices)

    def nearest_source(self, vertices: np.ndarray) -> np.ndarray:
        """A source stands for the vertices around it, but for none on a masked wall."""
        from scipy.sparse.csgraph import dijkstra

        if sparser := self._sparser(vertices):
            return sparser.owners.copy()
        grid = np.unique(self._grid_of(vertices))
        nearest = dijkstra(
            self._edge_lengths, indices=grid, min_only=True, return_predecessors=True
        )[2]
        return np.where(nearest >= 0, super().nearest_source(vertices)[nearest.clip(0)], -1)

    def region(self, vertex: int) -> str:
        name = "hemisphere" if self.regions is None else self.regions[vertex]
        return f"{self.address(vertex).hemisphere} {name}"

    def mni(self, vertex: int) -> np.ndarray | None:
        return self.positions[vertex] if self.in_mni else None

    def address(self, vertex: int) -> Address:
        """Numbered within its hemisphere, as MNE does."""
        if vertex < self.left_count:
            return Address("left", int(vertex))
        return Address("right", int(vertex - self.left_count))

    def find(self, vertex: int, hemisphere: str = "") -> int:
        if not hemisphere:
            raise InputError(
                f'Each hemisphere has a vertex {vertex}. Add hemisphere="left" or "right".'
            )
        first, count = self.span(hemisphere)
        if vertex >= count:
            raise InputError(f"There is no {hemisphere} vertex {vertex}. Choose another.")
        return first + vertex

    def places_in(self, table: Table) -> list[int]:
        numbers, vertices = table.numbers("vertex"), []
        for row, (text, number) in enumerate(zip(table.texts("hemisphere"), numbers, strict=True)):
            if not (side := SIDES.get(text.casefold())):
                raise InputError(f'{table.place(row, "hemisphere")}: write lh or rh, not "{text}".')
            cell, (first, count) = table.place(row, "vertex"), self.span(side)
            if np.isnan(number):
                raise InputError(f"{cell} is blank. Fill it in or delete the row.")
            if not (0 <= number < count and number == int(number)):
                raise InputError(
                    f"{cell}: {self.name} has the {side} vertices 0 to {count - 1}, and not "
                    f"{number:g}. Choose regions that were made for this mesh, or morph them to it."
                )
            vertices.append(first + int(number))
        return vertices

    def _grid_of(self, vertices: np.ndarray) -> np.ndarray:
        """The triangles of the coarsest grid that holds all these sources."""
        return (*self.grids, self.triangles)[self._level(vertices)]

    def _sparser(self, vertices: np.ndarray) -> Territories | None:
        """None where the sources are their grid, less any masks and holes."""
        triangles, (present, corners) = self._grid_of(vertices), np.zeros((2, self.count), bool)
        present[vertices] = True
        corners[triangles[present[triangles].all(axis=1)]] = True
        if corners.sum() >= _WHOLE_SHARE * len(vertices):
            return None
        found = _territories(self, vertices)
        return found if 0 < found.spacing_mm <= _COARSEST_MM else None

    def _level(self, vertices: np.ndarray) -> int:
        holding = (level for level, grid in enumerate(self._members) if grid[vertices].all())
        return next(holding, len(self.grids))

    @cached_property
    def _members(self) -> list[np.ndarray]:
        """Which vertices each grid has, and last those of the whole mesh."""
        grids = (*self.grids, self.triangles)
        return [np.bincount(grid.ravel(), minlength=self.count) > 0 for grid in grids]

    @cached_property
    def _edge_lengths(self) -> sparse.csr_array:
        edges = triangle_edges(self.triangles, self.count).tocoo()
        white = self.surfaces["white"].astype(np.float64)
        lengths = np.linalg.norm(white[edges.row] - white[edges.col], axis=1)
        return sparse.csr_array((lengths, (edges.row, edges.col)), shape=edges.shape)


def _territories(mesh: Surface, vertices: np.ndarray) -> Territories:
    return _kept_territories(mesh, np.asarray(vertices, np.int64).tobytes())


@lru_cache(maxsize=8)
def _kept_territories(mesh: Surface, packed_vertices: bytes) -> Territories:
    return territories(mesh._edge_lengths, np.frombuffer(packed_vertices, np.int64))


def coarsen(triangles: np.ndarray, kept: int) -> np.ndarray:
    """Undo one subdivision of an icosahedral mesh whose first `kept` vertices are the old ones."""
    ends = triangle_edges(triangles, triangles.max() + 1)[kept:, :kept].sorted_indices()
    parents = ends.indices.reshape(-1, 2)  # each new vertex halves one old edge
    middles = triangles[(triangles >= kept).all(axis=1)] - kept
    return np.sort(parents[middles].reshape(-1, 6), axis=1)[:, ::2]
