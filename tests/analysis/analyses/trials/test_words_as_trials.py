"""Word trials join the table of words, for regression and for RSA."""

import mne
import numpy as np
import pytest
from lab_making import cap_info
from making import command
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from trial_making import ITEMS, WORDS, planned, trials_with

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import StudyFolder
from syntrace.analysis.analyses.rsa.sources import BrainSources, offered_measures
from syntrace.analysis.analyses.rsa.step import RSA
from syntrace.analysis.analyses.rsa.tasks import Cohorts, rsa_tasks
from syntrace.analysis.analyses.trials.source import trial_source
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.recordings.choices import EVERY_WORD, Cut, Rejection
from syntrace.analysis.recordings.recording import Recording
from syntrace.analysis.stats.rdm import model_rdm
from syntrace.analysis.stimuli.measure import same_or_different
from syntrace.analysis.stimuli.own_words import OwnWords

IDS = [f"{item}#{at}" for item, at, _ in WORDS]
LETTERS = {name: len(word.strip(".")) for name, (*_, word) in zip(IDS, WORDS, strict=True)}
KINDS = {name: ("short", "middle", "long")[min(n // 2 - 1, 2)] for name, n in LETTERS.items()}
OWN = OwnWords().with_cells(
    {"kind": KINDS, "Onset": {f"{item}#{at}": str(200 * at - 200) for item, at, _ in WORDS}}, ITEMS
)


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    data = np.random.default_rng(1).normal(size=(len(WORDS), 32, 1))
    ids, positions = [item for item, *_ in WORDS], [at - 1 for _, at, _ in WORDS]
    return folder, trials_with(folder, "p", data, id=ids, word_pos=positions), data


def test_each_word_has_its_own_values_and_its_sentence_as_its_set(reader):
    plan = planned(reader[0], [reader[1]], own_words=OWN)
    [own] = trial_source(plan, "", ["Length", "Position", "kind", "size"]).load()
    assert own.items.tolist() == IDS
    assert own.values["Length"].tolist() == list(LETTERS.values())
    assert own.values["Position"].tolist() == [at for _, at, _ in WORDS]
    assert own.values["kind"].tolist() == list(KINDS.values())
    assert own.values["size"].tolist() == ["abcde".index(item) ** 2 for item, *_ in WORDS]
    assert own.sets.tolist() == [f"item {item}" for item, *_ in WORDS]


def test_rsa_takes_words_and_categories(reader):
    folder, recording, data = reader
    names = ("Length", "kind", "condition")
    searchlight = {"radius_mm": 300, "radius_ms": 0, "noise": "none"}
    plan = planned(folder, [recording], own_words=OWN, tested=names, searchlight=searchlight)
    assert {*names} <= {*offered_measures(plan.study, plan.enrolments)}
    tasks = rsa_tasks(plan)
    fits = RSA.run(tasks[0].settings, [task.request() for task in tasks], 1, Progress())
    kinds = np.unique(list(KINDS.values()), return_inverse=True)[1]
    odd = np.array([item in "bd" for item, *_ in WORDS], float)
    models = [pdist(np.c_[list(LETTERS.values())]), pdist(np.c_[kinds]) > 0, pdist(np.c_[odd])]
    for fit, model in zip(fits, models, strict=True):
        expected = spearmanr(pdist(data[..., 0], "correlation"), model).statistic
        np.testing.assert_allclose(fit.values, expected, atol=1e-5)
    assert plan.shared(Cohorts)[""].load().count_sets(IDS) == 5


def test_a_column_of_words_is_refused_for_whole_items(reader):
    plan = planned(reader[0], [reader[1].changed(trials_are="items")])
    problem = plan.shared(BrainSources).problem_for("Length", plan.enrolments[0].participant)
    assert "has a value for each word" in problem


def test_codes_have_no_order_in_a_model_and_labels_are_refused():
    model = same_or_different("code", dict(zip("abcdefg", [*"119922", ""], strict=True)))
    assert model.filled() == {*"abcdef"}
    assert model_rdm(model.of("abce")).tolist() == [0, 1, 1, 1, 1, 1]
    with pytest.raises(InputError, match="most occur only once"):
        same_or_different("file", dict(zip("abcd", "wxyz", strict=True)))


def test_a_sentence_is_cut_at_every_word_or_at_one(tmp_path):
    volts = 1e-6 * np.random.default_rng(2).normal(size=(32, 1200))
    volts[3, 345] = 1e-3  # in the third word of the second sentence
    raw = mne.io.RawArray(volts, cap_info())
    raw.set_annotations(mne.Annotations([1, 3, 5, 7, 9], 0, list("abcde")))
    raw.save(path := tmp_path / "p_raw.fif", fmt="double")
    cut = Cut(role=EVERY_WORD, start_ms=0, end_ms=90, baseline_ms=50, baseline_before="word")
    recording = Recording(
        participant="p",
        path=path,
        space="sensors",
        id_column="event",
        cut=cut,
        rejection=Rejection(eeg=100),
    )
    [own] = trial_source(planned(tmp_path, [recording], own_words=OWN), "", ["Length"]).load()
    assert own.items.tolist() == [name for name in IDS if name != "b#3"]
    assert own.values["Length"].tolist() == [LETTERS[name] for name in own.items]
    fz = own.participant.space.channels.index("Fz")
    signal = 1e6 * volts[raw.ch_names.index("Fz")]
    starts = [80 + 200 * "abcde".index(name[0]) + 20 * int(name[2]) for name in own.items]
    expected = [signal[at : at + 10] - signal[at - 5 : at + 1].mean() for at in starts]
    np.testing.assert_allclose(own.read(slice(None), Progress()).data[:, fz], expected)

    at_one = recording.changed(cut=cut.model_copy(update={"role": ""}), word_region="critical")
    [own] = trial_source(planned(tmp_path, [at_one]), "", ["Length"]).load()
    assert own.values["Length"].tolist() == [LETTERS[f"{item}#3"] for item in "abcde"]


def test_a_group_is_tested_over_words_and_the_report_says_how(tmp_path):
    ids, positions = [item for item, *_ in WORDS], [at for _, at, _ in WORDS]
    people = [trials_with(tmp_path, name, id=ids, word_pos=positions) for name in "pqr"]
    plan = planned(
        tmp_path,
        people,
        own_words=OWN,
        tested=("kind",),
        controls=("size",),
        excluded=("q",),
        searchlight={"radius_mm": 60, "radius_ms": 10, "noise": "none"},
        item_test={"shuffles": 20},
    )
    StudyFolder(tmp_path / "study").save(plan.study)
    assert command("run", tmp_path / "study") == 0
    study = api.Study(tmp_path / "study")
    assert set(study.status().query("step == 'rsa'")["participant"]) == {"p", "r"}
    assert len(study.result("model rdms", measures=["kind"])["rdms"]) == len(WORDS) ** 2
    out = tmp_path / "report"
    assert command("report", tmp_path / "study", "--out", out, "--sections", "methods") == 0
    page = next(out.glob("*.html")).read_text("utf-8")
    for told in ("q was left out by choice", "used 24 words", "a same-or-different model"):
        assert told in page
