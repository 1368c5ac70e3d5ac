"""Every kind of torch work gives the CPU's result on a GPU, and when that GPU's memory runs out."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
import transformers
from circuit_making import WIRED_HEAD, circuit_items, wired_model
from lstm_making import WARM_UP, nounpp_items, random_network
from making import TINY_BERT, command
from pretend_gpu import DEVICE, PretendGpu

from syntrace.analysis.analyses.words.settings import WordModel
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.machine import devices
from syntrace.analysis.machine.devices import Placement, telling_devices
from syntrace.analysis.machine.preferences import Preferences, write_preferences
from syntrace.analysis.models.agreement import AgreementScorer
from syntrace.analysis.models.language_model import numbered_units
from syntrace.analysis.models.lstm import margins, prefixes
from syntrace.analysis.models.lstm.checkpoints import open_network
from syntrace.analysis.models.lstm.model import Lstm
from syntrace.analysis.models.lstm.recipe import Recipe
from syntrace.analysis.models.lstm.training import train_lstm
from syntrace.analysis.models.transformer import encoder
from syntrace.analysis.models.transformer.distance_fitting import fit_distances
from syntrace.analysis.models.transformer.hub import fetch_model
from syntrace.analysis.models.transformer.probe_recipe import ProbeRecipe
from syntrace.analysis.models.transformer.training import fit_depths, fit_probe
from syntrace.analysis.models.transformer.trees import tree_distances
from syntrace.analysis.models.units.patching import patch
from syntrace.analysis.models.units.source import TransformerSource
from syntrace.analysis.models.words.causal import CausalScorer
from syntrace.analysis.models.words.network import WordNetwork
from syntrace.analysis.models.words.scores import Conventions

FELL_BACK = "Ran on the GPU (pretend), then on the CPU, since the GPU's memory ran out."


@pytest.fixture(autouse=True)
def own_preferences_and_small_batches(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTRACE_PREFERENCES", str(tmp_path / "preferences.json"))
    monkeypatch.setattr(encoder, "_PIECES_PER_BATCH", 12)
    monkeypatch.setattr(prefixes, "_MOST_NODES", 12)
    monkeypatch.setattr(margins, "_WORTH_A_GPU", 0)
    monkeypatch.setattr(margins, "_GPU_VALUES", 600)


def encoding(folder):
    model = encoder.Encoder(fetch_model(TINY_BERT, Progress()))
    sentences = [text.split() for text in ("the zookeeper left", "go", "a b c d e", "dogs bark")]
    found = dict(model.encode(sentences, Progress()))
    return [int(model.fingerprint[:4], 16), *(found[index] for index in range(4))]


def surprisal(folder):
    if not (folder / "config.json").exists():
        transformers.AutoTokenizer.from_pretrained(
            fetch_model(TINY_BERT, Progress())
        ).save_pretrained(folder)
        config = transformers.GPT2Config(n_embd=8, n_layer=1, n_head=2, initializer_range=0.5)
        transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    scorer, texts = (
        CausalScorer(WordNetwork(folder, "tiny")),
        [("the", "dog"), ("the", "zookeeper")],
    )
    found = dict(scorer.score(texts, Conventions(True, None, 0.5), 1, Progress()))
    return [part for at in range(2) for part in (found[at].surprisal[1:], found[at].entropies[1:])]


def probe_training(folder):
    random, losses = np.random.default_rng(0), []
    vectors, depths = random.standard_normal((40, 6)).astype("f2"), 3 * random.random(40)
    blocks = [(partial(vectors.__getitem__, w), w) for w in (slice(0, 15), slice(15, 40))]
    fit = partial(fit_depths, depths, np.ones(40), ProbeRecipe(rank=2, starts=2, epochs=3))
    return [fit_probe(fit, blocks, Progress(), lambda *p: losses.append(p)), losses]


def distance_training(folder):
    vectors, losses = np.random.default_rng(0).standard_normal((15, 6)).astype("f2"), []
    blocks = [(partial(vectors.__getitem__, w), w) for w in (slice(0, 5), slice(5, 15))]
    trees = [tree_distances([1, -1, 1, 4, 1])] * 3
    fit = partial(fit_distances, trees, ProbeRecipe(distance_rank=2, distance_epochs=2))
    return [fit_probe(fit, blocks, Progress(), lambda *p: losses.append(p)), losses]


def lstm_training(folder):
    (text := folder / "text.txt").write_text("".join(f"The owl{n % 20} ran.\n" for n in range(520)))
    sizes = {"embedding": 3, "width": 4, "batch_size": 4, "window": 3, "sampled_words": 16}
    recipe, target, losses = Recipe(**sizes, steps=4, dropout=0.2), folder / "lstm.safetensors", []
    train_lstm([text], target, folder, recipe, Progress(), on_loss=lambda *p: losses.append(p))
    network = open_network(target)
    return [losses, *network.state_dict().values()]


def sweeping(folder):
    items = [replace(i, context=i.context[:n]) for n, i in enumerate(nounpp_items()[::16])]
    model = Lstm(random_network(2, (4, 3, 5)), WARM_UP)
    lesions = [(12,), (), (1,), (6,), (8,), (4, 5, 9), (5, 6, 7)]
    groups = [numbered_units(model, lesion) for lesion in lesions]
    return AgreementScorer(model, items).prepared.margins(groups, 1, Progress())


def wired(folder):
    if not (folder / "config.json").exists():
        wired_model(folder)
    model = TransformerSource(WordModel(folder=folder)).open(Progress())
    return model, circuit_items()[:4], model.read_units(WIRED_HEAD, "It")


def ablating_a_head(folder):
    model, items, heads = wired(folder)
    prepared = replace(model, ablation="zero").prepare(items, Progress())
    return prepared.log_probabilities(heads, 1, Progress())


def screening_patching_and_watching(folder):
    model, items, heads = wired(folder)
    return [
        model.prepare(items, Progress()).attribution(np.ones(4), 1, Progress()),
        patch(model, items, heads, 4, 0, 1, Progress()).patched,
        model.attention([items[0].context], heads, Progress()),
        model.activity([items[0].context], heads, "", Progress()).values,
    ]


every_work = pytest.mark.parametrize(
    "work",
    [
        encoding,
        surprisal,
        probe_training,
        distance_training,
        lstm_training,
        sweeping,
        ablating_a_head,
    ],
)


def on_cpu(work, folder):
    write_preferences(Preferences(use_gpu=False))
    expected = work(folder)
    write_preferences(Preferences())
    return expected


def check(work, folder, expected, tolerance):
    told = []
    with telling_devices(told.append):
        for found, wanted in zip(work(folder), expected, strict=True):
            np.testing.assert_allclose(found, wanted, atol=tolerance, equal_nan=False)
    return told[0]


@pytest.fixture
def pretend(monkeypatch):
    def install():
        monkeypatch.setattr(devices, "_allowed_gpu", lambda: (DEVICE, "the GPU (pretend)"))
        # Fused Adam accepts CUDA, but not the device that stands for it here.
        monkeypatch.setitem(
            torch.optim.Adam.__init__.__globals__, "_device_dtype_check_for_fused", lambda _: None
        )

    return install


@every_work
def test_a_pretend_gpu_gives_the_cpus_result_whenever_its_memory_runs_out(work, tmp_path, pretend):
    expected = on_cpu(work, tmp_path)
    pretend()
    with PretendGpu() as roomy:
        assert check(work, tmp_path, expected, 2e-5) == "Ran on the GPU (pretend)."
    for room in (3, int(0.45 * roomy.allocations), int(0.7 * roomy.allocations)):
        with PretendGpu() as gpu:
            gpu.room = room
            assert check(work, tmp_path, expected, 2e-5) == FELL_BACK
        assert gpu.allocations == room + 1  # it is not tried again


def test_a_transformers_other_jobs_run_on_a_pretend_gpu(tmp_path, pretend):
    expected = on_cpu(work := screening_patching_and_watching, tmp_path)
    pretend()
    with PretendGpu():
        assert check(work, tmp_path, expected, 2e-5) == "Ran on the GPU (pretend)."


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
@every_work
def test_a_real_gpu_gives_the_cpus_result(work, tmp_path):
    told = check(work, tmp_path, on_cpu(work, tmp_path), 1e-4)
    assert told == f"Ran on the GPU ({torch.cuda.get_device_name(0)})."


def test_the_pretend_gpu_refuses_what_cuda_refuses():
    with PretendGpu():
        there = torch.ones(2).to(DEVICE)
        with pytest.raises(RuntimeError, match="same device"):
            there + torch.ones(2)
        with pytest.raises((RuntimeError, TypeError), match="numpy"):
            there.numpy()


def test_the_preference_decides_and_tf32_is_off(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "A100")
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True
    progress = Progress()
    progress.update(0, "Training")
    assert Placement().run(str, progress) == "cuda:0"
    assert progress.message == "Training · on the GPU (A100)"
    backends = torch.backends.cuda.matmul, torch.backends.cudnn.rnn, torch.backends.cudnn.conv
    assert "tf32" not in [backend.fp32_precision for backend in backends]
    write_preferences(Preferences(use_gpu=False))
    assert Placement().run(str, progress) == "cpu"
    assert progress.message == "Training · on the CPU"


def test_only_a_lack_of_memory_is_passed_over(pretend):
    def work(fault, device):
        if device == DEVICE:
            raise RuntimeError(fault)
        return device.type

    pretend()
    for fault in ("CUDA error: out of memory", "CUDA error: CUBLAS_STATUS_ALLOC_FAILED"):
        assert Placement().run(partial(work, fault), Progress()) == "cpu"
    with pytest.raises(RuntimeError, match="illegal"):
        Placement().run(partial(work, "CUDA error: an illegal memory access"), Progress())


def test_a_command_says_where_it_ran(tmp_path, capsys, pretend):
    (items := tmp_path / "items.tsv").write_text("context\tcorrect\twrong\nThe boy\tis\tare\n")
    pretend()
    with PretendGpu() as gpu:
        gpu.room = 5
        assert command("sweep", items, "--units", "1-2", "--out", tmp_path) == 0
    assert capsys.readouterr().err.splitlines()[-1] == FELL_BACK
