import json
import random
from collections import Counter, defaultdict
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syntrace import resources
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.stimuli.report import stimuli_section
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io.tables import Table
from syntrace.analysis.stimuli.importing import ImportChoices, build_items, suggest_choices
from syntrace.analysis.stimuli.item_sets import describe_sets, proposed_sets, sets_of
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.study.report_parts import Section
from syntrace.analysis.study.snapshot import Snapshot

EXAMPLE = ItemTable.from_tsv(
    (resources.FOLDER / "example-stimuli.tsv").read_text("utf-8"), ""
).items
BLANKED = tuple(replace(item, set="") for item in EXAMPLE)


def partition(labels):
    members = defaultdict(set)
    for name, label in labels.items():
        members[label].add(name)
    return set(map(frozenset, members.values()))


def found(sentences):
    items = tuple(Item(str(row), sentence=text) for row, text in enumerate(sentences))
    return partition(sets_of(items, True))


def true(labels):
    return partition({str(row): label for row, label in enumerate(labels)})


def nonsense(count, seed=0):
    chance = random.Random(seed)
    return ["".join(chance.choices("abcdefghijklmnop", k=8)) for _ in range(count)]


@pytest.mark.parametrize("label", ["", "  ", "Experiment 1"])
def test_the_examples_pairs_are_recovered_unless_declined(label):
    items = tuple(replace(item, set=label) for item in EXAMPLE)
    assert partition(sets_of(items, True)) == partition({x.id: x.set for x in EXAMPLE})
    assert len(set(sets_of(items, False).values())) == 120


def test_given_sets_stand_and_a_new_item_joins_its_fellow():
    items = (
        replace(EXAMPLE[0], set=""),
        replace(EXAMPLE[2], set="other"),
        *EXAMPLE[3:],
        EXAMPLE[1],
    )
    sets = sets_of(items, True)
    assert sets["s01hi"] == sets["s01lo"] and sets["s02hi"] != sets["s02lo"]
    assert proposed_sets(items) == {"s01hi": "1"}


def test_labels_differing_in_case_or_padding_are_one_set():
    items = (Item("a", "Pair A"), Item("b", " pair a "), Item("c", "d"), Item("d"), Item("e"))
    assert partition(sets_of(items, True)) == {frozenset("ab"), *map(frozenset, "cde")}


def test_a_proposed_label_is_never_one_that_is_taken():
    items = (*BLANKED[:-1], replace(BLANKED[-1], set="LIKE s01hi"))
    assert partition(sets_of(items, True)) == partition({x.id: x.set for x in EXAMPLE})


def test_writing_the_proposal_down_changes_nothing():
    labels = proposed_sets(BLANKED)
    written = tuple(replace(item, set=labels[item.id]) for item in BLANKED)
    assert sets_of(written, True) == sets_of(BLANKED, True)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.lists(st.sampled_from(["a", "B", "b.", "cat", "cats", "猫", "。", "—"]), max_size=6)
    ),
    st.randoms(use_true_random=False),
)
def test_any_sentences_get_sets_whatever_their_order(sentences, chance):
    items = [Item(str(row), sentence=" ".join(words)) for row, words in enumerate(sentences)]
    sets = sets_of(tuple(items), True)
    chance.shuffle(items)
    assert sets_of(tuple(items), True) == sets and len(sets) == len(items)
    assert len(set(sets.values())) > 1 or len(items) < 2


def test_a_shared_frame_alone_makes_no_set():
    frames = ["This is a picture of a", "Yesterday we all talked about the"]
    for count in (1, 2):
        sentences = [f"{frames[at % count]} {word}" for at, word in enumerate(nonsense(80))]
        assert len(found(sentences)) == 80


def test_templates_do_not_chain_into_one_set():
    words, chance = nonsense(30), random.Random(1)
    sentences = [
        f"The {chance.choice(words[:10])} near the {chance.choice(words[10:20])} "
        f"{chance.choice(words[20:])}"
        for _ in range(200)
    ]
    sets = found(sentences)
    assert len(sets) > 50
    for members in sets:
        assert len(set.intersection(*(set(sentences[int(m)].split()) for m in members))) >= 5


