"""Large jobs: what they hold in memory, what is refused, and Cancel during a long set-up."""

import threading
import tracemalloc

import numpy as np
import pytest
from making import ICO3, IDS, noise, refusal, small_study, write_items, write_map

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.rsa.recorded import read_recorded
from syntrace.analysis.analyses.rsa.step import RSA, FitRequest
from syntrace.analysis.core import processor
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.group_settings import GroupSettings
from syntrace.analysis.effects.sign_flips import SIGN_FLIPS, MapsRequest, common_points
from syntrace.analysis.recordings.reading import Run
from syntrace.analysis.recordings.scans import Scans
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.spaces.maps import SourceMap
from syntrace.analysis.stimuli.measure import Measure
from syntrace.analysis.study.enrolment import enrol
from syntrace.analysis.study.status import study_status


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return small_study(tmp_path_factory.mktemp("trials"), 2)


@pytest.fixture
def participant(study, tmp_path):
    return enrol(study, Scans(tmp_path), Progress())[0].participant


@pytest.fixture
def small_computer(monkeypatch):
    monkeypatch.setattr(processor, "machine_memory", lambda: 500_000)


def peak_of(work):
    work()  # what it imports and caches does not count
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def group_of(values):
    maps = (SourceMap(left=ICO3, right=ICO3, start_ms=0, step_ms=10, values=v) for v in values)
    return MapsRequest({f"p{n}": each for n, each in enumerate(maps)}, fsaverage())


def test_the_common_points_are_one_copy():
    values = noise(0, items=20, samples=40)
    (_, _, common, _), peak = peak_of(lambda: common_points(group_of(values)))
    assert np.array_equal(common, values)
    assert peak < 1.3 * values.nbytes


def test_blank_items_and_flat_sources_are_cut_in_one_copy(study, participant):
    recorded = read_recorded(study.searchlight, participant, Progress())
    recorded.data[1:, 5] = 1  # flat only once the first item is gone
    recorded.data[0, 6, 0] = recorded.data[3, 7, 0] = np.nan
    used, peak = peak_of(lambda: recorded.only(IDS[1:]))
    assert np.array_equal(used.data, np.delete(recorded.data[1:], [5, 7], axis=1))
    assert peak < 1.6 * recorded.data.nbytes


def test_the_steps_refuse_what_cannot_fit(study, participant, small_computer):
    request = FitRequest(participant, Measure.from_numbers("size", study.items.numbers("size")))
    with pytest.raises(InputError, match=r"searchlight of p0 needs about .* GB .* or threads"):
        RSA.run(study.searchlight, [request], 2, Progress())
    with pytest.raises(InputError, match=r"cluster test of 12 participants needs about .* GB"):
        list(SIGN_FLIPS.run(GroupSettings(), [group_of(noise(0))], 1, Progress()))


def test_the_plan_refuses_what_cannot_fit(study, tmp_path, small_computer):
    standing = study_status(StudyFolder(tmp_path), study, Progress())
    assert not standing.to_run
    assert [problem.split(" needs about")[0] for problem in standing.problems] == [
        "The searchlight of p0",
        "The searchlight of p1",
        "The cluster test of 2 participants",
    ]


def test_the_commands_refuse_before_they_make_a_folder(study, tmp_path, capsys, small_computer):
    out, items = ("--out", tmp_path / "out"), ("--items", write_items(tmp_path / "items.tsv"))
    rsa = ("rsa", study.recordings[0].path, *items, "--measure", "size")
    maps = [write_map(tmp_path / f"p{n}", values) for n, values in enumerate(noise(0, 3))]
    for arguments in (rsa, ("clusters", *maps)):
        assert "GB of memory" in refusal(capsys, *arguments, *out)
    assert not (tmp_path / "out").exists()


def test_cancel_does_not_wait_for_a_head_model_or_a_morph(participant, monkeypatch):
    progress, heard, ended = Progress(), threading.Event(), threading.Event()

    def slow_set_up(_, trial):
        progress.cancel()
        heard.wait(30)
        ended.set()
        return trial

    monkeypatch.setattr(Run, "staged", slow_set_up)
    with pytest.raises(Cancelled):
        participant.read_items(slice(None), progress)
    assert not ended.is_set()
    heard.set()
