import math

import pytest
from bert_making import ITEMS, conllu, tagged
from hypothesis import given
from hypothesis import strategies as st

from syntrace.analysis.analyses.bert.constraints import item_constraints
from syntrace.analysis.analyses.bert.state import BertState
from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.rsa.tasks import sources_in_use
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import read_table
from syntrace.analysis.stimuli.constraints.corpus import count_corpus
from syntrace.analysis.stimuli.constraints.counts import (
    counts_from_table,
    load_counts,
    write_counts,
)
from syntrace.analysis.stimuli.constraints.indices import indices, look_up
from syntrace.analysis.stimuli.items import ItemTable
from syntrace.analysis.study.store import ResultStore

UD = tagged(
    "Dogs/dog/NOUN/2/nsubj found/find/VERB/0/root cats/cat/NOUN/2/obj",
    "dogs/dog/NOUN/2/nsubj walked/walk/VERB/0/root",
    "cats/cat/NOUN/3/nsubj:pass were/be/AUX/3/aux:pass found/find/VERB/0/root "
    "by/by/ADP/5/case dogs/dog/NOUN/3/obl:agent",
    "dog/dog/NOUN/2/nsubj big/big/ADJ/0/root",
    "m./m./NOUN/2/nsubj walks/walk/VERB/0/root m/m/NOUN/2/obj",
)
SPACY = tagged(
    "Dogs/dog/NOUN/2/nsubj found/find/VERB/0/ROOT cats/cat/NOUN/2/dobj",
    "dogs/dog/NOUN/2/nsubj walked/walk/VERB/0/ROOT",
    "cats/cat/NOUN/3/nsubjpass were/be/AUX/3/auxpass found/find/VERB/0/ROOT/VBN "
    "by/by/ADP/3/agent dogs/dog/NOUN/4/pobj",
    "dog/dog/NOUN/2/nsubj is/be/AUX/0/ROOT found/find/VERB/1/amod/VBN",
    "m./m./NOUN/2/nsubj walks/walk/VERB/0/ROOT m/m/NOUN/2/dobj",
)


def counted(tmp_path, text):
    (tmp_path / "c.conllu").write_text(text)
    write_counts(tmp_path / "counts.tsv", count_corpus([tmp_path / "c.conllu"], Progress()))
    return load_counts(tmp_path / "counts.tsv")


def from_table(tmp_path, text):
    (tmp_path / "own.csv").write_text(text)
    table = read_table(tmp_path / "own.csv")
    return counts_from_table(table, {column: column for column in table.columns})


@pytest.mark.parametrize("text", [UD, SPACY])
def test_both_label_sets_give_the_counts_made_by_eye(tmp_path, text):
    assert counted(tmp_path, text).figures == {
        ("noun", "dog"): {"agent": 3, "patient": 0},
        ("noun", "cat"): {"agent": 0, "patient": 2},
        ("noun", "m"): {"agent": 1, "patient": 1},
        ("verb", "find"): {"object": 1, "other": 0, "passive": 1},
        ("verb", "walk"): {"object": 1, "other": 1, "passive": 0},
    }


def test_a_ratio_shows_its_counts_and_an_unseen_word_is_blank(tmp_path):
    counts = counted(tmp_path, UD)
    assert look_up(counts, "noun", "“Dogs,", {}, "")[1:] == ("dog", 3.5 / 0.5, (3, 0))
    for passives, pair in (("transitive", (2, 0)), ("intransitive", (1, 1)), ("left out", (1, 0))):
        assert look_up(counts, "verb", "found", {}, passives).counts == pair
    assert math.isnan(look_up(counts, "noun", "hounds", {}, "").value)
    corrected = look_up(counts, "noun", "hounds", {"hounds": "dog"}, "")
    assert (corrected.value, corrected.is_rare(4), corrected.is_rare(3)) == (7, True, False)


def test_a_corpus_without_labels_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"c\.conllu has no words tagged NOUN or VERB"):
        counted(tmp_path, conllu((1, "dogs", 2), (2, "bark", 0)))


def test_norms_are_taken_as_they_are_and_found_by_lemma(tmp_path):
    counts = from_table(tmp_path, "word;agenthood;transitivity\nDog;2,5;\nfind;;8\n")
    assert look_up(counts, "noun", "dogs", {}, "")[1:] == ("dog", 2.5, None)
    assert look_up(counts, "verb", "found", {}, "").value == 8


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("word,agent\ndog,1\n", "needs both counts"),
        ("word,agent,patient\ndog,1,-2\n", 'line 2, column "patient": a count cannot be negative'),
        ("word,agenthood\ndog,1\nDog,2\n", 'line 3.*"dog" is there twice'),
        ("word,agenthood\ndog,1\n,2\n", "line 3.*blank"),
        ("word,agenthood\ndog,many\n", "line 2"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, text, fault):
    with pytest.raises(InputError, match=fault):
        from_table(tmp_path, text)


@given(st.floats(0.01, 100), st.floats(0.01, 100))
def test_the_indices_follow_their_definitions(agenthood, transitivity):
    found = indices(agenthood, transitivity)
    assert found["Passive index"] == pytest.approx(found["Patienthood"] * transitivity)
    assert found["Active index"] * found["Passive index"] == pytest.approx(1)
    expected = -math.log(agenthood) * math.log(transitivity)
    assert found["Non-directional index"] == pytest.approx(expected, abs=1e-12)


def test_the_bundled_counts_tell_the_verbs_apart_and_reach_the_brain_analysis(tmp_path):
    name = "Transitivity (counts)"
    study = Study(items=ItemTable(ITEMS), tested=(name,))
    values = [row.values[name] for row in item_constraints(study)]
    assert all(high > 1 and high > 2 * low for high, low in zip(values[::2], values[1::2]))  # noqa: B905
    before = sources_in_use(study, ResultStore(tmp_path))[name]
    assert list(before.load().of([item.id for item in ITEMS])) == values
    corrected = study.edited(bert=BertState(verb_lemmas={"found": "walk"}))
    assert sources_in_use(corrected, ResultStore(tmp_path))[name].digest != before.digest
