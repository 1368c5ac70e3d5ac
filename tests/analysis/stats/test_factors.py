import numpy as np
import pytest
from scipy import ndimage, optimize

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats import factors

OPTIONS = {"seed": 0, "threads": 1, "progress": Progress()}
MAPS = np.kron(np.eye(4), np.ones(10))


def planted(count, participants=8):
    """Smooth noise, and `count` regions that peak one after another."""
    noise = np.random.default_rng(0).standard_normal((participants, 40, 32))
    courses = np.exp(-np.square((np.arange(32) - np.array([4, 12, 20, 28])[:, None]) / 3))
    return ndimage.gaussian_filter(noise, (0, 1, 1)) + 2 * MAPS[:count].T @ courses[:count]


def test_fits_are_scaled_per_participant_and_rectified():
    fits = np.array([[[3.0, -1, np.nan]], [[30.0, -10, np.nan]]])
    assert factors.rectified(fits).tolist() == [[[1.5, 0, 0], [1.5, 0, 0]]]


def test_starts_side_by_side_equal_scikit_learns_one_by_one():
    from sklearn.decomposition import NMF

    joined = factors.rectified(planted(3)).reshape(40, -1)
    begun = [factors.random_start(joined, count, 0, 0) for count in (2, 3, 5)]
    for start, ended in zip(begun, factors.descend(joined, begun, Progress()), strict=True):
        model = NMF(len(start[0]), init="custom", solver="mu", tol=0, max_iter=factors.UPDATES)
        maps = model.fit_transform(joined.astype(float), W=start[0].T.copy(), H=start[1].copy())
        assert ended[0] == pytest.approx(maps.T, abs=2e-3)
        assert ended[1] == pytest.approx(model.components_, abs=2e-3)


def test_the_best_start_is_kept_whatever_the_threads():
    data = factors.rectified(planted(3))
    joined = data.reshape(40, -1)
    begun = [factors.random_start(joined, 7, start, 0) for start in range(14)]
    residuals = [
        np.sqrt(np.square(joined - maps.T @ courses).mean())
        for maps, courses in factors.descend(joined, begun, Progress())
    ]
    [one], [two] = (
        factors.factorise(data, [7], starts=14, **OPTIONS | {"threads": n}) for n in (1, 2)
    )
    rebuilt = np.einsum("fs,fpt->spt", one.maps, one.courses)
    assert np.sqrt(np.square(data - rebuilt).mean()) == pytest.approx(min(residuals), rel=1e-5)
    assert one.residual == pytest.approx(min(residuals), rel=1e-5)
    assert np.array_equal(one.courses, two.courses)


@pytest.mark.parametrize("count", [2, 4])
def test_held_out_participants_find_the_planted_factors(count):
    data, counts = factors.rectified(planted(count)), range(1, 9)
    errors = factors.held_out_errors(data, counts, **OPTIONS)
    # The curve is nearly flat beyond the true number, so its lowest point may lie a little further.
    assert count <= counts[errors.argmin()] <= count + 2
    assert errors[count - 2] > 1.5 * errors[count - 1]
    found = factors.factorise(data, counts, starts=1, **OPTIONS)
    assert np.argmin([each.residual for each in found]) == len(counts) - 1
    likeness = np.corrcoef(MAPS[:count], found[count - 1].maps)[:count, count:]
    assert likeness.max(axis=1).min() > 0.95
    # A factor too many may split a region, whose parts must then add up to it.
    chosen = found[errors.argmin()].maps.T
    for region in MAPS[:count]:
        assert np.corrcoef(region, chosen @ optimize.nnls(chosen, region)[0])[0, 1] > 0.95
