import threading

import numpy as np
import pytest
from scipy import ndimage, sparse, stats
from scipy.spatial.distance import pdist

from syntrace.analysis.brain import item_cost
from syntrace.analysis.brain.item_test import (
    Person,
    item_p,
    item_test,
    shuffled_masses,
    shuffled_orders,
)
from syntrace.analysis.errors import Cancelled
from syntrace.analysis.progress import Progress

VERTICES = 7
# On a line of vertices, clusters are what SciPy's image labelling finds.
LINE = sparse.csr_array(sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(VERTICES,) * 2))
PATCHES = sparse.csr_array(LINE + sparse.eye_array(VERTICES))


def recordings(seed, people=5, items=10, strength=0.0):
    """Noise, with each item's own hidden value turning the pattern if there is any strength."""
    random = np.random.default_rng(seed)
    hidden = random.random(items)
    mixture = np.column_stack([np.cos(2.5 * hidden), np.sin(2.5 * hidden)])
    shapes = random.standard_normal((people, 2, VERTICES, 6))
    noise = random.standard_normal((people, items, VERTICES, 6))
    return noise + strength * np.einsum("ik,pkvt->pivt", mixture, shapes), hidden


def run(data, values, shuffles=40, threads=1, progress=None, seed=0):
    options = {"noise": "none", "vertex_p": 0.05, "shuffles": shuffles, "seed": seed}
    return item_test(
        data, PATCHES, 1, values, LINE, threads=threads, progress=progress or Progress(), **options
    )


def plain_fits(person, model):
    fits = np.empty((VERTICES, 3))
    for vertex, time in np.ndindex(fits.shape):
        window = slice(time + person.first_window, time + person.first_window + 3)
        patterns = person.data[:, PATCHES[[vertex]].indices, window]
        rdm = pdist(patterns.reshape(len(patterns), -1), "correlation")
        ranks = stats.rankdata(
            [rdm, model, *(() if person.controls is None else person.controls)], axis=1
        )
        precision = np.linalg.inv(np.corrcoef(ranks))
        fits[vertex, time] = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    return fits


@pytest.mark.parametrize("controlled", [False, True])
def test_equals_plain_loops_with_missing_items_in_any_blocks(controlled, monkeypatch):
    data, hidden = recordings(1, strength=1)
    values, control = np.round(3 * hidden), np.random.default_rng(2).random(10)  # many ties
    people = []
    for number, own in enumerate(data):
        items = np.delete(np.arange(10), number if number > 1 else [])
        controls = pdist(control[items, None])[None] if controlled else None
        people.append(Person(own[items], PATCHES, items, controls, first_window=number % 2))
    orders, expected = shuffled_orders(10, 14, 3), []
    for order in orders:
        maps = [plain_fits(each, pdist(values[order][each.items, None])) for each in people]
        t = stats.ttest_1samp(maps, 0).statistic
        labels, count = ndimage.label(t > 1)
        expected.append(ndimage.sum(t, labels, np.arange(1, count + 1)).max(initial=0))
    assert np.count_nonzero(expected) > 4
    for room, threads in ((2**30, 1), (1050, 2)):
        monkeypatch.setattr(item_cost, "BLOCK_BYTES", room)
        readings = []
        _, null = shuffled_masses(
            lambda index, _, readings=readings: readings.append(index) or people[index],
            5,
            values,
            orders,
            LINE,
            radius_samples=1,
            times=3,
            noise="none",
            threshold=1,
            threads=threads,
            progress=Progress(),
        )
        np.testing.assert_allclose(null, expected, rtol=1e-4)
        assert len(readings) == (5 if threads == 1 else 15)


def test_p_counts_the_observed_order_and_ties():
    p = item_p(np.array([9.0, 8.99999, 3, 0]), np.array([9.0, 2.0]))
    assert p.tolist() == [0.5, 0.75]


def test_a_planted_effect_beats_every_shuffle():
    data, hidden = recordings(4, items=16, strength=2)
    assert run(data, hidden).p[0] == 1 / 40


def test_unrelated_measures_beside_a_strong_effect_pass_one_time_in_twenty():
    data, _ = recordings(5, people=8, items=12, strength=3)
    random, passed, flipped = np.random.default_rng(6), 0, 0
    for seed in range(200):
        test = run(data, random.random(12), shuffles=20, seed=seed)
        passed += bool((test.p <= 0.05).any())
        flipped += np.mean(test.t > test.threshold) > 0.5  # which no sign flip would match
    assert 3 <= passed <= 19
    assert flipped > 25


def test_cancel_stops_it_and_leaves_no_threads():
    data, hidden = recordings(7)
    before = threading.active_count()
    with pytest.raises(Cancelled):
        run(data, hidden, threads=2, progress=Progress(lambda p: p.fraction > 0.3 and p.cancel()))
    assert threading.active_count() == before
