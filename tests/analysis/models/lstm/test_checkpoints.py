import io
import json
import os
import pickle
import struct
import subprocess
import sys
from collections import OrderedDict
from dataclasses import replace

import numpy as np
import pytest
import torch
from lstm_making import WORDS, fingerprint, random_network, random_tensors
from safetensors.torch import save_file

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.text_files import read_text
from syntrace.analysis.models.lstm.checkpoints import open_network
from syntrace.analysis.models.lstm.network import Network, write_network
from syntrace.analysis.models.lstm.texts import read_vocabulary, split_text, warm_up_tokens


class Model(torch.nn.Module):
    def __init__(self, kind=torch.nn.LSTM, **options):
        super().__init__()
        self.drop = torch.nn.Dropout()
        self.encoder = torch.nn.Embedding(len(WORDS), 5)
        self.rnn = kind(5, 5, 3, **options)
        self.decoder = torch.nn.Linear(5, len(WORDS))


@pytest.fixture
def vocabulary(tmp_path):
    (tmp_path / "vocab.txt").write_text("\n".join(WORDS) + "\n")
    return tmp_path / "vocab.txt"


def saved(tmp_path, content, **options):
    torch.save(content, tmp_path / "model.pt", **options)
    return tmp_path / "model.pt"


def assert_holds(network, model):
    def same(array, tensor):
        np.testing.assert_array_equal(array, tensor.detach().float().numpy())

    same(network.embedding, model.encoder.weight)
    same(network.output_weights, model.decoder.weight)
    same(network.output_bias, model.decoder.bias)
    for layer, (w_ih, w_hh, b_ih, b_hh) in zip(network.layers, model.rnn.all_weights, strict=True):
        same(layer.w_ih, w_ih)
        same(layer.w_hh, w_hh)
        same(layer.bias, b_ih.float() + b_hh.float())


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: model,
        lambda model: model.state_dict(),
        lambda model: {"epoch": 3, "extra": torch.ones(2), "model": model.state_dict()},
        lambda model: [model, torch.nn.CrossEntropyLoss()],
    ],
)
def test_whatever_torch_saves_is_read(tmp_path, vocabulary, wrap, zipped):
    model = Model()
    path = saved(tmp_path, wrap(model), _use_new_zipfile_serialization=zipped)
    assert_holds(open_network(path, vocabulary), model)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_tied_weights_in_each_precision(tmp_path, vocabulary, dtype):
    model = Model().to(dtype)
    model.decoder.weight = model.encoder.weight
    assert_holds(open_network(saved(tmp_path, model), vocabulary), model)
    for dropped in ("encoder.weight", "decoder.weight"):  # safetensors keeps one of a tied pair
        tensors = {key: value for key, value in model.state_dict().items() if key != dropped}
        save_file(tensors, tmp_path / "m.safetensors")
        assert_holds(open_network(tmp_path / "m.safetensors", vocabulary), model)


def with_ends(embedding, output, bias):
    """The output comes first, and both have one shape."""
    model = Model()
    ends = {f"{output}.weight": model.decoder.weight, f"{embedding}.weight": model.encoder.weight}
    ends |= {f"{output}.bias": model.decoder.bias} if bias else {}
    return {key: t.detach() for key, t in (*ends.items(), *model.rnn.state_dict().items())}


@pytest.mark.parametrize(
    ("embedding", "output", "bias"),
    [
        ("input_embedding", "output_embedding", False),
        ("wte", "lm_head", False),
        ("encoder.embed", "encoder.out", False),
        ("words", "out_embed", True),
    ],
)
def test_the_embedding_is_told_from_the_output(embedding, output, bias):
    tensors = with_ends(embedding, output, bias)
    network = Network.from_state_dict(tensors, WORDS, "m")
    np.testing.assert_array_equal(network.embedding, tensors[f"{embedding}.weight"])


def test_ends_that_cannot_be_told_apart_are_refused():
    with pytest.raises(InputError, match=r"which of a\.weight.*b\.weight is the embedding"):
        Network.from_state_dict(with_ends("a", "b", False), WORDS, "m")


