"""Two measures against each other, by SciPy and MNE."""

import numpy as np
import pytest
from contrast_making import MIDDLE, TIE, column, fits, group_of, mne_clusters
from lesion_making import IDS, LAYER, LAYER_MEASURE, hidden
from scipy import stats

from syntrace.analysis.analyses.comparison.step import Comparison
from syntrace.analysis.stimuli.editing import add_columns


@pytest.mark.parametrize(("other", "last"), [("noisy", None), ("gappy", len(IDS) - 3)])
def test_a_comparison_is_paired_and_partial_on_the_items_that_both_have(made, run, other, last):
    standing = run(comparisons=[Comparison("true", other)], controls=[LAYER_MEASURE.name])
    one, two, held = column(made, "true"), column(made, other), hidden()[:, LAYER]
    first, second = fits(made, one, two, controls=[held], last=last)
    better, worse = (group_of(made, standing, n) for n in (f"true > {other}", f"{other} > true"))
    assert better.values == pytest.approx(stats.ttest_rel(first, second).statistic, abs=2e-3)
    assert worse.values == pytest.approx(-better.values)
    assert better.p_participants == pytest.approx(
        [min(1, 2 * p) for _, p in mne_clusters(first - second)], abs=2 * TIE
    )
    assert any("fitted again" in note for note in better.notes) == bool(last)
    for name, own, rest in ((f"true beyond {other}", one, two), (f"{other} beyond true", two, one)):
        [partial] = fits(made, own, controls=[held, rest], last=last)
        expected = stats.ttest_1samp(partial, 0).statistic
        assert group_of(made, standing, name).values == pytest.approx(expected, abs=2e-3)


def test_the_true_measure_beats_an_unrelated_one_and_adds_to_a_noisy_copy(made, run):
    unrelated = np.random.default_rng(2).standard_normal(len(IDS))
    items = add_columns(made[1].items, {"unrelated": [f"{value:.4f}" for value in unrelated]})
    asked = Comparison("true", "unrelated"), Comparison("true", "noisy")
    standing = run(items=items, comparisons=asked, propose_sets=False)
    far, near = ([group_of(made, standing, q.name) for q in each.questions] for each in asked)
    assert [bool(len(group.significant)) for group in far] == [True, False, True, False]
    assert far[0].inside[MIDDLE, 6]
    assert [bool(len(group.significant)) for group in near] == [False, False, True, False]
    # Everyone favours it over its copy, but 24 items are too few to say that others would.
    assert near[0].over_participants_only.tolist() == [1]
    standing = run(comparisons=asked[1:])
    assert not standing.study.edited(**standing.study.removal_of("noisy")).comparisons