def test_pairs_are_found_in_a_script_without_spaces_and_across_endings():
    chance, sentences = random.Random(2), []
    for _ in range(20):
        text = [chr(chance.randrange(0x4E00, 0x5000)) for _ in range(11)]
        sentences += ["".join([*text[:4], verb, *text[4:9], "。"]) for verb in text[9:]]
    assert found(sentences) == true(row // 2 for row in range(40))
    words = iter(nonsense(60))
    sentences = [
        f"The {noun}{one} near the {other}{two} {verb}"
        for noun, other, verb in zip(words, words, words, strict=True)
        for one in ("", "s")
        for two in ("", "s")
    ]
    assert found(sentences) == true(row // 4 for row in range(80))


def test_pairs_are_found_in_a_table_too_large_to_compare_whole():
    words, chance, sentences = nonsense(1500), random.Random(3), []
    for _ in range(1500):
        noun, *rest = chance.sample(words, 9)
        sentences += [f"The {noun} {verb} in the {' '.join(rest[2:])}" for verb in rest[:2]]
    assert found(sentences) == true(row // 2 for row in range(3000))


def test_published_designs(shared_data):
    table = pd.read_csv(shared_data / "garden-path/items_ClassicGP.csv")
    for _, own in table.groupby("condition"):
        assert found([*own.ambiguous, *own.unambiguous]) == true([*own.item] * 2)
        assert len(found(own.ambiguous)) == 24
    suite = json.loads((shared_data / "garden-path/syntaxgym_mvrr.json").read_text())["items"]
    fours = [" ".join(r["content"] for r in c["regions"]) for x in suite for c in x["conditions"]]
    assert found(fours) == true(row // 4 for row in range(112))


def test_unrelated_sentences_stay_apart(shared_data):
    words = pd.read_csv(shared_data / "n400-words/data_EEG.csv", sep="\t", keep_default_na=False)
    words = words.drop_duplicates(["sent_nr", "word_pos"]).sort_values("word_pos")
    assert Counter(map(len, found(words.groupby("sent_nr").word.agg(" ".join))))[1] >= 201


def test_the_sentence_says_where_the_sets_came_from():
    assert describe_sets(EXAMPLE, True) == "The items formed 60 sets of 2, given with the stimuli."
    assert "60 sets of 2, proposed from the words" in describe_sets(BLANKED, True)
    assert "independent; sets proposed for 120 items were declined" in describe_sets(BLANKED, False)
    mixed = describe_sets((*EXAMPLE[:100], *BLANKED[100:119]), True)
    assert "59 sets of 2, 9 of them proposed" in mixed and "1 stood alone" in mixed


def design(**columns):
    return Table(
        "t", ["id", *columns], list(zip(map(str, range(48)), *columns.values(), strict=True))
    )


PAIRS, LISTS = [str(row // 2) for row in range(48)], ["AB"[row % 2] for row in range(48)]


@pytest.mark.parametrize(
    "name", ["Set", "item", "item_number", "ItemNo", "item set", "pairID", "sentence_set", "Item#"]
)
def test_the_import_knows_the_usual_names_of_a_set(name):
    assert suggest_choices(design(list=LISTS, **{name: PAIRS})).set == name


def test_the_import_takes_no_list_block_or_running_number_for_a_set():
    numbers = [str(row) for row in range(48)]
    assert suggest_choices(design(list=LISTS, block=PAIRS, set=LISTS, item=numbers)).set == ""
    assert suggest_choices(design(set=LISTS, item=PAIRS)).set == "item"
    _, [warning] = build_items(design(set=LISTS), ImportChoices(ids=("id",), set="set"))
    assert "as lists or blocks have" in warning


def test_the_report_states_and_lists_the_proposed_sets(tmp_path):
    folder = StudyFolder(tmp_path)
    standing = Snapshot(folder, Study(items=ItemTable(BLANKED, ("unrelated",)))).standing
    stimuli_section(section := Section("Stimuli"), folder.results, standing, Progress())
    assert "60 sets of 2, proposed" in section.methods[0]
    assert partition(dict(section.exhibits[0].sheets[1].rows)) == partition(sets_of(EXAMPLE, True))
