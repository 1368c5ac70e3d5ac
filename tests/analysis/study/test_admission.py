"""Too few items and unlike times are settled before the run, by name."""

import numpy as np
import pytest
from making import command
from people_making import IDS, eeg, epochs_of, people, problems, roster_of, saved, study_of
from saved_studies import run

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.recordings.admission import admitted
from syntrace.analysis.study.enrolment import admission_notes, participants_in
from syntrace.analysis.study.status import study_status

LEFT_OUT = "x was left out for having only 5 items, where others have 40."


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    return people(tmp_path_factory.mktemp("group"), 3)


def with_items(folder, name, ids, seed=9):
    return saved(folder, name, epochs_of(eeg(seed, len(ids)), ids))


def group_of(folder, study):
    run(folder, study)
    return load_effect(folder.results, study_status(folder, study, Progress()), "size").group


def test_someone_with_few_items_counts_only_by_choice(tmp_path, group):
    folder = StudyFolder(tmp_path / "study")
    folder.save(study := study_of([*group, with_items(tmp_path, "x", IDS[:5])]))
    ours = group_of(folder, study)
    assert ours.participants == ["s1", "s2", "s3"]
    other = StudyFolder(tmp_path / "other")
    other.save(study_of(group))
    np.testing.assert_array_equal(ours.values, group_of(other, study_of(group)).values)
    standing = study_status(folder, study, Progress())
    assert admission_notes(standing.enrolments, "") == [LEFT_OUT]
    assert not any(each.left_out for task in standing.status for each in task.reads)
    study = study.edited(included_anyway=["x"])
    assert group_of(folder, study).participants == ["s1", "s2", "s3", "x"]
    assert admission_notes(study_status(folder, study, Progress()).enrolments, "") == [
        "x was included by choice, with only 5 items, where others have 40."
    ]


def test_the_run_and_the_report_say_who_was_left_out(tmp_path, group, capsys):
    StudyFolder(tmp_path / "study").save(study_of([*group, with_items(tmp_path, "x", IDS[:5])]))
    assert command("run", tmp_path / "study") == 0
    assert LEFT_OUT in capsys.readouterr().err
    assert command("report", tmp_path / "study", "--out", tmp_path / "report") == 0
    [page] = (tmp_path / "report").glob("*.html")
    assert LEFT_OUT in page.read_text("utf-8")
    assert "had 3 participants" in page.read_text("utf-8")


@pytest.mark.parametrize(
    ("counts", "left_out"),
    [
        ((40, 5), [5]),
        ((40, 40, 20, 19), []),
        ((40, 40, 40, 20, 19), [19]),
        ((40, 40, 40, 2), [2]),
        ((40, 5, 6, 7), [5, 6, 7]),
        ((40, 10, 10, 10), []),
        ((8, 8, 7), []),
    ],
)
def test_too_few_is_under_half_of_what_others_have(tmp_path, counts, left_out):
    recordings = [with_items(tmp_path, f"s{n}", IDS[:count], n) for n, count in enumerate(counts)]
    enrolments = roster_of(tmp_path, recordings)
    assert [
        count for count, each in zip(counts, enrolments, strict=True) if each.left_out
    ] == left_out
    assert not any(each.problem for each in enrolments)


def test_a_latin_square_leaves_nobody_out(tmp_path):
    lists = [with_items(tmp_path, f"s{n}", IDS[n % 4 :: 4], n) for n in range(8)]
    enrolments = roster_of(tmp_path, lists)
    assert len(participants_in(enrolments, "")) == 8
    assert not any(each.problem or each.note for each in enrolments)


def test_rejected_trials_that_were_saved_blank_are_no_items(tmp_path, group):
    data = eeg(9)
    data[5:20], data[20:] = 0, np.nan
    enrolments = roster_of(tmp_path, [*group, saved(tmp_path, "x", epochs_of(data))])
    assert admission_notes(enrolments, "") == [LEFT_OUT]


def test_a_person_is_left_out_only_of_the_epoch_that_lacks_items(tmp_path, group):
    few, full = with_items(tmp_path, "x", IDS[:5]), with_items(tmp_path, "y", IDS)
    recordings = [each.changed(epoch=epoch) for each in group for epoch in "AB"]
    recordings += [few.changed(epoch="A"), full.changed(participant="x", epoch="B")]
    enrolments = roster_of(tmp_path, recordings)
    assert [len(participants_in(enrolments, epoch)) for epoch in "AB"] == [3, 4]


def test_ids_that_do_not_match_are_a_fault_and_no_reason_to_leave_out(tmp_path, group):
    for ids in ([f"other{n}" for n in range(40)], [*IDS[:2], *map(str.upper, IDS[2:])]):
        *_, last = roster_of(tmp_path, [*group, with_items(tmp_path, "x", ids)])
        assert last.at_fault
        assert not last.left_out


@pytest.mark.parametrize(
    ("samples", "times", "said"),
    [
        (50, {"start": 0.1}, "a can be fitted from 110 to 580 ms, and others from -90 to 580 ms"),
        (40, {}, "a can be fitted from -90 to 280 ms"),
        (140, {"rate": 200}, "a is sampled at 200 Hz from -100 ms, but s1 at 100 Hz"),
    ],
)
def test_unlike_times_are_refused_before_any_fit(tmp_path, group, samples, times, said):
    odd = saved(tmp_path, "a", epochs_of(eeg(9, samples=samples), **times))
    assert list(problems(tmp_path, [odd, *group])) == ["a"]
    folder = StudyFolder(tmp_path / "study")
    folder.save(study_of([*group, odd]))
    with pytest.raises(InputError, match=said):
        run(folder, folder.load())
    assert not folder.results.records(Progress())


def test_times_that_cost_the_others_nothing_are_accepted(tmp_path, group):
    longer = saved(tmp_path, "long", epochs_of(eeg(8, samples=120), start=-0.3))
    one_less = saved(tmp_path, "less", epochs_of(eeg(7, samples=69)))
    assert problems(tmp_path, [*group, longer, one_less]) == {}
    late = saved(tmp_path, "late", epochs_of(eeg(9, samples=50), start=0.1))
    chosen = study_of(group).searchlight.model_copy(update={"start_ms": 110})
    assert problems(tmp_path, [*group, late], searchlight=chosen) == {}


def test_the_same_is_settled_with_no_study(tmp_path, group):
    def settle(recordings, *included):
        everyone = [each.participant for each in roster_of(tmp_path, recordings)]
        kept, notes = admitted(everyone, study_of(group).period, included, Progress())
        return [each.name for each in kept], notes

    few = with_items(tmp_path, "x", IDS[:5])
    assert settle([few, *group]) == (["s1", "s2", "s3"], [LEFT_OUT])
    assert settle([few, *group], "x")[0] == ["x", "s1", "s2", "s3"]
    with pytest.raises(InputError, match='No participant is named "y"'):
        settle(group, "y")
    with pytest.raises(InputError, match="z and s1 are one recording"):
        settle([*group, saved(tmp_path, "z", epochs_of(2 * eeg(1)))])
