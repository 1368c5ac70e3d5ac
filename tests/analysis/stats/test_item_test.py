import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, sparse, stats
from scipy.spatial.distance import pdist

from syntrace.analysis.core.errors import Cancelled
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.stats import item_cost
from syntrace.analysis.stats.item_models import ItemDesign, Jackknifed, Shuffled
from syntrace.analysis.stats.item_test import DifferenceTest, MeasureTest, Resampling, ShuffleNull
from syntrace.analysis.stats.mean_ranks import Grid, Person, summed_ranks
from syntrace.analysis.stats.shuffles import shuffles_of

VERTICES = 7


def line(count):
    """On a line of vertices, clusters are what SciPy's image labelling finds."""
    return sparse.csr_array(sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(count, count)))


LINE = line(VERTICES)
PATCHES = sparse.csr_array(LINE + sparse.eye_array(VERTICES))
GRID = Grid.over(PATCHES, LINE, np.arange(VERTICES)[:, None], 5, 2)


def alone(items):
    return [*map(str, range(items))]


def partial_spearman(one, other, controls=()):
    precision = np.linalg.inv(np.corrcoef(stats.rankdata([one, other, *controls], axis=1)))
    return -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])


def unit_ranks(rdm, controls=()):
    design = np.column_stack([np.ones(len(rdm)), *map(stats.rankdata, controls)])
    left = stats.rankdata(rdm) - design @ np.linalg.lstsq(design, stats.rankdata(rdm))[0]
    return left / np.linalg.norm(left)


def sums_of(people, design, threads=1, progress=None, readings=None):
    def read(index, _):
        (readings if readings is not None else []).append(index)
        return people[index]

    options = {"radius_samples": 2, "noise": "none", "shuffles": 20, "threads": threads}
    every = summed_ranks(
        read, len(people), design, GRID, progress=progress or Progress(), **options
    )
    return np.concatenate([sums.copy() for count, sums in every if count == len(people)])


@pytest.mark.parametrize("controlled", [False, True])
def test_the_groups_ranks_equal_plain_loops_with_missing_items_in_any_blocks(
    controlled, monkeypatch
):
    random, people = np.random.default_rng(1), []
    control, expected = random.random(10), np.zeros((4, 3, 10, 10))
    for number in range(4):
        items = np.delete(np.arange(10), number if number > 1 else [])
        data = random.standard_normal((len(items), VERTICES, 10))
        people.append(Person(data, PATCHES[GRID.centres], items, first_window=number % 2))
        rows, columns = (items[side] for side in np.triu_indices(len(items), 1))
        for cell, moment in np.ndindex(4, len(GRID.samples)):
            first = GRID.samples[moment] + number % 2
            patterns = data[:, PATCHES[[GRID.centres[cell]]].indices, first : first + 5]
            rdm = pdist(patterns.reshape(len(items), -1), "correlation")
            controls = [pdist(control[items, None])] * controlled
            expected[cell, moment, rows, columns] += unit_ranks(rdm, controls)
    expected = expected[:, : len(GRID.samples)][(..., *np.triu_indices(10, 1))]
    for room, threads, blocks in ((2**30, 1, 1), (1200, 2, 2)):
        monkeypatch.setattr(item_cost, "BLOCK_BYTES", room)
        readings = []
        found = sums_of(
            people, ItemDesign(alone(10), [control] * controlled), threads, None, readings
        )
        np.testing.assert_allclose(found, expected, atol=1e-5)
        assert len(readings) == 4 * blocks


@given(st.integers(1, 30), st.integers(0, 4), st.integers(1, 40), st.integers(0, 7))
def test_the_grid_leaves_no_source_or_time_outside_its_cells_window(sources, reach, times, radius):
    places = np.arange(sources)
    patches = sparse.csr_array(np.abs(places[:, None] - places) <= reach)
    grid = Grid.over(patches, line(sources), places[:, None], times, radius)
    assert np.abs(grid.centres[grid.cells] - places).max() <= reach
    assert np.abs(grid.samples[grid.moments] - np.arange(times)).max() <= radius
    assert (np.diff(grid.centres) > reach).all()


@pytest.mark.parametrize("shape", [(12,), (12, 3), (12, 40)])
def test_shuffled_fits_are_scipys_partial_spearman_given_the_sets(shape):
    random, sets = np.random.default_rng(2), np.arange(12) // 2
    values = random.standard_normal(shape)
    values = np.round(2 * values) if len(shape) == 1 else values  # with many ties
    rdm, apart = random.random(66), pdist(sets[:, None]) > 0
    design = ItemDesign([*map(str, sets)])
    ranks = unit_ranks(rdm, [apart]).astype("f4")
    fits = Shuffled(values, design, 9, 3).fits(ranks[None], 2, Progress())[:, 0]
    metric = "cityblock" if len(shape) == 1 else "cosine"
    models = (
        pdist(values[o].reshape(12, -1), metric) for o in shuffles_of(design.sets, 9, 3).orders
    )
    np.testing.assert_allclose(fits, [partial_spearman(rdm, m, [apart]) for m in models], atol=1e-5)


def test_the_null_of_clusters_equals_plain_loops_in_any_blocks():
    fits = ndimage.gaussian_filter(
        np.random.default_rng(3).standard_normal((40, VERTICES, 6)), (0, 1, 1)
    )
    z, largest = stats.zscore(fits), []
    for own in z[::-1]:
        labels, count = ndimage.label(own > stats.norm.isf(0.2))
        masses = ndimage.sum(own, labels, np.arange(1, count + 1))
        largest.append(masses.max(initial=0))
    expected = np.array([1, *(np.mean(largest >= mass) for mass in masses)])[labels]
    assert len(np.unique(expected)) > 1
    for blocks in (1, 3):
        null = ShuffleNull(0.2)
        for block in np.array_split(fits.astype("f4"), blocks, axis=1):
            null.add(block.copy())
        np.testing.assert_allclose(null.p(LINE, Progress()), expected)


