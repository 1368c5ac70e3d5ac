"""The outline of some cells of a heat map."""

import numpy as np


def borders(inside: np.ndarray) -> np.ndarray:
    """(lines, two ends, x and y), where a cell's centre is at its column and row."""
    padded = np.pad(inside, 1)
    upright = np.argwhere(np.diff(padded[1:-1], axis=1))[:, None, ::-1] + [[0, 0], [0, 1]]
    level = np.argwhere(np.diff(padded[:, 1:-1], axis=0))[:, None, ::-1] + [[0, 0], [1, 0]]
    return np.concatenate([upright, level]) - 0.5
