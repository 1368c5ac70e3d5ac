"""The two-way estimate and its nulls, against statsmodels, SciPy, MNE and plain loops."""

import mne
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import ndimage, sparse, stats

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats.clusters import sign_flips
from syntrace.analysis.stats.least_squares import NotEstimable, coefficient
from syntrace.analysis.stats.regression import Trials, two_way
from syntrace.analysis.stats.regression_clusters import Flipping, two_way_test
from syntrace.analysis.stats.verdict import Tails

GROUPS = np.column_stack([[0.5] * 3 + [-0.5] * 6, np.ones(9)])
AGES = np.column_stack([np.arange(9.0) ** 2, np.ones(9), np.arange(9) % 2])


def people(count=9, shape=(3, 4), baseline=False, seed=0, items=40):
    """A skewed predictor, sets of unequal size, and missing trials."""
    random = np.random.default_rng(seed)
    x, control = random.exponential(size=items), random.normal(size=items)
    sets, shared = random.integers(0, items // 3, items), random.normal(size=(items, *shape))
    made = []
    for _ in range(count):
        kept = random.permutation(items)[: items - random.integers(8)]
        data = shared[kept] + random.normal(size=(len(kept), *shape))
        data += x[kept, None, None] * random.normal(size=shape) / 3
        others = np.column_stack([np.ones(items), control + x / 2])[kept]
        own = random.normal(size=data.shape[:2]) + data[:, :, 0] if baseline else None
        made.append(Trials(data, x[kept], others, sets[kept], own))
    return made


def columns_at(trials, place):
    own = [] if trials.baseline is None else [trials.baseline[:, place]]
    return np.column_stack([trials.others, *own])


def by_plain_loop(everyone, between, place, time):
    """The estimate and its standard error, from the whole table of participants and sets."""
    sets = np.unique(np.concatenate([each.sets for each in everyone]))
    cells, weights = np.zeros((2, len(everyone), len(sets)))
    for row, each in enumerate(everyone):
        x, y = (
            sm.OLS(own, columns_at(each, place)).fit().resid
            for own in (each.predictor, each.data[:, place, time])
        )
        for column, number in enumerate(sets):
            own = each.sets == number
            cells[row, column], weights[row, column] = x[own] @ y[own], x[own] @ x[own]
        cells[row], weights[row] = cells[row] / (x @ x), weights[row] / (x @ x)
    second = sm.OLS(cells.sum(axis=1), between).fit(cov_type="HC3" if between is AGES else "HC2")
    left = np.linalg.pinv(between)[0][:, None] * (cells - second.fittedvalues[:, None] * weights)
    filled = np.count_nonzero(weights)
    by_person = second.bse[0] ** 2
    by_set = np.square(left.sum(axis=0)).sum() * len(sets) / (len(sets) - 1)
    by_cell = np.square(left).sum() * filled / (filled - 1)
    return second.params[0], np.sqrt(max(by_person + by_set - by_cell, by_person, by_set))


@pytest.mark.parametrize("baseline", [False, True])
@pytest.mark.parametrize("between", [np.ones((9, 1)), GROUPS, AGES])
def test_the_estimate_and_its_error_equal_a_plain_loop(between, baseline):
    everyone = people(baseline=baseline)
    found = two_way(everyone, between)
    for at in [(0, 0), (1, 3), (2, 1), (2, 2)]:
        expected = by_plain_loop(everyone, between, *at)
        assert (found.values[at], found.se[at]) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("baseline", [False, True])
def test_slopes_and_intercepts_equal_statsmodels(baseline):
    everyone = people(3, baseline=baseline)
    for each, slopes in zip(everyone, two_way(everyone).slopes, strict=True):
        columns = np.column_stack([each.predictor, each.others[:, 1:], 3 * each.others[:, 0]])
        fit = sm.OLS(each.data[:, 1, 2], np.column_stack([each.predictor, columns_at(each, 1)]))
        found = (
            slopes[1, 2],
            coefficient(each.data, each.others[:, 0], columns, each.baseline)[1, 2],
        )
        assert found == pytest.approx(fit.fit().params[:2])


def test_slopes_equal_mne():
    [each] = people(1)
    epochs = mne.EpochsArray(each.data, mne.create_info(3, 100, "eeg"), verbose="warning")
    design = np.column_stack([each.predictor, each.others])
    fit = mne.stats.linear_regression(epochs, design, ["x", "one", "control"])
    np.testing.assert_allclose(two_way([each]).values, fit["x"].beta.data)


def test_averages_give_the_t_test_and_welchs():
    data = np.random.default_rng(1).normal(size=(9, 2, 1, 1))
    everyone = [Trials(own, np.array([0.5, -0.5]), np.ones((2, 1)), None) for own in data]
    differences = (data[:, 0] - data[:, 1]).ravel()
    mean, groups = two_way(everyone), two_way(everyone, GROUPS)
    assert (mean.t.item(), mean.p.item()) == pytest.approx(stats.ttest_1samp(differences, 0)[:2])
    welch = stats.ttest_ind(differences[:3], differences[3:], equal_var=False)
    assert groups.t.item() == pytest.approx(welch.statistic)
    assert (mean.df, groups.df, mean.sets) == (8, 2, None)


def null_by_plain_loop(sample, count, threshold):
    """Places in a row are neighbours, as pixels are."""
    largest = []
    for signs in sign_flips(len(sample.values), count, 0, Tails.TWO):
        values = signs[:, None, None] * sample.values.astype(float)
        coefficients = np.einsum("ku,uvt->kvt", sample.solver, values)
        left = values - np.einsum("vuk,kvt->uvt", sample.design, coefficients)
        t = coefficients[0] / np.sqrt(np.einsum("u,uvt->vt", sample.weights, left**2))
        sides = [(side, *ndimage.label(side > threshold)) for side in (t, -t)]
        masses = [
            side[labels == n + 1].sum() for side, labels, found in sides for n in range(found)
        ]
        largest.append(max(masses, default=0))
    return np.array(largest)


@pytest.mark.parametrize(
    ("between", "shape", "baseline"),
    [
        (None, (9, 37), False),
        (GROUPS, (30, 11), True),
        (AGES, (70, 1), False),
        (None, (1, 1), True),
    ],
)
def test_both_nulls_equal_a_plain_loop(between, shape, baseline):
    found = two_way(people(shape=shape, baseline=baseline), between)
    row = sparse.csr_array(sparse.eye_array(shape[0], k=1)) if shape[0] > 1 else None
    test = two_way_test(found, row, Flipping(0.3, 60, 50, threads=2), Progress())
    assert len(test.masses) and (shape == (1, 1) or {*np.sign(test.masses)} == {1, -1})
    for sample, count, p in (
        (found.participants, 60, test.p_participants),
        (found.sets, 50, test.p_sets),
    ):
        null = null_by_plain_loop(sample, count, test.threshold)
        assert null[0] >= abs(test.masses[0]) * (1 - 1e-5)
        assert p == pytest.approx([np.mean(null >= abs(m) * (1 - 1e-4)) for m in test.masses])


def test_planted_effects_of_both_signs_are_found_in_any_unit():
    everyone = people(12, (1, 60), items=90)
    planted = np.zeros(60)
    planted[5:15], planted[35:50] = 1, -1
    tesla = [
        each._replace(
            data=np.float32(1e-14 * (each.data + each.predictor[:, None, None] * planted))
        )
        for each in everyone
    ]
    test = two_way_test(two_way(tesla), None, Flipping(0.01, 500, 500), Progress())
    passing = 1 + np.flatnonzero(np.maximum(test.p_participants, test.p_sets) < 0.05)
    signs = np.append(0, np.sign(test.masses))[test.labels] * np.isin(test.labels, passing)
    assert signs[0].tolist() == planted.tolist()


def test_points_that_never_vary_or_are_missing_get_no_t():
    everyone = people()
    for each in everyone:
        each.data[:, 0] = 0.1
    everyone[2].data[3, 1, 1] = np.nan
    found = two_way(everyone)
    assert np.isnan(found.t).tolist() == [[True] * 4, [False, True, False, False], [False] * 4]
    test = two_way_test(found, None, Flipping(0.5, 50, 50), Progress())
    assert np.isfinite([test.p_participants, test.p_sets]).all() and len(test.masses)


def test_what_cannot_be_estimated_is_refused():
    everyone = people()
    with pytest.raises(NotEstimable):
        two_way([each._replace(predictor=3 * each.others[:, 1] + 2) for each in everyone])
    with pytest.raises(InputError, match="in one set"):
        two_way([each._replace(sets=0 * each.sets) for each in everyone])
    with pytest.raises(InputError, match="at least two people"):
        two_way(everyone, np.column_stack([np.arange(9) == 0, np.ones(9)]))
    with pytest.raises(InputError, match="One participant's averages"):
        two_way([everyone[0]._replace(sets=None)])


@pytest.mark.parametrize("of_sets", [False, True])
def test_flips_are_enlarged_by_the_most_that_controls_can_take_from_the_sets(of_sets):
    """The sums' squares are set against the slope's true variance, for each kind of noise."""
    random, sets = np.random.default_rng(4), np.arange(60) // 5
    x = random.normal(size=60) + random.normal(size=12)[sets]
    controls = random.normal(size=(60, 3))
    others = np.column_stack([np.ones(60), controls[sets] if of_sets else controls])
    free, members = np.eye(60) - others @ np.linalg.pinv(others), np.eye(12)[sets]
    sums = members.T * (free @ x) @ free
    noises = np.eye(60), np.eye(60) + members @ members.T, members @ members.T
    left = [np.trace(sums @ each @ sums.T) / np.sum(sums @ each @ sums.T) for each in noises]
    found = two_way([Trials(random.normal(size=(60, 1, 1)), x, others, sets)])
    assert found.sets.weights == pytest.approx(min(left) * 12 / 11)
