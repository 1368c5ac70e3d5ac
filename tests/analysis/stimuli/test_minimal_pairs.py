"""Pairs that differ before their verb, and files with a few odd lines."""

import json

import numpy as np
import pandas as pd
import pytest
from lstm_making import WARM_UP, random_network, torch_run
from making import command

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.language_model import numbered_units
from syntrace.analysis.models.lstm import prefixes
from syntrace.analysis.models.lstm.model import Lstm
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.stimuli.agreement import (
    read_agreement,
    write_agreement,
)
from syntrace.analysis.stimuli.agreement_items import AgreementItem
from syntrace.analysis.stimuli.sets import AgreementSet


def pair(good, bad, **more):
    return {"sentence_good": good, "sentence_bad": bad, **more}


def two_prefix(good, bad, word, term="subject_verb_agreement"):
    fields = {"two_prefix_prefix_good": good, "two_prefix_prefix_bad": bad, "two_prefix_word": word}
    fields |= {"one_prefix_method": False, "two_prefix_method": True, "linguistics_term": term}
    return pair(f"{good} {word} the girl.", f"{bad} {word} the girl.", **fields)


def one_prefix(prefix, good, bad):
    fields = {"one_prefix_prefix": prefix, "one_prefix_word_good": good, "one_prefix_word_bad": bad}
    fields |= {"one_prefix_method": True, "two_prefix_method": False}
    return pair(f"{prefix} {good} the girl.", f"{prefix} {bad} the girl.", **fields)


