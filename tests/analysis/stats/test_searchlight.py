"""The searchlight's fits, against SciPy, scikit-learn and mne-rsa."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, sparse, stats
from scipy.spatial.distance import pdist, squareform
from sklearn.covariance import ledoit_wolf

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.rdm import model_rdm
from syntrace.analysis.stats.searchlight import searchlight

NOISES = ["none", "variance", "covariance"]


def line_patches(vertices, radius):
    places = np.arange(vertices)
    return sparse.csr_array(abs(places[:, None] - places) <= radius)


def study(items, vertices=7, samples=12, seed=0):
    """Correlated vertices of unequal size; a scalar, a vector and a two-valued measure."""
    rng = np.random.default_rng(seed)
    data = rng.normal(size=(vertices, vertices)) @ rng.normal(size=(items, vertices, samples))
    data += rng.normal(size=(vertices, samples))
    measures = rng.normal(size=items), rng.normal(size=(items, 3)), np.arange(items) % 2
    return data, np.array([model_rdm(measure) for measure in measures])


def fit(data, patches, radius, models, noise="none", controls=None):
    options = {"controls": controls, "noise": noise, "threads": 2, "progress": Progress()}
    return searchlight(data, patches, radius, models, **options)


def normalised(patch, noise):
    if noise == "variance":
        return patch / np.sqrt(patch.var(axis=0).mean(axis=1))[:, None]
    if noise == "covariance":
        covariance = np.mean([ledoit_wolf(sample.T)[0] for sample in patch.T], axis=0)
        root = linalg.inv(linalg.sqrtm(covariance))
        return np.array([root @ item for item in patch])
    return patch


def spearman(rdm, model, controls):
    if controls is None:
        return stats.spearmanr(rdm, model).statistic
    precision = linalg.inv(np.corrcoef(stats.rankdata([rdm, model, *controls], axis=1)))
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


def reference(data, patches, radius, models, noise="none", controls=None, decimals=None):
    fits = np.empty((len(models), patches.shape[0], data.shape[2] - 2 * radius))
    for centre, members in enumerate(patches.toarray()):
        patch = normalised(data[:, members].astype(float), noise)
        for start in range(fits.shape[2]):
            patterns = patch[:, :, start : start + 2 * radius + 1].reshape(len(data), -1)
            rdm = pdist(patterns, "correlation")
            rdm = rdm if decimals is None else rdm.round(decimals)
            fits[:, centre, start] = [spearman(rdm, model, controls) for model in models]
    return fits


def assert_same(fits, expected):
    np.testing.assert_allclose(fits, expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("items", [6, 12, 41])
def test_equals_scipy(items, noise):
    data, models = study(items)
    arguments = (data.astype(np.float32), line_patches(7, 2), 2, models, noise)
    fits = fit(*arguments)
    assert fits.dtype == np.float32
    assert fits.shape == (3, 7, 8)
    assert_same(fits, reference(*arguments))


def test_equals_scipy_at_the_published_size():
    data, models = study(120, vertices=43, samples=30)
    arguments = (data, sparse.csr_array(np.ones((1, 43), bool)), 6, models, "covariance")
    assert_same(fit(*arguments), reference(*arguments))


def test_equals_mne_rsa():
    import mne_rsa

    data, models = study(20)
    distances = squareform(pdist(np.arange(7.0)[:, None]))
    patches = mne_rsa.searchlight(data.shape, distances, spatial_radius=1.5, temporal_radius=2)
    expected = mne_rsa.rsa_array(data, list(models), patches)
    assert_same(fit(data, line_patches(7, 1), 2, models), expected)


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(
    items=st.integers(4, 26),
    vertices=st.integers(3, 11),
    radius=st.integers(0, 3),
    windows=st.integers(1, 9),
    noise=st.sampled_from(NOISES),
)
def test_any_shape_equals_scipy(items, vertices, radius, windows, noise):
    data, models = study(items, vertices, 2 * radius + windows)
    arguments = (data, line_patches(vertices, 9)[[0, vertices - 1]], radius, models, noise)
    assert_same(fit(*arguments), reference(*arguments))


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("space", "time"), [(0, 2), (2, 0)])
def test_radius_zero(space, time, noise):
    data, models = study(9)
    arguments = (data, line_patches(7, space), time, models, noise)
    assert_same(fit(*arguments), reference(*arguments))


@pytest.mark.parametrize("count", [1, 2])
def test_controls_give_partial_spearman(count):
    data, models = study(11)
    arguments = (data, line_patches(7, 2), 1, models[:-count], "none", models[-count:])
    assert_same(fit(*arguments), reference(*arguments))


def test_repeated_and_constant_controls_change_nothing():
    data, models = study(11)
    arguments = (data, line_patches(7, 2), 1, models[:2], "none")
    redundant = np.array([models[2], 3 * models[2], np.ones(55)])
    assert_same(fit(*arguments, redundant), fit(*arguments, models[2:]))
    assert_same(fit(*arguments, np.empty((0, 55))), fit(*arguments))


def test_a_model_that_is_constant_or_its_own_control_has_no_fit():
    data, models = study(11)
    models[1] = 1
    fits = fit(data, line_patches(7, 2), 1, models, controls=models[2:])
    assert np.isfinite(fits[0]).all()
    assert np.isnan(fits[1:]).all()


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("items", [7, 13, 30])
def test_identical_items_tie(items, noise):
    data, models = study(items)
    data[-1], data[3], data[4] = data[0], data[1], data[1]
    arguments = (data, line_patches(7, 3), 2, models, noise)
    assert_same(fit(*arguments), reference(*arguments, decimals=11))


def test_patterns_of_two_values_tie_at_plus_and_minus_one():
    data, models = study(30, vertices=2)
    arguments = (data - data.mean(axis=0), line_patches(2, 1), 0, models)
    assert_same(fit(*arguments), reference(*arguments, decimals=6))


@pytest.mark.parametrize("noise", NOISES)
def test_tiny_amplitudes_give_the_same_fits(noise):
    data, models = study(10)
    rest = (line_patches(7, 2), 2, models, noise)
    assert_same(fit((data * 1e-12).astype(np.float32), *rest), fit(data, *rest))


def test_a_large_offset_gives_the_same_fits():
    data, models = study(10)
    rest = (line_patches(7, 2), 2, models)
    assert_same(fit(data + 1e8, *rest), fit(data, *rest))


def test_an_artefact_or_a_step_leaves_other_windows_exact():
    data, models = study(8, samples=24)
    clean = fit(data, line_patches(7, 2), 2, models)
    data[:, :, 3] *= 1e12
    data[:, :, 15:] += 1e8
    untouched = np.r_[4:11, 15:20]
    assert_same(fit(data, line_patches(7, 2), 2, models)[..., untouched], clean[..., untouched])


def test_clumped_distances_equal_scipy():
    data, models = study(60)
    data[1:] += 1e3 * data[0]
    data[0] *= -1
    arguments = (data, line_patches(7, 3)[:2], 2, models)
    assert_same(fit(*arguments), reference(*arguments))


def test_covariance_of_fewer_channels_than_vertices():
    data, models = study(12, vertices=3)
    data = np.random.default_rng(1).normal(size=(20, 3)) @ data
    arguments = (data, line_patches(20, 20)[:1], 1, models, "covariance")
    assert_same(fit(*arguments), reference(*arguments))


def test_a_singular_covariance_that_shrinkage_leaves_alone_is_still_usable():
    # Two patterns, equally often: every item is as far from the mean, so nothing is shrunk.
    data, models = study(8)
    data = np.outer([1.0, -1.0] * 4, data[0, :, 0])[:, :, None] * data[1, 0]
    assert_same(fit(data, line_patches(7, 3), 1, models[2:], "covariance"), 1)


def test_a_flat_pattern_has_no_fit_in_just_its_windows():
    data, models = study(8)
    data[5, :3, 4:8] = 0.1
    expected = np.zeros((3, 7, 10), bool)
    expected[:, :2, 4:6] = True
    assert np.array_equal(np.isnan(fit(data, line_patches(7, 1), 1, models)), expected)


@pytest.mark.parametrize("noise", NOISES)
def test_undefined_fits_are_nan(noise):
    data, models = study(8)
    one_value = fit(data, line_patches(7, 0), 0, models, noise)
    all_tied = fit(data[[0] * 8], line_patches(7, 2), 1, models, noise)
    no_members = fit(data, sparse.csr_array((2, 7), dtype=bool), 1, models, noise)
    for fits in (one_value, all_tied, no_members):
        assert fits.size
        assert np.isnan(fits).all()


def test_a_planted_effect_is_found_where_it_is_and_only_by_its_measure():
    rng = np.random.default_rng(2)
    data = rng.normal(size=(40, 30, 30))
    planted, unrelated = rng.normal(size=(2, 40, 3))
    data[:, 10:15, 12:19] += np.tensordot(planted, rng.normal(size=(3, 5, 7)), 1)
    models = np.array([model_rdm(planted), model_rdm(unrelated)])
    fits = fit(data, line_patches(30, 2), 3, models, "covariance")
    assert fits[0, 12, 12] > 0.7
    assert abs(fits[0, 18:]).max() < 0.15
    assert abs(fits[1]).max() < 0.15
    assert abs(fits[1, 18:].mean()) < 0.01
