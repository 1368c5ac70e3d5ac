import pytest
from bert_making import ITEMS
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from syntrace.analysis.models.transformer.readings import ROOT, UNHEARD, Reading
from syntrace.analysis.models.transformer.treebank import Scheme

UD, HEADED = Scheme(), Scheme(prepositions_head=True, auxiliaries_head=True)
WAS, CRIED = ITEMS[0], ITEMS[4]


@pytest.mark.parametrize(
    ("name", "item", "scheme", "depths"),
    [
        ("Passive", WAS, UD, [2, 1, 2, 4, 4, 3, 1]),
        ("Passive", CRIED, UD, [2, 1, 2, 4, 4, 3, 0]),
        ("Active", WAS, UD, [2, 1, 0, 2, 2, 1]),
        ("Passive", WAS, HEADED, [2, 1, 2, 3, 5, 4, 0]),
        ("Active", CRIED, HEADED, [2, 1, 0, 1, 3, 2]),
    ],
)
def test_the_presets_follow_the_scheme(name, item, scheme, depths):
    assert Reading(name=name).depths(item.words, item.roles, scheme) == dict(enumerate(depths))


def test_a_reading_of_another_ambiguity_goes_by_role():
    words = ["The", "suspect", "showed", "the", "file", "deserved", "attention"]
    roles = {"SN": 1, "V1": 2, "NP": 4, "MV": 5}
    first = (("SN", "V1"), ("V1", ROOT))
    thing = Reading(name="Object", links=(*first, ("NP", "V1")))
    clause = Reading(name="Clause", links=(*first, ("NP", "MV"), ("MV", "V1")))
    assert thing.depths(words, roles, UD) == {1: 1, 2: 0, 4: 1}
    assert clause.depths(words, roles, UD) == {1: 1, 2: 0, 4: 2, 5: 1}
    del roles["MV"]
    assert clause.depths(words, roles, UD) == {1: 1, 2: 0}


@pytest.mark.parametrize(
    "links", [[("a", "b"), ("b", "a")], [("a", ROOT), ("b", ROOT)], [("a", ROOT), ("b", UNHEARD)]]
)
def test_what_is_no_tree_is_refused(links):
    with pytest.raises(ValidationError):
        Reading(name="x", links=links)


@given(st.lists(st.integers(0, 100), max_size=8), st.randoms())
def test_each_word_is_one_deeper_than_its_head(choices, random):
    heads = {at + 1: choice % (at + 1) for at, choice in enumerate(choices)}
    places = random.sample(range(len(heads) + 1), len(heads) + 1)
    links = [("0", ROOT), *((str(word), str(head)) for word, head in heads.items())]
    roles = {str(word): place for word, place in enumerate(places)}
    depths = Reading(name="x", links=links).depths(["w"] * len(places), roles, UD)
    assert depths[places[0]] == 0
    assert all(depths[places[word]] == depths[places[head]] + 1 for word, head in heads.items())
