"""The numbers in a result's parts, each against a reference that does not use the API."""

import numpy as np
import pandas as pd
import pytest
from bert_making import ITEMS, random_table
from brain_making import SOURCES
from influence_making import influence_study
from lesion_making import lesion_study
from making import BASE_BERT, IDS, SIZES, write_trials
from scipy.spatial.distance import pdist, squareform
from scipy.stats import ttest_ind, ttest_rel
from statsmodels.stats.multitest import multipletests

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.influence.step import Influence
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depths import probes_for
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.prefix_cache import PrefixCache
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.status import study_status


def opened(path, study):
    StudyFolder(path).save(study)
    return api.Study(path)


def test_word_by_word_is_the_probe_on_each_beginning_alone(tmp_path):
    import torch
    import transformers

    words = ["The", "dog", "found", "it"]
    found = opened(tmp_path, Study(model=BASE_BERT)).result(
        "word by word", sentence=" ".join(words)
    )
    depths, folder = found["depths"], fetch_model(BASE_BERT, Progress())
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model, probes = (
        transformers.AutoModel.from_pretrained(folder).eval(),
        probes_for(BASE_BERT).maps,
    )
    assert len(depths) == len(probes) * (1 + 2 + 3 + 4)
    for heard, layer in ((2, 3), (4, 8)):
        tokens = tokenizer(" ".join(words[:heard]), return_tensors="pt")
        with torch.no_grad():
            state = model(**tokens, output_hidden_states=True).hidden_states[layer][0, 1:-1]
        own = depths[(depths["words_heard"] == heard) & (depths["layer"] == layer)]
        assert list(zip(own["position"], own["word"], strict=True)) == [
            *enumerate(words[:heard], 1)
        ]
        expected = ((state.numpy() @ probes[layer].T) ** 2).sum(axis=1)
        assert own["depth"].tolist() == pytest.approx(expected, rel=1e-3)


def test_constraints_follow_from_the_bundled_counts(tmp_path):
    study = opened(tmp_path, Study(items=ItemTable(ITEMS[:2])))
    # dog: 46 agents, 86 patients. find: 2,162 objects, 1,865 others, 3,391 passives. walk: 57, 368.
    agenthood, verbs = 46.5 / 86.5, np.array([(2162 + 3391.5) / 1865.5, 57.5 / 368.5])
    values = study.result("constraints")["values"]
    assert values.index.tolist() == ["s0", "s1"]
    assert values["Agenthood (counts)"].tolist() == pytest.approx([agenthood] * 2)
    assert values["Transitivity (counts)"].tolist() == pytest.approx(verbs)
    assert values["Passive index (counts)"].tolist() == pytest.approx(verbs / agenthood)
    study.change(bert={"constraints": {"passives": "left out"}})
    values = study.result("constraints")["values"]
    assert values.loc["s0", "Transitivity (counts)"] == pytest.approx(2162.5 / 1865.5)


def test_landmarks_are_tested_between_the_conditions_that_the_window_shows(tmp_path):
    study, probes = opened(tmp_path, Study(items=ItemTable(ITEMS))), Study().bert_source.probes()
    depths = random_table(0, layers=len(probes.maps)).depths
    PrefixCache(StudyFolder(tmp_path).results.cache, probes).write(
        {words: values.astype("f4") for words, values in depths.items()}
    )
    study.change(stimuli=study.stimuli().replace({"condition": {"Lo": ""}}), propose_sets=False)
    found, where = study.result("landmarks", layer=1), "reading == 'Passive' and heard == 'MV'"
    distances = found["distances"].query(where).groupby("condition")["distance"]
    expected = ttest_ind(distances.get_group("Hi"), distances.get_group("")).statistic
    tests = found["tests"].query(where).set_index("comparison")
    assert tests.loc["Hi − No condition", "t"] == pytest.approx(expected)


