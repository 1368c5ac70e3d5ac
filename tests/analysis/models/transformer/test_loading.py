"""A model's config.json does not choose the code that runs it."""

import json

import pytest
from transformers.integrations import hub_kernels
from word_making import saved_model, tokenizer_of

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.words.network import WordNetwork

LOADERS = [
    Encoder,
    lambda folder: Encoder(folder, random_seed=0),
    lambda folder: WordNetwork(folder, "Theirs"),
    lambda folder: WordNetwork(folder, "Theirs", random_seed=0),
]


@pytest.fixture
def fetched(monkeypatch):
    asked = []
    monkeypatch.setattr(hub_kernels, "get_kernel", lambda name, **_: asked.append(name))
    return asked


def model_with(folder, **config):
    saved_model(folder, tokenizer_of("bytes"))
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | config))
    return folder


@pytest.mark.parametrize("load", LOADERS)
@pytest.mark.parametrize("named", ["kernels-community/made-up", "flash_attention_2"])
def test_a_model_that_names_an_attention_kernel_opens_without_it(tmp_path, fetched, load, named):
    load(model_with(tmp_path, attn_implementation=named))
    assert not fetched


@pytest.mark.parametrize("load", LOADERS)
def test_a_quantised_model_is_refused(tmp_path, fetched, load):
    with pytest.raises(InputError, match="quantised"):
        load(model_with(tmp_path, quantization_config={"quant_method": "fp8"}))
    assert not fetched
