"""Whose file is whose. Names alone decide that, so most files here are empty."""

import pytest

from syntrace.analysis.core.errors import Cancelled
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import Cut
from syntrace.analysis.recordings.draft import Draft
from syntrace.analysis.recordings.finding import find_participants, new_recordings, relinked


@pytest.fixture
def lab(tmp_path):
    def draft(*names):
        for name in names:
            (path := tmp_path / "lab 1" / name).parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        paths = find_participants(tmp_path / "lab 1", Progress())
        return Draft(tuple(new_recordings(paths, (), ("SN", "V1", "MV"))))

    return draft


def titles(draft):
    return [each.title for each in draft.recordings()]


def test_each_participant_gets_their_own_log_or_none(lab, tmp_path):
    draft = lab(*(f"subject{n}-epo.fif" for n in (1, 2, 10)), "logs/log_1.csv", "logs/log_10.csv")
    files = draft.choosing(log=tmp_path / "lab 1/logs/log_1.csv", snr=2).each_file()
    assert [(f.participant, f.log and f.log.name, f.snr) for f in files] == [
        ("subject1", "log_1.csv", 2),
        ("subject2", None, 2),
        ("subject10", "log_10.csv", 2),
    ]


def test_a_second_run_never_takes_the_second_participants_files(lab, tmp_path):
    runs = (f"s{person}_run{run}_raw.fif" for person in (1, 2) for run in (1, 2))
    draft = lab(*runs, "s1-inv.fif", "s2-inv.fif", "s1-morph.h5", "s2-morph.h5")
    recordings = draft.choosing(morph=tmp_path / "lab 1/s1-morph.h5").recordings()
    assert [[(r.inverse.name, r.morph.name) for r in (e, *e.runs)] for e in recordings] == [
        [("s1-inv.fif", "s1-morph.h5")] * 2,
        [("s2-inv.fif", "s2-morph.h5")] * 2,
    ]


def test_bids_sessions_are_one_person_with_their_own_events(lab):
    stems = [f"sub-0{p}/ses-{s}/eeg/sub-0{p}_ses-{s}_task-a" for p in (1, 2) for s in (1, 2)]
    draft = lab(*(stem + end for stem in stems for end in ("_eeg.vhdr", "_events.tsv")))
    assert titles(draft) == ["sub-01", "sub-02"]
    assert draft.recordings()[1].runs[0].events.name == "sub-02_ses-2_task-a_events.tsv"


def test_two_sites_keep_their_first_participants_apart(lab):
    assert titles(lab(*(f"{site}/sub-01/sub-01_eeg.edf" for site in "ab"))) == ["a", "b"]


def test_a_role_in_every_name_is_the_epoch(lab):
    draft = lab(*(f"{name}/{role}/1-lh.stc" for name in ("ann", "bo") for role in ("MV", "V1")))
    assert titles(draft) == ["ann (MV)", "ann (V1)", "bo (MV)", "bo (V1)"]


def test_initials_are_not_taken_for_a_role(lab):
    assert titles(lab(*(f"{name}/1-lh.stc" for name in ("AB", "MV", "SN")))) == ["AB", "MV", "SN"]


def test_reopening_the_choices_changes_nothing(lab):
    files = lab(
        "a_run1_raw.fif", "a_run2_raw.fif", "b_run1_raw.fif", "a-inv.fif", "b-inv.fif"
    ).files
    recordings = Draft(files, cut=Cut(delay_ms=26), roles=("V1", "MV")).recordings()
    assert Draft.of(recordings, None).recordings() == recordings


def test_a_moved_recording_is_relinked_only_to_its_own_files(lab, tmp_path):
    ann, bo = lab("ann/stc/1-lh.stc", "bo/stc/1-lh.stc").files
    moved = (tmp_path / "lab 1").rename(tmp_path / "moved")
    assert relinked(bo, moved).path == moved / "bo/stc"
    assert relinked(ann, moved / "bo") == ann


def test_a_longer_number_is_someone_elses_name(lab, tmp_path):
    first, _ = lab("p1/stc/1-lh.stc", "p10/stc/1-lh.stc").files
    moved = (tmp_path / "lab 1").rename(tmp_path / "moved")
    assert relinked(first, moved / "p10") == first
    assert relinked(first, moved / "p1").path == moved / "p1/stc"


def test_the_search_can_be_cancelled(tmp_path):
    (progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        find_participants(tmp_path, progress)
