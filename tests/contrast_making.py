"""Fits and clusters of the lesion study, by SciPy, MNE and plain loops."""

import mne
import numpy as np
from brain_making import SOURCES
from lesion_making import IDS
from making import CENTRE
from scipy import sparse, stats
from scipy.spatial.distance import pdist

from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.spaces.anatomy import fsaverage

MIDDLE = int(np.searchsorted(SOURCES, CENTRE))
PATCHES = fsaverage().patches(SOURCES, 20).toarray()
TIE = 1.01 / 256  # MNE lists the observed labelling twice, and rounding may part the two
REGION = "left superior temporal"


def group_of(made, standing, name):
    effect = next(each for each in standing.study.tests if each.measure == name)
    return load_effect(made[0].results, standing, *effect).group


def unit_ranks(rdms, controls=()):
    """Along the last axis, less the controls' ranks, so that a product is a partial Spearman."""
    ranks = stats.rankdata(rdms, axis=-1)
    design = np.column_stack([np.ones(ranks.shape[-1]), *map(stats.rankdata, controls)])
    left = ranks - ranks @ np.linalg.pinv(design).T @ design.T
    return left / np.linalg.norm(left, axis=-1, keepdims=True)


def rdm_of(values):
    return pdist(values, "cosine") if values.ndim == 2 else pdist(values[:, None])


def data_rdms(trials, patches=PATCHES):
    windows = [slice(first, first + 3) for first in range(12)]
    patterns = [[trials[:, p, w].reshape(len(trials), -1) for w in windows] for p in patches]
    return np.array([[pdist(each, "correlation") for each in own] for own in patterns])


def fits(made, *measures, controls=(), last=None):
    """(measures, participants, sources, times), on the items up to `last`."""
    found = []
    for trials in made[2].values():
        rows = np.arange(len(IDS) - len(trials), last or len(IDS))
        held = [rdm_of(control[rows]) for control in controls]
        models = unit_ranks([rdm_of(measure[rows]) for measure in measures], held)
        found.append(unit_ranks(data_rdms(trials[: len(rows)]), held) @ models.T)
    return np.moveaxis(found, -1, 0)


def column(made, name):
    return np.array([made[1].items.numbers(name)[item] for item in IDS])


def mne_clusters(maps):
    """Each cluster's (times, sources) mask and p, by falling mass."""
    t, masks, p, _ = mne.stats.spatio_temporal_cluster_1samp_test(
        maps.transpose(0, 2, 1),
        stats.t.isf(0.01, len(maps) - 1),
        300,
        tail=1,
        adjacency=sparse.coo_matrix(fsaverage().adjacency(SOURCES)),
        out_type="mask",
        verbose="error",
    )
    return sorted(zip(masks, p, strict=True), key=lambda each: -t[each[0]].sum())
