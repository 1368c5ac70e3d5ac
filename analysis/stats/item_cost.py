"""What the test over items will take, known before it runs and without loading the compiler."""

import math

BLOCK_BYTES = 5 * 2**28  # of the group's ranks and their fits
_THREAD_BYTES = 2**25  # of shuffled RDMs
_CELLS_PER_PATCH = 2.2  # discs dropped at random on a plane, each outside all earlier ones

# Seconds on one core of an AMD EPYC.
_PER_PRODUCT, _PER_PAIR_SHUFFLED, _PER_SHUFFLE = 2.5e-11, 6e-9, 1e-4


def time_step(radius_samples: int) -> int:
    return max(1, radius_samples)


def cell_share(patch: float) -> float:
    """Roughly, of the sources, for patches of so many."""
    return min(1, _CELLS_PER_PATCH / (patch + 1))


def block_size(cells: int, moments: int, items: int, shuffles: int) -> int:
    """Cells whose ranks are held at once."""
    blocks = math.ceil(cells / max(1, BLOCK_BYTES // _cell_bytes(moments, items, shuffles)))
    return math.ceil(cells / blocks)


def item_memory(cells: int, moments: int, items: int, shuffles: int, threads: int) -> int:
    """In bytes, beside a searchlight's."""
    held = block_size(cells, moments, items, shuffles) * _cell_bytes(moments, items, shuffles)
    return held + threads * _THREAD_BYTES + 16 * items * (shuffles + 2 * items)


def shuffle_seconds(points: int, items: int, shuffles: int) -> float:
    """For one measure on one core, once the group's ranks are known."""
    per_pair = _PER_PAIR_SHUFFLED + _PER_PRODUCT * points
    return shuffles * (_PER_SHUFFLE + per_pair * items * (items - 1) / 2)


def _cell_bytes(moments: int, items: int, shuffles: int) -> int:
    return moments * (2 * items * (items - 1) + 5 * shuffles)
