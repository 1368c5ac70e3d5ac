"""An encoder's layers over sentences of several lengths at once, with no padding."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from syntrace.analysis.core.progress import Progress

_BUILT_LIKE_BERT = ("bert", "camembert", "roberta", "xlm-roberta")


def hidden_states(model: Any, groups: Sequence[Tensor], progress: Progress) -> Iterator[Tensor]:
    """(pieces, width) for the embedding and each layer, from groups of (sentences, length) ids."""
    config = model.config
    like_bert = config.model_type in _BUILT_LIKE_BERT
    if like_bert and config.hidden_act == "gelu" and not config.is_decoder:
        return _packed(model, groups, progress)
    return _group_by_group(model, groups, progress)


def _group_by_group(model: Any, groups: Sequence[Tensor], progress: Progress) -> Iterator[Tensor]:
    with ExitStack() as hooks:
        for part in model.modules():  # one pass can take longer than Cancel may
            hooks.enter_context(part.register_forward_pre_hook(lambda *_: progress.check()))
        passes = [model(ids, output_hidden_states=True).hidden_states for ids in groups]
    for layer in zip(*passes, strict=True):
        yield torch.cat([states.flatten(0, 1) for states in layer])


def _packed(model: Any, groups: Sequence[Tensor], progress: Progress) -> Iterator[Tensor]:
    """Only attention knows where a sentence ends, so all else takes every piece in one product."""
    hidden = torch.cat([model.embeddings(input_ids=ids).flatten(0, 1) for ids in groups])
    yield hidden
    for layer, _ in progress.each(model.encoder.layer):
        attended, mixing = _attend(layer.attention.self, hidden, groups), layer.attention.output
        hidden = mixing.LayerNorm(_linear(mixing.dense, attended).add_(hidden))
        wide = _linear(layer.intermediate.dense, hidden, gelu=True)
        hidden = layer.output.LayerNorm(_linear(layer.output.dense, wide).add_(hidden))
        yield hidden


def _attend(attention: Any, hidden: Tensor, groups: Sequence[Tensor]) -> Tensor:
    sizes, heads = [ids.numel() for ids in groups], attention.num_attention_heads
    maps = attention.query, attention.key, attention.value
    attended = []
    for ids, *parts in zip(groups, *(_linear(m, hidden).split(sizes) for m in maps), strict=True):
        query, key, value = (part.view(*ids.shape, heads, -1).transpose(1, 2) for part in parts)
        mixed = functional.scaled_dot_product_attention(query, key, value)
        attended.append(mixed.transpose(1, 2).reshape(ids.numel(), -1))
    return torch.cat(attended)


def _linear(layer: nn.Linear, inputs: Tensor, gelu: bool = False) -> Tensor:
    if inputs.is_cpu and torch.backends.mkldnn.is_available():
        # oneDNN is half as fast again as torch's usual MKL on AMD. "none" asks for the exact GELU.
        after, how = ("gelu", "none") if gelu else ("none", "")
        return torch.ops.mkldnn._linear_pointwise(inputs, layer.weight, layer.bias, after, [], how)
    return functional.gelu(layer(inputs)) if gelu else layer(inputs)
