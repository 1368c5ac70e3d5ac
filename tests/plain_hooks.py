"""Ablation and patching as one would write them for an unchanged model, a sentence at a time."""

from contextlib import ExitStack
from functools import cache, partial

import torch

LLAMA = ("model.layers", "self_attn.o_proj", "mlp.down_proj")
PLACES = {
    "gpt2": ("transformer.h", "attn.c_proj", "mlp.c_proj"),
    "gpt_neox": ("gpt_neox.layers", "attention.dense", "mlp.dense_4h_to_h"),
    "bert": ("bert.encoder.layer", "attention.output.dense", "output.dense"),
    "roberta": ("roberta.encoder.layer", "attention.output.dense", "output.dense"),
}


class Hooked:
    def __init__(self, plain):
        self.plain, self.model, kind = plain, plain.model, plain.model.config.model_type
        layers, self._heads, self._neurons = PLACES.get(kind.removeprefix("xlm-"), LLAMA)
        self.layers, self.masked = self.model.get_submodule(layers), "bert" in kind
        self.pieces, self._intact = cache(plain.pieces), {}

    def module(self, unit):
        path = self._heads if unit.kind in ("head", "attention block") else self._neurons
        return self.layers[unit.layer - 1].get_submodule(path)

    def columns(self, unit, width):
        size = {"head": width // self.model.config.num_attention_heads, "neuron": 1}
        size = size.get(unit.kind, width)
        return slice((unit.index - 1) * size, unit.index * size)

    def steps(self, context, form):
        """For each of the form's pieces: the input, the place that predicts it, and the piece."""
        *before, own = self.pieces(" ".join((*context, form)))
        before = [0, *(piece for word in before for piece in word)]
        if not self.masked:
            return [(before + own[:n], len(before) + n - 1, own[n]) for n in range(len(own))]
        stop = self.plain.tokenizer.encode(".", add_special_tokens=False)
        mask = self.plain.tokenizer.mask_token_id
        return [
            (before + own[:n] + [mask] * (len(own) - n) + stop + [2], len(before) + n, own[n])
            for n in range(len(own))
        ]

    def run(self, ids, before=(), after=(), **options):
        """`before` and `after` have a module and a function of its input or its output."""
        with ExitStack() as hooks:
            for module, change in before:
                hooks.enter_context(module.register_forward_pre_hook(on_input(change)))
            for module, change in after:
                hooks.enter_context(module.register_forward_hook(on_output(change)))
            given = torch.tensor([ids])
            return self.model(given, attention_mask=torch.ones_like(given), **options)

    def log_p(self, step, before=(), after=()):
        ids, place, piece = step
        return self.run(ids, before, after).logits[0, place].double().log_softmax(0)[piece]

    def given(self, ids, module):
        """Its input in the intact model."""
        if (key := tuple(ids)) not in self._intact:
            found = self._intact[key] = {}
            paths = self._heads, self._neurons
            modules = [layer.get_submodule(path) for layer in self.layers for path in paths]
            self.run(ids, [(own, partial(found.__setitem__, own)) for own in modules])
        return self._intact[key][module][0]

    def sides(self, item):
        return (item.context, item.correct), (item.wrong_context or item.context, item.wrong)

    def mean(self, items, unit):
        """Gives the (length, width) means for a sequence of any length."""
        firsts = [self.steps(*side)[0][0] for item in items for side in self.sides(item)]
        found = [self.given(ids, self.module(unit)) for ids in firsts]
        end = -1 if self.masked else None
        within = torch.cat([own[1:end] for own in found]).mean(0)
        first, last = (torch.stack([own[at] for own in found]).mean(0) for at in (0, -1))
        return lambda n: torch.stack([first, *[within] * (n - 2), last if self.masked else within])

    def ablating(self, unit, mean):
        def change(values):
            values, columns = values.clone(), self.columns(unit, values.shape[-1])
            values[..., columns] = 0 if mean is None else mean(values.shape[1])[:, columns]
            return values

        return self.module(unit), change

    def log_probabilities(self, items, hooks=()):
        forms = [self.steps(*side) for item in items for side in self.sides(item)]
        sums = [sum(self.log_p(step, hooks) for step in form) for form in forms]
        return torch.stack(sums).reshape(-1, 2)

    def patched(self, context, flipped, form, word, unit=None, layer=None):
        """log p of the form after `flipped`, with a unit or a layer's stream from `context`."""
        lengths = [*map(len, self.pieces(" ".join((*context, form))))]
        places, total = slice(1 + sum(lengths[:word]), 1 + sum(lengths[: word + 1])), 0
        for (ids, *_), step in zip(
            self.steps(context, form), self.steps(flipped, form), strict=True
        ):
            module = self.module(unit) if unit else self.layers[max(layer - 1, 0)]
            found, side = [], "after" if layer else "before"
            self.run(ids, **{side: [(module, found.append)]})

            def copy(values, source=found[0]):
                values = values.clone()
                columns = self.columns(unit, values.shape[-1]) if unit else slice(None)
                values[:, places, columns] = source[:, places, columns]
                return values

            total += self.log_p(step, **{side: [(module, copy)]})
        return float(total)


def on_input(change):
    def hook(_, given):
        changed = change(given[0])
        return None if changed is None else (changed, *given[1:])

    return hook


def on_output(change):
    return lambda _, given, output: change(output)
