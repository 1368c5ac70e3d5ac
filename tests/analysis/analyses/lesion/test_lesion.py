"""Lesions, against torch, SciPy and MNE."""

from dataclasses import replace

import numpy as np
import pytest
from brain_making import CORE
from contrast_making import (
    TIE,
    column,
    fits,
    group_of,
    mne_clusters,
)
from hypothesis import given
from hypothesis import strategies as st
from lesion_making import LAYER, LAYER_MEASURE, NETWORK, hidden
from scipy import stats

from syntrace.analysis.analyses.lesion.lesioning import matched_lesions
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.overview import overview
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status


def test_lesioning_the_driving_units_gives_a_cluster_there_and_others_lose_no_more_than_chance(
    made, run
):
    driving, others = made[1].lesions
    standing = run(lesions=(driving, others))
    loss = group_of(made, standing, driving.name)
    assert loss.significant.tolist() == [1]
    inside = loss.labels == 1
    assert inside[CORE, 4:8].mean() > 0.9
    assert not inside[:, [0, 11]].all(axis=1).any()
    assert loss.random_p[0] == 1 / 25
    assert "also exceeds that of 24 random lesions" in loss.verdict()
    # The effect is so strong that the paired test finds even these units' tiny, steady loss.
    slight = group_of(made, standing, others.name)
    assert slight.losses.max() < loss.losses[0] / 10
    assert (slight.over_participants_only.tolist(), slight.significant.tolist()) == ([1], [])
    assert "losing other units costs as much" in slight.verdict()
    tests = [outcome.effect.measure for outcome in overview(made[0].results, standing)]
    assert tests == [driving.name, others.name]


def test_the_loss_equals_torch_scipy_and_mne(made, run):
    lesion = made[1].lesions[0]
    loss = group_of(made, run(lesions=[lesion]), lesion.name)
    groups = [(), lesion.units, *map(tuple, loss.random_units[:3])]
    intact, *lesioned = fits(made, *(hidden(units)[:, LAYER] for units in groups))
    assert loss.intact == pytest.approx(intact.mean(axis=0), abs=1e-5)
    assert loss.lesioned == pytest.approx(lesioned[0].mean(axis=0), abs=1e-5)
    assert loss.values == pytest.approx(stats.ttest_rel(intact, lesioned[0]).statistic, abs=2e-3)
    summed = []
    for each in lesioned:
        masks = [mask.T for mask, _ in mne_clusters(intact - each)]
        summed.append([(intact - each).mean(axis=0)[mask].sum() for mask in masks])
    own = np.array([each[:, (loss.labels == 1).any(axis=1)] for each in (intact, lesioned[0])])
    assert loss.courses[0] == pytest.approx(own.mean(axis=2), abs=1e-5)
    assert loss.p_participants == pytest.approx(
        [p for _, p in mne_clusters(intact - lesioned[0])], abs=TIE
    )
    assert loss.losses == pytest.approx(summed[0], abs=1e-4)
    assert loss.random_losses[:3] == pytest.approx([max(own) for own in summed[1:]], abs=1e-4)


def test_dropping_columns_reruns_nothing_and_controls_are_partialled_out(made, run):
    lesion = made[1].lesions[0].model_copy(update={"method": "drop columns", "random": 0})
    loss = group_of(made, run(lesions=[lesion], controls=["noisy"]), lesion.name)
    kept = np.delete(hidden(), [*range(6), *np.subtract(lesion.units, 1)], axis=1)
    intact, dropped = fits(made, hidden()[:, LAYER], kept, controls=[column(made, "noisy")])
    assert loss.values == pytest.approx(stats.ttest_rel(intact, dropped).statistic, abs=2e-3)
    assert "with 0 of them none can" in loss.verdict()
    assert not len(loss.significant)


def test_lesions_share_one_pass_whatever_the_threads(made, run, monkeypatch):
    lesions = [lesion.model_copy(update={"seed": 1}) for lesion in made[1].lesions]
    alone = group_of(made, run(lesions=made[1].lesions), lesions[0].name)
    read, readings = Participant.read_items, []
    monkeypatch.setattr(Participant, "read_items", lambda *a: readings.append(1) or read(*a))
    together = group_of(made, run(threads=2, lesions=lesions), lesions[0].name)
    assert len(readings) == 2 * len(made[2])  # for the fits, and for the test over items
    assert together.values == pytest.approx(alone.values, abs=1e-4)
    assert not np.array_equal(together.random_units, alone.random_units)


def test_a_finished_lesion_is_kept_when_a_later_pass_is_cancelled(made, monkeypatch):
    lesions = [each.model_copy(update={"random": 1}) for each in made[1].lesions]
    folder, study = made[0], made[1].edited(lesions=lesions)
    read, readings, progress = Participant.read_items, [], Progress()

    def read_until_the_second_pass(*arguments):
        readings.append(1)
        if len(readings) > 2 * len(made[2]):
            progress.cancel()
        return read(*arguments)

    monkeypatch.setattr("syntrace.analysis.analyses.lesion.step._BYTES_AT_ONCE", 0)
    monkeypatch.setattr(Participant, "read_items", read_until_the_second_pass)
    with pytest.raises(Cancelled):
        run_study(folder, study, 1, progress, RunLog())
    left = study_status(folder, study, Progress()).to_run
    assert [task.measure for task in left] == [lesions[1].name]


@pytest.mark.parametrize(
    ("lesion", "message"),
    [
        (Lesion(units=(9,), layer=1), "sends nothing to layer 1"),
        (Lesion(units=(2,), layer=2, method="drop columns"), "no column of it"),
        (Lesion(units=(21,), layer=2), "has no unit 21"),
        (Lesion(units=range(1, 7), layer=2), "leaves the layer the same for every item"),
        (Lesion(units=(9,), layer=2, epoch="V1"), "no recordings of V1"),
    ],
)
def test_a_lesion_that_means_nothing_is_refused(run, lesion, message):
    with pytest.raises(InputError, match=message):
        run(lesions=[lesion])


@given(st.sets(st.integers(1, 20), min_size=1, max_size=6), st.integers(0, 40), st.integers(0, 9))
def test_random_lesions_are_distinct_groups_of_other_units_from_the_same_layers(units, count, seed):
    groups = matched_lesions(NETWORK, sorted(units), count, seed)
    assert len(set(groups)) == len(groups) <= count
    assert len(groups) == count or len(matched_lesions(NETWORK, sorted(units), 41, 0)) == len(
        groups
    )
    for group in groups:
        assert not units & set(group)
        assert [unit > 6 for unit in group] == [unit > 6 for unit in sorted(units)]


def test_a_loss_counts_only_where_the_intact_layer_fits(made, run):
    loss = group_of(made, run(lesions=made[1].lesions[:1]), made[1].lesions[0].name)
    whole = group_of(made, run(tested=[LAYER_MEASURE.name]), LAYER_MEASURE.name)
    assert (loss.intact_p[0], loss.p_items[0]) == (whole.p[0], whole.p_items[0])
    assert not len(replace(loss, intact_p=loss.intact_p + 0.05).significant)
