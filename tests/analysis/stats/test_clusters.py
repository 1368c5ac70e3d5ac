"""The group test, against MNE and plain loops."""

import threading

import mne
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, sparse, stats
from scipy.sparse.csgraph import connected_components

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stats.clusters import cluster_test, sign_flips
from syntrace.analysis.stats.verdict import Tails


def line(vertices):
    places = np.arange(vertices)
    return sparse.csr_array(abs(places[:, None] - places) == 1)


def smooth_noise(participants, vertices=30, times=20, seed=0):
    noise = np.random.default_rng(seed).normal(size=(participants, vertices, times))
    return ndimage.gaussian_filter(noise, (0, 1, 1))


def run(maps, adjacency=None, **options):
    defaults = {"vertex_p": 0.05, "permutations": 200, "seed": 3, "threads": 2}
    adjacency = line(maps.shape[1]) if adjacency is None else adjacency
    return cluster_test(maps, adjacency, **{**defaults, "progress": Progress(), **options})


def assert_equals_mne(maps, adjacency, permutations, tails=Tails.ONE):
    ours = run(maps, adjacency, permutations=permutations, tails=tails)
    two = tails is Tails.TWO
    t, clusters, p, null = mne.stats.spatio_temporal_cluster_1samp_test(
        maps.transpose(0, 2, 1).astype(float),
        threshold=stats.t.isf(0.025 if two else 0.05, len(maps) - 1),
        n_permutations=permutations,
        tail=0 if two else 1,
        adjacency=sparse.coo_array(adjacency),
        seed=3,
        verbose="error",
    )
    masses = np.array([t[cluster].sum() for cluster in clusters])
    order, null = np.argsort(-abs(masses)), abs(null)
    labels = np.zeros(t.shape, int)
    for number, index in enumerate(order, 1):
        labels[clusters[index]] = number
    np.testing.assert_allclose(ours.t, t.T, rtol=1e-10)
    assert np.array_equal(ours.labels, labels.T)
    np.testing.assert_allclose(ours.masses, masses[order], rtol=1e-10)
    np.testing.assert_allclose(ours.null, null, rtol=1e-9)
    # Where MNE meets the observed labelling again, rounding decides whether it counts the tie.
    lost_ties = np.isclose(null, null[0], rtol=1e-12) & (null < null[0])
    p[order[0]] += lost_ties.mean()
    np.testing.assert_allclose(ours.p, p[order], rtol=1e-12)
    return ours


@pytest.mark.parametrize(
    ("participants", "permutations", "exhaustive"),
    [(6, 5000, True), (6, 64, True), (6, 63, False), (20, 100, False), (21, 100, False)],
)
def test_equals_mne(participants, permutations, exhaustive):
    maps = smooth_noise(participants)
    maps[:, 5:10, 5:10] += 0.2
    null = assert_equals_mne(maps, line(30), permutations).null
    assert (len(null) == 2**participants) == exhaustive


@pytest.mark.parametrize(
    ("participants", "permutations", "labellings"),
    [(7, 5000, 64), (7, 64, 64), (7, 63, 63), (20, 100, 100), (21, 100, 100)],
)
def test_two_tails_equal_mne(participants, permutations, labellings):
    maps = smooth_noise(participants)
    maps[:, 5:10, 5:10] += 0.3
    maps[:, 10:18, 5:12] -= 0.5  # it touches the other, and must not join it
    ours = assert_equals_mne(maps, line(30), permutations, Tails.TWO)
    assert len(ours.null) == labellings
    assert ours.masses[0] < 0 < ours.masses[1]


def test_equals_mne_on_the_cortex_in_single_precision():
    mesh = fsaverage()
    adjacency = mesh.adjacency(np.unique(mesh.grids[0]))
    noise = smooth_noise(10, adjacency.shape[0], 70)
    maps = np.array([adjacency @ one + one for one in noise], np.float32)
    assert_equals_mne(maps, adjacency, 40)


