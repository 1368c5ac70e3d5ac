"""Held-out ridge against himalaya, scikit-learn and plain loops, and what must not leak into it."""

import numpy as np
import pytest
from himalaya.ridge import RidgeCV
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from sklearn.decomposition import PCA
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.encoding import PENALTIES, HeldOut, reduced, trends
from syntrace.analysis.stats.encoding_scores import Pooled, compact, explainable, set_shares

GO = Progress()


def study(seed, trials=120, width=20, times=3, places=4, signal=0.3):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(trials, width)) @ random.normal(size=(width, width)) / 4 + 3
    controls = vectors[:, :2] + random.normal(size=(trials, 2))
    weights = random.normal(size=(width, times, places)) * np.linspace(0, signal, times)[:, None]
    data = np.tensordot(vectors, weights, 1) + random.normal(size=(trials, times, places))
    return vectors, controls, data, random.permutation(trials) % 4


def predictions(data, controls, features, fold_of, drift=None):
    found = np.empty(data.shape)
    for fold, added in HeldOut(data, controls, fold_of, drift).added(features, GO):
        found[fold.rows] = data[fold.rows] - fold.left + added.predicted
    return found


@pytest.mark.parametrize("width", [20, 200])
def test_predictions_equal_himalayas_for_one_who_lacks_some_words(width):
    vectors, _, data, fold_of = study(0, width=width, signal=1 / width**0.5)
    own = np.random.default_rng(1).random(len(data)) < 0.8
    features = reduced(vectors, fold_of, 12, GO)[:, own]
    found = predictions(data[own], np.empty((own.sum(), 0)), features, fold_of[own])
    chosen = set()
    for fold in range(4):
        scaler = StandardScaler().fit(vectors[fold_of != fold])
        pca = PCA(12, svd_solver="full").fit(scaler.transform(vectors[fold_of != fold]))
        x = pca.transform(scaler.transform(vectors))
        x /= x[fold_of != fold].std()
        train, test = own & (fold_of != fold), own & (fold_of == fold)
        for time in range(3):
            ridge = RidgeCV(
                PENALTIES,
                fit_intercept=True,
                cv=PredefinedSplit(fold_of[train]),
                solver_params={"local_alpha": False},
            ).fit(x[train], data[train, time])
            chosen.add(ridge.best_alphas_[0])
            np.testing.assert_allclose(found[test[own], time], ridge.predict(x[test]), atol=1e-4)
    assert len(chosen) > 1


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(24, 90), st.booleans())
def test_controls_have_no_penalty_and_scores_are_as_defined(seed, trials, steadied):
    vectors, controls, data, fold_of = study(seed, trials)
    data += 5 * controls[:, :1, None]
    features, sets = reduced(vectors, fold_of, 6, GO), 2 * fold_of + np.arange(trials) % 2
    drift = trends(fold_of, np.arange(trials) / 3) if steadied else None
    awkward = np.column_stack([controls * [1e6, 1e-6], controls.sum(axis=1), np.ones(trials)])
    held = HeldOut(data, awkward, fold_of, drift)
    lines = np.hstack([np.eye(4)[fold_of], np.eye(4)[fold_of] * np.arange(trials)[:, None]])
    keep = np.eye(trials) - steadied * lines @ np.linalg.pinv(lines)
    data = np.tensordot(keep, data, 1)

    def fitted(x, y, train, penalty):
        ridge = np.diag([0, 0, 0, *[penalty] * (x.shape[1] - 3)])
        return x @ np.linalg.solve(x[train].T @ x[train] + ridge, x[train].T @ y[train])

    def cosine(one, other, axis=None):
        return (one * other).sum(axis) / np.sqrt((one**2).sum(axis) * (other**2).sum(axis))

    expected = np.zeros((3, 3, 1 + 4))  # by time: r, r of the controls, and partial r
    for fold, time in np.ndindex(4, 3):
        x = np.column_stack([np.ones(trials), keep @ controls, keep @ features[fold]])
        y, train, test = data[:, time], fold_of != fold, fold_of == fold
        errors = [
            sum(
                np.square(y - fitted(x, y, train & (fold_of != inner), p))[fold_of == inner].mean()
                for inner in {0, 1, 2, 3} - {fold}
            )
            for p in PENALTIES
        ]
        full = fitted(x, y, train, PENALTIES[np.argmin(errors)])[test]
        alone, mean = fitted(x[:, :3], y, train, 0)[test], y[train].mean(axis=0)
        pairs = (full - mean, y[test] - mean), (alone - mean, y[test] - mean)
        for row, pair in enumerate([*pairs, (full - alone, y[test] - alone)]):
            expected[row, time] += test.mean() * np.append(cosine(*pair), cosine(*pair, 0))
    pooled = Pooled(held)
    scores = pooled.of(features, GO)
    found = [scores.r.sum(axis=0), pooled.of_controls(), scores.partial_r.sum(axis=0)]
    np.testing.assert_allclose(found, expected[..., 0], atol=1e-4)
    shares = set_shares(held, features, sets, 8, GO)
    np.testing.assert_allclose(shares.sum(axis=0).T, expected[2, :, 1:], atol=1e-4)


