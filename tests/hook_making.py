"""What lesions and measures of transformers are set against."""

import re
from contextlib import ExitStack, contextmanager
from itertools import chain

import numpy as np
import torch

# For each family: its layers, and in a layer what takes in the heads and what the neurons.
_SITES = {
    "gpt2": ("transformer.h", "attn.c_proj", "mlp.c_proj"),
    "gpt_neox": ("gpt_neox.layers", "attention.dense", "mlp.dense_4h_to_h"),
    "llama": ("model.layers", "self_attn.o_proj", "mlp.down_proj"),
    "bert": ("bert.encoder.layer", "attention.output.dense", "output.dense"),
}


class Hooked:
    """A `word_making.Plain`'s units by their labels, through plain hooks, a text at a time."""

    def __init__(self, plain):
        self.plain, self._config = plain, plain.model.config

    def states(self, text, layer=0, label=None):
        """(pieces, columns) of a layer or a unit. With a `layer`, only the last word's."""
        words, seen = self.plain.pieces(text), []
        ids = [0, *chain(*words), *([2] if self._config.model_type == "bert" else [])]
        with ExitStack() as hooks:
            if label:
                module, columns = self._place(label)
                hooks.enter_context(
                    module.register_forward_pre_hook(lambda _, x: seen.append(x[0]))
                )
            found = self.plain.model(torch.tensor([ids]), output_hidden_states=True).hidden_states
        states = seen[0][0][:, columns(seen[0])] if label else found[layer][0]
        stop = 1 + sum(map(len, words))
        return states[stop - len(words[-1]) if layer else 1 : stop].numpy()

    @contextmanager
    def without(self, labels, mean_over):
        """Zero, if `mean_over` has no texts."""
        means = [
            np.vstack([self.states(text, label=label) for text in mean_over] or [0]).mean(axis=0)
            for label in labels
        ]
        with ExitStack() as hooks:
            for label, mean in zip(labels, means, strict=True):
                module, columns = self._place(label)

                def replace(_, given, columns=columns, mean=mean):
                    given[0][..., columns(given[0])] = torch.tensor(mean).float()

                hooks.enter_context(module.register_forward_pre_hook(replace))
            yield

    def _place(self, label):
        layer, mark, index = re.fullmatch(r"L(\d+)(\D+)(\d*)", label).groups()
        layers, heads, neurons = _SITES[self._config.model_type]
        path = f"{layers}.{int(layer) - 1}.{heads if mark in ('H', 'attn') else neurons}"

        def columns(values):
            size = values.shape[-1] // self._config.num_attention_heads if mark == "H" else 1
            return slice((int(index) - 1) * size, int(index) * size) if index else slice(None)

        return self.plain.model.get_submodule(path), columns
