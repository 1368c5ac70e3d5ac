import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.effects.cluster_plot import region_traces
from syntrace.analysis.effects.group import Group
from syntrace.analysis.effects.pair import overlap
from syntrace.analysis.effects.region_course import Peak
from syntrace.analysis.effects.sign_flips import cohens_d
from syntrace.analysis.effects.word_lines import word_lines
from syntrace.analysis.plots.cortex.film import FrameSettings
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stats.corrections import corrected
from syntrace.analysis.stimuli.items import Item, ItemTable

NAN = np.nan


def source_map(left, values, start_ms=0):
    return SourceMap(
        left=np.array(left),
        right=np.empty(0, int),
        start_ms=start_ms,
        step_ms=10,
        values=np.array(values, float),
    )


def test_masses_and_region_traces_equal_sums_by_hand():
    t = [[1, 4, 5, 0], [2, 1, 6, 3], [NAN, NAN, NAN, NAN], [7, 0, 1, 2], [0, 0, 0, 0]]
    labels = [[0, 1, 1, 0], [0, 0, 1, 1], [0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0]]
    group = Group(
        **vars(source_map(range(5), t)),
        **{"mesh": "", "participants": [], "threshold": 2.5, "cluster_p": 0.05, "labellings": 100},
        **{"labels": np.array(labels), "masses": np.array([18, 7]), "items": 9, "sets": 9},
        **{"p_participants": np.array([0.01, 0.02]), "p_items": np.array([0.02, 0.05])},
        **{"effect_sizes": np.ones(2), "cohens_d": np.ones(2), "least_p_items": 0.01},
        notes=[],
    )
    assert (list(group.significant), list(group.marginal(0.1))) == ([1], [2])
    np.testing.assert_array_equal(group.vertex_mass([1]), [9, 9, NAN, NAN, NAN])
    np.testing.assert_array_equal(group.mass_over_time(1), [0, 4, 11, 3])
    rows = {"small": np.array([1, 2, 3]), "large": np.array([0, 1]), "untouched": np.array([4])}
    large, small = region_traces(group, [1], rows)
    assert (large.name, large.onset, large.mass) == ("large", 1, 2.5 + 5.5 + 1.5)
    assert (small.onset, small.mass, small.peak_t.tolist()) == (2, 3.5 + 2.5, [7, 1, 6, 3])


def test_the_peaks_d_follows_from_t_and_is_unbiased_only_when_held_out():
    random = np.random.default_rng(0)
    peaks = [Peak.of(random.standard_normal((12, 60))) for _ in range(300)]
    t = stats.ttest_1samp(peaks[0].values, 0).statistic
    assert cohens_d(peaks[0].values) == pytest.approx(t / np.sqrt(12))
    assert np.mean([peak.values for peak in peaks]) > 0.5
    assert abs(np.mean([peak.held_out for peak in peaks])) < 0.1
    assert Peak.of(np.array([[1, 9, 2], [1, NAN, 3]])).sample == 2


def test_overlap_joins_by_vertex_and_time_not_by_position():
    one = source_map([0, 1, 2], [[3, 3, 3], [NAN, 4, 9], [5, NAN, NAN]])
    other = source_map([1, 2, 3], [[6, 7, 8], [NAN, 5, 5], [3, 3, 3]], start_ms=10)
    both = overlap(one, other, fsaverage(), same_clock=True)
    assert (both.vertices.tolist(), both.times_ms.tolist()) == ([1, 2], [10, 20])
    np.testing.assert_array_equal(both.lesser_t, [[4, 7], [NAN, NAN]])
    apart = overlap(one, other, fsaverage(), same_clock=False)
    assert (apart.in_space.tolist(), len(apart.times_ms)) == ([True, True], 0)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("Holm", "holm"), ("Bonferroni", "bonferroni"), ("false discovery rate", "fdr_bh")],
)
def test_corrections_equal_statsmodels_and_count_tests_that_have_not_run(ours, theirs):
    p = [0.04, 0.001, 0.3, 0.012, 0.012, 0.011]
    expected = multipletests([*p, 1], method=theirs)[1]
    np.testing.assert_allclose(corrected([*p, NAN], ours), [*expected[:-1], NAN])


def test_word_lines_count_from_each_items_own_onset():
    times = [("1000", "1200", "1300"), ("2000", "2300", "2500"), ("1500", "", "1900")]
    columns = ("MV onset", "mv uniqueness point", "MV offset")
    items = (
        *(Item(f"s{n}", values=own) for n, own in enumerate(times)),
        Item("out", included=False, values=("0", "9", "9")),
    )
    onset, unique, offset = word_lines(ItemTable(items, columns), "MV")
    assert (onset[1:], offset[1:]) == ((0, 0), (400, 100))
    assert unique[1:] == pytest.approx((250, np.std([200, 300], ddof=1)))
    assert word_lines(ItemTable(items, columns), "V1") == []


def test_frames_are_the_nearest_samples_and_too_many_are_refused():
    times = np.arange(0.0, 100, 10)
    assert FrameSettings(start_ms=15, end_ms=90, every_ms=33).samples(times, 9) == [2, 5, 9]
    assert FrameSettings(start_ms=20, end_ms=20, every_ms=0.001).samples(times, 9) == [2]
    for end, fault in ((90, "10 frames"), (-5, "no sample")):
        with pytest.raises(InputError, match=fault):
            FrameSettings(end_ms=end).samples(times, 9)
