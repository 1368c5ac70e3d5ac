from functools import partial

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

from syntrace.analysis.analyses.rsa import rdms
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.study.task import MeasureSource

NAN = np.nan


def test_model_correlations_equal_scipy_over_the_items_that_both_have():
    random, ids = np.random.default_rng(0), [f"s{n}" for n in range(9)]
    size, vectors = random.integers(0, 4, 9).astype(float), random.random((9, 3))
    twin = np.append(NAN, 3 - 2 * size[1:])
    sources = {
        name: MeasureSource(load=partial(Measure, "", ids, values))
        for name, values in zip("abc", (size, vectors, twin), strict=True)
    }
    models = rdms.model_rdms(sources, ids[::-1], Progress())
    table = models.correlations
    expected = stats.spearmanr(pdist(vectors[1:], "cosine"), pdist(twin[1:, None])).statistic
    assert table[1, 2] == table[2, 1] == pytest.approx(expected)
    assert models.near_twins == [("a", "c", pytest.approx(1))]