@settings(derandomize=True, deadline=None, database=None, max_examples=30)
@given(
    participants=st.integers(2, 9),
    vertices=st.integers(1, 25),
    times=st.sampled_from([1, 2, 7, 8, 64, 65, 130]),
    vertex_p=st.sampled_from([0.01, 0.2, 0.5]),
)
def test_any_graph_equals_plain_loops(participants, vertices, times, vertex_p):
    rng = np.random.default_rng(vertices)
    maps = rng.normal(size=(participants, vertices, times))
    adjacency = sparse.csr_array(rng.uniform(size=(vertices, vertices)) < 0.1)
    points = sparse.csr_array(sparse.kronsum(line(times).astype(int), adjacency.astype(int)))
    points.eliminate_zeros()
    result = run(maps, adjacency, vertex_p=vertex_p, permutations=10)
    for signs, largest in zip(sign_flips(participants, 10, 3), result.null, strict=True):
        t = stats.ttest_1samp(maps * signs[:, None, None], 0).statistic.ravel()
        above = np.flatnonzero(t > stats.t.isf(vertex_p, participants - 1))
        clusters = connected_components(points[above][:, above], directed=False)[1]
        assert largest == pytest.approx(np.bincount(clusters, t[above]).max(initial=0))


def test_the_threshold_is_asked_as_p_and_given_as_t():
    assert run(smooth_noise(16), vertex_p=0.01).threshold == pytest.approx(2.602, abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_the_observed_labelling_always_ties_with_itself(seed):
    result = run(smooth_noise(6, seed=seed) + 2)
    assert result.null[0] == result.null[-1] == result.masses[0]
    assert result.p[0] == 2 / 64


def test_flipping_a_participant_of_zeros_is_a_tie():
    maps = smooth_noise(7) + 2
    maps[2] = 0
    assert run(maps).p[0] == 3 / 128


def test_nothing_above_threshold():
    result = run(smooth_noise(8) - 5)
    assert result.masses.shape == result.p.shape == (0,)
    assert not result.labels.any()
    assert len(result.null) == 200


def test_everything_above_threshold():
    result = run(smooth_noise(8) + 5)
    assert result.labels.dtype == np.int32
    assert (result.labels == 1).all()
    assert result.masses == pytest.approx([result.t.sum()])


def test_missing_and_constant_points_are_left_out_of_every_labelling():
    maps = smooth_noise(9) + 0.3
    kept = np.setdiff1d(np.arange(30), [10, 20])
    expected = run(maps[:, kept], line(30)[kept][:, kept])
    maps[4, 10], maps[:, 20] = np.nan, 0.1
    result = run(maps)
    assert np.isnan(result.t[[10, 20]]).all()
    assert not result.labels[[10, 20]].any()
    assert np.array_equal(result.labels[kept], expected.labels)
    assert np.array_equal(result.null, expected.null)


def test_a_planted_effect_is_the_only_significant_cluster():
    maps = smooth_noise(12)
    maps[:, 8:14, 5:12] += 0.5
    result = run(maps, vertex_p=0.01, permutations=1000)
    assert (result.p < 0.05).sum() == 1
    assert (result.labels[8:14, 5:12] == 1).mean() > 0.9


def test_noise_is_significant_one_time_in_twenty():
    alarms = [
        (run(smooth_noise(10, seed=s), seed=s, threads=1).p <= 0.05).any() for s in range(300)
    ]
    assert 6 <= sum(alarms) <= 26


def test_threads_do_not_change_the_result():
    one, three = (run(smooth_noise(12), permutations=500, threads=count) for count in (1, 3))
    assert np.array_equal(one.null, three.null)


def test_cancel_stops_it_and_leaves_no_threads():
    before = threading.active_count()
    progress = Progress(lambda bar: bar.cancel() if bar.fraction > 0 else None)
    with pytest.raises(Cancelled):
        run(smooth_noise(14), permutations=5000, threads=3, progress=progress)
    assert progress.fraction < 0.1
    assert threading.active_count() == before


@pytest.mark.parametrize(
    ("participants", "options", "message"),
    [(1, {}, "2 participants"), (5, {"vertex_p": 2.6}, "2.6"), (5, {"permutations": 0}, "1 perm")],
)
def test_refusals(participants, options, message):
    with pytest.raises(InputError, match=message):
        run(smooth_noise(participants), **options)


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_the_unit_of_the_maps_does_not_matter(unit):
    maps = smooth_noise(9)
    np.testing.assert_allclose(run(maps * unit).null, run(maps).null, rtol=1e-9)


def test_many_participants_equal_mne():
    assert_equals_mne(smooth_noise(161), line(30), 50)
