"""SyntaxGym's formulas and files, and BLiMP's."""

import json

import numpy as np
import pytest

from syntrace.analysis.analyses.catalogue import Study
from syntrace.analysis.analyses.suites.formulas import Term, evaluate, parse
from syntrace.analysis.analyses.suites.reading import read_suites
from syntrace.analysis.analyses.suites.scoring import score_suite
from syntrace.analysis.analyses.surprisal.values import WordValues
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.stimuli.items import ItemTable


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("[(1;%a%) - (2;%b-c%)] > 0", True),
        ("((1;%a%) - 1 - 1) = 1.0009", True),
        ("(1;%a%) = 3.002", False),
        ("(1;%a%) > (1;%a%)", False),
        ("(2;%b-c%) - (1;%a%) < -1.5e0", True),
        ("1 < 2 | 1 < 2 & 2 < 1", False),  # from the left, unlike Python
    ],
)
def test_formulas(text, holds):
    assert evaluate(parse(text), {Term("1", "a"): 3.0, Term("2", "b-c"): 1.0}) is holds


@pytest.mark.parametrize(
    "text", ["", "1 + 2", "1 < 2 < 3", "[1 < 2)", "1 2", "len(x) > 1", "(" * 99]
)
def test_what_is_no_prediction_is_refused(text):
    with pytest.raises(InputError):
        parse(text)


def suite_file(folder, formula="(3;%bare%) + (2;%bare%) > (3;%comma%)", metric="sum"):
    def condition(name, *texts):
        regions = [{"region_number": at, "content": text} for at, text in enumerate(texts, 1)]
        return {"condition_name": name, "regions": regions}

    items = [
        {
            "item_number": number,
            "conditions": [
                condition("bare", "As he ate", "", one),
                condition("comma", "As he ate", ",", other),
            ],
        }
        for number, (one, other) in enumerate([(" it rained", "it fell"), ("it fell", "it rained")])
    ]
    content = {
        "meta": {"name": "npz", "metric": metric},
        "region_meta": {"1": "Start", "2": "a=b", "3": "End"},
        "predictions": [{"type": "formula", "formula": formula}],
        "items": items,
    }
    (path := folder / "suite.json").write_text(json.dumps(content))
    return path


def by_length(suite, items):
    lengths = {item.id: np.array([*map(len, item.words)], float) for item in items}
    return score_suite(suite, "m", items, WordValues("length", "bits", lengths))


def test_regions_are_summed_and_a_broken_one_is_not_taken_for_empty(tmp_path):
    [(suite, table)] = found = read_suites(suite_file(tmp_path))
    assert table.items[1].sentence == "As he ate , it fell"
    assert ItemTable.from_tsv(table.to_tsv(), "t") == table
    scored = by_length(suite, table.items)
    assert list(scored.outcomes[0].bits.values()) == [8, 0, 6]
    assert scored.score()[:3] == (1, 2, 0.5)
    edited = by_length(suite, [table.items[0].with_sentence("As he ate it"), *table.items[1:]])
    assert edited.score()[:2] == (0, 1) and "no longer cover" in edited.outcomes[0].fault

    study = Study().edited(**Study().addition_of_suites([*found, *found]))
    assert (study.suites, len(study.items.items)) == ((suite,), 4)
    assert not study.removal_of_suite(suite)["items"].items
    [(suite, table)] = read_suites(suite_file(tmp_path, "(*;%comma%) > 0", "max"))
    assert list(by_length(suite, table.items).outcomes[0].bits.values()) == [3 + 1 + 4]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("(9;%bare%) > 0", "region 9"),
        ("(1;%x%) > 0", 'item 0.*"x"'),
        ("(1;%bare%) >", "prediction 1"),
    ],
)
def test_a_faulty_suite_is_refused_with_its_place(tmp_path, formula, message):
    with pytest.raises(InputError, match=message):
        read_suites(suite_file(tmp_path, formula))


def test_blimp_compares_whole_sentences(tmp_path):
    pairs = [("A cat naps.", "A cats naps."), ("Dogs bark.", "Dog bark."), ("He ran.", "Ran he.")]
    lines = (json.dumps({"sentence_good": good, "sentence_bad": bad}) for good, bad in pairs)
    (path := tmp_path / "pairs.jsonl").write_text("\n".join(lines))
    [(suite, table)] = read_suites(path)
    assert by_length(suite, table.items).score()[:2] == (1, 3)


def test_the_published_suite_has_its_regions_and_two_factors(shared_data):
    [(suite, table)] = read_suites(shared_data / "garden-path" / "syntaxgym_mvrr.json")
    assert table.user_columns == ("suite", "reduced or unreduced", "ambig or unambig")
    assert table.items[1].words[table.items[1].roles["5 Disambiguator"]] == "fell"
    assert by_length(suite, table.items).score().n == 28
