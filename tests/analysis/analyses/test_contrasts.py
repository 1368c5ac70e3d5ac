"""Lesions, comparisons and regions, against torch, SciPy, MNE and plain loops."""

from dataclasses import replace

import mne
import numpy as np
import pytest
from brain_making import CORE, SOURCES
from hypothesis import given
from hypothesis import strategies as st
from lesion_making import IDS, LAYER, LAYER_MEASURE, NETWORK, hidden, lesion_study
from making import CENTRE
from scipy import sparse, stats
from scipy.spatial.distance import pdist, squareform

from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.comparison.step import Comparison
from syntrace.analysis.analyses.lesion.layer import Lesion
from syntrace.analysis.analyses.power.settings import PowerSettings
from syntrace.analysis.analyses.power.step import POWER
from syntrace.analysis.analyses.region_fit.circularity import circularity
from syntrace.analysis.analyses.region_fit.step import REGION_FIT, RegionChoice, RegionFit
from syntrace.analysis.core import processor
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.overview import overview
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.models.lstm.lesions import matched_lesions
from syntrace.analysis.recordings.participant import Participant
from syntrace.analysis.remote.serialising import Parcel, unpack
from syntrace.analysis.spaces.anatomy import fsaverage
from syntrace.analysis.stimuli.editing import add_columns
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status

MIDDLE = int(np.searchsorted(SOURCES, CENTRE))
PATCHES = fsaverage().patches(SOURCES, 20).toarray()
TIE = 1.01 / 256  # MNE lists the observed labelling twice, and rounding may part the two
REGION = "left superior temporal"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("contrasts"))
    return folder, *lesion_study(folder.path)


@pytest.fixture
def run(made):
    folder, study, _ = made

    def run(threads=1, **changes):
        edited = study.edited(**{"lesions": (), **changes})
        run_study(folder, edited, threads, Progress(), RunLog())
        return study_status(folder, edited, Progress())

    return run


def group_of(made, standing, name):
    return load_effect(made[0].results, standing, name).group


def unit_ranks(rdms, controls=()):
    """Along the last axis, less the controls' ranks, so that a product is a partial Spearman."""
    ranks = stats.rankdata(rdms, axis=-1)
    design = np.column_stack([np.ones(ranks.shape[-1]), *map(stats.rankdata, controls)])
    left = ranks - ranks @ np.linalg.pinv(design).T @ design.T
    return left / np.linalg.norm(left, axis=-1, keepdims=True)


def rdm_of(values):
    return pdist(values, "cosine") if values.ndim == 2 else pdist(values[:, None])


def data_rdms(trials, patches=PATCHES):
    windows = [slice(first, first + 3) for first in range(12)]
    patterns = [[trials[:, p, w].reshape(len(trials), -1) for w in windows] for p in patches]
    return np.array([[pdist(each, "correlation") for each in own] for own in patterns])


def fits(made, *measures, controls=(), last=None):
    """(measures, participants, sources, times), on the items up to `last`."""
    found = []
    for trials in made[2].values():
        rows = np.arange(len(IDS) - len(trials), last or len(IDS))
        held = [rdm_of(control[rows]) for control in controls]
        models = unit_ranks([rdm_of(measure[rows]) for measure in measures], held)
        found.append(unit_ranks(data_rdms(trials[: len(rows)]), held) @ models.T)
    return np.moveaxis(found, -1, 0)


def column(made, name):
    return np.array([made[1].items.numbers(name)[item] for item in IDS])


def mne_clusters(maps):
    """Each cluster's (times, sources) mask and p, by falling mass."""
    t, masks, p, _ = mne.stats.spatio_temporal_cluster_1samp_test(
        maps.transpose(0, 2, 1),
        stats.t.isf(0.01, len(maps) - 1),
        300,
        tail=1,
        adjacency=sparse.coo_matrix(fsaverage().adjacency(SOURCES)),
        out_type="mask",
        verbose="error",
    )
    return sorted(zip(masks, p, strict=True), key=lambda each: -t[each[0]].sum())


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


def test_what_would_be_set_against_itself_is_refused(made, run):
    lesion = made[1].lesions[0].model_copy(update={"random": 0})
    with pytest.raises(InputError, match="no fit to lose"):
        run(lesions=[lesion], controls=[LAYER_MEASURE.name])
    with pytest.raises(InputError, match="twice in one epoch"):
        run(lesions=[lesion, made[1].lesions[0]])
    with pytest.raises(InputError, match="compared with itself"):
        run(comparisons=[Comparison("true", "true")])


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


