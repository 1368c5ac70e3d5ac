import json

import pytest
import torch
from circuit_making import WIRED_HEAD, circuit_items, random_model, wired_model

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.core.progress import Progress
from syntrace.analysis.models.units.layout import BLOCKS, HEAD, UnitLayout, read_layout
from syntrace.analysis.models.units.sites import Site, Sites
from syntrace.analysis.models.words.network import WordNetwork

GPT2 = {"model_type": "gpt2", "n_layer": 12, "n_head": 12, "n_embd": 768}
CPU = torch.device("cpu")


def test_labels_and_numbers_name_the_same_units():
    small = UnitLayout(3, 2, 5, 8, "gpt2")
    assert [unit.number for unit in small] == list(range(1, 28))
    assert small.read(", ".join(map(str, small)), "It") == list(small)
    assert [str(unit) for unit in small.of_kind(*BLOCKS)][2:4] == ["L3attn", "L1ffn"]
    layout = UnitLayout.from_config(GPT2, "gpt2")
    assert (len(layout.of_kind(HEAD)), len(layout)) == (144, 144 + 24 + 36864)
    found = layout.read("l8h5; L2N1 – 2 L12FFN", "It")
    assert [unit.number for unit in found] == [89, 3241, 3242, 168]


@pytest.mark.parametrize("text", ["", "5", "L0H1", "L13H1", "L1H13", "L1N0", "L1H3-2", "L1attn2"])
def test_a_label_that_is_no_unit_is_refused(text):
    with pytest.raises(InputError, match=f'--ablate has "{text}".* L12H12.* L12N3072'):
        UnitLayout.from_config(GPT2, "gpt2").read(text, "--ablate")


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (GPT2 | {"model_type": "mamba"}, 'units of Theirs, since its architecture is "mamba"'),
        (GPT2 | {"n_head": "12"}, "Theirs, since its config.json has no usable n_head"),
        ([], "config.json is damaged"),
    ],
)
def test_a_config_that_is_not_understood_is_refused_by_name(tmp_path, config, said):
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=said):
        read_layout(tmp_path, "Theirs")


def test_a_model_whose_pass_goes_around_a_site_is_refused(tmp_path):
    model = random_model(tmp_path, "gpt2").model
    Sites(model, "Theirs")
    block = model.transformer.h[1].mlp
    usual = block.forward
    for bypass in (lambda states: states, lambda states: (usual(states), states)[1]):
        block.forward = bypass
        with pytest.raises(InputError, match="Theirs, since a trial"):
            Sites(model, "Theirs")


def test_hooks_switch_off_the_wired_head_of_one_copy_only(tmp_path):
    network = WordNetwork(wired_model(tmp_path), "wired")
    model, other = (network.own_model(CPU, Progress()) for _ in range(2))
    assert model.lm_head.weight.data_ptr() == other.lm_head.weight.data_ptr()
    sites, items = Sites(model, "wired"), circuit_items()
    cuts = network.cutter.cut([(*item.context, item.correct, item.wrong) for item in items])
    ids = torch.tensor([[*network.opening, *cut.ids] for cut in cuts])

    def right(reader):
        correct, wrong = reader(ids[:, :-2]).logits[:, -1].gather(1, ids[:, -2:]).T
        return (correct > wrong).tolist()

    [head] = sites.layout.read(WIRED_HEAD, "It")
    with sites.ablating([head], None), sites.recording([Site.of(head)]) as found:
        assert right(model) == [True, False, False, True] * 18
        assert all(right(other))
    assert found[Site(2, "heads")].any(0).any(0).tolist() == [
        c not in range(8, 12) for c in range(16)
    ]
    assert all(right(model))
