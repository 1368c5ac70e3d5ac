"""Regions, their marks in the text, and imports of several sentence columns."""

from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

from syntrace.analysis import api
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import Table, read_table
from syntrace.analysis.stimuli import editing
from syntrace.analysis.stimuli.factors import factors_of, levels_by_id
from syntrace.analysis.stimuli.importing import RolePosition, build_items, suggest_choices
from syntrace.analysis.stimuli.items import Item, ItemTable
from syntrace.analysis.stimuli.marks import with_marks_taken
from syntrace.analysis.stimuli.pasting import paste, read_block
from syntrace.analysis.stimuli.problems import find_problems
from syntrace.analysis.stimuli.regions import region_words, regions_of
from syntrace.analysis.stimuli.roles import read_roles
from syntrace.analysis.stimuli.versions import Version

SPAN = Item("a", sentence="We saw the old mill by night", roles={"critical": 2, "critical end": 4})


def words_of(item, region="critical"):
    return " ".join(item.words[at] for at in region_words(item, region))


def test_regions_are_whole_or_absent():
    table = ItemTable((SPAN,))
    assert table.role_names == ("critical",)
    assert {region: words_of(SPAN, region) for region in regions_of(table)} == {
        "critical": "the old mill",
        "critical+1": "by",
        "critical+2": "night",
        "critical-1": "saw",
        "critical to +1": "the old mill by",
        "critical to +2": "the old mill by night",
    }
    assert not any(words_of(SPAN, r) for r in ("critical+3", "critical-3", "critical to +3", "MV"))


def test_a_span_follows_an_edit_or_goes_whole():
    assert words_of(SPAN.with_sentence("We saw the very old mill by night")) == "the very old mill"
    assert SPAN.with_sentence("We saw the old by night").roles == {}
    assert read_roles("critical=3:the critical end=5:barn", SPAN.words)[0] == {}
    table = ItemTable((SPAN,))
    assert editing.set_role(table, [0], 1, "critical").items[0].roles == {"critical": 1}
    assert editing.set_role(table, [0], 5, "critical", 3) == table
    assert editing.remove_roles(table, [0], ["critical"]).items[0].roles == {}


@pytest.mark.parametrize(
    ("typed", "sentence", "regions"),
    [
        ("He drank *socks*.", "He drank socks.", ["socks."]),
        (
            "[The old mill] fell, “**sadly**”",
            "The old mill fell, “sadly”",
            ["The old mill", "“sadly”"],
        ),
        ("*He are *here now.*", "*He are here now.", ["here now."]),
        *((text, text, []) for text in ("*He are late", "2*3*4 or 2 * 3 * 4", "It walk[s] [ ]")),
    ],
)
def test_marks(typed, sentence, regions):
    item = with_marks_taken(Item(sentence=typed))
    assert item.sentence == sentence
    assert [words_of(item, name) for name in ItemTable((item,)).role_names] == regions


def test_a_study_of_another_shape_gets_no_guesses_and_no_nagging():
    text = "The cook burned the rice.\nThe van parked by the gate was red.\nThe boy fed the cat."
    table = paste(ItemTable(), read_block(text + "\nWho rang?"), [], 0)
    assert table.role_names == ("END",)
    source = Table("t", ["sentence"], [[item.sentence] for item in table.items])
    assert build_items(source, suggest_choices(source))[0].role_names == ("END",)
    assert not find_problems(editing.guess_missing_roles(table, range(4)))
    assert len(find_problems(table, {"V1"})) == 4


WIDE = Table(
    "wide.csv",
    ["item", "sent_odd", "sent_fine", "frame", "question", "pos_fine", "pos_odd"],
    [
        [
            "1",
            "He drank hot socks today.",
            "He drank tea today.",
            "He drank hot",
            "He drank tea?",
            "3",
            "4",
        ],
        [
            "2",
            "She fed the lamp today.",
            "She fed the cat today.",
            "She fed the",
            "She fed the cat?",
            "4",
            "4",
        ],
        ["3", "", "We rode the bus home.", "We rode the", "We rode the bus?", "4", ""],
    ],
)


def test_sentence_columns_become_the_conditions_of_a_set():
    choices = suggest_choices(WIDE)
    assert choices.versions == (Version("sent_odd", "pos_odd"), Version("sent_fine", "pos_fine"))
    table, [warning] = build_items(WIDE, choices)
    assert [(x.id, x.set, x.condition, words_of(x)) for x in table.items[:2]] == [
        ("1_sent_odd", "1", "sent_odd", "socks"),
        ("1_sent_fine", "1", "sent_fine", "tea"),
    ]
    assert len(table.items) == 5 and "line 4" in warning
    assert table.user_columns == ("version", "frame", "question")
    numbered, _ = build_items(WIDE, replace(choices, ids=()))
    again, _ = build_items(WIDE, replace(choices, ids=()), numbered)
    assert len({item.set for item in editing.append(numbered, again).analysed()}) == 6
    with pytest.raises(InputError, match="Two versions"):
        build_items(WIDE, replace(choices, versions=choices.versions[:1] * 2))


def test_only_a_column_that_is_named_for_it_places_the_critical_word():
    def suggested(name):
        return suggest_choices(Table("t", ["sentence", name], [["He drank hot socks.", "4"]]))

    assert suggested("targetPosition").positions == (RolePosition("critical", "targetPosition"),)
    assert suggested("target_length").positions == suggested("position").positions == ()


@pytest.mark.parametrize("name", ["items_ClassicGP.csv", "Items for all subsets.xlsx"])
def test_the_published_garden_paths_come_from_one_import(shared_data, name):
    source = read_table(shared_data / "garden-path" / name)
    table, _ = build_items(source, suggest_choices(source))
    assert len(table.analysed()) == 144 and not find_problems(table)
    assert table.role_names == ("critical", "END")
    assert factors_of(table)[:3] == ["condition", "version", "file condition"]
    assert [*Counter(levels_by_id(table, ["version", "file condition"]).values()).values()] == [
        24
    ] * 6
    assert set(Counter(item.set for item in table.items).values()) == {6}
    assert all(
        words_of(a) == words_of(b) for a, b in zip(table.items[::2], table.items[1::2], strict=True)
    )
    assert (table.items[1].id, words_of(table.items[1])) == ("1_NPS_UAMB_ambiguous", "deserved")


def test_a_script_imports_with_the_same_choices(tmp_path):
    study = api.Study(tmp_path / "study", create=True)
    frame = pd.DataFrame(WIDE.rows[:2], columns=WIDE.columns)
    used = study.import_stimuli(frame)
    suggested = study.stimuli()
    study.import_stimuli(frame, **used)
    assert study.stimuli().equals(suggested) and len(suggested) == 4
    versions = [{"column": "sent_odd", "position": "pos_odd", "label": "odd"}]
    study.import_stimuli(frame, versions=versions, filters=[("item", "is", "2")], add=True)
    assert study.stimuli().loc["2_odd", "roles"] == "critical=4:lamp END=5:today."
    marked = pd.DataFrame({"id": ["a"], "sentence": ["He drank *socks* today."]})
    with pytest.warns(UserWarning, match="kept as text"):
        study.import_stimuli(marked)
    study.import_stimuli(marked, marks=True)
    assert study.stimuli().loc["a", "sentence"] == "He drank socks today."
    for wrong in ({"sentences": "x"}, {"ids": 3}, {"filters": [("id", "equals", "a")]}):
        with pytest.raises(InputError):
            study.import_stimuli(marked, **wrong)
