"""Arcs and their measures, against plain transformers and SciPy on each beginning alone."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
import transformers
from bert_making import ITEMS, random_probes
from making import TINY_BERT
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path
from scipy.spatial.distance import cdist

from syntrace.analysis import api
from syntrace.analysis.analyses.arcs.pairing import heard_alongside
from syntrace.analysis.analyses.arcs.report import arcs_section
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.probes import read_probes
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.status import study_status

NO_SUBJECT = replace(ITEMS[4], roles={"V1": 2, "MV": 6})


@pytest.fixture
def study(tmp_path):
    items, probes = ItemTable((*ITEMS[:4], NO_SUBJECT)), random_probes(tmp_path / "probes")
    StudyFolder(tmp_path / "study").save(Study(model=TINY_BERT, probes=probes, items=items))
    return api.Study(tmp_path / "study")


@cache
def plain_bert():
    folder = fetch_model(TINY_BERT, Progress())
    kinds = transformers.AutoTokenizer, transformers.AutoModel
    return [kind.from_pretrained(folder) for kind in kinds]


def plain_distances(file, tokens, layers):
    tokenizer, model = plain_bert()
    pieces = tokenizer([*tokens], is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        states = model(**pieces, output_hidden_states=True).hidden_states
    owners, maps, distances = np.array(pieces.word_ids()), read_probes(file).distances.maps, []
    for layer in layers:
        words = [states[layer][0].numpy()[owners == at].mean(0) for at in range(len(tokens))]
        points = words @ maps.values[layer].T
        distances.append(cdist(points, points, "sqeuclidean"))
    return np.mean(distances, axis=0)


def plain_arcs(distances):
    return {tuple(sorted(a)) for a in zip(*minimum_spanning_tree(distances).nonzero(), strict=True)}


def test_each_steps_arcs_leave_out_punctuation_and_say_what_changed(study, tmp_path):
    found = study.result("arcs", sentence="The zookeeper's dog – found it, left.", layer=2)
    tokens = ["The", "zookeeper", "'s", "dog", "–", "found", "it", ",", "left", "."]
    standing, ends, before = [0, 1, 3, 4, 5, 6, 8], [1, 3, 4, 5, 6, 8, 10], set()
    for heard, end in enumerate(ends, 1):
        words = [at for at in range(heard) if at != 3]
        own = [standing[at] for at in words]
        distances = plain_distances(tmp_path / "probes", tokens[:end], [2])[np.ix_(own, own)]
        now = {(words[a] + 1, words[b] + 1) for a, b in plain_arcs(distances)}
        expected = dict.fromkeys(before, "revised") | dict.fromkeys(before & now, "kept")
        expected |= {arc: "to the new word" if heard in arc else "added" for arc in now - before}
        rows = found["arcs"][found["arcs"].words_heard == heard].itertuples()
        assert {(r.position, r.other_position): r.state for r in rows} == expected
        before = now
    assert set(found["arcs"].state) == {"kept", "revised", "added", "to the new word"}
    last = found["distances"].query("words_heard == 7 and position != 4 and other_position != 4")
    np.testing.assert_allclose(last.distance, distances[np.triu_indices(6, 1)], rtol=1e-3)
    with pytest.raises(api.InputError, match="up to 60 words"):
        study.result("arcs", sentence="dog " * 61, layer=2)


def test_the_measures_go_to_the_report_and_go_stale_with_the_distance_probes(study, tmp_path):
    at = {"role": "MV", "layer": 2, "neighbours": 1}
    names = [
        study.add_measure("tree", kind="distance", between=["SN", "PP3"], **at),
        study.add_measure("tree", kind="path", between=["PP3", "SN"], **at),
        study.add_measure("tree", kind="revised", **at),
    ]
    assert names[0] == "SN–PP3 tree distance at MV, layer 2 ± 1"
    study.run(threads=1)
    expected = []
    for item in ITEMS[:5]:
        now, before = (plain_distances(tmp_path / "probes", item.words[:n], [1, 2]) for n in (7, 6))
        path = shortest_path(minimum_spanning_tree(now), directed=False, unweighted=True)[1, 5]
        expected.append([now[1, 5], path, len(plain_arcs(before) - plain_arcs(now))])
    expected[4][:2] = np.nan, np.nan
    values = [study.result("word measure", measure=name)["values"][name] for name in names]
    np.testing.assert_allclose(np.transpose(values), expected, rtol=1e-3)
    assert values[2].nunique() > 1

    study.save()
    folder, section = StudyFolder(tmp_path / "study"), Section("BERT")
    arcs_section(
        section, folder.results, study_status(folder, folder.load(), Progress()), Progress()
    )
    assert "layer is 1, with UUAS 0.700" in section.exhibits[0].caption
    assert "used, UUAS is 0.700 in layer 1, 0.600 in layer 2." in section.exhibits[0].caption
    assert "one over its true distance" in section.methods[0]

    study.change(probes=random_probes(tmp_path / "others", seed=1))  # with the same depth probes
    with pytest.raises(api.InputError, match="the model changed"):
        study.result("word measure", measure=names[0])
    study.run(threads=1)
    again = study.result("word measure", measure=names[0])["values"].iloc[0, 0]
    other = plain_distances(tmp_path / "others", ITEMS[0].words[:7], [1, 2])
    assert again == pytest.approx(other[1, 5], rel=1e-3)


@pytest.mark.parametrize(
    ("between", "fault"), [(["V1", "V1"], "two different words"), (["SN", "MV"], "at or before")]
)
def test_roles_that_give_no_distance_are_refused(study, between, fault):
    name = study.add_measure("tree", kind="distance", between=between, role="PP1", layer=1)
    with pytest.raises(api.InputError, match=fault):
        study.result("word measure", measure=name)


def test_two_sentences_are_lined_up_at_their_roles_or_their_common_words():
    short = Item(sentence="The dog found in it was wet.")
    long = Item(sentence="The dog that got found in it was wet.")

    def steps(first, second):
        return [heard_alongside(first, n + 1, second) for n in range(len(first.words))]

    assert steps(short, long) == [1, 2, 5, 6, 7, 8, 9]
    assert steps(long, short) == [1, 2, 2, 2, 3, 4, 5, 6, 7]
    assert steps(short, Item(sentence="Birds see The dog")) == [1, 2, 3, 4, 4, 4, 4]
    marked = replace(short, roles={"MV": 5}), Item(sentence="a b c d e", roles={"MV": 3})
    assert steps(*marked) == [1, 2, 3, 3, 3, 4, 5]