def test_nothing_of_a_held_out_fold_bears_on_its_fit():
    vectors, controls, data, fold_of = study(2)
    one_word, others = np.flatnonzero(fold_of == 1)[0], np.flatnonzero(fold_of == 1)[1:]

    def fit():
        features = reduced(vectors, fold_of, 8, GO)
        fold, added = [*HeldOut(data, controls, fold_of).added(features, GO)][1]
        assert fold.rows[0] == one_word
        return np.concatenate([added.predicted[0].ravel(), added.penalties, added.merit])

    before = fit()
    vectors[others] *= 50
    data[fold_of == 1] = 9 * data[fold_of == 1][::-1]
    assert fit() == pytest.approx(before, abs=1e-5)


def test_a_model_of_position_gains_nothing_from_slow_drift_though_shuffled_folds_would():
    random, words = np.random.default_rng(3), np.arange(400)
    position = np.exp(-(((words[:, None] - np.arange(0, 400, 10)) / 20) ** 2))
    wandering = np.cumsum(random.normal(size=(400, 1, 300)), axis=0) / 4
    swaying = 10 * gaussian_filter1d(random.normal(size=(400, 1, 300)), 40, axis=0)
    data = np.hstack([wandering, swaying]) + random.normal(size=(400, 2, 300))

    def gain(fold_of, drift=None):
        held, features = (
            HeldOut(data, position[:, :0], fold_of, drift),
            reduced(position, fold_of, 30, GO),
        )
        return set_shares(held, features, fold_of, 5, GO).sum(axis=0).mean(axis=0)

    assert abs(gain(words // 80, trends(words // 20, words * 0.3))).max() < 0.01
    assert gain(random.permutation(words) % 5).min() > 0.3


def test_noise_scores_zero_where_a_correlation_over_all_folds_is_negative():
    vectors, controls, data, fold_of = study(4, trials=40, times=2, places=2000, signal=0)
    features, held = reduced(vectors, fold_of, 10, GO), HeldOut(data, controls, fold_of)
    pooled = Pooled(held)
    scores = pooled.of(features, GO)
    found = [scores.r.sum(axis=0), scores.partial_r.sum(axis=0), pooled.of_controls()]
    assert np.abs(found).max() < 0.015
    guessed = predictions(data, controls[:, :0], features, fold_of)[:, 0]
    assert np.mean([np.corrcoef(guessed[:, at], data[:, 0, at])[0, 1] for at in range(100)]) < -0.1
    smaller = Pooled(HeldOut(compact(data), controls, fold_of)).of(features, GO)
    np.testing.assert_allclose(smaller, scores, atol=1e-5)


def test_vectors_that_are_constant_or_only_repeat_the_controls_add_exactly_nothing():
    _, controls, data, fold_of = study(5)
    for vectors in (np.ones((120, 7)), controls @ np.arange(14.0).reshape(2, 7)):
        features = reduced(vectors, fold_of, 5, GO)
        assert not set_shares(HeldOut(data, controls, fold_of), features, fold_of, 4, GO).any()


def test_the_ceiling_is_the_share_that_repeats_or_that_a_control_explains():
    random, items = np.random.default_rng(6), np.r_[np.repeat(np.arange(300), 3), 300:400]
    baseline = random.normal(size=(1000, 1))
    data = random.normal(size=(400, 2, 30))[items] * np.array([[0], [1]]) + baseline[:, None]
    data += random.normal(size=data.shape)
    held = HeldOut(data, baseline, items % 4)
    assert explainable(held, items) == pytest.approx([1 / 2, 2 / 3], abs=0.03)
    assert np.isnan(explainable(held, np.arange(1000))).all()
