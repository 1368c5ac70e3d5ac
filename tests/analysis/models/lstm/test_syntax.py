from dataclasses import replace

import numpy as np
import pytest
from lstm_making import WARM_UP, WORDS, random_network
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.activity import record
from syntrace.analysis.models.lstm.syntax import regress_depth
from syntrace.analysis.stats import ridge
from syntrace.analysis.stats.fitting import deal_folds

SENTENCES = np.random.default_rng(0).choice(WORDS, (80, 6)).tolist()


def regress(network, depths, sentences=SENTENCES, **options):
    options = {"seed": 0, "threads": 1, "progress": Progress()} | options
    return regress_depth(network, sentences, depths, WARM_UP, **options)


def test_nested_ridge_equals_scikit_learn(monkeypatch):
    monkeypatch.setattr(ridge, "PENALTIES", np.array([0.1, 10, 1000]))
    random = np.random.default_rng(0)
    features, groups = random.normal(3, 1, (150, 20)) * np.arange(20), np.arange(150) // 5
    target = features[:, 1:4].sum(axis=1) + random.normal(0, 4, 150)
    found = ridge.nested_ridge(features, target, groups, 2, 2, Progress())
    assert (np.ptp(found.fold_of.reshape(30, 5), axis=1) == 0).all()
    for fold in range(5):
        held = found.fold_of == fold
        search = GridSearchCV(
            make_pipeline(StandardScaler(), Ridge()),
            {"ridge__alpha": ridge.PENALTIES},
            scoring="neg_mean_squared_error",
            cv=PredefinedSplit(deal_folds(groups[~held], 5, 2)),
        )
        best = search.fit(features[~held], target[~held]).best_estimator_
        assert found.penalties[fold] == best[-1].alpha
        assert found.r2[fold] == pytest.approx(best.score(features[held], target[held]))
        np.testing.assert_allclose(found.weights[fold], best[-1].coef_, atol=1e-9)


def test_a_unit_that_carries_depth_is_found():
    network = random_network(1, (12, 12))
    depths = 10 * record(network, SENTENCES, WARM_UP, Progress())["hidden"][:, :, 17]
    points = [(s, at) for s in range(79, 5, -1) for at in (4, 1 + s % 3)]
    found = regress(network, depths, points=points)
    assert found.syntax_units == [18]
    assert found.r2.min() > 0.99 > 0.8 > found.untrained_r2.max()
    assert np.array_equal(found.weights, regress(network, depths, points=points, threads=3).weights)


def test_noise_is_not_explained_even_in_repeated_sentences():
    depths = np.random.default_rng(1).integers(1, 9, (20, 6)).tolist()
    assert regress(random_network(1, (30, 30)), depths * 5, SENTENCES[:20] * 5).r2.mean() < 0.05


def test_where_frequency_comes_from():
    counts = np.exp(np.arange(len(WORDS), dtype=np.float32) / 4) - 1
    depths = [[WORDS.index(word) for word in sentence] for sentence in SENTENCES]
    own = regress(replace(random_network(), counts=counts), depths)
    counted = regress(random_network(), depths)
    assert own.frequency_r2.min() > 0.999
    assert counted.frequency_r2.max() < 0.3
    assert counted.frequency_source == "the sentences themselves" != own.frequency_source


def test_too_little_to_regress():
    with pytest.raises(InputError, match="but has 4"):
        regress(random_network(), [range(6)] * 8, SENTENCES[:4] * 2)
    with pytest.raises(InputError, match="same depth"):
        regress(random_network(), [[2] * 6] * 80)
