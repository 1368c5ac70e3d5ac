"""Words' scores against plain transformers, minicons and torch's LSTM."""

from itertools import accumulate, product

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from lstm_making import WARM_UP, random_network, torch_run
from tokenizer_making import sentencepiece_file
from word_making import GROUPED, TEXTS, saved_model, tokenizer_of

from syntrace.analysis.analyses.words import wording
from syntrace.analysis.analyses.words.scoring import expected_next, score_texts
from syntrace.analysis.analyses.words.settings import WordModel, WordSettings
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.lstm.network import write_network
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.words import batches, fast_layers, head
from syntrace.analysis.models.words.cutting import Cut, following_windows, words_around
from syntrace.analysis.models.words.network import PACKABLE

STORY = " ".join(TEXTS)


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(batches, "_PACKED_PIECES", 30)
    monkeypatch.setattr(head, "_ROWS", 16)
    monkeypatch.setattr(head, "_WHOLE_ROWS", 16)
    monkeypatch.setattr(head, "_PIECES", 150)


def scored(folder, texts, **settings):
    return score_texts(WordModel(folder=folder), texts, WordSettings(**settings), 1, Progress())


def check(found, expected):
    np.testing.assert_allclose([found.surprisal, found.entropy], expected, atol=2e-4)


@pytest.mark.parametrize("family", ["bytes", "metaspace"])
@pytest.mark.parametrize("boundary", [True, False])
def test_a_causal_model_equals_plain_transformers(tmp_path, monkeypatch, family, boundary):
    if torch.backends.mkldnn.is_available():  # both ways of multiplying, whatever the processor
        monkeypatch.setattr(fast_layers, "_BY_ONEDNN", boundary)
    plain = saved_model(tmp_path, tokenizer_of(family))
    *found, empty = scored(tmp_path, [*TEXTS, " "], boundary=boundary)
    for text, own in zip(TEXTS, found, strict=True):
        check(own, plain.causal(text, boundary))
    assert (empty.words, empty.surprisal.shape) == ((), (0,))
    [after] = scored(tmp_path, ["The owls didn't"], entropy="after")
    np.testing.assert_allclose(after.entropy, found[2].entropy[1:], atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        *((kind, GROUPED) for kind in PACKABLE if kind != "gpt2"),
        ("mistral", GROUPED | {"sliding_window": 3}),
        ("gemma2", GROUPED | {"final_logit_softcapping": 2.0}),
        ("bloom", {}),
    ],
)
def test_other_architectures_equal_plain_transformers(tmp_path, kind, settings):
    plain = saved_model(tmp_path, tokenizer_of("bytes"), kind, **settings)
    for text, own in zip(TEXTS[1:], scored(tmp_path, TEXTS[1:]), strict=True):
        check(own, plain.causal(text))


def test_a_sentencepiece_file_with_its_dummy_prefix(tmp_path):
    sentencepiece_file(TEXTS, file := tmp_path / "spiece.model")
    tokenizer = transformers.T5Tokenizer.from_pretrained(file.parent, extra_ids=0, bos_token="</s>")
    plain = saved_model(tmp_path / "model", tokenizer)
    plain.start = [tokenizer.eos_token_id]
    known, lost = scored(tmp_path / "model", [TEXTS[0], "The owls ☃ hunt"])
    assert tokenizer.tokenize(TEXTS[0])[0].startswith("▁")
    check(known, plain.causal(TEXTS[0]))
    assert (np.isnan(lost.surprisal).tolist(), lost.unknown) == ([0, 0, 1, 0], ("☃",))


@pytest.mark.parametrize("family", ["bytes", "metaspace"])
def test_it_equals_minicons_where_the_conventions_are_the_same(tmp_path, family):
    verbosity = transformers.logging.get_verbosity()
    from minicons.scorer import IncrementalLMScorer

    transformers.logging.set_verbosity(verbosity)  # importing minicons silences it
    # minicons leaves the end token out of the boundary, and does not correct before a first word.
    plain = saved_model(tmp_path, tokenizer_of(family, eos_token=None))
    peer = IncrementalLMScorer(plain.model, tokenizer=plain.tokenizer)
    for boundary in (False, True):
        pieces = peer.compute_stats(peer.prepare_text(TEXTS), bow_correction=boundary)
        found = scored(tmp_path, TEXTS, boundary=boundary)
        for text, theirs, ours in zip(TEXTS, pieces, found, strict=True):
            starts = [0, *accumulate(map(len, plain.pieces(text)))][:-1]
            expected, first = -np.add.reduceat(theirs, starts), int(boundary)
            np.testing.assert_allclose(ours.surprisal[first:], expected[first:], atol=2e-4)


def test_a_story_is_read_in_windows_as_by_a_plain_loop(tmp_path):
    plain = saved_model(tmp_path, tokenizer_of("bytes"), n_positions=21)
    sizes, firsts = [len(own) for own in plain.pieces(STORY)], [0]
    for word in range(1, len(sizes)):
        first = firsts[-1]
        if sum(sizes[first : word + 1]) > 20:
            while sum(sizes[first:word]) > 15 or sum(sizes[first : word + 1]) > 20:
                first += 1
        firsts.append(first)
    assert len(set(firsts)) > 2
    found = scored(tmp_path, [STORY, TEXTS[2]])
    check(found[0], plain.causal(STORY, firsts=firsts))
    methods = wording.surprisal_methods(WordModel(), WordSettings(), found)
    assert "1 longer item in windows of up to 21 pieces that overlapped by 75%" in methods
    assert "window" not in wording.surprisal_methods(WordModel(), WordSettings(), found[1:])
    with pytest.raises(InputError, match="has 30 pieces, and a window holds 20"):
        scored(tmp_path, ["~" * 30])


