"""What the cluster test will take, known before it runs and without loading the compiler."""

import math

RUN_BYTES = 2**29  # of the runs that all threads hold at once
BYTES_PER_RUN = 16
_BYTES_PER_SIGN = 24  # while the flips are drawn

# Seconds on one core of an AMD EPYC.
_PER_VALUE = 1e-8
_PER_FLIPPED_VALUE, _PER_FLIPPED_PASS = 1e-11, 3.5e-8


def expected_runs(points: int, vertex_p: float) -> int:
    """Ample for one labelling: half as many again as the points that pass by chance."""
    return math.ceil(1.5 * vertex_p * points)


def cluster_memory(participants: int, points: int, permutations: int, vertex_p: float) -> int:
    """In bytes. `points` are one map's sources times its samples."""
    labellings = min(permutations, 2**participants)
    return (
        points * (2 * 4 * participants + 40)  # the maps, their common points, and the result
        + _BYTES_PER_SIGN * participants * labellings
        + min(RUN_BYTES, BYTES_PER_RUN * expected_runs(points, vertex_p) * labellings)
    )


def cluster_seconds(participants: int, points: int, permutations: int, vertex_p: float) -> float:
    """On one core."""
    per_flip = _PER_FLIPPED_VALUE * participants + _PER_FLIPPED_PASS * vertex_p
    return points * (_PER_VALUE * participants + min(permutations, 2**participants) * per_flip)
