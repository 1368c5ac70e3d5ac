"""Many measures and epochs in one run, each with its verdict."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from brain_making import PEOPLE, SOURCES, two_epoch_study
from making import CENTRE, IDS, command

from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.rsa import rdms
from syntrace.analysis.analyses.rsa.analysis import Rsa
from syntrace.analysis.analyses.rsa.recorded import read_recorded
from syntrace.analysis.analyses.rsa.settings import SearchlightSettings
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.core import processor
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.overview import (
    Outcome,
    out_of_reach,
    overview,
    summary,
    with_correction,
)
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.effects.state import EffectKey
from syntrace.analysis.study.runner import RunLog, run_study
from syntrace.analysis.study.status import study_status

SIZE = ("size", "MV")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = StudyFolder(tmp_path_factory.mktemp("finished"))
    folder.save(two_epoch_study(folder.path))
    assert run(folder, folder.load()) == 4 * (PEOPLE + 1)
    return folder.path


@pytest.fixture
def folder(finished, tmp_path):
    return StudyFolder(shutil.copytree(finished, tmp_path / "copy"))


def run(folder, study, log=None):
    log = log or RunLog()
    run_study(folder, study, 1, Progress(), log)
    return len(log.done)


def standing(folder, study):
    return study_status(folder, study, Progress())


def results(folder, study, effect=SIZE):
    return load_effect(folder.results, standing(folder, study), *effect)


def changed(study, part, **values):
    return study.edited(**{part: getattr(study, part).model_copy(update=values)})


def test_each_epoch_has_its_own_test_and_the_overview_corrects_across_all(folder, capsys):
    study = folder.load()
    outcomes = with_correction(overview(folder.results, standing(folder, study)), "Bonferroni")
    assert [o.effect for o in outcomes if o.significant] == [SIZE, ("weight", "MV")]
    size = outcomes[1]
    assert (size.p_participants, size.p_items) == (2 / 128, 1 / 50)
    assert (size.p, size.corrected_p) == (1 / 50, 4 / 50)
    assert results(folder, study).table["corrected_p"][0] == 2 / 25  # by Holm, the default
    assert summary(outcomes, "Bonferroni", 0.05) == (
        "4 tests of 2 measures in 2 epochs. 2 significant at p < 0.05; "
        "0 after correction (Bonferroni)."
    )
    assert "below 0.08, however strong the effect. That takes more shuffles" in out_of_reach(
        outcomes, "Holm", 0.05
    )
    assert not out_of_reach(outcomes[:2], "Holm", 0.05)
    assert command("run", folder.path) == 0
    printed = capsys.readouterr().out
    for words in ("size (MV epoch)", "over 7 participants and 12 items", "items 0.0200", "4 tests"):
        assert words in printed


def test_five_participants_are_told_that_no_cluster_can_be_significant(folder):
    study = folder.load()
    study = study.edited(recordings=study.recordings[:10], tested=("size",))
    run(folder, study)
    group = results(folder, study).group
    assert group.p[0] == 2 / 32
    assert "no cluster can reach p < 0.05" in group.notes[-1]


def test_a_skipped_epoch_is_neither_run_nor_counted(folder):
    study = folder.load().edited(tested=("size", "twice size"), skipped=(("twice size", "V1"),))
    assert run(folder, study) == PEOPLE + 1
    assert len(overview(folder.results, standing(folder, study))) == 3


def test_the_items_are_tested_where_the_participants_were(folder):
    """With a missing item, a flat source, whitening, a control, and a period cut short."""
    study = folder.load().edited(tested=("size",), controls=("weight",), skipped=(("size", "V1"),))
    study = changed(study, "searchlight", start_ms=30)
    run(folder, study)
    found = results(folder, study)
    assert len(found.vertices) == len(SOURCES) - 1
    assert found.group.p_items[0] == 1 / 50
    assert "50 orders" in found.methods
    # The effect size is the mean of the fits that the cluster holds.
    inside = found.group.labels == 1
    own = [fit.values[: len(found.vertices)][inside].mean() for fit in found.fits.values()]
    assert found.table["effect_size"][0] == pytest.approx(np.mean(own))
    assert found.table["cohens_d"][0] == pytest.approx(np.mean(own) / np.std(own, ddof=1), rel=1e-4)


def test_other_shuffles_or_sets_make_the_verdict_stale_and_no_fit(folder):
    study = folder.load()

    def in_sets(name):
        items = (replace(item, set=f"{name}{n // 2}") for n, item in enumerate(study.items.items))
        return study.edited(items=replace(study.items, items=tuple(items)))

    assert results(folder, changed(study, "item_test", shuffles=60)).stale == {
        "": "the shuffles changed"
    }
    assert results(folder, in_sets("a")).stale == {"": "the sets changed"}
    assert run(folder, in_sets("a")) == 4
    renamed = results(folder, in_sets("b"))
    assert (renamed.stale, renamed.group.sets) == ({}, 6)


def test_a_verdict_that_cannot_fit_is_refused_before_it_starts(folder, monkeypatch):
    monkeypatch.setattr(processor, "machine_memory", lambda: 2**27)
    study = changed(folder.load(), "item_test", shuffles=100_000)
    with pytest.raises(InputError, match=r"test of 7 participants needs about .* or shuffles"):
        run(folder, study)


def test_a_measure_that_fails_in_one_participant_spares_the_others_in_its_pass(folder):
    study, log = folder.load(), RunLog()
    items = [
        replace(item, values=(*item.values[:2], str(int(item.id == IDS[0])), *item.values[3:]))
        for item in study.items.items
    ]
    table = replace(study.items, items=tuple(items))
    study = study.edited(items=table, tested=("twice size", "MV offset"))
    with pytest.raises(InputError, match='"twice size" is constant over the items of p0'):
        run(folder, study, log)
    assert len(log.failed) == 2
    assert results(folder, study, ("MV offset", "V1")).group


@pytest.mark.parametrize("noise", ["none", "variance", "covariance"])
def test_the_rdm_shown_for_a_patch_is_the_one_that_was_fitted(finished, noise):
    folder = StudyFolder(finished)
    request = standing(folder, folder.load()).tasks(RSA.name, *SIZE)[0].request()
    settings = SearchlightSettings(radius_mm=20, radius_ms=10, noise=noise)
    [fit] = RSA.run(settings, [request], 1, Progress())
    recorded = read_recorded(settings, request.participant, Progress())
    rdm = rdms.patch_patterns(settings, request, recorded, CENTRE).rdm(50, IDS)
    assert np.isnan(rdm[0]).all()
    shown = rdms.rank_correlation(rdm, rdms.square_model(request.measure, IDS))
    assert shown == pytest.approx(
        fit.values[list(SOURCES).index(CENTRE), fit.sample_at(50)], abs=1e-6
    )


def test_more_permutations_are_advised_only_where_they_could_help():
    for people, least, remedy in ((3, 0.25, "participants"), (16, 0.05, "permutations")):
        outcome = Outcome(
            EffectKey("size", ""),
            Rsa.analysis.method,
            "current",
            participants=people,
            least_p_participants=least,
        )
        assert f"more {remedy}, or fewer tests" in out_of_reach([outcome], "Holm", 0.05)
