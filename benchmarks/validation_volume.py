"""Measure regression's clusters in a mixed space, for docs/validation.md.

A piece of cortex lies beside two structures that touch, whose voxels have three directions each.
"""

from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist
from validation_cases import measure, parser_of
from validation_regression import FLIPS, Study
from validation_studies import cortex

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.volume import Volume, VoxelGrid
from syntrace.analysis.stats.regression import two_way
from syntrace.analysis.stats.regression_clusters import Flipping, two_way_test

TIMES, _VOXELS = 6, np.arange(36)
SPACE = Volume(
    name="mixed",
    digest="",
    grid=VoxelGrid((3, 3, 4), np.array([-33.0, -24, -21]), 7),
    structures=("lower", "upper"),
    voxels=_VOXELS,
    structure=_VOXELS // 18,
    names=np.repeat(["lower", "upper"], 18),
    cortex=fsaverage(),
)
_CORTICAL = cortex().sources[cortex().sources < fsaverage().left_count]
SOURCES = np.append(_CORTICAL, SPACE.place_of(_VOXELS)[:, None] + [1, 2, 3])
_ADJACENCY = SPACE.adjacency(SOURCES)
# Each direction's place holds a mixture of all three, and they differ in size.
_DIRECTION = np.append(np.zeros(len(_CORTICAL), int), np.tile([0, 1, 2], len(_VOXELS)))
_MIXING = np.exp(-np.square(cdist(*[SPACE.positions[SOURCES]] * 2) / 10))
_MIXING *= np.array([[1, 0.4, -0.2], [0.4, 1, 0.3], [-0.2, 0.3, 1]])[np.ix_(_DIRECTION, _DIRECTION)]
_MIXING *= (np.array([1, 0.5, 2])[_DIRECTION] / np.linalg.norm(_MIXING, axis=1))[:, None]
_SMOOTHING = gaussian_filter1d(np.eye(TIMES), 1, axis=0)
_SMOOTHING /= np.linalg.norm(_SMOOTHING, axis=0)
_PLANTED = np.outer(np.isin(SOURCES, SPACE.place_of(_VOXELS[:18]) + 1), np.arange(TIMES) // 3)


def fields(random: Generator, count: int) -> np.ndarray:
    """(count, sources, times)."""
    white = random.normal(size=(count * TIMES, len(SOURCES)))
    return (white @ _MIXING.T).reshape(count, TIMES, -1).transpose(0, 2, 1) @ _SMOOTHING


_STUDY = partial(Study, item_sd=0.5, slope_sd=0.15, noise=fields, planted=_PLANTED)
CASES = {"items and slopes differ": _STUDY(), "one direction has a slope": _STUDY(effect=0.35)}


def outcome(study: Study, random: Generator) -> dict[str, bool]:
    usual = GroupSettings()
    how = Flipping(usual.vertex_p, FLIPS, FLIPS)
    test = two_way_test(two_way(*study(random)), _ADJACENCY, how, Progress())
    passing = 1 + np.flatnonzero(np.maximum(test.p_participants, test.p_sets) < usual.cluster_p)
    on_it = np.isin(passing, test.labels[study.effect * _PLANTED != 0])
    return {"a cluster on an effect": bool(on_it.any()), "a cluster elsewhere": not on_it.all()}


if __name__ == "__main__":
    measure(CASES, outcome, parser_of(__doc__).parse_args())
