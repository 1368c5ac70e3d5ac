from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis.recordings.finding import distinct_names
from syntrace.analysis.recordings.matching import match_trials

ids = st.text("01a.A", max_size=3)


def test_repeats_missing_and_fillers_are_told_apart():
    match = match_trials(["B", "A", "A", "filler", "B", ""], ["A", "B", "C"], loose=False)
    assert match.trials == {"A": (1, 2), "B": (0, 4)}
    assert (match.missing, match.unmatched) == (("C",), ("filler", ""))
    assert match.details()[-1] == "Repeats averaged for 2 items: A (×2), B (×2)."


def test_a_guess_is_shown_and_made_only_when_asked():
    trials, items = ["001", "2.0", "S03", "10", "1.05"], ["1", "2", "s3", "10", "1.5"]
    strict, loose = (match_trials(trials, items, loose) for loose in (False, True))
    assert list(strict.trials) == ["10"]
    assert strict.details()[0].endswith("NOT joined: 001 = 1, 2.0 = 2, S03 = s3.")
    assert loose.trials == {"1": (0,), "10": (3,), "2": (1,), "s3": (2,)}


def test_a_file_name_with_its_accent_split_off_is_a_lookalike():
    assert match_trials(["e\u0301"], ["é"], loose=False).lookalikes == {"e\u0301": "é"}


def test_no_guess_is_made_between_two_candidates():
    assert match_trials(["01"], ["1", "001"], loose=True).trials == {}
    assert match_trials(["01", "1"], ["1"], loose=True).trials == {"1": (1,)}


@given(st.lists(ids), st.lists(ids.filter(bool), unique=True), st.booleans())
def test_every_trial_and_item_is_accounted_for_once(trials, items, loose):
    match = match_trials(trials, items, loose)
    joined = [index for group in match.trials.values() for index in group]
    assert len(set(joined)) == len(joined) == len(trials) - len(match.unmatched)
    assert sorted([*match.trials, *match.missing]) == sorted(items)
    for item, group in match.trials.items():
        assert len({trials[index] for index in group}) == 1
        assert trials[group[0]] == item or (loose and item not in trials)


def test_participants_in_like_named_folders_keep_apart():
    assert distinct_names([Path("/d/s1/stc"), Path("/d/s2/stc")]) == ["s1", "s2"]
    assert distinct_names([Path("/d/a-epo.fif"), Path("/d/b_epo.fif.gz")]) == ["a", "b"]
