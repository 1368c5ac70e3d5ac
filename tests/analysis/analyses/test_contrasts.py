"""What lesions, comparisons, regions and plans have in common."""

import numpy as np
import pytest
from contrast_making import REGION
from lesion_making import LAYER_MEASURE

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.comparison.step import Comparison
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.power.settings import PowerSettings
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.analyses.region_fit.step import RegionChoice
from syntrace.analysis.core import processor
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.remote.serialising import Parcel, unpack
from syntrace.analysis.study.status import study_status


def test_what_would_be_set_against_itself_is_refused(made, run):
    lesion = made[1].lesions[0].model_copy(update={"random": 0})
    with pytest.raises(InputError, match="no fit to lose"):
        run(lesions=[lesion], controls=[LAYER_MEASURE.name])
    with pytest.raises(InputError, match="twice in one epoch"):
        run(lesions=[lesion, made[1].lesions[0]])
    with pytest.raises(InputError, match="compared with itself"):
        run(comparisons=[Comparison("true", "true")])


def test_what_is_too_large_for_memory_is_refused_unless_a_cluster_will_run_it(made, monkeypatch):
    monkeypatch.setattr(processor, "machine_memory", lambda: 1000)
    asked = {
        "lesions": [Lesion(units=(9,), layer=2)],
        "region_fits": [RegionChoice("gappy", REGION)],
    }
    folder, study = made[0], made[1].edited(**asked, tested=["gappy"], group={"seed": 7})
    here = study_status(folder, study, Progress())
    assert len(here.problems) > 2
    assert all("GB of memory" in problem for problem in here.problems)
    assert not study_status(folder, study, Progress(), remote=True).problems


def test_a_plan_goes_with_its_measure_and_with_no_other():
    study = Study(power=PowerSettings(measure="noisy", items=30), wanted=("lesion", POWER.name))
    assert study.edited(**study.removal_of("true")) == study
    left = study.edited(**study.removal_of("noisy"))
    assert (left.power, left.wanted) == (PowerSettings(items=30), ("lesion",))


@pytest.fixture
def one_of_each(made, run):
    return run(
        lesions=[made[1].lesions[0].model_copy(update={"random": 3})],
        comparisons=[Comparison(LAYER_MEASURE.name, "gappy")],
        region_fits=[RegionChoice(LAYER_MEASURE.name, REGION)],
        controls=["true"],
    )


@pytest.mark.parametrize("step", ["lesion", "comparison", "region fit"])
def test_a_worker_would_get_the_local_result(made, one_of_each, step):
    def sent(thing):
        return unpack(list(Parcel(thing).pieces()))

    first, *_ = tasks = [task for task in one_of_each.status if task.step.name == step]
    call = first.step.run, first.settings, [task.request() for task in tasks]
    assert first.step.remote
    assert {*Parcel(call).recordings} == {*made[1].recordings}  # whose files a worker checks
    fits = {need for task in tasks for need in task.needs if need.participant}
    assert len([*Parcel(call).pieces()]) <= 1 + len(fits)  # each travels once
    work, settings, requests = sent(call)
    for task, result in zip(tasks, sent([*work(settings, requests, 1, Progress())]), strict=True):
        np.testing.assert_equal(vars(result), vars(made[0].results.read(task.key, type(result))))


def test_they_stay_current_while_a_recordings_drive_is_away(made, one_of_each):
    path = made[1].recordings[0].path
    away = path.rename(path.with_name("away"))
    try:
        standing = study_status(made[0], one_of_each.study, Progress())
    finally:
        away.rename(path)
    assert "was not found" in standing.enrolments[0].problem
    assert {status.state for status in standing.status.values()} == {"current"}


def test_a_measure_is_ticked_in_its_words_epoch_and_a_columns_tests_follow_its_name(made):
    [first, *_] = made[1].recordings
    recordings = [first.model_copy(update={"epoch": epoch}) for epoch in ("V1", "MV")]
    study = made[1].edited(recordings=recordings, lesions=(), comparisons=[("true", "noisy", "MV")])
    study = study.edited(**study.testing_of({"true": "MV", "noisy": "END"}))
    assert study.effects == [("true", "MV"), ("noisy", "V1"), ("noisy", "MV")]
    renamed = study.edited(**study.renaming_of("true", "real"))
    assert renamed.tests == [(name.replace("true", "real"), at) for name, at in study.tests]