def test_a_peak_on_the_right_leads_to_the_rdm_on_the_right(tmp_path):
    study, data = api.Study(tmp_path / "study", create=True), []
    study.change(stimuli=pd.DataFrame({"id": IDS, "size": SIZES}), tested=["size"])
    study.change(searchlight={"radius_mm": 0, "radius_ms": 20, "noise": "none"})
    mixture, sources = np.column_stack([np.cos(SIZES / 4.5), np.sin(SIZES / 4.5)]), SOURCES[:3]
    for person in range(6):
        random = np.random.default_rng(person)
        data.append(random.standard_normal((12, 6, 5)).astype("f4"))
        data[-1][:, 4] += 9 * mixture @ random.standard_normal((2, 5))
        path = write_trials(tmp_path / f"p{person}", data[-1], vertices=(sources, sources))
        study.add_recording(f"p{person}", path)
    study.run()
    group = study.result("group")
    peak = group["clusters"].iloc[0]
    assert (peak["peak_hemisphere"], peak["peak_vertex"]) == ("right", sources[1])
    assert group["design"].loc[0, ["participants", "sign_flips"]].tolist() == [6, 64]
    assert group.keys() == {"map", "labels", "clusters", "design", "methods", "notes", "simulated"}
    at = {"measure": "size", "participants": ["p0"], "time_ms": peak["peak_ms"]}
    rdm = study.result("data rdm", hemisphere="right", vertex=peak["peak_vertex"], **at)["rdm"]
    square = rdm.pivot(index="id", columns="other_id", values="distance").loc[IDS, IDS].to_numpy()
    expected = pdist(data[0][:, 4], "correlation")
    assert squareform(square, checks=False) == pytest.approx(expected, abs=1e-5)
    with pytest.raises(api.InputError, match="Each hemisphere has"):
        study.result("data rdm", vertex=peak["peak_vertex"], **at)
    with pytest.raises(api.InputError, match="no left vertex"):
        study.result("data rdm", hemisphere="left", vertex=10242 + int(sources[1]), **at)


def test_a_circular_region_says_so_and_an_untested_loss_claims_nothing(tmp_path):
    made, _ = lesion_study(tmp_path)
    lesion = made.lesions[0].model_copy(update={"random": 0})
    study = opened(tmp_path / "study", made.edited(lesions=[lesion], tested=["true"]))
    study.change(region_fits=[["noisy", "true", "", True]])
    study.run()
    region = study.result("region fit")
    assert "chosen from the same data" in region["notes"][-1]
    assert region["tests"]["p"].isna().all()
    assert not region["tests"]["significant"].any()
    first = study.result("lesion")["clusters"].iloc[0]
    assert max(first[["p_participants", "p_items", "intact_p"]]) < 0.05
    assert (first["random_p"], first["p"], first["significant"]) == (1, 1, False)


def test_factors_come_as_long_tables(tmp_path):
    study = opened(tmp_path / "study", influence_study(tmp_path).edited(wanted=["influence"]))
    study.run()
    found, folder = study.result("influence"), StudyFolder(tmp_path / "study")
    [task] = study_status(folder, folder.load(), Progress()).tasks("influence", "")
    stored = folder.results.read(task.key, Influence)
    assert set(found["links"].query("passes")["test"]) == {"calibrated", "published"}
    assert set(found["links"].query("significant")["test"]) == {"calibrated"}
    last = found["factors"][found["factors"]["factor"] == stored.names[-1]]
    assert set(last["effect"]) == {stored.effects[1]}
    assert dict(zip(last["vertex"], last["weight"], strict=True)) == dict(
        zip(stored.vertices, stored.maps[-1], strict=True)
    )
    courses = found["courses"].set_index(["factor", "participant", "time_ms"])["value"]
    at = stored.names[1], stored.participants[2], stored.times_ms[3]
    assert courses[at] == stored.courses[1, 2, 3]


def test_landmarks_and_correlations_go_by_the_sets_and_holms_p_by_the_whole_table(tmp_path):
    study, probes = opened(tmp_path, Study(items=ItemTable(ITEMS))), Study().bert_source.probes()
    depths = random_table(0, layers=len(probes.maps)).depths
    PrefixCache(StudyFolder(tmp_path).results.cache, probes).write(
        {words: values.astype("f4") for words, values in depths.items()}
    )
    items = study.stimuli()
    study.change(stimuli=items.assign(set=items.groupby("condition").cumcount()))
    found, where = study.result("landmarks", layer=1), "reading == 'Passive' and heard == 'MV'"
    distances = found["distances"].query(where).groupby("condition")["distance"]
    expected = ttest_rel(distances.get_group("Hi"), distances.get_group("Lo"))
    test = found["tests"].query(where).set_index("comparison").loc["Hi − Lo"]
    assert (test["test"], test["n"]) == ("paired", len(items) // 2)
    assert test["p"] == pytest.approx(expected.pvalue)
    corrected = multipletests(found["tests"]["p"], method="holm")[1]
    assert list(found["tests"]["p_holm"]) == pytest.approx(list(corrected))
    correlations = study.result("correlations", measure="V1 depth")["correlations"]
    assert correlations["sets"].max() == len(items) // 2 < correlations["n"].max()
