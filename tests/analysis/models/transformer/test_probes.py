import lzma
from functools import partial

import numpy as np
import pandas as pd
import pytest
from bert_making import conllu, tagged, toy_treebank
from making import BASE_BERT, TINY_BERT, command, refusal
from scipy.stats import spearmanr

from syntrace import resources
from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer.depths import DEFAULT_MODEL, probes_for
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.probes import (
    predict_depths,
    read_probes,
    shipped_probes,
    write_probes,
)
from syntrace.analysis.models.transformer.scoring import score_position, score_sentence
from syntrace.analysis.models.transformer.training import (
    depth_fitting,
    distance_fitting,
    fit_depths,
    fit_probe,
    train_probes,
)
from syntrace.analysis.models.transformer.treebank import (
    ParsedSentence,
    Scheme,
    read_treebank,
    scheme_of,
)
from syntrace.analysis.models.transformer.vector_store import VectorStore


def test_ranges_and_empty_nodes_are_skipped(tmp_path):
    words = [("1-2", "du", "_"), (1, "de", 3), (2, "le", 3), (3, "café", 0), ("3.1", "est", "_")]
    with lzma.open(tmp_path / "t.conllu.xz", "wt", encoding="utf-8") as file:
        file.write(conllu(*words, (4, ".", 3)))
    words, punctuation = ("de", "le", "café", "."), (False, False, False, True)
    assert read_treebank(tmp_path / "t.conllu.xz") == [
        ParsedSentence(words, (1, 1, 0, 1), punctuation, heads=(2, 2, -1, 2))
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
        fitted = fit_probe(
            partial(fit_depths, targets[:5000], np.ones(5000), recipe), blocks, Progress()
        )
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
    run += ["--distance-epochs", 60]
    assert command(*run, "--out", tmp_path / "made") == 0
    probes = tmp_path / "made" / "probes.safetensors"
    first = read_probes(probes)
    assert command(*run, "--out", tmp_path / "made") == 0  # from the checkpoints
    assert read_probes(probes).digest == first.digest
    assert command("probe-score", dev, "--probes", probes, "--out", tmp_path) == 0
    scores = pd.read_csv(tmp_path / "scores.tsv", sep="\t")
    assert list(scores) == ["layer", "root_accuracy", "spearman", "uuas"]
    assert list(scores["uuas"]) == list(first.distances.card.uuas) == [1, 1, 1]
    assert first.distances.card.chain == 3 / 4  # it joins the verb to "the", not to its object
    assert list(scores["root_accuracy"]) == [1, 1, 1]
    np.testing.assert_allclose(scores["spearman"], [s.spearman for s in first.card.scores])
    write_probes(older := tmp_path / "older.safetensors", first.card, first.maps)
    assert read_probes(older).digest == first.digest
    capsys.readouterr()
    assert command("probe-score", dev, "--probes", older, "--out", tmp_path) == 0
    assert "For arcs, train them again" in capsys.readouterr().err
    assert pd.read_csv(tmp_path / "scores.tsv", sep="\t").equals(scores.assign(uuas=np.nan))
    wrong = ["probe-score", dev, "--probes", probes, "--model", BASE_BERT, "--out", tmp_path]
    assert f"These probes were made for {TINY_BERT}" in refusal(capsys, *wrong)
    assert "is not a probe file" in refusal(capsys, *wrong[:3], dev, *wrong[-2:])


def test_scoring_on_the_training_sentences_is_refused(tmp_path, capsys):
    train = toy_treebank(tmp_path / "a.conllu", 20, 0)
    run = ["probe-train", train, "--dev", train, "--model", TINY_BERT, "--out", tmp_path]
    assert "Every sentence to score on is also in a.conllu" in refusal(capsys, *run)


def test_a_stopped_run_resumes_to_the_same_probes(tmp_path):
    encoder = Encoder(fetch_model(TINY_BERT, Progress()))
    treebank = read_treebank(toy_treebank(tmp_path / "a.conllu", 30, 0))
    recipe, heard, stopped = ProbeRecipe(epochs=3, distance_epochs=2), [], Progress()
    fittings = depth_fitting(treebank, recipe), distance_fitting(treebank, recipe)
    whole = train_probes(encoder, treebank, fittings, tmp_path / "whole", 4, Progress())
    run = partial(train_probes, encoder, treebank, fittings, tmp_path / "parts", 4)
    with pytest.raises(Cancelled):
        run(stopped, lambda epoch, _: epoch == 4 and stopped.cancel())
    stopped = Progress()
    with pytest.raises(Cancelled):
        run(stopped, lambda epoch, _: heard.append(epoch) or (epoch == 12 and stopped.cancel()))
    np.testing.assert_equal(run(Progress(), lambda epoch, _: heard.append(epoch)), whole)
    assert heard == [*range(4, 13), *range(12, 16)]  # a finished layer is not fitted again


def test_vectors_come_back_in_order_in_blocks_that_fit_the_budget(tmp_path):
    encoder = Encoder(fetch_model(TINY_BERT, Progress()))
    sentences = [(*["the"] * (n % 7), str(n), *["dog"] * 20) for n in range(400)]
    treebank = [ParsedSentence(words, (), ()) for words in sentences]
    store, taken = VectorStore(encoder, treebank, tmp_path), 0.9 + encoder.bytes / 1e9
    store.fill(Progress())
    groups = store.groups(taken + 0.0016)
    blocks = [store.read(2, group) for group in groups]
    assert len(blocks) == 2
    assert max(block.nbytes for block in blocks) <= 1.6e6
    [(_, last)] = encoder.encode(sentences[-1:], Progress())
    np.testing.assert_allclose(blocks[1][-last.shape[1] :], last[2], atol=0.01)
    indices, vectors = zip(*store.sentences(Progress()), strict=True)
    assert indices == tuple(range(400))
    assert [own.shape[1] for own in vectors] == [*map(len, sentences)]
    np.testing.assert_array_equal(np.hstack(vectors)[2], np.vstack(blocks))
    assert store.words_of(groups[1]) == slice(len(blocks[0]), sum(map(len, sentences)))
    with pytest.raises(InputError, match=r"memory budget is 0\.5 GB"):
        store.groups(0.5)


def test_position_alone_scores_only_where_position_tells():
    def sentence(*depths):
        return ParsedSentence(tuple("abc"), depths, (False,) * 3)

    training = [sentence(2, 0, 1), sentence(1, 0, 1)]
    right, wrong = (score_position(training, [sentence(*d)]) for d in ((2, 0, 1), (0, 2, 1)))
    assert (right.root_accuracy, wrong.root_accuracy) == (1, 0)
    assert (right.spearman, wrong.spearman) == pytest.approx((1, -1))


def test_the_scheme_is_read_from_the_treebank(tmp_path):
    for sentence, expected in (
        ("was/_/AUX/2/_ put/_/VERB/0/_ in/_/ADP/4/_ it/_/PRON/2/_", False),
        ("was/_/AUX/0/_ put/_/VERB/1/_ in/_/ADP/2/_ it/_/PRON/3/_", True),
    ):
        (tmp_path / "t.conllu").write_text(tagged(sentence))
        scheme = Scheme(prepositions_head=expected, auxiliaries_head=expected)
        assert scheme_of(read_treebank(tmp_path / "t.conllu")) == scheme


@pytest.mark.parametrize(
    ("model", "layers", "root", "spearman", "uuas"),
    [(BASE_BERT, 13, 0.83, 0.83, 0.8), (DEFAULT_MODEL, 25, 0.85, 0.84, 0.8)],
)
def test_the_shipped_probes_score_as_their_card_says(
    shared_data, tmp_path, model, layers, root, spearman, uuas
):
    card = probes_for(model).card
    best = card.scores[card.best_layer]
    assert (len(card.scores), len(card.random.scores)) == (layers, layers)
    assert best.root_accuracy >= root
    assert best.spearman >= spearman
    assert max(s.spearman for s in (*card.random.scores, card.position)) < best.spearman - 0.15
    arcs = probes_for(model).for_arcs().card
    assert max(arcs.uuas) >= uuas
    assert max(*arcs.random.uuas, arcs.chain) < uuas - 0.2
    # The whole file takes minutes, so a sample must agree within its sampling error.
    sentences = (shared_data / "treebank" / "en_ewt-ud-dev.conllu").read_text("utf-8").split("\n\n")
    (tmp_path / "some.conllu").write_text("\n\n".join(sentences[::20]) + "\n\n", "utf-8")
    assert (
        command("probe-score", tmp_path / "some.conllu", "--model", model, "--out", tmp_path) == 0
    )
    scores = pd.read_csv(tmp_path / "scores.tsv", sep="\t")
    np.testing.assert_allclose(scores.spearman, [s.spearman for s in card.scores], atol=0.05)
    np.testing.assert_allclose(scores.uuas, arcs.uuas, atol=0.04)
    assert scores.root_accuracy[best.layer] == pytest.approx(best.root_accuracy, abs=0.1)


def test_the_shipped_probes_are_small():
    files = list((resources.FOLDER / "probes").iterdir())
    assert len(files) == len(shipped_probes()) == 2
    assert sum(file.stat().st_size for file in files) < 12e6
    assert sum(f.stat().st_size for f in (resources.FOLDER / "distance-probes").iterdir()) < 4.5e6
