"""Where a loaded model's units are, and hooks that change or record them in its real pass.

A head is its slice of the input to the attention's output projection, and a neuron one input to the
feed-forward block's. A block is all of its heads, or all of its neurons.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from syntrace.analysis.models.language_model import Unit
from syntrace.analysis.models.units.families import family_of, not_understood
from syntrace.analysis.models.units.layout import ATTENTION_BLOCK, BLOCKS, HEAD, UnitLayout
from syntrace.analysis.models.units.rows import ROLES, roles_of

Part = Literal["heads", "neurons"]
PARTS: tuple[Part, ...] = ("heads", "neurons")


class Site(NamedTuple):
    layer: int  # from 1
    part: Part

    @classmethod
    def of(cls, unit: Unit) -> "Site":
        return cls(unit.layer, "heads" if unit.kind in (HEAD, ATTENTION_BLOCK) else "neurons")


Means = Mapping[Site, np.ndarray]  # each (roles, the site's width); see `ROLES`


@dataclass(frozen=True, eq=False)
class Replacement:
    columns: Tensor  # (replaced,) among a site's values
    values: Tensor  # (roles, replaced)

    def __call__(self, own: Tensor, roles: Tensor) -> Tensor:
        """`own` is (..., the site's width), and `roles` broadcasts to its first axes."""
        changed = own.clone()
        changed[..., self.columns.to(own.device)] = self.values.to(own.device)[roles]
        return changed


class Sites:
    """Hooks act on every thread's passes, so give it a model that no other is using, such as
    `WordNetwork.own_model`, or enter them with the network's lock held.
    """

    def __init__(self, model: Any, name: str) -> None:
        """`model` is a causal or masked language model. One that is not understood is refused."""
        self._body = model.base_model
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
        found = {}
        for site, where in chosen.items():
            values = np.zeros((len(ROLES), len(where)), np.float32)
            values[:] = 0 if means is None else means[site]
            found[site] = Replacement(
                *map(torch.from_numpy, (where.nonzero()[0], values[:, where]))
            )
        return found

    @contextmanager
    def ablating(self, units: Iterable[Unit], means: Means | None) -> Iterator[None]:
        """At every position, each unit gives its `means`, or zero if that is None.

        A masked model's batches must have no padding.
        """
        roles = torch.empty(0)

        def begin(_: object, given: tuple[Tensor, ...], named: dict[str, Any]) -> None:
            nonlocal roles
            ids, stated = given[0] if given else named["input_ids"], named.get("position_ids")
            length = ids.shape[1]
            positions = np.arange(length) if stated is None else stated.cpu().numpy()
            roles = torch.from_numpy(roles_of(positions, length, self.family.masked)).to(ids.device)

        def replace(replacement: Replacement, own: Tensor) -> Tensor:
            return replacement(own, roles)

        changes = {s: partial(replace, own) for s, own in self.replacements(units, means).items()}
        with self._body.register_forward_pre_hook(begin, with_kwargs=True), self._hooked(changes):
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
