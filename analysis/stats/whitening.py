"""Noise normalisation: how much each vertex, or each mix of vertices, varies across items.

Signals are float64 (vertices, samples, padded items), and zero in the padding.
"""

from collections.abc import Iterable

import numpy as np

from syntrace.analysis.stats.simd import (
    LANES,
    TILE_ROWS,
    add,
    aligned_zeros,
    kernel,
    lane_sum,
    load,
    load_one,
    multiply_add,
    multiply_strip,
    padded,
    repeat,
    store,
    subtract,
)

# Below this share of the largest, an eigenvalue is rounding error and its direction is left out.
_NEGLIGIBLE = 1e-12


def standardise(signals: np.ndarray, items: int) -> np.ndarray:
    """Divide each vertex in place by its spread across items; says which vertices have any."""
    varies = np.zeros(len(signals), bool)
    for vertex, signal in enumerate(signals):
        # Measured from the first item, a vertex that is the same in all has exactly no variance.
        variance = (signal[:, :items] - signal[:, :1]).var(axis=1).mean()
        if variance > 0:
            signal /= np.sqrt(variance)
            varies[vertex] = True
    return varies


def whitener(
    signals: np.ndarray, patch: np.ndarray, items: int, spans: Iterable[tuple[int, int]]
) -> np.ndarray:
    """The symmetric inverse root of the patch's shrunk covariance, up to scale, padded with zeros.

    `spans` cover the samples.
    """
    size, width = len(patch), padded(len(patch))
    deviations, products = aligned_zeros(items, width), aligned_zeros(width, width)
    covariance = np.zeros((width, width))
    for start, stop in spans:
        _add_covariances(signals, patch, start, stop, deviations, products, covariance)
    variances, directions = np.linalg.eigh(covariance[:size, :size], UPLO="U")
    kept = variances > _NEGLIGIBLE * variances[-1]
    directions = directions[:, kept]
    root = np.zeros((size, width))
    root[:, :size] = directions / np.sqrt(variances[kept]) @ directions.T
    return root


@kernel
def _add_covariances(
    signals: np.ndarray,
    patch: np.ndarray,
    start: int,
    stop: int,
    deviations: np.ndarray,
    products: np.ndarray,
    total: np.ndarray,
) -> None:
    """Add each sample's scatter, shrunk as by Ledoit and Wolf (2004), to the upper triangle."""
    size = len(patch)
    items, width = deviations.shape
    whole = items - items % LANES
    for sample in range(start, stop):
        for vertex in range(size):
            at = (patch[vertex] * signals.shape[1] + sample) * signals.shape[2]
            origin, lanes = load_one(signals, at), repeat(0.0)
            for item in range(0, whole, LANES):
                lanes = add(lanes, subtract(load(signals, at + item), repeat(origin)))
            mean = lane_sum(lanes)
            for item in range(whole, items):
                mean += load_one(signals, at + item) - origin
            mean /= items
            for item in range(items):
                deviations[item, vertex] = load_one(signals, at + item) - origin - mean
        fourth_powers = trace = 0.0
        for item in range(items):
            lanes = repeat(0.0)
            for at in range(item * width, (item + 1) * width, LANES):
                lanes = multiply_add(load(deviations, at), load(deviations, at), lanes)
            length = lane_sum(lanes)
            trace += length
            fourth_powers += length * length

        lanes, at = repeat(0.0), 0
        for row in range(0, size, TILE_ROWS):
            first = row - row % LANES
            multiply_strip(deviations, deviations, row, first, items, products, at)
            for _ in range(TILE_ROWS):
                for column in range(first, width, LANES):
                    # A block beside the diagonal stands for its mirror image too.
                    product = load(products, at)
                    both = product if column == first else add(product, product)
                    lanes = multiply_add(product, both, lanes)
                    at += LANES
        squares = lane_sum(lanes)

        # The weight of the spherical target: sampling error over distance from that target.
        error = fourth_powers - squares / items
        distance = squares - trace * trace / size
        shrinkage = min(max(error / distance, 0.0), 1.0) if distance > 0 else 0.0
        kept, at = repeat(1 - shrinkage), 0
        for row in range(size):
            for place in range(row * width + row - row % LANES, (row + 1) * width, LANES):
                store(total, place, multiply_add(kept, load(products, at), load(total, place)))
                at += LANES
            total[row, row] += shrinkage * trace / size
