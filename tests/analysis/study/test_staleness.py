import shutil
from dataclasses import replace

import numpy as np
import pytest
from making import CENTRE, command, planted, refusal, small_study, write_trials

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.measures.depth import DepthMeasure
from syntrace.analysis.analyses.rsa.step import Fit
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("finished"))
    folder.save(small_study(folder.path))
    run(folder, folder.load())
    return folder.path


@pytest.fixture
def folder(finished, tmp_path):
    return StudyFolder(shutil.copytree(finished, tmp_path / "copy"))


def run(folder, study, progress=None):
    log = RunLog()
    run_study(folder, study, 2, progress or Progress(), log)
    return len(log.done)


def outstanding(folder, study):
    """The state and reason of whatever is not current, by participant; "" is the group."""
    status = study_status(folder, study, Progress()).status
    return {t.participant: (s.state, s.reason) for t, s in status.items() if s.state != "current"}


def results(folder, study, measure="size"):
    return load_effect(folder.results, study_status(folder, study, Progress()), measure)


def with_item(study, row, **changes):
    items = list(study.items.items)
    items[row] = replace(items[row], **changes)
    return study.edited(items=replace(study.items, items=tuple(items)))


def test_a_copied_study_is_current_and_shows_the_planted_cluster(folder):
    study = folder.load()
    assert run(folder, study) == 0
    found = results(folder, study)
    assert list(found.group.significant) == [1]
    assert found.group.labels[CENTRE, found.group.sample_at(50)] == 1
    fits = np.array(list(found.fits_at(np.array([CENTRE])).values()), float)
    t = fits.mean(axis=0) / fits.std(axis=0, ddof=1) * np.sqrt(6)
    np.testing.assert_allclose(found.group.values[CENTRE], t, rtol=1e-5)


def test_a_setting_makes_only_its_results_stale_and_undoing_it_restores_them(folder):
    study = folder.load()
    looser = study.edited(group=study.group.model_copy(update={"vertex_p": 0.05}))
    assert outstanding(folder, looser) == {"": ("stale", "the vertex threshold p changed")}
    assert results(folder, looser).stale == {"": "the vertex threshold p changed"}
    assert run(folder, looser) == 1
    wider = study.edited(searchlight=study.searchlight.model_copy(update={"radius_mm": 25}))
    assert set(outstanding(folder, wider).values()) == {("stale", "the patch radius changed")}
    assert outstanding(folder, study) == {}


def test_only_edits_that_matter_make_results_stale(folder):
    study = folder.load()
    size, other = study.items.items[0].values
    assert outstanding(folder, with_item(study, 0, values=(size, "9"), sentence="New")) == {}
    backwards = replace(study.items, items=study.items.items[::-1])
    assert (
        outstanding(folder, study.edited(items=backwards, recordings=study.recordings[::-1])) == {}
    )
    for edit in ({"values": ("99", other)}, {"included": False}):
        stale = outstanding(folder, with_item(study, 0, **edit))
        assert len(stale) == 7
        assert stale[""] == ("stale", "the measure changed")


def test_a_new_measure_leaves_the_old_one_alone(folder):
    study = folder.load().edited(tested=("size", "other"))
    assert run(folder, study) == 7
    assert outstanding(folder, study) == {}


def test_a_changed_recording_reruns_that_participant_and_the_group(folder):
    study = folder.load()
    write_trials(study.recordings[2].path, planted(2))
    assert outstanding(folder, study) == {}
    write_trials(study.recordings[2].path, planted(77))
    reason = ("stale", "the recording changed")
    assert outstanding(folder, study) == {"p2": reason, "": reason}
    assert run(folder, study) == 2


def test_a_cancelled_run_resumes_at_the_next_participant(folder):
    study, log = folder.load().edited(tested=("other",)), RunLog()
    progress = Progress(lambda progress: len(log.done) == 2 and progress.cancel())
    with pytest.raises(Cancelled):
        run_study(folder, study, 2, progress, log)
    assert run(folder, study) == 5


