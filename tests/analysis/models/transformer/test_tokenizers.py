"""Each family of tokenizer reads the plain sentence, after its own start."""

import json
import logging
import math
from itertools import chain

import numpy as np
import pytest
import torch
import transformers
from tokenizer_making import byte_level, metaspace, sentencepiece_file

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer import loading
from syntrace.analysis.models.transformer.depths import DepthReader
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.transformer.pieces import PieceCutter
from syntrace.analysis.models.transformer.probes import LayerScore, ProbeCard, Probes
from syntrace.analysis.models.transformer.treebank import read_treebank
from syntrace.analysis.models.words.causal import CausalScorer
from syntrace.analysis.models.words.network import WordNetwork
from syntrace.analysis.models.words.scores import Conventions
from syntrace.analysis.stimuli.words import split_words

TEXT = 'The suspect questioned by "Zoë" didn\'t pay 19 francs, sadly.'
TEXTS = [TEXT, "The owls didn't hunt", "the suspect left"]
SIZES = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 400}
FAMILIES = {
    "byte-level": lambda: byte_level(TEXTS),
    "prefix space": lambda: byte_level(TEXTS, prefix_space=True),
    "untrained bytes": lambda: byte_level(["a"]),
    "metaspace": lambda: metaspace(TEXTS),
    "unsplit metaspace": lambda: metaspace([*TEXT], prepend_scheme="first", split=False),
}


def save_model(folder, kind="roberta", auto=transformers.AutoModel, shard="1GB", **settings):
    marks = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2, "initializer_range": 0.5}
    config = transformers.AutoConfig.for_model(kind, **SIZES | marks | settings)
    model = auto.from_config(config).eval().requires_grad_(False)
    model.save_pretrained(folder, max_shard_size=shard)
    return model


def save_causal(folder, **settings):
    return save_model(folder, "gpt2", transformers.AutoModelForCausalLM, **settings)


def change(file, **settings):
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_pieces_are_the_plain_sentences_and_each_word_owns_its_own(family):
    tokenizer, words = FAMILIES[family](), TEXT.split()
    tokens, cutter = split_words(words)[0], PieceCutter(tokenizer, like_bert=False)
    ids, owned = cutter.cut(words)
    assert ids == cutter.cut(tokens, TEXT).ids == tokenizer(TEXT).input_ids
    assert [*chain(*owned)] == [*range(1, len(ids) - 1)]
    # With each further word, the pieces grow by just that word's.
    counts = [len(tokenizer.tokenize(" ".join(words[: n + 1]))) for n in range(len(words))]
    assert [own[-1] for own in owned] == counts


def test_a_piece_that_spans_a_word_and_its_clitic_belongs_to_both():
    tokenizer = byte_level(TEXTS)
    ids, owned = PieceCutter(tokenizer, False).cut(["owls", "did", "n't"], "owls didn't")
    pieces = [tokenizer.convert_ids_to_tokens([ids[at] for at in own]) for own in owned[1:]]
    assert pieces == [["Ġdidn"], ["Ġdidn", "'t"]]


@pytest.mark.parametrize("kind", ["modernbert", "xlm-roberta"])
def test_depths_equal_transformers_on_the_plain_sentence(tmp_path, kind):
    model = save_model(
        tmp_path, kind, shard="8KB", intermediate_size=8, cls_token_id=0, sep_token_id=2
    )
    assert (tmp_path / "model.safetensors.index.json").exists()
    if kind == "modernbert":
        byte_level(TEXTS).save_pretrained(tmp_path)
    else:
        sentencepiece_file(TEXTS, tmp_path / "sentencepiece.bpe.model")
    encoded = transformers.AutoTokenizer.from_pretrained(tmp_path)(
        text := "The suspect, sadly, left.", return_tensors="pt", return_offsets_mapping=True
    )
    states = torch.cat(model(encoded.input_ids, output_hidden_states=True).hidden_states)
    ends, maps = encoded.offset_mapping[0, :, 1], np.ones((3, 1, 8), np.float32) * np.arange(8)
    spans = [(0, 3), (3, 11), (12, 18), (19, 24)]
    means = [states[:, (ends > start) & (ends <= stop)].mean(1).numpy() for start, stop in spans]
    encoder, score = Encoder(tmp_path), LayerScore(layer=0, root_accuracy=0, spearman=0)
    origin = {"trained_on": "", "scored_on": "", "settings": {}, "scores": [score]}
    probes = Probes(ProbeCard(model="m", fingerprint=encoder.fingerprint, **origin), maps, "")
    [found] = DepthReader(encoder, probes, "m").depths([tuple(text.split())], Progress())
    np.testing.assert_allclose(found.T, (np.array(means) @ np.arange(8)) ** 2, 1e-3, 1e-3)


