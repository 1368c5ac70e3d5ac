"""The bundled LSTM does what its card says, on the published test files."""

import pandas as pd
import pytest
from making import command

from syntrace.analysis.models.lstm.checkpoints import BUNDLED_MODEL, open_network
from syntrace.analysis.stimuli.agreement import read_agreement
from syntrace.analysis.stimuli.trees import read_trees


def test_it_is_small_and_knows_every_published_word(shared_data):
    assert BUNDLED_MODEL.stat().st_size <= 8e6
    items = [
        i for path in (shared_data / "agreement").iterdir() for i in read_agreement(path).items
    ]
    trees = read_trees(shared_data / "tree-depth" / "filtered_sentences.txt")
    words = [word for item in items for word in (*item.context, item.correct, item.wrong)]
    assert open_network(None).unknown([*words, *(w for tree in trees for w in tree.words)]) == ()


def test_it_agrees_and_one_unit_matters(shared_data, tmp_path):
    assert command("sweep", shared_data / "agreement" / "nounpp.txt", "--out", tmp_path) == 0
    swept = pd.read_csv(tmp_path / "sweep.tsv", sep="\t")
    assert swept.intact_accuracy.min() >= 0.8
    worst = swept.loc[swept.accuracy.idxmin()]
    assert (worst.unit, worst.condition) == (22, "singular_plural")
    assert worst.accuracy == pytest.approx(0.62, abs=0.01)


def test_it_carries_tree_depth(shared_data, tmp_path):
    trees = shared_data / "tree-depth" / "filtered_sentences.txt"
    assert command("tree-depth", trees, "--out", tmp_path) == 0
    folds = pd.read_csv(tmp_path / "folds.tsv", sep="\t")
    assert folds.r2.mean() >= 0.72
    assert folds.untrained_r2.mean() < folds.r2.mean() - 0.1
