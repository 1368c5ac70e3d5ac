"""Sessions, tasks and stages, by the names of empty files."""

import pytest

from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.finding import find_participants, joined, new_recordings
from syntrace.analysis.recordings.name_parts import rival_versions, version_of


@pytest.fixture
def found(tmp_path):
    def files(*names, present=()):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        return new_recordings(find_participants(tmp_path, Progress()), present, ("V1", "MV"))

    return files


def test_a_bids_root_gives_one_task_and_stage_and_no_empty_room(found):
    raw = "sub-0{0}/ses-1/meg/sub-0{0}_ses-1_{1}_meg.fif"
    kinds = ("task-rest", "task-words", "task-words_proc-sss", "task-noise", "acq-crosstalk")
    derived = "derivatives/mne/sub-0{0}/ses-1/meg/sub-0{0}_ses-1_task-words_proc-{1}_raw.fif"
    files = found(
        *(raw.format(n, kind) for n in (1, 2, 3) for kind in kinds),
        *(derived.format(n, stage) for n in (1, 2) for stage in ("filt", "clean")),
        "sub-emptyroom/ses-2020/meg/sub-emptyroom_ses-2020_task-noise_meg.fif",
    )
    assert {each.participant for each in files} == {"sub-01", "sub-02", "sub-03"}
    assert [version.title for version in rival_versions(files)] == [
        "words, derivatives/mne proc-clean",
        "words, derivatives/mne proc-filt",
        "words, proc-sss",
        "words, as recorded",
        "rest, as recorded",
    ]


@pytest.mark.parametrize(("cleaned", "taken"), [("1", ""), ("12", "clean")])
def test_the_stage_that_most_people_have_is_taken(found, cleaned, taken):
    files = found(*(f"s{n}-epo.fif" for n in "123"), *(f"s{n}_clean-epo.fif" for n in cleaned))
    assert {each.participant for each in files} == {"s1", "s2", "s3"}
    assert rival_versions(files)[0].stage == taken


def test_lists_and_epochs_that_are_named_as_tasks_are_no_rivals(found):
    files = found(*(f"sub-{n}_task-list{n}_eeg.edf" for n in "12"))
    assert len({*map(version_of, files)}) == 2
    assert rival_versions(files) == []


@pytest.mark.parametrize(
    "name",
    [
        "s{0}_ses{1}-epo.fif",
        "s{0}_session-{1}_raw.fif",
        "day{1}/s{0}.edf",
        "s{0}/session{1}/data-epo.fif",
        "s{0}/run{1}_raw.fif",
        "s{0}/visit {1}/7-lh.stc",
    ],
)
def test_sessions_are_runs_of_one_person(found, name):
    files = found(*(name.format(person, session) for person in "12" for session in "12"))
    assert [(each.participant, len(each.runs)) for each in joined(files)] == [("s1", 1), ("s2", 1)]


def test_a_session_that_is_added_later_is_no_new_person(found):
    present = found("sub-01/ses-1/eeg/sub-01_ses-1_eeg.edf")
    later = found("sub-01/ses-2/eeg/sub-01_ses-2_eeg.edf", present=present)
    assert [each.participant for each in later] == ["sub-01"]