def test_a_treebanks_sentences_keep_their_spacing(tmp_path):
    words = [("Owls", "_"), ("do", "_"), ("n't", "_"), ("sing", "SpaceAfter=No"), (".", "_")]
    lines = (f"{n}\t{w}\t_\tX\t_\t_\t{n - 1}\tdep\t_\t{m}\n" for n, (w, m) in enumerate(words, 1))
    (tmp_path / "t.conllu").write_text("".join(lines))
    assert read_treebank(tmp_path / "t.conllu")[0].text == "Owls don't sing."


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ({"template": "</s> $A"}, [2]),
        ({"template": "<s> $A"}, [0]),
        ({"template": "<s> $A </s>"}, [0]),
        ({"template": "$A", "bos_token": "</s>"}, [2]),
        ({"template": "$A"}, []),
        ({"template": "$A", "bos_token": None}, []),
    ],
    ids=["XGLM", "Llama", "closed too", "GPT-2", "BLOOM", "Qwen"],
)
def test_a_causal_model_gets_its_own_start(tmp_path, options, start):
    (tokenizer := byte_level(TEXTS, **options)).save_pretrained(tmp_path)
    model = save_causal(tmp_path, shard="8KB")

    def nats(text):
        ids = torch.tensor([start + tokenizer.encode(text, add_special_tokens=False)])
        return -model(ids).logits[0, :-1].log_softmax(1).gather(1, ids[0, 1:, None]).sum().item()

    reader, texts = WordNetwork(tmp_path, "m"), [("Zebras",), ("The", "owls", "sang.")]
    scores = dict(CausalScorer(reader).score(texts, Conventions(False, None, 0.5), 1, Progress()))
    found = [scores[at].surprisal[-1] for at in range(2)]
    expected = [nats("Zebras") if start else math.nan, nats("The owls sang.") - nats("The owls")]
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert not reader.notes


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vocab_size": 390}, r"is \[400, 8\] in its file, but \[390, 8\] by config"),
        ({"n_layer": 1}, r"no place for weights such as h\.1\."),
        ({"n_layer": 3}, r"lacks weights,? such as (transformer\.)?h\.2\."),
    ],
)
def test_weights_that_do_not_fit_their_configuration_are_refused(tmp_path, settings, message):
    byte_level(TEXTS).save_pretrained(tmp_path)
    save_causal(tmp_path)
    change(tmp_path / "config.json", **settings)
    for load in (Encoder, lambda folder: WordNetwork(folder, "m")):
        with pytest.raises(InputError, match=message):
            load(tmp_path)


def test_a_missing_shard_or_tokenizer_is_named(tmp_path):
    save_model(tmp_path, shard="8KB", intermediate_size=8)
    with pytest.raises(InputError, match=r"has no tokenizer\.json"):
        Encoder(tmp_path)
    byte_level(TEXTS).save_pretrained(tmp_path)
    (shard := max(tmp_path.glob("model-*"))).unlink()
    with pytest.raises(InputError, match=f"has no {shard.name}"):
        Encoder(tmp_path)


def test_what_the_model_cannot_read_is_refused_and_never_cut(tmp_path):
    tokenizer = byte_level(TEXTS)
    tokenizer.backend_tokenizer.enable_truncation(4)
    tokenizer.save_pretrained(tmp_path)
    save_model(tmp_path, max_position_embeddings=10, intermediate_size=8)
    encoder = Encoder(tmp_path)
    assert len([*encoder.encode([["The", *["owls"] * 5]], Progress())]) == 1
    with pytest.raises(InputError, match="has 9 word pieces, and the model reads at most 8"):
        encoder.check_length(["The", *["owls"] * 6], "long")
    save_model(tmp_path, vocab_size=100, intermediate_size=8)
    with pytest.raises(InputError, match="the model has only 100"):
        Encoder(tmp_path).check_length(["The", "owls"], "s")


def test_a_warning_that_is_not_handled_reaches_the_user(tmp_path, monkeypatch):
    def warning(folder):
        logging.getLogger("transformers.own").warning("Something new\nis amiss")
        return loading.load_tokenizer(folder)

    byte_level(TEXTS).save_pretrained(tmp_path)
    save_causal(tmp_path)
    monkeypatch.setattr("syntrace.analysis.models.words.network.load_tokenizer", warning)
    assert WordNetwork(tmp_path, "m").notes == ["transformers warns: Something new is amiss"]
