"""Layers that give the same numbers as a model's own, sooner."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None, gelu: bool = False) -> Tensor:
    if inputs.is_cpu and torch.backends.mkldnn.is_available():
        # oneDNN is half as fast again as torch's usual MKL on AMD. "none" asks for the exact GELU.
        after, how = ("gelu", "none") if gelu else ("none", "")
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, after, [], how)
    outputs = functional.linear(inputs, weight, bias)
    return functional.gelu(outputs) if gelu else outputs


class FastLinear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight, self.bias = weight, bias
        self.out_features, self.in_features = weight.shape

    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias)


def speed_up(model: Any) -> None:
    """In place, and for inference only."""
    from transformers.activations import NewGELUActivation
    from transformers.pytorch_utils import Conv1D

    for parent in list(model.modules()):
        for name, part in list(parent.named_children()):
            if type(part) is nn.Linear:
                setattr(parent, name, FastLinear(part.weight, part.bias))
            elif type(part) is Conv1D:
                weight = nn.Parameter(part.weight.T.contiguous(), requires_grad=False)
                setattr(parent, name, FastLinear(weight, part.bias))
                del part.weight  # or both copies of every layer would be held until the end
            elif type(part) is NewGELUActivation:  # the same formula, in one pass for eight
                setattr(parent, name, nn.GELU("tanh"))