class Call:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


@pytest.mark.parametrize("record", ["call", "state", "view"])
def test_old_cuda_records_in_one_flat_storage(tmp_path, vocabulary, record):
    """As cuDNN leaves them. The Parameter's state is that of torch 0.3."""
    tensors = random_tensors(1)
    flat = np.concatenate([array.T.ravel() for array in tensors.values()])

    class Writer(pickle.Pickler):
        def persistent_id(self, thing):
            if isinstance(thing, range):
                view = ("v", thing.start, len(thing)) if record == "view" else None
                return ("storage", torch.FloatStorage, "7", "cuda:0", len(flat), view)
            return None

    content, offset = OrderedDict(), 0
    for key, array in tensors.items():
        strides = (1, len(array))[: array.ndim]
        start = 0 if record == "view" else offset
        fields = (range(offset, offset + array.size), start, array.shape, strides)
        tensor = Call(torch._utils._rebuild_tensor, fields)
        if record == "state":
            tensor = Call(torch.Tensor, (), fields)
        content[key] = Call(torch.nn.Parameter, (), (tensor, None, None, True, False))
        offset += array.size
    file = io.BytesIO()
    for part in (torch.serialization.MAGIC_NUMBER, 1001, {}, content, ["7"]):
        Writer(file, 2).dump(part)
    whole = file.getvalue().replace(b"torch\nFloatStorage", b"torch.cuda\nFloatStorage")
    (tmp_path / "old.pt").write_bytes(whole + struct.pack("<q", len(flat)) + flat.tobytes())
    assert fingerprint(open_network(tmp_path / "old.pt", vocabulary)) == fingerprint(
        random_network(1)
    )


@pytest.mark.parametrize("zipped", [True, False])
def test_code_in_a_file_does_not_run(tmp_path, vocabulary, zipped):
    model, mark = Model(), tmp_path / "ran"
    model.extra = Call(os.mkdir, (str(mark),))
    path = saved(tmp_path, model, _use_new_zipfile_serialization=zipped)
    assert_holds(open_network(path, vocabulary), model)
    (tmp_path / "bare.pt").write_bytes(pickle.dumps(model.extra))
    with pytest.raises(InputError, match=r"bare\.pt is not a saved model"):
        open_network(tmp_path / "bare.pt", vocabulary)
    assert not mark.exists()
    pickle.loads((tmp_path / "bare.pt").read_bytes())
    assert mark.exists()  # so it would have run


def test_own_file_holds_everything(tmp_path):
    network = replace(random_network(), counts=np.arange(len(WORDS), dtype=np.float32))
    write_network(tmp_path / "é m.safetensors", network, {"seed": "4"})
    again = open_network(tmp_path / "é m.safetensors", None)
    assert (fingerprint(again), again.words, again.card) == (
        fingerprint(network),
        WORDS,
        {"seed": "4"},
    )
    assert (
        len({fingerprint(network), fingerprint(random_network()), fingerprint(random_network(1))})
        == 3
    )
    assert [again.unit_place(unit) for unit in (1, 6, 7, 11)] == [(1, 1), (1, 6), (2, 1), (2, 5)]


def with_nan():
    model = Model()
    model.rnn.weight_hh_l1.data[2, 3] = float("nan")
    return model


def with_norm():
    model = Model()
    model.norm = torch.nn.LayerNorm(5)
    return model


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Model(torch.nn.GRU), "is a GRU"),
        (lambda: Model(bidirectional=True), "bidirectional"),
        (lambda: torch.nn.Linear(2, 2), "no LSTM layers"),
        (lambda: torch.nn.LSTM(2, 2), "no word embedding"),
        (with_nan, "weight_hh_l1 holds NaN"),
        (with_norm, "norm.weight"),
    ],
)
def test_other_models_are_refused(tmp_path, vocabulary, make, message):
    with pytest.raises(InputError, match=f"model.pt.*{message}"):
        open_network(saved(tmp_path, make()), vocabulary)