def test_the_jackknife_follows_the_difference_refitted_without_each_set():
    random = np.random.default_rng(4)
    one, other = random.standard_normal((2, 40))
    rdm = pdist((one + 0.5 * other)[:, None]) + 2 * random.random(780)

    def difference(kept):
        own = rdm[np.flatnonzero(pdist(kept[:, None], lambda a, b: a[0] and b[0]))]
        return np.subtract(*(stats.spearmanr(own, pdist(m[kept, None]))[0] for m in (one, other)))

    jackknifed = Jackknifed(one, other, ItemDesign(alone(40)), 0)
    whole, *without = jackknifed.fits(unit_ranks(rdm).astype("f4")[None], 1, Progress())[:, 0]
    assert whole == pytest.approx(difference(np.ones(40, bool)), abs=1e-5)
    plain = [difference(np.arange(40) != item) for item in range(40)]
    assert np.std(without) == pytest.approx(np.std(plain), rel=0.15)


def group_ranks(random, features, design):
    """At one place and time, of six people whose patterns follow those features."""
    controls, total = design.ranked_controls(np.arange(len(features))), 0
    for _ in range(6):
        patterns = features @ random.standard_normal((features.shape[1], 40))
        patterns += random.standard_normal(patterns.shape)
        total = total + controls.direction(pdist(patterns, "correlation"))
    return total.astype("f4")[None, None]


def passes(test, ranks):
    test.add(ranks, Progress())
    return test.evidence(sparse.csr_array((1, 1)), Progress()).p[0, 0] < 0.05


def curve(values):
    return np.column_stack([np.cos(values), np.sin(values)])


def in_sets(random, sizes):
    sets = np.repeat(np.arange(len(sizes)), sizes)
    values = random.standard_normal(len(sizes))[sets] + 0.2 * random.standard_normal(len(sets))
    return (
        values,
        ItemDesign([*map(str, sets)]),
        0.3 * random.standard_normal((len(sizes), 8))[sets],
    )


def beside_a_control(random, shape):
    control, own = random.standard_normal((2, 32))
    features = 0.5 * np.column_stack([control, control**2 - 1])
    return shape(control + own), ItemDesign(alone(32), [control]), features


def two_valued_columns(random):
    control = random.standard_normal(48)
    values = control[:, None] * random.standard_normal(4) + random.standard_normal((48, 4)) > 0
    features = 0.5 * np.column_stack([control, control**2 - 1])
    return values.astype(float), ItemDesign(alone(48), [control]), features


def categories(values):
    return np.eye(3)[np.digitize(values, (-0.6, 0.6))]


NULLS = {
    "unrelated": lambda r: (r.standard_normal(32), ItemDesign(alone(32)), curve(r.normal(size=32))),
    "pairs": lambda r: in_sets(r, [2] * 16),
    "uneven sets": lambda r: in_sets(r, [1, 2, 2, 3, 3, 4, 5, 6, 7]),
    "control": lambda r: beside_a_control(r, np.positive),
    "two values and a control": lambda r: beside_a_control(r, np.sign),
    "categories and a control": lambda r: beside_a_control(r, categories),
    "two-valued columns and a control": two_valued_columns,
}


@pytest.mark.parametrize("null", NULLS)
def test_a_measure_with_no_effect_seldom_passes_and_one_with_an_effect_does(null):
    false, true = 0, 0
    for seed in range(100):
        random, how = np.random.default_rng(seed), Resampling(0.1, 41, seed, 1)
        values, design, features = NULLS[null](random)
        false += passes(MeasureTest(values, design, how), group_ranks(random, features, design))
        if seed < 10:
            features = np.c_[features, curve(values)]
            true += passes(MeasureTest(values, design, how), group_ranks(random, features, design))
    assert false <= 10  # 5 are expected, and over 10 one time in 90
    assert true >= 8


def test_equally_good_measures_seldom_differ_and_a_better_one_does():
    false, true, design = 0, 0, ItemDesign(alone(32))
    for seed in range(60):
        random, how = np.random.default_rng(seed), Resampling(0.1, 100, seed, 1)
        one, other = random.standard_normal((2, 32))
        both = group_ranks(random, np.c_[curve(one), curve(other)], design)
        false += passes(DifferenceTest(one, other, design, how), both)
        if seed < 10:
            first = group_ranks(random, curve(one), design)
            true += passes(DifferenceTest(one, other, design, how), first)
    assert false <= 7
    assert true == 10


def test_items_that_allow_few_orders_say_so():
    test = MeasureTest(np.arange(4.0), ItemDesign([*"aabb"]), Resampling(0.01, 400, 0, 1))
    test.add(np.ones((1, 1, 6), "f4"), Progress())
    assert test.evidence(sparse.csr_array((1, 1)), Progress()).least_p == pytest.approx(
        0.25, abs=0.06
    )


def test_cancel_stops_it_and_leaves_no_threads():
    data = np.random.default_rng(7).standard_normal((5, 10, VERTICES, 9))
    people = [Person(own, PATCHES[GRID.centres], np.arange(10)) for own in data]
    before = threading.active_count()
    with pytest.raises(Cancelled):
        sums_of(
            people, ItemDesign(alone(10)), 2, Progress(lambda p: p.fraction > 0.3 and p.cancel())
        )
    assert threading.active_count() == before