def saved(folder, records, name="set.jsonl"):
    if name.endswith(".csv"):
        table = pd.DataFrame(records).rename(columns=lambda key: key.replace("_", " ").title())
        table.to_csv(folder / name, index=False)
    elif name.endswith(".json"):
        (folder / name).write_text(json.dumps(records, indent=1))
    else:
        (folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder / name


def shown(found):
    return [
        f"{i.label}: {' '.join(i.context)} {i.correct} / {' '.join((*i.wrong_context, i.wrong))}"
        for i in found.items
    ]


@pytest.mark.parametrize("name", ["set.jsonl", "set.json", "set.csv"])
def test_each_pair_is_read_by_its_own_method(tmp_path, name):
    records = [
        two_prefix("The owls", "The owl", "are"),
        two_prefix("The mouse", "The mice", "hasn't"),
        two_prefix("Some geese", "Some goose", "hiss"),
        two_prefix("Die Eule", "Die Eulen", "jagt"),
        two_prefix("Only Ann's owl", "Even Bo", " ever", "npi_licensing"),
        one_prefix("I saw this", "barn owl", "barn owls"),
        two_prefix("Ann", "The mill", "has praised", "s-selection"),
        pair("Ann hid it.", "Ann slept it.", one_prefix_method=False, two_prefix_method=False),
    ]
    found = read_agreement(saved(tmp_path, records, name))
    assert shown(found) == [
        "P: The owls are / The owl are",
        "S: The mouse has / The mice has",
        "P: Some geese hiss / Some goose hiss",
        "all: Die Eule jagt / Die Eulen jagt",
        "all: Only Ann 's owl ever / Even Bo ever",
        "all: I saw this barn owl / owls",
    ]
    assert "not one word" in found.skipped[0]
    assert "only its whole sentences" in found.skipped[1]
    assert AgreementSet.from_text(AgreementSet(found.items).text, "t").items == found.items
    assert AgreementSet(found.items).verbs == (["has", "owls"], ["are", "hiss", "owl"])
    with pytest.raises(InputError, match="as a table"):
        write_agreement(tmp_path / "four.txt", found.items)
    with pytest.raises(InputError, match=r"no pair that can be scored.*whole sentences"):
        read_agreement(saved(tmp_path, records[-1:], name))


def test_a_subject_is_never_taken_for_the_verb_where_no_method_is_given(tmp_path):
    records = [
        pair("The owls are here.", "The owl are here."),
        pair("The owl hunts.", "The owls hunts."),
        pair("The owl is here.", "the owl are here."),
        pair("The old owls hunt mice.", "The old owl hunt mice."),
    ]
    found = read_agreement(saved(tmp_path, records))
    assert shown(found) == [
        "P: The owls are / The owl are",
        "all: The owl hunts / The owls hunts",
        "all: The owl is / are",
    ]
    assert 'line 4: nothing says whether "owls" is the verb' in found.skipped[0]


def test_four_columns_tell_a_subject_from_a_verb_by_the_condition(tmp_path):
    pairs = [
        ("The old owls hunt", "The old owl hunt", "plural"),
        ("The owl hunts mice", "The owl hunt mice", "singular"),
        ("The owls by it hunt mice", "The owl by it hunt mice", "plural"),
    ]
    text = "".join(
        f"{good}\t{number}\tcorrect\t{n}\n{bad}\t{number.title()}\twrong\t{n}\n"
        for n, (good, bad, number) in enumerate(pairs)
    )
    (tmp_path / "set.txt").write_text(text + "The owl is\tsingular\tcorrect\tlone\n")
    found = read_agreement(tmp_path / "set.txt")
    assert shown(found) == ["P: The old owls hunt / The old owl hunt", "S: The owl hunts / hunt"]
    assert [why.split(":")[0] for why in found.skipped] == [
        "set.txt, lines 5 and 6",
        "set.txt, line 7",
    ]


def test_gold_is_matched_in_any_letter_case_and_odd_lines_are_listed(tmp_path):
    lines = [
        ("owls are here", "1 Are Is 0"),
        ("owls sing here", "1 hunt hunts 0"),
        ("Ann Is Late", "1 is are 0"),
        ("owls lie here", "1 lie lie 0"),
        ("AN OWL HUNTS", "2 hunts hunt 1"),
    ]
    for suffix, column in zip((".text", ".gold"), zip(*lines, strict=True), strict=True):
        (tmp_path / f"set{suffix}").write_text("\n".join(column))
    found = read_agreement(tmp_path / "set.gold")
    assert shown(found) == [
        "P 0-attractors: owls are / is",
        "S 0-attractors: Ann Is / Are",
        "S 1-attractors: AN OWL HUNTS / HUNT",
    ]
    assert [item.id for item in found.items] == ["1", "3", "5"]
    assert 'line 2: word 1 of set.text, line 2, is not "hunt"' in found.skipped[0]
    assert 'line 4: both forms are "lie"' in found.skipped[1]


def test_a_studys_own_items_are_never_skipped():
    items = [AgreementItem(name, "t", "S", ("it",), "is", "are") for name in "abc"]
    with pytest.raises(InputError, match="both forms are the same"):
        AgreementSet.from_text(AgreementSet(tuple(items)).text.replace("are", "is", 1), "t")


def test_scores_equal_a_plain_loop(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(prefixes, "_MOST_NODES", 3)  # so that an item's prefixes fall apart
    records = [
        two_prefix("The boys", "The boy", "know"),
        one_prefix("The boy", "knows", "know"),
        two_prefix("The poet near the cars", "The poets", "meets"),
        two_prefix("The boy", "The boys", "greets"),
        two_prefix("The zebras", "The zebra", "know"),
    ]
    write_network(tmp_path / "net.safetensors", network := random_network(), {})
    (tmp_path / "warm.txt").write_text(" ".join(WARM_UP))
    file = saved(tmp_path, records)
    items = read_agreement(file).items

    def plain(ablated):
        def after(context, word):
            return torch_run(network, [*WARM_UP, *context], ablated)[0][-1, network.index[word]]

        return np.array(
            [
                [after(i.context, i.correct), after(i.wrong_context or i.context, i.wrong)]
                for i in items[:-1]
            ]
        )

    flags = ["--model", tmp_path / "net.safetensors", "--warm-up", tmp_path / "warm.txt"]
    assert command("agreement", file, *flags, "--ablate", "2,9", "--out", tmp_path) == 0
    found = pd.read_csv(tmp_path / "items.tsv", sep="\t")[["logp_correct", "logp_wrong"]]
    np.testing.assert_allclose(found, plain((2, 9)), atol=1e-4)
    assert "1 item left out" in capsys.readouterr().err
    scorer = AgreementScorer(Lstm(network, WARM_UP), items)
    for ablated in ((), (3,), (8,)):
        np.testing.assert_allclose(
            scorer.margins(numbered_units(scorer.model, ablated)),
            plain(ablated) @ [1, -1],
            atol=1e-4,
        )
