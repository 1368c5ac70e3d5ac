"""Results follow the files of their models, wherever those lie."""

import json
import os
import shutil

import numpy as np
import pytest
import torch
import transformers
from bert_making import ITEMS, SENTENCES
from huggingface_hub import constants
from lstm_making import random_network
from safetensors.numpy import load_file, save_file
from tokenizer_making import byte_level

from syntrace.analysis import api
from syntrace.analysis.analyses.catalogue import Study, StudyFolder
from syntrace.analysis.analyses.measures import surprisal as causal_measure
from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.memo import Memo
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.io import files
from syntrace.analysis.models import lasting_digests
from syntrace.analysis.models.known_models import KNOWN_MODELS_FILE
from syntrace.analysis.models.lstm.source import LstmSource
from syntrace.analysis.models.transformer import depths, hub
from syntrace.analysis.models.transformer.encoder import Encoder
from syntrace.analysis.models.transformer.probes import LayerScore, ProbeCard, write_probes
from syntrace.analysis.stimuli.items import ItemTable

WORDS = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    *sorted({*" ".join(SENTENCES).lower().split()}),
]


@pytest.fixture(autouse=True)
def bare_computer(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_PREFERENCES", str(tmp_path / "user" / "preferences.json"))
    monkeypatch.setenv("SYNTRACE_MODELS", str(tmp_path / "shared"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(hub, "_download", lambda *_: pytest.fail("it tried to download"))


def make_model(folder, seed, causal=False):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=len(WORDS),
        intermediate_size=8,
        is_decoder=causal,
        initializer_range=1.0,
        **sizes,
    )
    torch.manual_seed(seed)
    kind = transformers.BertLMHeadModel if causal else transformers.BertModel
    kind(config).save_pretrained(folder)
    transformers.BertTokenizer({word: at for at, word in enumerate(WORDS)}).save_pretrained(folder)
    return folder


def make_probes(file, model, seed=0):
    scores = [LayerScore(layer=layer, root_accuracy=1, spearman=1) for layer in range(2)]
    origin = {"trained_on": "", "scored_on": "", "settings": {}, "scores": scores}
    card = ProbeCard(model="lab/bert", fingerprint=Encoder(model).fingerprint, **origin)
    write_probes(file, card, np.random.default_rng(seed).normal(size=(2, 4, 8)))
    return file


def new_study(path, **settings):
    StudyFolder(path).save(Study(items=ItemTable(ITEMS), **settings))
    return api.Study(path)


def bert_study(path, probes, folder):
    study = new_study(path, probes=probes, model_folder=folder)
    study.add_measure("depth", kind="word", word="SN", heard="V1", layer=1)
    study.add_measure("bert", role="V1", layer=1)
    study.save()
    study.run()
    return study


def states(study):
    return {(row.state, row.reason) for row in study.status().itertuples()}


def values(study):
    rows = study.status().itertuples()
    return [study.result(row.step, measure=row.measure)["values"].to_csv() for row in rows]


def swap(one, other):
    """Two files of one size and time change names."""
    assert one.stat().st_size == other.stat().st_size
    os.utime(other, ns=(one.stat().st_atime_ns, one.stat().st_mtime_ns))
    aside = one.rename(one.with_name("aside"))
    other.rename(one)
    aside.rename(other)


CURRENT, STALE = {("current", "")}, {("stale", "the model changed")}


@pytest.mark.parametrize("place", ["mine", "shared/lab/bert"])
def test_other_weights_make_berts_results_stale_and_are_not_read_from_a_cache(tmp_path, place):
    model, other = make_model(tmp_path / place, 0), make_model(tmp_path / "other", 1)
    probes = make_probes(tmp_path / "probes", model)
    study = bert_study(tmp_path / "study", probes, model if place == "mine" else None)
    swap(model / "model.safetensors", other / "model.safetensors")
    assert states(study) == STALE
    with pytest.raises(InputError, match="has other weights"):
        study.run()
    swap(model / "model.safetensors", other / "model.safetensors")
    assert states(study) == CURRENT


@pytest.mark.parametrize("change", ["one weight", "config"])
def test_a_change_that_the_probes_accept_gives_the_new_models_numbers(tmp_path, change):
    model = make_model(tmp_path / "model", 0)
    probes = make_probes(tmp_path / "probes", model)
    before = values(study := bert_study(tmp_path / "study", probes, model))
    if change == "config":
        config = json.loads((model / "config.json").read_text())
        (model / "config.json").write_text(json.dumps(config | {"hidden_act": "relu"}))
    else:
        weights = {name: w.copy() for name, w in load_file(model / "model.safetensors").items()}
        weights["encoder.layer.0.output.dense.bias"][3] += 1
        save_file(weights, model / "model.safetensors", {"format": "pt"})
    assert states(study) == STALE
    study.run()
    fresh = bert_study(tmp_path / "fresh", probes, shutil.copytree(model, tmp_path / "twin"))
    assert values(study) == values(fresh)
    assert not set(values(study)) & set(before)
    shutil.rmtree(model)
    assert values(study) == values(fresh)


def test_the_same_model_absent_or_elsewhere_leaves_results_current(tmp_path):
    model = make_model(tmp_path / "model", 0)
    bert_study(tmp_path / "study", make_probes(tmp_path / "probes", model), model)
    shutil.rmtree(tmp_path / "study" / "cache")
    study = api.Study(shutil.copytree(tmp_path / "study", tmp_path / "copy"))
    away = model.rename(tmp_path / "away")
    assert states(study) == CURRENT
    study.change(model_folder=None)
    assert states(study) == CURRENT
    shared = shutil.copytree(away, tmp_path / "shared/lab/bert", copy_function=shutil.copy)
    for unread in ("README.md", "pytorch_model.bin", "vocab.txt"):
        (shared / unread).write_text("transformers does not read it")
    assert states(study) == CURRENT


def test_results_from_before_the_record_was_kept_are_held_to_their_probes(tmp_path):
    model, other = make_model(tmp_path / "model", 0), make_model(tmp_path / "other", 1)
    study = bert_study(tmp_path / "study", make_probes(tmp_path / "probes", model), model)
    (tmp_path / "study" / KNOWN_MODELS_FILE).unlink()
    for expected in (STALE, CURRENT, STALE):
        swap(model / "model.safetensors", other / "model.safetensors")
        assert states(study) == expected


def test_probes_that_swap_names(tmp_path):
    model = make_model(tmp_path / "model", 0)
    one, other = (make_probes(tmp_path / f"probes{seed}", model, seed) for seed in range(2))
    study = bert_study(tmp_path / "study", one, model)
    swap(one, other)
    assert study.status()["state"].tolist() == ["stale", "current"]


def revision(tmp_path, seed):
    cached = tmp_path / "hub" / "models--lab--causal"
    (cached / "refs").mkdir(parents=True, exist_ok=True)
    (cached / "refs" / "main").write_text(str(seed) * 40)
    return make_model(cached / "snapshots" / (str(seed) * 40), seed, causal=True)


def causal_study(path, **settings):
    study = new_study(path)
    study.add_measure("causal", **settings)
    study.run()
    return study


def test_a_new_revision_of_a_hub_model(tmp_path, monkeypatch):
    revision(tmp_path, 0)
    first = values(study := causal_study(tmp_path / "study", model="lab/causal"))
    revision(tmp_path, 1)
    assert states(study) == STALE
    study.run()
    second = values(study)
    assert second != first
    shutil.rmtree(tmp_path / "hub")
    assert values(study) == second

    monkeypatch.setattr(hub, "_download", lambda *_: revision(tmp_path, 2))
    name = study.add_measure("causal", model="lab/causal", role="V1")
    with pytest.raises(InputError, match="another revision"):
        study.run()
    assert study.status().set_index("measure")["state"][name] == "not run"
    study.run()
    assert values(study)[0] not in (*first, *second)


def test_a_causal_models_folder(tmp_path):
    model, other = (make_model(tmp_path / str(seed), seed, causal=True) for seed in range(2))
    first = values(study := causal_study(tmp_path / "study", folder=model))
    swap(model / "model.safetensors", other / "model.safetensors")
    assert states(study) == STALE
    study.run()
    assert values(study) != first


def test_surprisal_from_before_the_word_boundary_is_stale_with_the_reason(tmp_path, monkeypatch):
    def without_conventions(items, read, inputs, find):
        return word_request(items, read, {"the model": inputs["the model"]}, find)

    model, word_request = make_model(tmp_path / "m", 0, causal=True), causal_measure.word_request
    with monkeypatch.context() as earlier:
        earlier.setattr(causal_measure, "word_request", without_conventions)
        study = causal_study(tmp_path / "study", folder=model)
    assert states(study) == {("stale", "the definition of a word's probability changed")}
    study.run()
    study.change(word_settings={"boundary": False})
    assert states(study) == {("stale", "the word boundary changed")}


def test_depths_from_before_words_kept_their_spaces_are_stale(tmp_path, monkeypatch):
    model = make_model(tmp_path / "model", 0)
    with monkeypatch.context() as earlier:
        for module in ("encoder", "source"):
            earlier.setattr(
                f"syntrace.analysis.models.transformer.{module}.splits_like_bert",
                lambda _: True,
            )
        byte_level(SENTENCES).save_pretrained(model)
        config = transformers.AutoConfig.from_pretrained(model, vocab_size=400)
        transformers.BertModel(config).save_pretrained(model)
        study = bert_study(tmp_path / "study", make_probes(tmp_path / "probes", model), model)
        assert states(study) == CURRENT
    assert states(study) == STALE
    monkeypatch.setattr(depths, "_readers", Memo())  # as in a new process
    with pytest.raises(InputError, match="must be trained again"):
        study.run()
    study.change(probes=make_probes(tmp_path / "new probes", model))
    study.run()
    assert states(study) == CURRENT


def test_lstms_that_swap_names(tmp_path):
    networks = [random_network(seed=seed) for seed in range(2)]
    one, other = (tmp_path / f"{name}.safetensors" for name in "ab")
    for network, file in zip(networks, (one, other), strict=True):
        save_file(network.state_dict(), file)
    (vocabulary := tmp_path / "words.txt").write_text("\n".join(networks[0].words))
    study = new_study(tmp_path / "study", lstm={"model": one, "vocabulary": vocabulary})
    study.add_measure("lstm", kind="layer", layer=1)
    study.run()
    before = LstmSource(one, vocabulary, "")
    swap(one, other)
    assert set(study.status()["state"]) == {"stale"}
    after = LstmSource(one, vocabulary, "")
    assert after != before
    np.testing.assert_array_equal(after.network(Progress()).embedding, networks[1].embedding)


def test_a_large_file_is_read_once_on_a_computer(tmp_path, monkeypatch):
    (file := tmp_path / "weights").write_bytes(bytes(20_000_000))
    expected, read = files.file_digest(file), []
    monkeypatch.setattr(files, "file_digest", lambda path: read.append(path) or expected)
    for _ in range(2):
        assert lasting_digests.lasting_digest(files.stamp_of(file)) == expected
        for remembering in (lasting_digests.lasting_digest, files.stamped_digest):
            remembering.cache_clear()  # as in a new process
    assert read == [file]
