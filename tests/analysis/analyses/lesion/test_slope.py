"""Lesions of the effect of surprisal, against plain least squares and on planted data."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from hook_making import wired_study
from scipy import sparse

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.lesion.settings import Lesion
from syntrace.analysis.analyses.lesion.slope_sums import SlopeLosses
from syntrace.analysis.analyses.lesion.surprisal import LesionedSurprisal
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.effects.results import load_effect
from syntrace.analysis.report.page import gather
from syntrace.analysis.scripting.script import write_script
from syntrace.analysis.stats.regression import Trials
from syntrace.analysis.stats.regression_clusters import Flipping
from syntrace.analysis.study.address import Address
from syntrace.analysis.study.snapshot import Snapshot

SHAPE, SETS = (3, 6), np.arange(90) // 3


def left(values, *others):
    columns = np.column_stack([np.ones(len(values)), *others])
    return np.asarray(values) - columns @ np.linalg.lstsq(columns, values)[0]


def per_sd(response, predictor, *controls):
    """The coefficient in the whole model, times the SD that the controls leave of the predictor."""
    columns = np.column_stack([predictor, np.ones(len(predictor)), *controls])
    return np.linalg.lstsq(columns, response)[0][0] * left(predictor, *controls).std()


def arrays(stretch=1.0):
    """Early, the brain rises with the part that the lesion takes; late it falls with it. In the
    third place it follows only what the lesion leaves. The other lesions take little.
    """
    random = np.random.default_rng(0)
    taken, kept, control = random.normal(size=(3, len(SETS)))
    intact, signs = taken + kept + control, np.array([1, 1, 0, 0, -1, -1])
    slight = intact[:, None] + random.normal(size=(len(SETS), 20)) / 4
    lesioned = stretch * np.column_stack([kept + control, slight]) + 7
    effects = np.stack([taken + kept, taken + kept, kept], axis=1)[..., None] * signs
    data = effects + control[:, None, None] + random.normal(size=(8, len(SETS), *SHAPE))
    return data, intact, lesioned, control


def analysed(data, intact, lesioned, control, baseline=None):
    sums, others = SlopeLosses(8, 30, data.shape[2:], 20), np.column_stack([SETS * 0 + 1, control])
    for own in data:
        sums.add(Trials(own, intact, others, SETS, baseline), lesioned, 1, Progress())
    row = sparse.csr_array(sparse.eye_array(data.shape[2], k=1))
    return sums.tested(row, Flipping(0.01, 256, 200), Progress())


def test_the_loss_is_found_toward_either_sign_whatever_the_scale_and_never_in_a_gain():
    data, intact, lesioned, control = made = arrays()
    found, flat = analysed(*made), data.reshape(8, len(SETS), -1)
    slopes = np.array([[per_sd(y, x, control) for y in flat] for x in (intact, lesioned[:, 0])])
    assert found.slopes.reshape(slopes.shape) == pytest.approx(slopes, abs=1e-5)
    toward = np.sign(slopes[0].mean(axis=0)) * (slopes[0] - slopes[1]).mean(axis=0)
    assert found.loss.values.ravel() == pytest.approx(toward)
    assert np.argwhere(found.test.labels).tolist() == [[p, t] for p in (0, 1) for t in (0, 1, 4, 5)]
    assert found.loss.t[2, [0, 1, 4, 5]].max() < -4
    assert max(*found.test.p_participants, *found.test.p_sets, *found.intact_p) < 0.02
    assert found.random_losses.max() < found.losses.min() / 3
    stretched = analysed(*arrays(5))
    assert stretched.loss.t == pytest.approx(found.loss.t)
    assert stretched.random_losses == pytest.approx(found.random_losses, abs=1e-6)


def test_one_values_t_equals_a_plain_two_way_sum_and_a_gain_has_no_p():
    data, intact, lesioned, control = arrays()
    baseline, values = np.random.default_rng(1).normal(size=(len(SETS), 1)), data[:, :, :1, 4:5]
    found = analysed(values + baseline[..., None], intact, lesioned, control, baseline)
    responses = [left(own.ravel(), control, baseline) for own in values]
    one, other = (left(x, control) / left(x, control).std() for x in (intact, lesioned[:, 0]))
    difference = one - other
    cells = [np.bincount(SETS, difference * left(y, one + other)) / 90 / 8 for y in responses]
    loss = np.sum(cells)
    cells -= loss * np.bincount(SETS, difference**2) / (difference @ difference) / 8
    sums = cells.sum(axis=1), cells.sum(axis=0), cells.ravel()
    people, sets, both = (own @ own * len(own) / (len(own) - 1) for own in sums)
    assert found.loss.t.item() == pytest.approx(
        -loss / np.sqrt(max(people + sets - both, people, sets)), rel=1e-4
    )
    others = [np.mean([per_sd(y, x, control) for y in responses]) for x in (intact, *lesioned.T)]
    assert [*found.losses, *found.random_losses] == pytest.approx(
        np.array(others[1:]) - others[0], abs=1e-5
    )
    gain = analysed(data[:, :, 2:, :1], intact, lesioned, control)
    assert (gain.losses[0] < 0, *gain.test.p_participants, *gain.test.p_sets) == (True, 1, 1)


def test_the_wired_head_costs_the_effect_in_word_trials_and_a_script_repeats_it(tmp_path):
    study, rows = wired_study(tmp_path)
    model, folder = study.word_models[0], StudyFolder(tmp_path / "study")
    asked = Lesion(model=model, units="L2H3 L3N5", of="surprisal", controls=["drift"], random=21)
    regression = {"predictors": [model.surprisal_column], "controls": ["drift"]}
    folder.save(study := study.edited(lesions=[asked], regressions=[regression]))
    (opened := api.Study(folder.path)).run(threads=1)
    found, words = opened.result("lesion"), opened.result("lesioned surprisal")["words"]
    rows = rows.assign(word=rows["id"] + "#" + rows["at"].astype(str)).merge(words, on="word")
    for name, column in (("intact", "surprisal"), ("lesioned", "lesioned")):
        slopes = [per_sd(own.n400, own[column], own.drift) for _, own in rows.groupby("who")]
        assert found[name].data.item() == pytest.approx(np.mean(slopes), abs=1e-4)
    [cluster], whole = found["clusters"].itertuples(), opened.result("regression")
    assert (cluster.significant, cluster.random_p, cluster.unit) == (True, 1 / 22, "µV per SD")
    assert cluster.intact_p == whole["clusters"]["p"][0]
    assert found["intact_t"].data.item() == pytest.approx(whole["map"].data.item(), rel=1e-4)
    assert "21 distinct random groups" in found["methods"]
    snapshot = Snapshot(folder, study)
    (script := tmp_path / "copied.py").write_text(
        write_script(snapshot, Address("lesion")), "utf-8"
    )
    assert runpy.run_path(str(script))["result"]["clusters"].equals(found["clusters"])
    sections = {each.name: each for each in gather(folder.results, snapshot.standing, Progress())}
    [exhibit] = sections["Lesions"].exhibits
    assert exhibit.caption.startswith("The loss is significant")
    assert "0 of 21 random lesions lost as much" in exhibit.caption
    loss = load_effect(folder.results, snapshot.standing, asked.name).group
    assert replace(loss, losses=-loss.losses).verdict().startswith("Nothing is lost. The slope")

    opened.change(lesions=[dict(asked) | {"controls": []}], searchlight={"radius_ms": 20})
    states = opened.status().set_index("step")["state"]
    assert (states["lesioned surprisal"], states["lesion"]) == ("current", "stale")
    opened.change(lesions=[dict(asked) | {"role": "MV"}])
    with pytest.raises(InputError, match="these trials are words"):
        opened.run("lesion")


def test_item_trials_take_the_lstms_surprisal_at_a_role_over_the_whole_space(made, run):
    asked = Lesion(
        units=(9, 10), of="surprisal", role="MV", controls=["gappy"], random=2, end_ms=20
    )
    standing, store = run(lesions=[asked]), made[0].results
    loss = load_effect(store, standing, asked.name).group
    found = store.read(standing.tasks("lesion", asked.name)[0].needs[0].key, LesionedSurprisal)
    control = np.array([*made[1].items.numbers("gappy").values()])
    for maps, values in ((loss.intact, found.intact), (loss.lesioned, found.lesioned[0])):
        slopes = []
        for trials in made[2].values():
            rows = slice(24 - len(trials), 21)
            response = trials[:-3, :, : maps.shape[1]].reshape(len(trials) - 3, -1)
            slopes.append(per_sd(response, values[2::3][rows], control[rows]))
        assert maps.ravel() == pytest.approx(np.mean(slopes, axis=0), abs=1e-5)
    assert (loss.items, loss.times_ms[-1], len(loss.significant)) == (21, 20, 0)
    sections = {each.name: each for each in gather(store, standing, Progress())}
    assert "effect size is the mean loss" in sections["Lesions"].exhibits[0].caption
    with pytest.raises(InputError, match="No trial is of one known word"):
        run(lesions=[asked.model_copy(update={"role": ""})])
