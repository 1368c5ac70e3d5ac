"""Undirected trees over a sentence's words: from heads, from predicted distances, and compared."""

from collections.abc import Sequence

import numpy as np

Arc = tuple[int, int]  # the places of two words, the earlier first


def tree_distances(heads: Sequence[int]) -> np.ndarray:
    """(words, words) arcs on the path between each two. The root's head is -1."""
    above = np.zeros((len(heads), len(heads)), np.float32)
    for word in range(len(heads)):
        ancestor = word
        while ancestor >= 0:
            above[word, ancestor], ancestor = 1, heads[ancestor]
    return squared_distances(above).round().astype(np.int16)


def squared_distances(points: np.ndarray) -> np.ndarray:
    """(..., words, words) from (..., words, dimensions)."""
    centred = points - points.mean(axis=-2, keepdims=True)  # or a far origin would cost digits
    products = centred @ centred.swapaxes(-1, -2)
    norms = products.diagonal(axis1=-2, axis2=-1)
    return np.maximum(norms[..., :, None] + norms[..., None, :] - 2 * products, 0)


def spanning_trees(distances: np.ndarray, left_out: Sequence[bool]) -> np.ndarray:
    """(layers, arcs, 2) the minimum spanning tree of each of (layers, words, words), by Prim.

    Words that are left out get no arc. A tie goes to the earlier word.
    """
    kept = np.flatnonzero(np.logical_not(left_out))
    arcs = np.empty((len(distances), max(len(kept) - 1, 0), 2), int)
    if not arcs.size:
        return arcs
    distances, layers = distances[:, kept[:, None], kept], np.arange(len(distances))
    gaps = distances[:, 0].copy()  # from each word to the tree so far
    nearest, joined = np.zeros(gaps.shape, int), np.zeros(gaps.shape, bool)
    joined[:, 0] = True
    for step in range(len(kept) - 1):
        word = np.where(joined, np.inf, gaps).argmin(axis=1)
        arcs[:, step, 0], arcs[:, step, 1] = nearest[layers, word], word
        joined[layers, word] = True
        own = distances[layers, word]
        nearest, gaps = np.where(own < gaps, word[:, None], nearest), np.minimum(own, gaps)
    return np.sort(kept[arcs], axis=2)


def arcs_between(arcs: set[Arc], first: int, second: int) -> float:
    """How many lie on the path; NaN if there is none."""
    reached, count = {first}, 0
    while second not in reached:
        further = {word for arc in arcs if reached.intersection(arc) for word in arc}
        if further <= reached:
            return np.nan
        reached, count = reached | further, count + 1
    return count