@given(st.lists(st.integers(0, 4), min_size=1, max_size=30), st.integers(4, 20), st.floats(0.25, 1))
def test_windows_fit_and_score_each_word_once(sizes, room, overlap):
    cut = Cut(("w",) * len(sizes), [0] * sum(sizes), [0, *accumulate(sizes)], set(), ())
    windows = list(following_windows(cut, room, overlap))
    assert [word for window in windows for word in window.scored] == [*range(len(sizes))]
    for first, scored in windows:
        assert first <= scored.start and sum(sizes[first : scored.stop]) <= room
    for word in range(len(sizes)):
        around = words_around(cut, word, room)
        assert word in around and sum(sizes[around.start : around.stop]) <= room
        assert sum(sizes) > room or len(around) == len(sizes)


@pytest.mark.parametrize("kind", ["bert", "roberta", "deberta-v2"])
@pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")  # DeBERTa's own code uses it
def test_a_masked_model_equals_a_plain_loop(tmp_path, kind):
    tokenizer = tokenizer_of("bytes", template="<s> $A </s>", mask_token="<mask>")
    plain = saved_model(tmp_path, tokenizer, kind, masked=True, intermediate_size=8)
    texts = ["The zebras, sadly, left.", *TEXTS[2:]]
    for text, own in zip(texts, scored(tmp_path, texts), strict=True):
        check(own, plain.masked(text))
    assert (own.procedure.kind, own.procedure.boundary) == ("masked", False)
    # Seven words of one piece fit, so a word sees three on each side, or more on one.
    story = " ".join(["the suspect owls"] * 4)
    assert {*map(len, plain.pieces(story))} == {1}
    seen = [range(first, first + 7) for first in np.clip(np.arange(12) - 3, 0, 5)]
    check(scored(tmp_path, [story], window=9)[0], plain.masked(story, seen))
    [best] = expected_next(
        WordModel(folder=tmp_path), story, 1, WordSettings(), 1, Progress(), top=1
    )
    [own] = scored(tmp_path, [story.replace("suspect", best.word, 1)])
    assert best.probability == pytest.approx(np.exp(-own.surprisal[1]), rel=1e-3)


def test_pieces_that_mark_no_spaces_get_no_boundary(tmp_path):
    pieces = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", "the", "owl", "##s", "."]
    tokenizer = transformers.BertTokenizer({piece: row for row, piece in enumerate(pieces)})
    plain = saved_model(tmp_path, tokenizer)
    found = scored(tmp_path, ["the owls."])
    check(found[0], plain.causal("the owls.", boundary=False))
    assert "do not mark spaces" in wording.score_notes(WordSettings(), found)[0]
    assert "no correction" in wording.surprisal_methods(WordModel(), WordSettings(), found)
    assert not wording.score_references(found)


def test_texts_that_begin_alike_have_identical_values_there(tmp_path):
    saved_model(tmp_path, tokenizer_of("bytes"), "bloom")
    found = scored(tmp_path, [f"The suspect questioned {'owls ' * 9 * n}" for n in range(12)])
    assert len({(*own.surprisal[:3], *own.entropy[:3]) for own in found}) == 1


@pytest.mark.parametrize("heard", [0, 2])
def test_the_words_expected_next_are_the_likeliest_whole_words(tmp_path, heard):
    tokenizer = tokenizer_of("metaspace", ["a", "b"])
    plain = saved_model(tmp_path, tokenizer, vocab_size=len(tokenizer), initializer_range=0.2)
    context = ["a", "ba"][:heard]
    words = ["".join(each) for n in (1, 2, 3) for each in product("ab", repeat=n)]
    chances = {w: np.exp(-plain.causal(" ".join([*context, w]))[0][-1]) for w in words}
    model = WordModel(folder=tmp_path)
    found = expected_next(model, "a ba b", heard, WordSettings(), 1, Progress(), top=5)
    assert [each.word for each in found] == sorted(chances, key=chances.get, reverse=True)[:5]
    assert dict(found) == pytest.approx({w: chances[w] for w, _ in found}, rel=1e-3)


def test_the_lstm_equals_torch(tmp_path):
    write_network(file := tmp_path / "random.safetensors", network := random_network(), {})
    lstm, model = LstmSource(file, None, " ".join(WARM_UP)), WordModel(lstm=True)
    text = "The boy greets. The zebra knows"
    tokens = ["The", "boy", "greets", ".", "<eos>", "The", "zebra", "knows"]
    [found] = score_texts(model, [text], WordSettings(), 1, Progress(), lstm=lstm)
    scores = torch_run(network, [*WARM_UP, *tokens])[0][len(WARM_UP) - 1 :]
    nats = -scores[range(8), network.ids(tokens)]
    entropy = -(np.exp(scores) * scores).sum(axis=1)[[0, 1, 2, 5, 6, 7]]
    check(found, [[*nats[:2], nats[2] + nats[3], nats[5], np.nan, nats[7]], entropy])
    assert found.unknown == ("zebra",)
    [best] = expected_next(model, text, 2, WordSettings(), 1, Progress(), lstm=lstm, top=1)
    words = [row for row, word in enumerate(network.words) if word.isalpha()]
    assert best.probability == pytest.approx(np.exp(scores[2, words].max()), rel=1e-4)
