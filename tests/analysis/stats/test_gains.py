"""The verdict on a table of participants and segments, against plain arithmetic and SciPy."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse, stats

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.gains import SegmentTable, gain_test
from syntrace.analysis.stats.regression_clusters import Flipping

HOW = Flipping(0.01, 5000, 5000)


def estimated(values, weights=None, **options):
    table = SegmentTable(*values.shape[:2], values.shape[2:])
    for at, own in enumerate(values):
        table.add(own, None if weights is None else weights[at])
    return table.estimate(**options)


def test_the_variance_is_the_two_way_one_with_the_segments_part_doubled():
    random = np.random.default_rng(0)
    values = random.normal(size=(7, 9, 30, 2)) + random.normal(size=(9, 30, 2)) / 3
    people, segments = (stats.sem(values.mean(axis=axis)) ** 2 for axis in (1, 0))
    cells = stats.sem(values.reshape(63, 30, 2)) ** 2
    expected = np.max([people, 2 * segments, people + 2 * (segments - cells)], axis=0)
    assert estimated(values).se ** 2 == pytest.approx(expected, rel=1e-5)
    alone = stats.ttest_1samp(values[0], 0).statistic
    assert estimated(values[:1], dependence=1).t == pytest.approx(alone, rel=1e-5)


def test_a_segment_counts_by_its_weight_and_one_without_any_is_never_read():
    random = np.random.default_rng(1)
    values, weights = random.normal(size=(4, 6, 3, 1)), random.uniform(1, 9, (4, 6))
    weights[0, 2] = 0
    own = [np.average(v, axis=0, weights=w) for v, w in zip(values, weights, strict=True)]
    values[0, 2] = np.nan
    assert estimated(values, weights).values == pytest.approx(np.mean(own, axis=0))


def test_one_point_has_the_p_of_every_flip_in_one_tail():
    values = np.random.default_rng(2).normal(0.5, 1, size=(1, 8, 1, 1))
    gains = estimated(values, dependence=1)
    flipped = np.array([*product((1, -1), repeat=8)]) * values.ravel()
    reaching = (stats.ttest_1samp(flipped.T, 0).statistic > gains.t.item() - 1e-5).sum()
    # As in MNE, the observed signs are listed twice, in place of their opposite.
    assert gain_test(gains, None, HOW, Progress()).p_sets == pytest.approx([(reaching + 1) / 256])


def test_only_gains_that_hold_over_both_form_a_significant_cluster():
    values = np.random.default_rng(3).normal(size=(8, 10, 12, 6))
    values[:, :, :3] += 2
    values[:, :, 5:7] -= 2
    values[:, 0, 9:] += 20  # everyone's, but in one segment
    test = gain_test(
        estimated(values), sparse.csr_array(sparse.eye_array(12, k=1)), HOW, Progress()
    )
    passing = 1 + np.flatnonzero(np.maximum(test.p_participants, test.p_sets) < 0.05)
    assert np.flatnonzero(np.isin(test.labels, passing).all(axis=1)).tolist() == [0, 1, 2]
    assert not test.labels[5:].any()