@pytest.mark.parametrize("zipped", [True, False])
def test_a_file_cut_short_is_refused(tmp_path, vocabulary, zipped):
    path = saved(tmp_path, Model(), _use_new_zipfile_serialization=zipped)
    whole = path.read_bytes()
    for length in (0, 40, len(whole) // 2, len(whole) - 4):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match="cut short"):
            open_network(path, vocabulary)


def test_a_short_or_missing_vocabulary_is_refused(tmp_path, vocabulary):
    path = saved(tmp_path, Model())
    vocabulary.write_text("\n".join(WORDS[:-1]))
    with pytest.raises(InputError, match=rf"{len(WORDS)} words.*vocab\.txt has {len(WORDS) - 1}"):
        open_network(path, vocabulary)
    with pytest.raises(InputError, match="does not hold its vocabulary"):
        open_network(path, None)


def test_an_unknown_word_needs_an_unk():
    words = ("<UNK>", *WORDS[1:])
    assert Network.from_state_dict(random_tensors(0), words, "m").ids(["zebra", "."]) == [0, 2]
    with pytest.raises(InputError, match="zebra"):
        Network.from_state_dict(random_tensors(0), ("a", *WORDS[1:]), "m").ids(["zebra"])


SOME = ["the", '"', "café", "NA", "1", "<unk>"]


@pytest.mark.parametrize(
    "content",
    [
        "\r\n".join([*SOME, "", ""]).encode("utf-8-sig"),
        "\r".join(SOME).encode("utf-16"),
        "\n".join(SOME).encode("cp1252"),
        "".join(f"{word}\t{90 - row}\n" for row, word in enumerate(SOME)).encode(),
        "\n".join(sorted(f"{word} {row}" for row, word in enumerate(SOME))).encode(),
        "\n\n".join(["Words of model 2", *SOME]).encode(),
        "\n".join(["Word", *SOME]).replace("é", "e\u0301").encode(),
        "\n".join(SOME).replace('"', 4 * '"').encode(),
        ("word;n\n;\n" + "".join(f"{word};7;\n" for word in SOME)).encode(),
        "".join(f'"{word.replace(chr(34), 2 * chr(34))}","7"\n' for word in SOME).encode(),
        json.dumps({word: str(row) for row, word in reversed([*enumerate(SOME)])}).encode(),
        json.dumps(SOME).encode(),
        json.dumps({word: row for row, word in enumerate(SOME)}, sort_keys=True).encode(),
    ],
)
def test_vocabularies_as_people_save_them(tmp_path, content):
    (tmp_path / "v").write_bytes(content)
    assert list(read_vocabulary(tmp_path / "v", len(SOME))) == SOME


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 0,}', "not a JSON"),
        ("a\nb c", "line 2"),
        ("a\nb\na", "word 1 and word 3"),
        ("\n", "empty"),
    ],
)
def test_faulty_vocabularies(tmp_path, text, message):
    (tmp_path / "v").write_text(text)
    with pytest.raises(InputError, match=message):
        read_vocabulary(tmp_path / "v")


def test_ordinary_text_is_split_and_split_text_is_kept(tmp_path):
    (tmp_path / "w").write_text("Ann isn't <unk>.\r\n\r\nMr. Lee left . <eos>", "utf-16")
    assert (
        " ".join(warm_up_tokens(read_text(tmp_path / "w")))
        == "Ann is n't <unk> . <eos> Mr. Lee left . <eos>"
    )
    assert split_text("\"Ann's <unk> left") == (['"', "Ann", "'s", "<unk>", "left"], [1, 3, 4])


def test_the_commands_import_no_heavy_library():
    names = ["analyses.agreement.commands", "analyses.tree_depth.commands", "models.decoding"]
    names += ["models.lstm.connections", "models.lstm.published"]
    modules = ", ".join(f"syntrace.analysis.{name}" for name in names)
    code = f"import sys, {modules}; print({{'torch', 'sklearn'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
