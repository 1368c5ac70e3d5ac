"""Sources that are sparser than their mesh: which part of the surface each has, and who borders."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

# In spacings. Across one missing source of an even grid, the shortest way is the root of 3.
_LONGEST_LINK = 1.5
_WIDEST_TERRITORY = 0.9
_MOST_UNEVEN = 1.5  # a source's own spacing, to the usual one


@dataclass(frozen=True, eq=False)
class Territories:
    owners: np.ndarray  # per mesh vertex, the index of its nearest source; -1 in a gap
    neighbours: sparse.csr_array  # (sources, sources)
    spacing_mm: float  # the usual path between neighbours; 0 if there are none


def territories(edge_lengths: sparse.csr_array, sources: np.ndarray) -> Territories:
    """A Voronoi division, from (vertices, vertices) mm. Nothing spans a gap, such as a mask's."""
    from scipy.sparse.csgraph import dijkstra

    count = len(sources)
    depth, _, nearest = dijkstra(
        edge_lengths, indices=sources, min_only=True, return_predecessors=True
    )
    index = np.full(len(depth), -1)
    index[sources] = np.arange(count)
    owners = np.where(nearest >= 0, index[nearest.clip(0)], -1)
    one, other, lengths = _borders(edge_lengths, owners, depth)
    usual = float(np.median(lengths)) if len(lengths) else 0.0
    # A grid that is even on the sphere is stretched on the cortex, so spacing is judged locally.
    spacing = np.full(count, usual)
    starts, links = np.unique(one, return_index=True, return_counts=True)[1:]
    spacing[one[starts]] = (lengths[starts + (links - 1) // 2] + lengths[starts + links // 2]) / 2
    spacing = spacing.clip(usual / _MOST_UNEVEN, usual * _MOST_UNEVEN)
    near = lengths <= _LONGEST_LINK * np.maximum(spacing[one], spacing[other])
    neighbours = sparse.csr_array(
        (np.ones(near.sum(), bool), (one[near], other[near])), shape=(count, count)
    )
    owners[depth > _WIDEST_TERRITORY * spacing[owners]] = -1
    return Territories(owners, neighbours, usual)


def _borders(
    edge_lengths: sparse.csr_array, owners: np.ndarray, depth: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sources whose territories touch, both ways round, and the shortest path between them.

    In the order of the first source, and then of the path's length.
    """
    edges = edge_lengths.tocoo()
    crossing = owners[edges.row] != owners[edges.col]
    start, end = edges.row[crossing], edges.col[crossing]
    lengths = depth[start] + depth[end] + edges.data[crossing]
    order = np.lexsort((lengths, owners[start]))
    pairs = np.column_stack([owners[start], owners[end]])[order].astype(np.int32)
    shortest = np.sort(np.unique(pairs[:, 0] * np.int64(len(owners)) + pairs[:, 1], True)[1])
    return pairs[shortest, 0], pairs[shortest, 1], lengths[order][shortest]
