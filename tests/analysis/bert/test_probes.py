import lzma
from functools import partial

import numpy as np
import pandas as pd
import pytest
from making import BASE_BERT, TINY_BERT, command, refusal
from scipy.stats import spearmanr

from syntrace.analysis.bert.depths import probes_for
from syntrace.analysis.bert.probe_recipe import ProbeRecipe
from syntrace.analysis.bert.probes import predict_depths, read_probes
from syntrace.analysis.bert.scoring import score_sentence
from syntrace.analysis.bert.training import fit_probe
from syntrace.analysis.bert.treebank import ParsedSentence, read_treebank
from syntrace.analysis.errors import InputError
from syntrace.analysis.progress import Progress


def conllu(*words):
    lines = [
        f"{number}\t{form}\t_\t{'PUNCT' if form == '.' else 'X'}\t_\t_\t{head}\t_\t_\t_"
        for number, form, head in words
    ]
    return "# text = made up\n" + "\n".join(lines) + "\n\n"


def toy_treebank(path, count, seed):
    random = np.random.default_rng(seed)
    sentences = []
    for _ in range(count):
        one, other = random.choice(["dog", "girl", "king", "bird", "farmer"], 2)
        verb = random.choice(["saw", "met", "liked"])
        words = ["the", one, verb, "the", other, "."]
        sentences.append(conllu(*zip(range(1, 7), words, [2, 3, 0, 5, 3, 3], strict=True)))
    path.write_text("".join(sentences))
    return path


def test_ranges_and_empty_nodes_are_skipped(tmp_path):
    words = [("1-2", "du", "_"), (1, "de", 3), (2, "le", 3), (3, "café", 0), ("3.1", "est", "_")]
    with lzma.open(tmp_path / "t.conllu.xz", "wt", encoding="utf-8") as file:
        file.write(conllu(*words, (4, ".", 3)))
    assert read_treebank(tmp_path / "t.conllu.xz") == [
        ParsedSentence(("de", "le", "café", "."), (1, 1, 0, 1), (False, False, False, True))
    ]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (conllu((1, "a", 0)) + conllu((1, "a", 2), (2, "b", 1)), "sentence 2: .* form a loop"),
        (conllu((1, "a", 0), (2, "b", 7)), "word 2 has no head"),
        ("Just some text.\n", "sentence 1"),
        ("", "holds no sentences"),
    ],
)
def test_a_bad_treebank_is_refused_with_its_place(tmp_path, text, fault):
    (tmp_path / "t.conllu").write_text(text)
    with pytest.raises(InputError, match=fault):
        read_treebank(tmp_path / "t.conllu")


def test_scores_equal_scipy_and_ignore_punctuation_for_the_root():
    sentence = ParsedSentence(tuple("abcd."), (2, 1, 0, 1, 1), (False,) * 4 + (True,))
    predicted = np.array([[2.0, 1.2, 0.5, 1.2, 0.1], [0.3, 1.0, 0.4, 2.0, 3.0]])
    roots, correlations = score_sentence(sentence, predicted)
    assert list(roots) == [1, 0]
    expected = [spearmanr(sentence.depths, row).statistic for row in predicted]
    np.testing.assert_allclose(correlations, expected)


def test_training_recovers_a_planted_map_and_nothing_from_noise():
    random = np.random.default_rng(0)
    vectors = random.standard_normal((6000, 12)).astype("f4")
    depths = np.square(vectors @ random.normal(0, 0.2, (12, 3))).sum(axis=1)

    def held_out_predictions(targets):
        recipe = ProbeRecipe(rank=4, starts=3, epochs=150)
        parts = (slice(0, 2000), slice(2000, 5000))
        blocks = [(partial(vectors.__getitem__, words), words) for words in parts]
        fitted = fit_probe(blocks, 12, targets[:5000], np.ones(5000), recipe, Progress())
        return predict_depths(fitted[None], vectors[None, 5000:])[0]

    assert np.abs(held_out_predictions(depths) - depths[5000:]).mean() < 0.05 * depths.mean()
    shuffled = random.permutation(depths)
    assert abs(spearmanr(held_out_predictions(shuffled), shuffled[5000:]).statistic) < 0.1


def test_trained_probes_score_and_serve_their_own_model_only(tmp_path, capsys):
    train, dev = (
        toy_treebank(tmp_path / "a.conllu", 60, 0),
        toy_treebank(tmp_path / "b.conllu", 9, 1),
    )
    run = ["probe-train", train, "--dev", dev, "--model", TINY_BERT, "--epochs", 100]
    assert command(*run, "--out", tmp_path / "made") == 0
    probes = tmp_path / "made" / "probes.safetensors"
    first = read_probes(probes)
    assert command(*run, "--out", tmp_path / "made") == 0  # from the checkpoints
    assert read_probes(probes).digest == first.digest
    assert command("probe-score", dev, "--probes", probes, "--out", tmp_path) == 0
    scores = pd.read_csv(tmp_path / "scores.tsv", sep="\t")
    assert list(scores) == ["layer", "root_accuracy", "spearman"]
    assert list(scores["root_accuracy"]) == [1, 1, 1]
    np.testing.assert_allclose(scores["spearman"], [s.spearman for s in first.card.scores])
    wrong = ["probe-score", dev, "--probes", probes, "--model", BASE_BERT, "--out", tmp_path]
    assert f"These probes were made for {TINY_BERT}" in refusal(capsys, *wrong)
    assert "is not a probe file" in refusal(capsys, *wrong[:3], dev, *wrong[-2:])


def test_the_shipped_probes_score_on_dev_as_their_card_says(shared_data, tmp_path):
    dev = shared_data / "treebank" / "en_ewt-ud-dev.conllu"
    assert command("probe-score", dev, "--model", BASE_BERT, "--out", tmp_path) == 0
    scores, card = pd.read_csv(tmp_path / "scores.tsv", sep="\t"), probes_for(BASE_BERT).card
    recorded = pd.DataFrame([score.model_dump() for score in card.scores])
    np.testing.assert_allclose(scores, recorded, atol=0.002)
    best = scores.loc[scores["root_accuracy"].idxmax()]
    assert min(best["root_accuracy"], best["spearman"]) >= 0.83
