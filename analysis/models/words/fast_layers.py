"""Layers that give the same numbers as a model's own, sooner."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# On AMD, torch's usual MKL leaves AVX-512 unused, and oneDNN does not. With AVX2, MKL is faster.
_BY_ONEDNN = (
    torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
)


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if _BY_ONEDNN and inputs.is_cpu and not inputs.requires_grad:  # it has no gradient
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return functional.linear(inputs, weight, bias)


class FastLinear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias
        self.out_features, self.in_features = weight.shape

    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias)


def speed_up(model: Any) -> None:
    """In place. Its weights can no longer be trained."""
    from transformers.activations import NewGELUActivation
    from transformers.pytorch_utils import Conv1D

    model.requires_grad_(False)
    for parent in list(model.modules()):
        for name, part in list(parent.named_children()):
            if _BY_ONEDNN and type(part) is nn.Linear:
                setattr(parent, name, FastLinear(part.weight, part.bias))
            elif _BY_ONEDNN and type(part) is Conv1D:
                weight = nn.Parameter(part.weight.T.contiguous(), requires_grad=False)
                setattr(parent, name, FastLinear(weight, part.bias))
                del part.weight  # or both copies of every layer would be held until the end
            elif type(part) is NewGELUActivation:  # the same formula, in one pass for eight
                setattr(parent, name, nn.GELU("tanh"))
