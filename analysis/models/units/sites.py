"""Where a loaded model's units are, and hooks that change or record them in its real pass.

A head is its slice of the input to the attention's output projection, and a neuron one input to the
feed-forward block's. A block is all of its heads, or all of its neurons.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from syntrace.analysis.models.language_model import Unit
from syntrace.analysis.models.units.families import family_of, not_understood
from syntrace.analysis.models.units.layout import ATTENTION_BLOCK, BLOCKS, HEAD, UnitLayout

Part = Literal["heads", "neurons"]
PARTS: tuple[Part, ...] = ("heads", "neurons")


class Site(NamedTuple):
    layer: int  # from 1
    part: Part

    @classmethod
    def of(cls, unit: Unit) -> "Site":
        return cls(unit.layer, "heads" if unit.kind in (HEAD, ATTENTION_BLOCK) else "neurons")


Means = Mapping[Site, np.ndarray]  # each (the site's width,)


class Replacement(NamedTuple):
    """Both broadcast to a site's values."""

    where: Tensor
    values: Tensor

    def __call__(self, own: Tensor) -> Tensor:
        return torch.where(self.where.to(own.device), self.values.to(own.device), own)


class Sites:
    """Hooks act on every thread's passes, so give it a model that no other is using, such as
    `WordNetwork.own_model`, or enter them with the network's lock held.
    """

    def __init__(self, model: Any, name: str) -> None:
        """`model` is a causal or masked language model. One that is not understood is refused."""
        self.family = family_of(model.config.model_type, name)
        self.layout = UnitLayout.from_config(model.config.to_dict(), name)
        try:
            layers = model.get_submodule(self.family.layers)
            paths = {"heads": self.family.from_heads, "neurons": self.family.from_neurons}
            self._modules = {
                Site(number, part): layer.get_submodule(paths[part])
                for number, layer in enumerate(layers, 1)
                for part in PARTS
            }
        except AttributeError as error:
            raise not_understood(name, f"it is not built as usual ({error})") from error
        head = getattr(model.config, "head_dim", None) or self.layout.width // self.layout.heads
        self.widths = {"heads": head * self.layout.heads, "neurons": self.layout.neurons}
        if not self._hooks_act(model):
            raise not_understood(name, "a trial of switching them off did not work")

    def __iter__(self) -> Iterator[Site]:
        return iter(self._modules)

    def columns(self, unit: Unit) -> slice:
        """Among the values at its site."""
        width = self.widths[Site.of(unit).part]
        own = width if unit.kind in BLOCKS else width // self.layout.per_layer(unit.kind)
        return slice((unit.index - 1) * own, unit.index * own)

    def replacements(self, units: Iterable[Unit], means: Means | None) -> dict[Site, Replacement]:
        """What ablates those units: their `means`, or zero if that is None."""
        chosen: dict[Site, np.ndarray] = {}
        for unit in units:
            if unit not in self.layout[unit.number - 1 : unit.number]:
                raise ValueError(f"{unit} is a unit of another model")
            site = Site.of(unit)
            chosen.setdefault(site, np.zeros(self.widths[site.part], bool))
            chosen[site][self.columns(unit)] = True
        return {
            site: Replacement(
                torch.from_numpy(where),
                torch.tensor(0 if means is None else means[site], dtype=torch.float32),
            )
            for site, where in chosen.items()
        }

    @contextmanager
    def ablating(self, units: Iterable[Unit], means: Means | None) -> Iterator[None]:
        """At every position, each unit gives its `means`, or zero if that is None."""
        with self._hooked(self.replacements(units, means)):
            yield

    @contextmanager
    def recording(self, sites: Collection[Site]) -> Iterator[dict[Site, Tensor]]:
        """Gives (rows, length, the site's width) of the latest pass; see `columns`.

        Inside `ablating`, an ablated unit is recorded as ablated.
        """
        found: dict[Site, Tensor] = {}
        with self._hooked({site: partial(found.__setitem__, site) for site in sites}):
            yield found

    @contextmanager
    def _hooked(self, changes: Mapping[Site, Callable[[Tensor], Tensor | None]]) -> Iterator[None]:
        with ExitStack() as hooks:
            for site, change in changes.items():
                hook = partial(_on_input, change)
                hooks.enter_context(self._modules[site].register_forward_pre_hook(hook))
            yield

    def _hooks_act(self, model: Any) -> bool:
        """Whether a pass goes through every site, and what a hook puts there goes on."""
        ids = torch.tensor([[1, 2, 3]], device=model.device)
        read = partial(model.base_model, ids, attention_mask=torch.ones_like(ids))
        with torch.enable_grad(), torch.inference_mode(False):
            added = {site: ids.new_zeros((), dtype=torch.float32) for site in self}
            shifts = {site: own.requires_grad_().add for site, own in added.items()}
            with self._hooked(shifts), self.recording(added) as found:
                ending = read().last_hidden_state.sum()
            shapes = {site: (1, 3, self.widths[site.part]) for site in self}
            if {site: own.shape for site, own in found.items()} != shapes:
                return False
            slopes = torch.autograd.grad(ending, [*added.values()], allow_unused=True)
        return len(shapes) == 2 * self.layout.layers and all(s is not None for s in slopes)


def _on_input(change: Callable[[Tensor], Tensor | None], _: object, given: tuple[Tensor]) -> Any:
    return change(given[0])
