import numpy as np
import pytest
import torch
import transformers
from making import BASE_BERT, TINY_BERT

from syntrace.analysis.core.errors import Cancelled, InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.transformer import encoder
from syntrace.analysis.models.transformer.depths import open_reader, probes_for
from syntrace.analysis.models.transformer.hub import fetch_model

TEXTS = ["the zookeeper left at once", "go", "dogs bark", "a b c d e f g h i j k l m n", "cats mew"]
SENTENCES = [text.split() for text in TEXTS]
SIZES = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "vocab_size": 30522}


def save_random(folder, kind, **settings):
    tokenizer = transformers.AutoTokenizer.from_pretrained(fetch_model(TINY_BERT, Progress()))
    tokenizer.save_pretrained(folder)
    config = transformers.AutoConfig.for_model(kind, intermediate_size=24, **SIZES, **settings)
    model, random = transformers.AutoModel.from_config(config).eval(), torch.Generator()
    for weights in model.requires_grad_(False).parameters():
        weights.normal_(0, 0.4, generator=random)  # biases too, which start at zero
    model.save_pretrained(folder)
    return tokenizer, model


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        *((kind, {}) for kind in ("bert", "camembert", "roberta", "xlm-roberta", "electra")),
        ("bert", {"hidden_act": "relu"}),
        ("bert", {"is_decoder": True}),
    ],
)
def test_packed_sentences_equal_transformers_one_at_a_time(tmp_path, monkeypatch, kind, settings):
    monkeypatch.setattr(encoder, "_PIECES_PER_BATCH", 14)
    tokenizer, model = save_random(tmp_path, kind, **settings)
    found = dict(encoder.Encoder(tmp_path).encode(SENTENCES, Progress()))
    for index, words in enumerate(SENTENCES):
        pieces = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        states = torch.cat(model(pieces.input_ids, output_hidden_states=True).hidden_states)
        means = [states[:, slice(*pieces.word_to_tokens(at))].mean(1) for at in range(len(words))]
        np.testing.assert_allclose(found[index], torch.stack(means, dim=1), atol=1e-5)


@pytest.mark.parametrize("kind", ["bert", "electra"])
def test_cancel_is_heard_within_a_batch_and_leaves_the_encoder_usable(tmp_path, kind):
    save_random(tmp_path, kind)
    model, progress, reached = encoder.Encoder(tmp_path), Progress(), []
    layers = model._model.encoder.layer
    layers[0].output.LayerNorm.register_forward_hook(lambda *_: progress.cancel())
    layers[1].output.LayerNorm.register_forward_hook(lambda *_: reached.append(1))
    with pytest.raises(Cancelled):
        next(model.encode(SENTENCES, progress))
    assert not reached
    assert len(list(model.encode(SENTENCES, Progress()))) == len(SENTENCES)


def test_threads_change_at_most_the_rounding():
    model, found = open_reader(probes_for(BASE_BERT), None, Progress()).encoder, []
    threads = torch.get_num_threads()
    for count in (1, 3):
        model.use_threads(count)
        found.append(np.hstack([vectors for _, vectors in model.encode(SENTENCES, Progress())]))
    model.use_threads(threads)
    np.testing.assert_allclose(*found, atol=2e-5)


def test_a_model_with_weights_missing_is_refused_unless_they_are_the_poolers(tmp_path):
    _, model = save_random(tmp_path, "bert")
    weights = {key: value for key, value in model.state_dict().items() if "pooler" not in key}
    model.save_pretrained(tmp_path, state_dict=dict(weights))
    assert encoder.Encoder(tmp_path).layers == 4
    del weights["encoder.layer.1.output.dense.weight"]
    model.save_pretrained(tmp_path, state_dict=weights)
    with pytest.raises(InputError, match=r"lacks weights, such as encoder\.layer\.1"):
        encoder.Encoder(tmp_path)
