import io
import sys

import numpy as np
import pandas as pd
import pytest
from lstm_making import NUMBER_UNIT, WARM_UP, nounpp_items, wired_network
from making import command, refusal

from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.stimuli.agreement import write_agreement

LOG_PROBABILITIES = ["logp_correct", "logp_wrong"]


def table(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False)


@pytest.fixture
def wired(tmp_path):
    """The flags that choose the wired network; its items are in items.txt."""
    write_network(tmp_path / "wired.safetensors", wired_network(), {})
    write_agreement(tmp_path / "items.txt", nounpp_items())
    (tmp_path / "warm.txt").write_text(" ".join(WARM_UP))
    model = ["--model", tmp_path / "wired.safetensors", "--warm-up", tmp_path / "warm.txt"]
    return [*model, "--out", tmp_path / "out"]


@pytest.mark.parametrize("ablated", ["none", "3", "21", "2,16,17,32"])
def test_agreement_equals_torch_1_0(shared_data, tmp_path, ablated):
    folder = shared_data / "lstm-legacy"
    flags = ["--model", folder / "model.pt", "--vocab", folder / "vocab.txt"]
    flags += ["--warm-up", folder / "warm-up.txt", "--out", tmp_path]
    flags += [] if ablated == "none" else ["--ablate", ablated]
    assert command("agreement", folder / "items.txt", *flags) == 0
    found, expected = table(tmp_path / "items.tsv"), table(folder / "expected.tsv")
    expected = expected[expected.ablated == ablated]
    assert found.id.tolist() == expected.id.tolist()
    np.testing.assert_allclose(found[LOG_PROBABILITIES], expected[LOG_PROBABILITIES], 0, 1e-4)
    right = (found.logp_correct > found.logp_wrong).groupby(found.condition, sort=False)
    accuracy = table(tmp_path / "accuracy.tsv")
    assert accuracy.n.tolist() == right.size().tolist()
    np.testing.assert_allclose(accuracy.accuracy, right.mean())


def test_sweep_of_chosen_units(tmp_path, wired, capsys):
    assert command("sweep", tmp_path / "items.txt", *wired, "--units", f"1-2, {NUMBER_UNIT},2") == 0
    found = table(tmp_path / "out" / "sweep.tsv")
    assert found.unit.tolist() == [1] * 4 + [2] * 4 + [NUMBER_UNIT] * 4
    assert found.accuracy.tolist() == [1] * 8 + [1, 0, 0, 1]
    assert found.condition[9] == "singular_plural"
    assert capsys.readouterr().out.endswith(f": {NUMBER_UNIT}\n")


@pytest.mark.parametrize("units", ["0", "33", "5-2", "x", "1-99999999999", ""])
def test_bad_units_are_refused(tmp_path, wired, capsys, units):
    message = refusal(capsys, "sweep", tmp_path / "items.txt", *wired, "--units", units)
    assert f'--units has "{units}"' in message
    assert "1 to 32" in message


def test_unknown_words_are_reported(tmp_path, wired, capsys):
    items = tmp_path / "items.txt"
    items.write_text(items.read_text().replace("poet ", "zebra ").replace("meets", "gallops"))
    assert command("agreement", items, *wired) == 0
    errors = capsys.readouterr().err
    assert "28 items left out" in errors
    assert "zebra" in errors
    assert len(table(tmp_path / "out" / "items.tsv")) == 144 - 28


def test_tree_depth_on_the_published_sentences(shared_data, tmp_path, wired, capsys):
    [path] = (shared_data / "tree-depth").iterdir()
    assert command("tree-depth", path, *wired) == 0
    assert "4,032 words" in capsys.readouterr().err
    lines = [line.removesuffix("\\n'").split("|") for line in path.read_text().splitlines()]
    words = table(tmp_path / "out" / "words.tsv")
    for column, index in (("word", 0), ("depth", 2), ("brackets", 3)):
        assert words[column].astype(str).tolist() == [x for ln in lines for x in ln[index].split()]
    assert (words.sentence.iloc[-1], words.position.iloc[0]) == (1303, 1)
    assert table(tmp_path / "out" / "folds.tsv").fold.tolist() == [1, 2, 3, 4, 5]


def test_tree_depth_on_a_few_short_sentences(tmp_path, wired, capsys):
    nouns = ("boy", "girl", "poet", "car", "tree", "table")
    lines = [f"The {n} knows | [_S [_DP [_D The ] [_N {n} ] ] [_V knows ] ]\n" for n in nouns]
    (tmp_path / "trees.txt").write_text("".join(lines))
    assert command("tree-depth", tmp_path / "trees.txt", *wired) == 0
    assert "Every word was used" in capsys.readouterr().err
    (tmp_path / "trees.txt").write_text("".join(lines[:3]))
    assert "trees.txt: " in refusal(capsys, "tree-depth", tmp_path / "trees.txt", *wired)


def test_a_name_that_the_output_cannot_encode_does_not_stop_a_command(tmp_path, wired, monkeypatch):
    monkeypatch.setattr(sys, "stdout", log := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    items = tmp_path / "items.tsv"
    item = nounpp_items()[0]
    cells = (" ".join(item.context), item.correct, item.wrong, "単数")
    items.write_text("context\tcorrect\twrong\tcondition\n" + "\t".join(cells), "utf-8")
    assert command("agreement", items, *wired) == 0
    log.seek(0)
    assert "\\u5358\\u6570: 100.0% of 1" in log.read()