def test_results_outlive_their_recordings(folder):
    study = folder.load()
    assert outstanding(folder, study) == {}
    shutil.rmtree(study.recordings[0].path)
    assert outstanding(StudyFolder(folder.path), study) == {}
    with pytest.raises(InputError, match="p0 was not found"):
        run(folder, study.edited(tested=("other",)))
    assert set(outstanding(folder, study.edited(tested=("other",)))) == {"p0", ""}


def test_a_failed_participant_stops_the_group_test_but_not_the_others(folder, capsys):
    study = folder.load().edited(tested=("other",))
    folder.save(study)
    (study.recordings[1].path / "s7-lh.stc").write_bytes(b"damaged")
    assert "s7-lh.stc" in refusal(capsys, "run", folder.path)
    assert set(outstanding(folder, study)) == {"p1", ""}


def test_one_person_cannot_count_twice(folder):
    study = folder.load()
    write_trials(study.recordings[1].path, planted(0))
    assert outstanding(folder, study)[""] == (
        "cannot run",
        "p1 holds the very same data as p0. Remove one.",
    )


def test_a_damaged_result_is_named_and_recomputed(folder):
    study = folder.load()
    key = results(folder, study).records["p3"].key
    (folder.path / "results" / key / "arrays.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match=f"{key} was damaged"):
        folder.results.read(key, Fit)
    assert outstanding(folder, study) == {"p3": ("stale", "the stored result was damaged")}
    assert run(folder, study) == 1


def test_a_bert_measure_goes_stale_only_with_the_words_it_reads(folder):
    study, roles = folder.load(), {"SN": 1, "V1": 2}
    nouns = [
        "dog",
        "cat",
        "boy",
        "girl",
        "king",
        "horse",
        "ship",
        "door",
        "army",
        "child",
        "bird",
        "car",
    ]
    for row, noun in enumerate(nouns):
        study = with_item(study, row, sentence=f"The {noun} moved away.", roles=roles)
    measure = DepthMeasure(kind="word", word="SN", heard="V1", layer=8)
    study = study.edited(depth_measures=(measure,), tested=(measure.name,))
    assert run(folder, study) == 8
    assert outstanding(folder, with_item(study, 0, sentence="The dog moved on.")) == {}
    stale = outstanding(folder, with_item(study, 0, sentence="The fox moved away."))
    assert set(stale.values()) == {("stale", "the sentences changed")}


def test_the_run_command_prints_clusters_or_why_there_are_none(folder, capsys):
    assert command("run", folder.path) == 0
    assert (
        "1 significant cluster: p < 0.05 over 6 participants and 12 items"
        in capsys.readouterr().out
    )
    study = folder.load()
    folder.save(study.edited(recordings=study.recordings[:1]))
    assert command("run", folder.path) == 0
    assert "no group test for one participant" in capsys.readouterr().out
    assert "is not a study" in refusal(capsys, "run", folder.path / "p0")


def test_a_recording_that_changes_during_a_run_leaves_no_result_under_its_old_key(folder):
    study = folder.load()
    study = study.edited(searchlight=study.searchlight.model_copy(update={"radius_mm": 0}))
    first, second = study.recordings[:2]
    file = min(first.path.glob("*-lh.stc"))
    before, other = file.read_bytes(), (second.path / file.name).read_bytes()

    def export_again(progress):
        if progress.message == f"Reading {first.participant}" and file.read_bytes() == before:
            file.write_bytes(other)

    with pytest.raises(InputError, match="changed during the run"):
        run(folder, study, Progress(export_again))
    file.write_bytes(before)
    assert outstanding(folder, study).keys() == {first.participant, ""}


def test_one_person_is_not_counted_twice_though_both_fits_are_stored(folder):
    study = folder.load()
    first, *rest = study.recordings
    renamed = first.changed(participant="renamed")
    run(folder, study.edited(recordings=[renamed, *rest]))
    with pytest.raises(InputError, match="the very same data"):
        run(folder, study.edited(recordings=[first, renamed, *rest]))