def test_a_measure_that_shares_no_item_with_its_control_is_refused(made, run):
    items = add_columns(made[1].items, {"late": [""] * (len(IDS) - 3) + ["1", "2", "4"]})
    with pytest.raises(InputError, match="No item of p0 has both"):
        run(items=items, controls=["gappy"], region_fits=[RegionChoice("late", REGION)])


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


def test_a_loss_counts_only_where_the_intact_layer_fits(made, run):
    loss = group_of(made, run(lesions=made[1].lesions[:1]), made[1].lesions[0].name)
    whole = group_of(made, run(tested=[LAYER_MEASURE.name]), LAYER_MEASURE.name)
    assert (loss.intact_p[0], loss.p_items[0]) == (whole.p[0], whole.p_items[0])
    assert not len(replace(loss, intact_p=loss.intact_p + 0.05).significant)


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


def test_a_plan_goes_with_its_measure_and_with_no_other():
    study = Study(power=PowerSettings(measure="noisy", items=30), wanted=("lesion", POWER.name))
    assert study.edited(**study.removal_of("true")) == study
    left = study.edited(**study.removal_of("noisy"))
    assert (left.power, left.wanted) == (PowerSettings(items=30), ("lesion",))


def region_fit(made, standing, choice):
    [task] = standing.tasks(REGION_FIT.name, choice.name)
    return made[0].results.read(task.key, RegionFit)


def test_a_regions_layers_and_noise_ceiling_equal_a_plain_loop(made, run):
    choice = RegionChoice(LAYER_MEASURE.name, REGION)
    found = region_fit(made, run(region_fits=[choice]), choice)
    inside = np.array([fsaverage().region(vertex) == REGION for vertex in SOURCES])
    rdms = [data_rdms(trials, [inside])[0] for trials in made[2].values()]
    firsts, states = [len(IDS) - len(trials) for trials in made[2].values()], hidden()
    assert found.layers == ["1", "2"]
    for person, (own, first) in enumerate(zip(rdms, firsts, strict=True)):
        for row, units in enumerate((slice(6), LAYER)):
            model = rdm_of(states[first:, units])
            expected = [stats.spearmanr(rdm, model).statistic for rdm in own]
            assert found.fits[person, row] == pytest.approx(expected, abs=1e-5)
    for time in (0, 6):
        squares = np.full((len(rdms), len(IDS), len(IDS)), np.nan)
        for square, own, first in zip(squares, rdms, firsts, strict=True):
            square[first:, first:] = squareform(stats.zscore(stats.rankdata(own[time])))
        bounds = [
            [
                stats.spearmanr(
                    own[time], squareform(np.nanmean(pool, 0)[first:, first:])
                ).statistic
                for pool in (np.delete(squares, person, 0), squares)
            ]
            for person, (own, first) in enumerate(zip(rdms, firsts, strict=True))
        ]
        assert found.ceiling[:, time] == pytest.approx(np.mean(bounds, axis=0), abs=1e-3)
    assert abs(found.ceiling[0, 0]) < 0.1 < found.ceiling[0, 6]
    assert (found.mean < found.ceiling[1]).all()
    assert found.peak[0] == 1
    assert found.inside[1, 4:8].all()


def test_a_region_chosen_from_the_same_data_brings_a_warning(made, run):
    own, circular = RegionChoice("true", REGION), RegionChoice("noisy", "true", from_clusters=True)

    def warning(standing, choice):
        vertices = region_fit(made, standing, choice).vertices
        return circularity(made[0].results, standing, choice, vertices)

    assert not warning(run(region_fits=[own]), own)
    standing = run(region_fits=[own, circular], tested=["true"])
    assert "If it was chosen after seeing that" in warning(standing, own)
    assert "was chosen from the same data" in warning(standing, circular)
    assert not region_fit(made, standing, circular).inside.any()
    assert "It is not tested" in region_fit(made, standing, circular).verdict()
    assert region_fit(made, standing, own).inside.any()
    clustered = (group_of(made, standing, "true").labels == 1).any(axis=1)
    assert region_fit(made, standing, circular).vertices.tolist() == SOURCES[clustered].tolist()
    with pytest.raises(InputError, match="no longer tested"):
        run(region_fits=[circular])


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
