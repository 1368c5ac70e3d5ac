from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis.recordings.matching import match_trials, with_lists


def square(sets, conditions):
    ids = [f"{item}_{condition}" for item in range(sets) for condition in range(conditions)]
    lists = [[f"{n}_{(n + turn) % conditions}" for n in range(sets)] for turn in range(conditions)]
    return ids, lists


def matched(ids, *people):
    sets, conditions = ({item: item.split("_")[part] for item in ids} for part in (0, 1))
    return with_lists([match_trials(own, ids, False) for own in people], sets, conditions)


@given(st.integers(4, 20), st.integers(2, 4), st.integers(1, 4))
def test_nothing_is_missing_from_a_whole_square(sets, conditions, people):
    ids, lists = square(sets, conditions)
    for own, match in zip(lists, matched(ids, *lists[:people]), strict=False):
        assert (match.missing, match.unshown) == ((), {*ids} - {*own})


def test_a_lost_trial_is_missing_and_someone_with_that_list_says_which():
    ids, (first, second) = square(10, 2)
    assert matched(ids, first[1:], second)[0].missing == ("0_0", "0_1")
    assert matched(ids, first[1:], second, first)[0].missing == ("0_0",)


def test_a_full_design_has_no_lists():
    ids, _ = square(10, 2)
    [match] = matched(ids, ids[3:])
    assert (match.missing, match.unshown) == (tuple(ids[:3]), set())


def test_a_condition_that_nobody_has_is_missing():
    ids, _ = square(10, 2)
    assert matched(ids, ids[::2], ids[::2])[0].missing == tuple(ids[1::2])
