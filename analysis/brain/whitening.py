"""Noise normalisation: how much each vertex, or each mix of vertices, varies across items.

Signals are float64 (vertices, samples, padded items), and zero in the padding.
"""

from collections.abc import Iterable

import numpy as np

from syntrace.analysis.brain.simd import (
    TILE_ROWS,
    aligned_zeros,
    kernel,
    multiply_strip,
    padded,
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
    for sample in range(start, stop):
        for vertex in range(size):
            values = signals[patch[vertex], sample]
            origin, mean = values[0], 0.0
            for item in range(items):
                mean += values[item] - origin
            mean /= items
            for item in range(items):
                deviations[item, vertex] = values[item] - origin - mean
        fourth_powers = 0.0
        for item in range(items):
            length = 0.0
            for vertex in range(width):
                length += deviations[item, vertex] * deviations[item, vertex]
            fourth_powers += length * length
        for row in range(0, size, TILE_ROWS):
            multiply_strip(deviations, deviations, row, row * 0, items, products, row * width)

        trace = squares = 0.0
        for row in range(size):
            trace += products[row, row]
            for column in range(width):
                squares += products[row, column] * products[row, column]
        # The weight of the spherical target: sampling error over distance from that target.
        error = fourth_powers - squares / items
        distance = squares - trace * trace / size
        shrinkage = min(max(error / distance, 0.0), 1.0) if distance > 0 else 0.0
        for row in range(size):
            for column in range(width):
                total[row, column] += (1 - shrinkage) * products[row, column]
            total[row, row] += shrinkage * trace / size
